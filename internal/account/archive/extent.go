package archive

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Extent is how much an archive holds. Its times are zero if it has no dated row.
type Extent struct {
	Rows   int64     `json:"rows"`
	Oldest time.Time `json:"oldest,omitzero"`
	Newest time.Time `json:"newest,omitzero"` // rows dated in the future do not count
}

// Snowflake answers most of this from metadata, without reading the table.
const extentQuery = `SELECT
  (SELECT COUNT(*) FROM %[1]s),
  (SELECT MIN(%[2]s) FROM %[1]s WHERE %[2]s >= %[3]s AND %[2]s <= CURRENT_TIMESTAMP()),
  (SELECT MAX(%[2]s) FROM %[1]s WHERE %[2]s >= %[3]s AND %[2]s <= CURRENT_TIMESTAMP()),
  CURRENT_TIMESTAMP()`

// Extent measures the archive, and returns Snowflake's time as well.
func (c Copy) Extent(ctx context.Context, s snowflake.Reader) (Extent, time.Time, error) {
	var e Extent
	var oldest, newest sql.NullTime
	var now time.Time
	query := fmt.Sprintf(extentQuery, c.Table, c.At(""), sqltext.Timestamp(days.Earliest()))
	if err := s.QueryRow(ctx, query, &e.Rows, &oldest, &newest, &now); err != nil {
		return e, now, fmt.Errorf("cannot measure %s: %w", c.Table, err)
	}
	e.Oldest, e.Newest = oldest.Time.UTC(), newest.Time.UTC()
	return e, now.UTC(), nil
}

// OldestUncopied returns the time of the first row that the view has after the archive's newest. It is zero if the
// archive is up to date.
func (c Copy) OldestUncopied(ctx context.Context, s snowflake.Reader, e Extent, now time.Time) (time.Time, error) {
	if c.Mode == migration.Snapshot {
		return c.oldestUnseen(ctx, s, e)
	}
	from := days.Earliest()
	if !e.Newest.IsZero() {
		from = e.Newest
	}
	var oldest sql.NullTime
	query := c.over(days.Range{From: from, To: now}).render("oldestUncopied")
	if err := s.QueryRow(ctx, query, &oldest); err != nil {
		return time.Time{}, fmt.Errorf("cannot compare %s with %s: %w", c.Table, c.Source, err)
	}
	return oldest.Time.UTC(), nil
}
