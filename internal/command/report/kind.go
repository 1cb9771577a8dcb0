package report

import (
	"encoding/json"
	"strconv"

	"histmig/internal/snowflake/sqltext"
)

// kind is all that tells loads from tasks.
type kind struct {
	title, unit, object string
	archive, view       sqltext.Ident
	nameColumn          sqltext.Ident
	newCounts           func() Counts
	measures            func(*Counts) []measure
}

// measure ties a view's column to the field that holds its sum.
type measure struct {
	column  sqltext.Ident
	field   string // its name in CSV, which is its name in JSON
	heading string // empty if the tables for people leave it out
	count   *int64
	sum     *json.Number // in place of count
}

func (m measure) digits() string {
	if m.sum != nil {
		return m.sum.String()
	}
	return strconv.FormatInt(*m.count, 10)
}

func loads() kind {
	return kind{
		title: "Loads", unit: "file", object: "table",
		archive: "COPY_HISTORY", view: "COPY_ERRORS_MONTHLY", nameColumn: "TABLE_NAME",
		newCounts: func() Counts { return Counts{LoadCounts: &LoadCounts{RowsLoaded: "0", RowsInError: "0"}} },
		measures: func(c *Counts) []measure {
			return []measure{
				{"FILES", "total", "Files", &c.Total, nil},
				{"COUNTED", "counted", "", &c.Counted, nil},
				{"FAILURES", "failures", "", &c.Failures, nil},
				{"LOADED", "succeeded", "", &c.Succeeded, nil},
				{"FAILED", "failed", "Failed", &c.Failed, nil},
				{"PARTIALLY_LOADED", "partially_loaded", "Partial", &c.PartiallyLoaded, nil},
				{"SKIPPED", "skipped", "Skipped", &c.Skipped, nil},
				{"UNKNOWN", "unknown", "Unknown", &c.Unknown, nil},
				{"ROWS_LOADED", "rows_loaded", "Rows loaded", nil, &c.RowsLoaded},
				{"ROWS_IN_ERROR", "rows_in_error", "In error", nil, &c.RowsInError},
			}
		},
	}
}

func tasks() kind {
	return kind{
		title: "Tasks", unit: "run", object: "task",
		archive: "TASK_HISTORY", view: "TASK_ERRORS_MONTHLY", nameColumn: "TASK_NAME",
		newCounts: func() Counts { return Counts{TaskCounts: &TaskCounts{}} },
		measures: func(c *Counts) []measure {
			return []measure{
				{"RUNS", "total", "Runs", &c.Total, nil},
				{"COUNTED", "counted", "", &c.Counted, nil},
				{"FAILURES", "failures", "Failed", &c.Failures, nil},
				{"SUCCEEDED", "succeeded", "", &c.Succeeded, nil},
				{"SKIPPED", "skipped", "Skipped", &c.Skipped, nil},
				{"CANCELLED", "cancelled", "Cancelled", &c.Cancelled, nil},
				{"UNKNOWN", "unknown", "Unknown", &c.Unknown, nil},
				{"RETRIES", "retries", "Retries", &c.Retries, nil},
			}
		},
	}
}
