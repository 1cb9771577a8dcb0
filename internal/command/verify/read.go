package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// window is how much of an archive's keys is read at once, so that memory hardly follows its age.
const window = 7 * archive.Retention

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

func hull(ranges []days.Range) days.Range {
	return days.Range{From: ranges[0].From, To: ranges[len(ranges)-1].To}
}

func few(ranges []days.Range) []days.Range {
	if len(ranges) > mostRanges {
		return []days.Range{hull(ranges)}
	}
	return ranges
}

// Read gives each day's evidence to each, in order.
func (b *Subject) Read(ctx context.Context, s *snowflake.Session, r Reading, each func(Day)) error {
	if len(r.Ranges) == 0 {
		return nil
	}
	whole := hull(r.Ranges)
	values, err := b.readValues(ctx, s, r)
	var source sourceDays
	if err == nil && b.HasSource() {
		source, err = b.SourceDays(ctx, s, whole)
	}
	if err != nil {
		return err
	}
	var keys keyWindow
	sealed := b.Seals.End() > 0
	for _, part := range r.Ranges {
		for at := part.From; at.Before(part.To); at = at.Add(days.Day) {
			if !at.Before(keys.To) {
				if keys, err = b.readKeys(ctx, s, days.Range{From: at, To: at.Add(min(window, whole.To.Sub(at)))}); err != nil {
					return err
				}
			}
			d := values.day(days.DateOf(at))
			d.source, d.stored = source[at], keys.stored[at]
			if seal, ok := keys.seals[at]; ok && !d.expired {
				d.keySeal = &seal
			}
			if !b.keyed {
				d.stored.Rows = d.Values.Rows
			}
			if b.isFrozen(d.Date, sealed) {
				d.source.Unfilled, d.source.Stale, d.source.Due = 0, 0, 0
			}
			if d.expired {
				d.source = archive.SourceDay{}
			}
			each(d)
		}
	}
	return nil
}

// Revalue returns days that were read, those that have a seal with the values that Values now gives for the same rows.
func (b *Subject) Revalue(ctx context.Context, s *snowflake.Session, read []Day) ([]Day, error) {
	var dates []days.Date
	for _, d := range read {
		if d.Seal != nil {
			dates = append(dates, d.Date)
		}
	}
	found, err := b.readValues(ctx, s, Reading{Ranges: days.Runs(dates), Closely: true})
	again := slices.Clone(read)
	for i, d := range again {
		again[i].Values, again[i].compared = found.sums[d.Date], found.comparisons[d.Date]
	}
	return again, err
}

type keyWindow struct {
	days.Range
	stored map[time.Time]archive.StoredDay
	seals  map[time.Time]ledger.Seal
}

func (b *Subject) readKeys(ctx context.Context, s *snowflake.Session, r days.Range) (w keyWindow, err error) {
	if w.Range = r; b.keyed {
		w.stored, err = b.StoredDays(ctx, s, r)
	}
	if b.keyed && b.keySeals && err == nil {
		w.seals, err = ledger.ReadSeals(ctx, s, b.Table.Schema, b.Name, r.From, r.To)
	}
	return w, err
}

// values is what was read of the values of some days.
type values struct {
	*Subject
	sums        map[days.Date]digestsql.Tally
	comparisons map[days.Date]*comparison
}

func (v values) day(date days.Date) Day {
	return Day{Date: date, Values: v.sums[date], Seal: v.Seals.Day(date), compared: v.comparisons[date], mode: v.Mode,
		whole: v.isWhole(date), expired: v.hasExpired(date), volatile: len(v.Volatile) > 0, pinned: v.pinned, restored: v.restored}
}

// readValues spares what it can: hashes where there is no seal to check or make, the source where a kept head pins the
// very values, and the details of a comparison where nothing has changed.
func (b *Subject) readValues(ctx context.Context, s *snowflake.Session, r Reading) (v values, err error) {
	switch v.Subject = b; {
	case b.Values.Columns == nil, len(r.Ranges) == 0:
		return v, nil
	case r.ToSeal || r.Closely || b.Seals.End() > 0:
		v.sums, err = b.Values.Read(ctx, s, few(r.Ranges)...)
	default:
		v.sums, err = b.count(ctx, s, r.Ranges)
	}
	if err != nil {
		return v, err
	}
	pick := func(wanted func(Day) bool) []days.Range {
		var dates []days.Date
		for _, part := range r.Ranges {
			for date := max(days.DateOf(part.From), b.firstWhole()); date < days.DateOf(part.To); date++ {
				if d := v.day(date); d.whole && d.Values.Rows > 0 && (r.Closely || wanted(d)) {
					dates = append(dates, date)
				}
			}
		}
		return few(days.Runs(dates))
	}
	if v.comparisons, err = b.compare(ctx, s, pick(func(d Day) bool { return !d.kept() || d.Seal.Sequence > b.pinned })); err != nil {
		return v, err
	}
	return v, b.detail(ctx, s, v.comparisons, pick(func(d Day) bool {
		if d.Seal == nil {
			return r.ToSeal
		}
		return !d.kept() || d.compared != nil && (d.compared.Altered+d.compared.Unsourced > 0 || d.compared.drifted > 0 && d.replaced() != nil)
	}))
}

// count is Values.Read without the digests.
func (b *Subject) count(ctx context.Context, s *snowflake.Session, ranges []days.Range) (map[days.Date]digestsql.Tally, error) {
	found := map[days.Date]digestsql.Tally{}
	query := fmt.Sprintf("SELECT %s, COUNT(*), SUM(IFF(%s, 1, 0))\nFROM %s\nWHERE %s\nGROUP BY 1",
		b.Values.DaySQL(), cmp.Or(b.Values.Marked, "FALSE"), b.Values.Relation(), b.Values.Within(few(ranges)...))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var date time.Time
		var day digestsql.Tally
		err := row.Scan(&date, &day.Rows, &day.Marked)
		found[days.DateOf(date)] = day
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", b.Table, err)
	}
	return found, nil
}
