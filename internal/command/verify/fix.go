package verify

import (
	"context"
	"maps"
	"slices"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// planFix returns what copies the missing rows, oldest first, fills NULLs and mends stale rows, up to the present.
// It deletes nothing, so doubled rows stay.
func (c *check) planFix(ctx context.Context, s *snowflake.Session, sliceRows int64) ([]action.Action, error) {
	reach := c.reach(days.DateOf(c.now) + 1)
	source, err := c.SourceDays(ctx, s, reach)
	if err != nil {
		return nil, err
	}
	toCopy, err := c.waiting(ctx, s, source, sliceRows)
	if err != nil {
		return nil, err
	}
	sealed := c.Seals.End() > 0
	fillable := pick(source, func(date days.Date, d archive.SourceDay) bool { return d.Fillable() && !c.isFrozen(date, sealed) })
	toFill, err := c.slices(ctx, s, fillable, sliceRows)
	if err == nil && sealed {
		err = c.noteBeforeFix(ctx, s, fillable)
	}
	if err != nil || len(toCopy)+len(toFill) == 0 {
		return nil, err
	}
	fill := action.Load(c.Copy, nil, &c.found.RowsFilled)
	fill.Batches = action.Slices(toFill, c.FillSQL)
	return []action.Action{action.Load(c.Copy, toCopy, &c.found.RowsCopied), fill}, nil
}

// Waiting returns the slices that hold every row which the view has and the archive lacks.
func (b *Subject) Waiting(ctx context.Context, s *snowflake.Session, sliceRows int64) ([]archive.Slice, error) {
	source, err := b.SourceDays(ctx, s, days.Range{From: days.Earliest(), To: b.now})
	if err != nil {
		return nil, err
	}
	return b.waiting(ctx, s, source, sliceRows)
}

func (b *Subject) waiting(ctx context.Context, s *snowflake.Session, source sourceDays, sliceRows int64) ([]archive.Slice, error) {
	if b.Mode == migration.Snapshot {
		if present, err := b.Present(ctx, s); err != nil || present.Waiting == 0 {
			return nil, err
		}
		return b.Slices(ctx, s, days.Range{From: days.Earliest(), To: b.now}, sliceRows)
	}
	missing := pick(source, func(date days.Date, d archive.SourceDay) bool { return d.Missing > 0 && !b.hasExpired(date) })
	toCopy, err := b.slices(ctx, s, missing, sliceRows)
	if err != nil {
		return nil, err
	}
	return b.Gapless(ctx, s, toCopy, sliceRows)
}

// noteBeforeFix finds the days that have their sealed values, so that what this run then writes needs no other account.
func (c *check) noteBeforeFix(ctx context.Context, s *snowflake.Session, dates []days.Date) error {
	dates = slices.DeleteFunc(slices.Clone(dates), func(date days.Date) bool { return c.Seals.Day(date) == nil })
	if len(dates) == 0 {
		return nil
	}
	found, err := c.readValues(ctx, s, Reading{Ranges: days.Runs(dates), Closely: true})
	c.beforeFix = map[days.Date]*comparison{}
	for _, date := range dates {
		if d := found.day(date); d.kept() {
			c.beforeFix[date] = d.compared
		}
	}
	return err
}

// slices cuts the time from the first of some days to the last, and keeps the slices that hold such a day.
func (b *Subject) slices(ctx context.Context, s *snowflake.Session, dates []days.Date, size int64) ([]archive.Slice, error) {
	damaged := days.Runs(dates)
	if len(damaged) == 0 {
		return nil, nil
	}
	whole := hull(damaged)
	if whole.To.After(b.now) {
		whole.To = b.now // rows dated in the future wait
	}
	all, err := b.Slices(ctx, s, whole, size)
	var kept []archive.Slice
	for _, slice := range all {
		for len(damaged) > 0 && !damaged[0].To.After(slice.From) {
			damaged = damaged[1:]
		}
		if len(damaged) > 0 && damaged[0].From.Before(slice.To) {
			kept = append(kept, slice)
		}
	}
	return kept, err
}

// pick returns the days that match, in order.
func pick(source sourceDays, match func(days.Date, archive.SourceDay) bool) (dates []days.Date) {
	for _, at := range slices.SortedFunc(maps.Keys(source), time.Time.Compare) {
		if match(days.DateOf(at), source[at]) {
			dates = append(dates, days.DateOf(at))
		}
	}
	return dates
}
