package evidence

import (
	"context"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// keysAtOnce is how much of an archive's keys is read at once, so that memory hardly follows its age.
const keysAtOnce = 7 * archive.Retention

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

// Read gives each day's evidence to each, in order.
func (b *Subject) Read(ctx context.Context, s snowflake.Reader, r Reading, each func(Day)) error {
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
	var keys keysRead
	firstFillable := b.firstFillable()
	for _, part := range r.Ranges {
		for at := part.From; at.Before(part.To); at = at.Add(days.Day) {
			if !at.Before(keys.until) {
				keys, err = b.readKeys(ctx, s, days.Range{From: at, To: at.Add(min(keysAtOnce, all.To.Sub(at)))})
				if err != nil {
					return err
				}
			}
			d := b.day(days.DateOf(at), values)
			d.Stored = keys.stored[at]
			if !b.hasKeys {
				d.Stored.Rows = d.Values.Rows
			}
			if !d.Expired {
				d.Source = source[at]
			}
			if d.Seal == nil {
				d.KeySeal = keys.seal(at)
			}
			if d.Date < firstFillable {
				d.Source.Unfilled, d.Source.Stale, d.Source.Due = 0, 0, 0
			}
			each(d)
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
	}
	return again, err
}

// BeforeFix returns a Day's BeforeFix for those of some days that have their sealed values. What a run then writes to
// them needs no other explanation.
func (b *Subject) BeforeFix(ctx context.Context, s snowflake.Reader, dates []days.Date) (Comparisons, error) {
	if len(dates) == 0 {
		return nil, nil
	}
	sealed := slices.DeleteFunc(slices.Clone(dates), func(date days.Date) bool { return b.Seals.Day(date) == nil })
	values, err := b.readValues(ctx, s, Reading{Ranges: days.Runs(sealed), Closely: true})
	kept := Comparisons{}
	for _, date := range sealed {
		if d := b.day(date, values); d.EqualsSeal() {
			kept[date] = d.compared
		}
	}
	return kept, err
}

func (b *Subject) day(date days.Date, values valuesRead) Day {
	d := Day{
		Date:       date,
		Values:     values.tallies[date],
		Seal:       b.Seals.Day(date),
		Expired:    b.hasExpired(date),
		mode:       b.Mode,
		partial:    len(b.Fields) < len(b.Values.Columns),
		volatile:   len(b.Volatile) > 0,
		adopted:    date <= b.adoptedOn,
		compared:   values.comparisons[date],
		trust:      b.Trust,
		stoodStill: b.stoodStill(date, values.tallies[date].Rows),
		mixed:      date.Time().Before(b.MixedUntil),
	}
	d.retained = b.viewSpeaksFor(d)
	return d
}

type keysRead struct {
	until  time.Time
	stored map[time.Time]archive.StoredDay
	seals  map[time.Time]ledger.Seal
}

func (k keysRead) seal(at time.Time) *ledger.Seal {
	if seal, ok := k.seals[at]; ok {
		return &seal
	}
	return nil
}

func (b *Subject) readKeys(ctx context.Context, s snowflake.Reader, r days.Range) (keys keysRead, err error) {
	keys.until = r.To
	if !b.hasKeys {
		return keys, nil
	}
	keys.stored, err = b.StoredDays(ctx, s, r)
	if err == nil && b.hasKeySeals {
		keys.seals, err = ledger.ReadSeals(ctx, s, b.Table.Schema, b.Name, r.From, r.To)
	}
	return keys, err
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
	toDigest := b.retainedDays(r, values, func(d Day) bool { return d.needsDigests(r.ToSeal) })
	return values, b.addDigests(ctx, s, values.comparisons, toDigest)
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
	return d.isContradicted() || d.compared.drifted > 0 && d.reseal() != nil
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
	if b.isDatedBySource() && undated.Values.Rows > 0 && undated.needsProof() && (r.Closely || wanted(undated)) {
		dates = append(dates, digest.Undated)
	}
	for _, part := range r.Ranges {
		for date := max(days.DateOf(part.From), b.firstRetained()); date < days.DateOf(part.To); date++ {
			d := b.day(date, values)
			if d.retained && d.Values.Rows > 0 && (r.Closely || wanted(d)) {
				dates = append(dates, date)
			}
		}
	}
	return shortened(days.Runs(dates))
}
