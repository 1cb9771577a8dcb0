package archive

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Present is how a snapshot's view stands to the archive now. Of earlier days the view says nothing.
type Present struct {
	Rows    int64 `json:"rows"`    // in the view
	Kept    int64 `json:"kept"`    // in the archive's latest versions, and not gone
	Waiting int64 `json:"waiting"` // keys that the next run will add a version of, which is no fault
}

// Emptied reports that the archive has lost its rows, or never had them.
func (p Present) Emptied() bool { return p.Rows > 0 && p.Kept == 0 }

// Hidden reports that the view shows nothing where it had rows, so that every run fails.
func (p Present) Hidden() bool { return p.Rows == 0 && p.Kept > 0 }

// Present compares a snapshot with its view.
func (c Copy) Present(ctx context.Context, s snowflake.Reader) (p Present, err error) {
	if err := s.QueryRow(ctx, statement{Copy: c}.render("present"), &p.Rows, &p.Kept, &p.Waiting); err != nil {
		return p, fmt.Errorf("cannot compare %s with %s: %w", c.Table, c.Source, err)
	}
	return p, nil
}

// wholeView returns a snapshot's one slice, unless the view is empty.
func (c Copy) wholeView(ctx context.Context, s snowflake.Reader, r days.Range) ([]Slice, error) {
	whole := Slice{Range: r}
	if err := s.QueryRow(ctx, "SELECT COUNT(*) FROM "+c.Source.String(), &whole.Rows); err != nil {
		return nil, fmt.Errorf("cannot count the rows of %s: %w", c.Source, err)
	}
	if whole.Rows == 0 {
		return nil, nil
	}
	return []Slice{whole}, nil
}

// oldestUnseen dates what an empty snapshot lacks. A change to a row has no date, so no other snapshot can lag.
func (c Copy) oldestUnseen(ctx context.Context, s snowflake.Reader, e Extent) (time.Time, error) {
	if e.Rows > 0 {
		return time.Time{}, nil
	}
	since := sqltext.Timestamp(days.Earliest())
	if c.Time != "" {
		since = fmt.Sprintf("COALESCE(%s::TIMESTAMP_LTZ, %s)", c.Time, since)
	}
	var oldest sql.NullTime
	if err := s.QueryRow(ctx, fmt.Sprintf("SELECT MIN(%s) FROM %s", since, c.Source), &oldest); err != nil {
		return time.Time{}, fmt.Errorf("cannot read %s: %w", c.Source, err)
	}
	return oldest.Time.UTC(), nil
}
