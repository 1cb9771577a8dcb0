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

// SourceDay is how one UTC day of the view stands in the archive.
type SourceDay struct {
	Rows     int64 // in the mode append, each identity once
	Missing  int64
	Unfilled int64 // archived, with NULL where the view has a value
	Vouched  int64 // of the archive's rows on this day, those that the view has too
	Stale    int64 // revised or withdrawn in the view, and too old for the task to read again
	Due      int64 // revised in the view, which the task's next run will see to
	Shared   int64 // not kept, since a different row has the same key
}

// Fillable reports whether Fill would change a row of the day.
func (d SourceDay) Fillable() bool { return d.Unfilled+d.Stale+d.Due > 0 }

// StoredDay is one UTC day of the archive.
type StoredDay struct {
	Rows    int64
	Doubled int64
	Digest  string // of the rows' identities, in any order
}

// SourceDays compares the view's rows in a range with the archive. Days with no row are left out, as are all days
// of a snapshot: see Present.
func (c Copy) SourceDays(ctx context.Context, s snowflake.Reader, r days.Range) (map[time.Time]SourceDay, error) {
	found := map[time.Time]SourceDay{}
	if c.Mode == migration.Snapshot {
		return found, nil
	}
	query := c.over(r)
	query.Reach = query.To
	if c.Mode == migration.Revise {
		e, now, err := c.Extent(ctx, s)
		if err != nil {
			return nil, err
		}
		query.Reach = sqltext.Timestamp(c.nextRunStart(e, now))
	}
	err := s.Query(ctx, query.render("sourceDays"), func(row snowflake.Row) error {
		var date time.Time
		var day SourceDay
		err := row.Scan(&date, &day.Rows, &day.Missing, &day.Unfilled, &day.Vouched, &day.Stale, &day.Due, &day.Shared)
		found[date.UTC()] = day
		return err
	})
	if err == nil && r.From.Before(days.Earliest()) {
		found[UndatedDay().From], err = c.undatedRows(ctx, s)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot compare %s with %s: %w", c.Table, c.Source, err)
	}
	return found, nil
}

// StoredDays sums up the archive's rows in a range. Days with no row are left out.
func (c Copy) StoredDays(ctx context.Context, s snowflake.Reader, r days.Range) (map[time.Time]StoredDay, error) {
	found := map[time.Time]StoredDay{}
	err := s.Query(ctx, c.over(r).render("storedDays"), func(row snowflake.Row) error {
		var date time.Time
		var day StoredDay
		err := row.Scan(&date, &day.Rows, &day.Doubled, &day.Digest)
		found[date.UTC()] = day
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", c.Table, err)
	}
	return found, nil
}

// FillSQL returns the statement that fills a range's NULLs from the view, and mends its revised rows.
func (c Copy) FillSQL(r days.Range) string {
	fill := c.over(r)
	fill.Fills = true
	return fill.render("fill")
}

// SharedKey is a key that different rows of the view have.
type SharedKey struct {
	Key  string    `json:"key"`
	Time time.Time `json:"time"` // of the earliest
	Rows int64     `json:"rows"`
}

// SharedKeys returns the first few in a range.
func (c Copy) SharedKeys(ctx context.Context, s snowflake.Reader, r days.Range) ([]SharedKey, error) {
	var keys []SharedKey
	err := s.Query(ctx, c.over(r).render("sharedKeys"), func(row snowflake.Row) error {
		var key SharedKey
		err := row.Scan(&key.Key, &key.Time, &key.Rows)
		key.Time = key.Time.UTC()
		keys = append(keys, key)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the shared keys of %s: %w", c.Source, err)
	}
	return keys, nil
}
