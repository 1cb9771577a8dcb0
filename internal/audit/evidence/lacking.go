package evidence

import (
	"context"
	"maps"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// Lacking is what the view has and the archive does not, in slices that are safe to write in order.
type Lacking struct {
	Rows []archive.Slice
	// Values are those that are NULL or stale in the archive.
	Values []archive.Slice
	// Days are those that lack either.
	Days []days.Date
}

// Lacking finds what the archive lacks in a range, in slices of about size rows.
func (b *Subject) Lacking(ctx context.Context, s snowflake.Reader, r days.Range, size int64) (Lacking, error) {
	if !b.HasSource() {
		return b.lackingWhileIdle(ctx, s, r, size)
	}
	var lacking Lacking
	source, err := b.SourceDays(ctx, s, r)
	if err != nil {
		return lacking, err
	}
	lacking.Rows, err = b.missing(ctx, s, source, size)
	if err != nil {
		return lacking, err
	}
	first := b.firstFillable()
	toFill := pick(source, func(date days.Date, d archive.SourceDay) bool {
		return d.Fillable() && date >= first
	})
	lacking.Days = pick(source, func(date days.Date, d archive.SourceDay) bool {
		return (d.Fillable() || d.Missing > 0) && date >= first
	})
	lacking.Values, err = b.slicesOf(ctx, s, toFill, size)
	return lacking, err
}

// Waiting returns the slices that hold every row which the view has and the archive lacks.
func (b *Subject) Waiting(ctx context.Context, s snowflake.Reader, size int64) ([]archive.Slice, error) {
	source, err := b.SourceDays(ctx, s, days.Range{From: days.Earliest(), To: b.now})
	if err != nil {
		return nil, err
	}
	return b.missing(ctx, s, source, size)
}

func (b *Subject) missing(
	ctx context.Context, s snowflake.Reader, source sourceDays, size int64,
) ([]archive.Slice, error) {
	if b.Mode == migration.Snapshot {
		present, err := b.Present(ctx, s)
		if err != nil || present.Waiting == 0 {
			return nil, err
		}
		return b.Slices(ctx, s, days.Range{From: days.Earliest(), To: b.now}, size)
	}
	dates := pick(source, func(date days.Date, d archive.SourceDay) bool {
		return d.Missing > 0 && !b.hasExpired(date) && date > digest.Undated
	})
	wanted, err := b.slicesOf(ctx, s, dates, size)
	if err != nil {
		return nil, err
	}
	wanted, err = b.Gapless(ctx, s, wanted, size)
	undated := archive.UndatedDay()
	if day := source[undated.From]; day.Missing > 0 {
		wanted = append(wanted, archive.Slice{Range: undated, Rows: day.Rows})
	}
	return wanted, err
}

// slicesOf cuts the time from the first of some days to the last, and keeps the slices that hold such a day.
func (b *Subject) slicesOf(
	ctx context.Context, s snowflake.Reader, dates []days.Date, size int64,
) ([]archive.Slice, error) {
	runs := days.Runs(dates)
	if len(runs) == 0 {
		return nil, nil
	}
	span := firstToLast(runs)
	if span.To.After(b.now) {
		span.To = b.now // rows dated in the future wait
	}
	all, err := b.Slices(ctx, s, span, size)
	var kept []archive.Slice
	for _, slice := range all {
		for len(runs) > 0 && !runs[0].To.After(slice.From) {
			runs = runs[1:]
		}
		if len(runs) > 0 && runs[0].From.Before(slice.To) {
			kept = append(kept, slice)
		}
	}
	return kept, err
}

// pick returns the days that match, in order.
func pick(source sourceDays, match func(days.Date, archive.SourceDay) bool) []days.Date {
	var dates []days.Date
	for _, at := range slices.SortedFunc(maps.Keys(source), time.Time.Compare) {
		if match(days.DateOf(at), source[at]) {
			dates = append(dates, days.DateOf(at))
		}
	}
	return dates
}
