// Package digestsql has Snowflake work out the digests that package digest defines, so that no row leaves the account.
package digestsql

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Table is rows to sum up in Snowflake.
type Table struct {
	Name sqltext.Object
	// From, if set, stands after FROM in place of the name: a query in parentheses that has the same columns.
	From string
	// Columns are all that the table has, whether a migration declares them or not.
	Columns sqltext.Columns
	DatedBy sqltext.Ident
	// Marked, if set, is a condition whose rows are counted.
	Marked string
}

// Tally is a day's sum, and how many of its rows are marked.
type Tally struct {
	digest.Sum
	Marked int64
}

// Relation returns what stands after FROM.
func (t Table) Relation() string { return cmp.Or(t.From, t.Name.String()) }

func dateSQL(d days.Date) string { return "TO_DATE('" + d.String() + "', 'YYYY-MM-DD')" }

func (t Table) isDatedByInstant() bool {
	column, _ := t.Columns.Find(t.DatedBy)
	return column.Type.IsInstant()
}

// DaySQL returns the expression for a row's UTC day, in any session.
func (t Table) DaySQL() string { return t.DayOfSQL("") }

// DayOfSQL is DaySQL for a table with an alias, which is given with its dot.
func (t Table) DayOfSQL(alias string) string {
	at := alias + t.DatedBy.String()
	if t.isDatedByInstant() {
		at = "CONVERT_TIMEZONE('UTC', " + at + ")"
	}
	return fmt.Sprintf("COALESCE(GREATEST(TO_DATE(%s), %s), %[2]s)", at, dateSQL(digest.Undated))
}

// Before returns the condition that a row has a time, and it is before a day.
func (t Table) Before(day days.Date) string { return t.DatedBy.String() + " < " + t.bound(day.Time()) }

func (t Table) bound(at time.Time) string {
	if t.isDatedByInstant() {
		return sqltext.Timestamp(at)
	}
	return dateSQL(days.DateOf(at))
}

// Within returns the condition that a row lies in one of some ranges of whole days.
func (t Table) Within(ranges ...days.Range) string {
	parts := make([]string, len(ranges))
	for i, r := range ranges {
		start := t.DatedBy.String() + " IS NULL OR "
		if days.DateOf(r.From) > digest.Undated {
			start = t.DatedBy.String() + " >= " + t.bound(r.From) + " AND "
		}
		parts[i] = start + t.Before(days.DateOf(r.To))
	}
	return "(" + strings.Join(parts, "\n      OR ") + ")"
}

// Read sums up the days of some ranges. Days with no row are left out.
func (t Table) Read(ctx context.Context, s snowflake.Reader, ranges ...days.Range) (map[days.Date]Tally, error) {
	found := map[days.Date]Tally{}
	if err := digest.Check(t.Name, t.Columns); err != nil || len(ranges) == 0 {
		return found, err
	}
	from := t.Relation() + "\n    WHERE " + t.Within(ranges...)
	query := digest.TreeSQL(t.Columns, t.DaySQL(), cmp.Or(t.Marked, "FALSE"), from)
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var date time.Time
		var tally Tally
		err := row.Scan(&date, &tally.Rows, &tally.Digest, &tally.Marked)
		found[days.DateOf(date)] = tally
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot sum up the values of %s: %w", t.Name, err)
	}
	return found, nil
}

// First returns about the first day of a range that has a row, or the range's end if none has.
func (t Table) First(ctx context.Context, s snowflake.Reader, r days.Range) (days.Date, error) {
	var first sql.NullTime
	query := fmt.Sprintf("SELECT MIN(%s) FROM %s WHERE %s", t.DatedBy, t.Relation(), t.Within(r))
	if err := s.QueryRow(ctx, query, &first); err != nil {
		return 0, fmt.Errorf("cannot read %s: %w", t.Name, err)
	}
	if !first.Valid {
		return days.DateOf(r.To), nil
	}
	return days.DateOf(first.Time), nil
}

const countSQL = `SELECT %s, COUNT(*), SUM(IFF(%s, 1, 0))
FROM %s
WHERE %s
GROUP BY 1`

// Count is Read without the digests.
func (t Table) Count(ctx context.Context, s snowflake.Reader, ranges ...days.Range) (map[days.Date]Tally, error) {
	found := map[days.Date]Tally{}
	query := fmt.Sprintf(countSQL, t.DaySQL(), cmp.Or(t.Marked, "FALSE"), t.Relation(), t.Within(ranges...))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var date time.Time
		var tally Tally
		err := row.Scan(&date, &tally.Rows, &tally.Marked)
		found[days.DateOf(date)] = tally
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", t.Name, err)
	}
	return found, nil
}
