package archive

import (
	"context"
	"fmt"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// UndatedDay stands for the rows that have no time, or one before 2000. Seals put them on that day too.
func UndatedDay() days.Range {
	return days.Range{From: days.Earliest().Add(-days.Day), To: days.Earliest()}
}

// ending says how a view that may show unfinished rows marks the others.
type ending struct {
	column sqltext.Ident
	states string
}

var endings = map[sqltext.Ident]ending{
	"QUERY_HISTORY": {"EXECUTION_STATUS", "SUCCESS|FAIL.*|INCIDENT"},
	"TASK_HISTORY":  {"STATE", "SUCCEEDED|FAILED.*|CANCELLED|SKIPPED"},
	"COPY_HISTORY":  {"STATUS", ".*(LOADED|FAILED|SKIPPED)"},
}

// isUndated returns the condition that a row of the view is finished and has no time. Any other waits for its time.
func (c Copy) isUndated() string {
	timeless := fmt.Sprintf("(%s IS NULL OR %[1]s < %s)", c.At(""), sqltext.Timestamp(days.Earliest()))
	end, mayBeUnfinished := endings[c.Source.Name]
	if !mayBeUnfinished {
		return timeless
	}
	if _, shown := c.view.Find(end.column); !shown {
		return "FALSE"
	}
	return fmt.Sprintf("%s AND REGEXP_LIKE(UPPER(%s), '%s')", timeless, end.column, end.states)
}

// undatedRows compares those rows with the archive. That reads all of its keys, so it first asks if there are any.
func (c Copy) undatedRows(ctx context.Context, s snowflake.Reader) (day SourceDay, err error) {
	err = s.QueryRow(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s", c.Source, c.isUndated()), &day.Rows)
	if err == nil && day.Rows > 0 {
		query := statement{Copy: c, Undated: c.isUndated()}.render("undatedRows")
		err = s.QueryRow(ctx, query, &day.Rows, &day.Missing)
	}
	return day, err
}
