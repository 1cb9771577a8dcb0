package digest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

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

// Day is a day's sum, and how many of its rows are marked.
type Day struct {
	Sum
	Marked int64
}

// Relation returns what stands after FROM.
func (t Table) Relation() string { return cmp.Or(t.From, t.Name.String()) }

// Undated is the day of every row that has no time, or one before 2000, so that no row escapes the sums.
const Undated days.Date = 10956 // 1999-12-31

// DayOf returns the day of a row that has a time.
func DayOf(t time.Time) days.Date { return max(days.DateOf(t), Undated) }

func dateSQL(d days.Date) string { return "TO_DATE('" + d.String() + "', 'YYYY-MM-DD')" }

// DaySQL returns the expression for a row's UTC day, in any session.
func (t Table) DaySQL() string {
	at := t.DatedBy.String()
	if column, _ := t.Columns.Find(t.DatedBy); column.Type.IsInstant() {
		at = "CONVERT_TIMEZONE('UTC', " + at + ")"
	}
	return fmt.Sprintf("COALESCE(GREATEST(TO_DATE(%s), %s), %[2]s)", at, dateSQL(Undated))
}

// Before returns the condition that a row has a time, and it is before a day.
func (t Table) Before(day days.Date) string { return t.DatedBy.String() + " < " + t.bound(day.Time()) }

func (t Table) bound(at time.Time) string {
	if column, _ := t.Columns.Find(t.DatedBy); column.Type.IsInstant() {
		return sqltext.Timestamp(at)
	}
	return dateSQL(days.DateOf(at))
}

// Within returns the condition that a row lies in one of some ranges of whole days.
func (t Table) Within(ranges ...days.Range) string {
	parts := make([]string, len(ranges))
	for i, r := range ranges {
		if parts[i] = t.DatedBy.String() + " IS NULL OR "; days.DateOf(r.From) > Undated {
			parts[i] = t.DatedBy.String() + " >= " + t.bound(r.From) + " AND "
		}
		parts[i] += t.Before(days.DateOf(r.To))
	}
	return "(" + strings.Join(parts, "\n      OR ") + ")"
}

// Read sums up the days of some ranges. Days with no row are left out.
func (t Table) Read(ctx context.Context, s snowflake.Reader, ranges ...days.Range) (map[days.Date]Day, error) {
	found := map[days.Date]Day{}
	if err := Check(t.Name, t.Columns); err != nil || len(ranges) == 0 {
		return found, err
	}
	query := TreeSQL(t.Columns, t.DaySQL(), cmp.Or(t.Marked, "FALSE"), t.Relation()+"\n    WHERE "+t.Within(ranges...))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var date time.Time
		var day Day
		err := row.Scan(&date, &day.Rows, &day.Digest, &day.Marked)
		found[days.DateOf(date)] = day
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot sum up the values of %s: %w", t.Name, err)
	}
	return found, nil
}
