package archive

import (
	"context"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// nextRunStart returns where the task's next whole read would start.
func (c Copy) nextRunStart(e Extent, now time.Time) time.Time {
	if now.Sub(e.Newest) > Retention {
		return days.Earliest()
	}
	if c.isFrequent() {
		return e.Newest.Truncate(days.Day).Add(-c.Overlap)
	}
	return e.Newest.Add(-c.Overlap)
}

// Gapless returns slices that are safe to load in place of those wanted. The task goes on from the archive's newest
// row, so a load that moves that row must also bring all that the task would have brought before it.
func (c Copy) Gapless(ctx context.Context, s snowflake.Reader, wanted []Slice, size int64) ([]Slice, error) {
	if len(wanted) == 0 || c.Mode == migration.Snapshot {
		return wanted, nil
	}
	e, now, err := c.Extent(ctx, s)
	if err != nil {
		return nil, err
	}
	start := c.nextRunStart(e, now)
	movesNewest := wanted[len(wanted)-1].To.After(e.Newest)
	skipsTime := start.Before(wanted[0].From)
	if !movesNewest || !skipsTime {
		return wanted, nil
	}
	before, err := c.Slices(ctx, s, days.Range{From: start, To: wanted[0].From}, size)
	return append(before, wanted...), err
}
