package archive

import (
	"context"
	"fmt"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Slice is a range that one statement copies, and the number of the view's rows in it.
type Slice struct {
	days.Range
	Rows int64
}

const hourlyCountsQuery = `SELECT DATE_TRUNC('HOUR', %[5]s), COUNT(*)
FROM %[1]s
WHERE %[2]s >= %[3]s
  AND %[2]s < %[4]s
GROUP BY 1
ORDER BY 1`

// Slices cuts a range at whole hours into slices of at most size rows each, oldest first, with no gap between them.
// An hour that holds more is a slice of its own. A range with no rows has no slices. A snapshot is never cut.
func (c Copy) Slices(ctx context.Context, s snowflake.Reader, r days.Range, size int64) ([]Slice, error) {
	if c.Mode == migration.Snapshot {
		return c.wholeView(ctx, s, r)
	}
	var slices []Slice
	from, to := sqltext.Timestamp(r.From), sqltext.Timestamp(r.To)
	query := fmt.Sprintf(hourlyCountsQuery, c.Source, c.At(""), from, to, c.Dated(""))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var hour time.Time
		var rows int64
		if err := row.Scan(&hour, &rows); err != nil {
			return err
		}
		last := len(slices) - 1
		switch {
		case last < 0:
			slices = append(slices, Slice{Range: r, Rows: rows})
		case slices[last].Rows+rows <= size:
			slices[last].Rows += rows
		default:
			slices[last].To = hour.UTC()
			slices = append(slices, Slice{Range: days.Range{From: hour.UTC(), To: r.To}, Rows: rows})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot count the rows of %s: %w", c.Source, err)
	}
	return slices, nil
}

// FirstBacklog is Backlog for a task that has yet to run. The archive's rows may have come from a restore, so its
// newest says nothing of what lies before it.
func (c Copy) FirstBacklog(ctx context.Context, s snowflake.Reader, now time.Time, size int64) ([]Slice, error) {
	if c.Mode == migration.Snapshot {
		return c.Backlog(ctx, s, size)
	}
	oldest, err := c.OldestUncopied(ctx, s, Extent{}, now)
	if err != nil || oldest.IsZero() {
		return nil, err
	}
	return c.Slices(ctx, s, days.Range{From: oldest, To: now}, size)
}

// Backlog returns the slices of what the next task run would read, if that is more than a run should carry:
// the first year, or the catching up after an outage.
func (c Copy) Backlog(ctx context.Context, s snowflake.Reader, size int64) ([]Slice, error) {
	e, now, err := c.Extent(ctx, s)
	if err != nil {
		return nil, err
	}
	if c.Mode == migration.Snapshot && e.Rows > 0 {
		return nil, nil
	}
	slices, err := c.Slices(ctx, s, days.Range{From: c.nextRunStart(e, now), To: now}, size)
	if err != nil {
		return nil, err
	}
	recent := now.Sub(e.Newest) <= c.Overlap
	newRowsFitOneSlice := len(slices) < 2 || !slices[len(slices)-1].From.After(e.Newest)
	if recent && newRowsFitOneSlice {
		return nil, nil
	}
	return slices, nil
}
