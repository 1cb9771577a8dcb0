package evidence

import (
	"context"
	"maps"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// mostRanges keeps a statement short. More are read as one, with the days between them.
const mostRanges = 40

type sourceDays = map[time.Time]archive.SourceDay

// Reading says which days to read, and how closely.
type Reading struct {
	// Ranges are whole days, in order.
	Ranges []days.Range
	// ToSeal reads all that a new seal would hold, for the days that have none.
	ToSeal bool
	// Closely reads that for every day.
	Closely bool
}

func firstToLast(ranges []days.Range) days.Range {
	return days.Range{From: ranges[0].From, To: ranges[len(ranges)-1].To}
}

func shortened(ranges []days.Range) []days.Range {
	if len(ranges) > mostRanges {
		return []days.Range{firstToLast(ranges)}
	}
	return ranges
}

func (b *Subject) readAtOnce(ctx context.Context, s snowflake.Reader, r Reading, each func(Day)) error {
	if len(r.Ranges) == 0 {
		return nil
	}
	all := firstToLast(r.Ranges)
	values, err := b.readValues(ctx, s, r)
	if err != nil {
		return err
	}
	source, err := b.readSource(ctx, s, all, values)
	if err != nil {
		return err
	}
	stored, keySeals, err := b.readKeys(ctx, s, all)
	if err != nil {
		return err
	}
	for _, part := range r.Ranges {
		for at := part.From; at.Before(part.To); at = at.Add(days.Day) {
			d := b.day(days.DateOf(at), values)
			d.Stored = stored[at]
			if !b.hasKeys {
				d.Stored.Rows = d.Values.Rows
			}
			if !d.Expired {
				d.Source = source[at]
			}
			if seal, ok := keySeals[at]; ok && d.Seal == nil {
				d.KeySeal = &seal
			}
			if d.Date < b.firstFillable() {
				d.Source.Unfilled, d.Source.Stale, d.Source.Due = 0, 0, 0
			}
			each(b.unlessViewMovedOn(d))
		}
	}
	return nil
}

// Revalue takes days that were read, and returns them with the values that Values now gives for the same rows. It
// leaves out the values of those that have no seal.
func (b *Subject) Revalue(ctx context.Context, s snowflake.Reader, read []Day) ([]Day, error) {
	var dates []days.Date
	for _, d := range read {
		if d.Seal != nil {
			dates = append(dates, d.Date)
		}
	}
	values, err := b.readValues(ctx, s, Reading{Ranges: days.Runs(dates), Closely: true})
	again := slices.Clone(read)
	for i, d := range again {
		again[i].Values = values.tallies[d.Date]
		again[i].compared = values.comparisons[d.Date]
		again[i].BeforeFix = nil
	}
	return again, err
}

// ReadBeforeFix returns BeforeFix for some days. What a run then writes to them needs no other explanation.
func (b *Subject) ReadBeforeFix(ctx context.Context, s snowflake.Reader, dates []days.Date) (Comparisons, error) {
	sealed := slices.DeleteFunc(slices.Clone(dates), func(date days.Date) bool { return b.Seals.Day(date) == nil })
	values, err := b.readValues(ctx, s, Reading{Ranges: days.Runs(sealed), Closely: true})
	maps.DeleteFunc(values.comparisons, func(date days.Date, _ *Comparison) bool {
		return !slices.Contains(sealed, date) || !b.day(date, values).EqualsSeal()
	})
	return values.comparisons, err
}

func (b *Subject) day(date days.Date, values valuesRead) Day {
	d := Day{
		Date:       date,
		Values:     values.tallies[date],
		Seal:       b.Seals.Day(date),
		Expired:    b.hasExpired(date),
		BeforeFix:  b.BeforeFix[date],
		mode:       b.Mode,
		partial:    len(b.Fields) < len(b.Values.Columns),
		volatile:   len(b.Volatile) > 0,
		adopted:    date <= b.adoptedOn,
		compared:   values.comparisons[date],
		trust:      b.trust,
		stoodStill: b.stoodStill(date, values.tallies[date].Rows),
		mixed:      date.Time().Before(b.MixedUntil),
	}
	d.retained = b.viewSpeaksFor(d)
	return d
}

func (b *Subject) readKeys(
	ctx context.Context, s snowflake.Reader, r days.Range,
) (stored map[time.Time]archive.StoredDay, seals map[time.Time]ledger.Seal, err error) {
	if b.hasKeys {
		stored, err = b.StoredDays(ctx, s, r)
	}
	if err == nil && b.hasKeys && b.hasKeySeals {
		seals, err = ledger.ReadSeals(ctx, s, b.Table.Schema, b.Name, r.From, r.To)
	}
	return stored, seals, err
}

type valuesRead struct {
	tallies     map[days.Date]digestsql.Tally
	comparisons Comparisons
}

// readValues spares what it can: hashes where there is no seal to check or make, and the digests of a comparison
// where nothing has changed.
func (b *Subject) readValues(ctx context.Context, s snowflake.Reader, r Reading) (values valuesRead, err error) {
	if b.Values.Columns == nil || len(r.Ranges) == 0 {
		return values, nil
	}
	tally := b.Values.Count
	if r.ToSeal || r.Closely || b.HasSeals() {
		tally = b.Values.Read
	}
	values.tallies, err = tally(ctx, s, shortened(r.Ranges)...)
	if err != nil {
		return values, err
	}
	values.comparisons, err = b.compare(ctx, s, b.retainedDays(r, values, func(Day) bool { return true }))
	if err != nil {
		return values, err
	}
	toDigest := b.retainedDays(r, values, func(d Day) bool { return r.Closely || d.needsDigests(r.ToSeal) })
	if err := b.addDigests(ctx, s, values.comparisons, toDigest); err != nil {
		return values, err
	}
	return values, b.checkMarkers(ctx, s, values.comparisons, b.retainedDays(r, values, Day.hasOtherErasedRows))
}

func (d Day) needsDigests(toSeal bool) bool {
	switch {
	case d.Seal == nil:
		return toSeal
	case !d.EqualsSeal():
		return true
	case d.compared == nil:
		return false
	}
	mayHaveLostColumn := toSeal && d.mode == migration.Revise && d.partial
	return d.isContradicted() || d.compared.drifted > 0 && (d.reseal() != nil || mayHaveLostColumn)
}

// needsProof is asked of the day of the undated rows. Nobody knows how long the view keeps those, so it speaks only for
// a change since a believed seal.
func (d Day) needsProof() bool {
	return d.Seal != nil && (!d.EqualsSeal() || !d.trust.believes(d.Seal))
}

// retainedDays returns the wanted days of a reading that have rows, and that the source still has.
func (b *Subject) retainedDays(r Reading, values valuesRead, wanted func(Day) bool) []days.Range {
	var dates []days.Date
	undated := b.day(digest.Undated, values)
	if b.isDatedBySource() && undated.Values.Rows > 0 && undated.needsProof() && wanted(undated) {
		dates = append(dates, digest.Undated)
	}
	for _, part := range r.Ranges {
		for date := max(days.DateOf(part.From), b.firstRetained()); date < days.DateOf(part.To); date++ {
			d := b.day(date, values)
			if d.retained && d.Values.Rows > 0 && wanted(d) {
				dates = append(dates, date)
			}
		}
	}
	return shortened(days.Runs(dates))
}
