package tasks

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/result"
)

type cell struct {
	column string
	value  result.Value
}

// Show answers SHOW TASKS and DESCRIBE TASK with these tasks.
func Show(tasks []Task) *result.Result {
	return table(tasks, Task.cells)
}

// ShowTerse answers SHOW TERSE TASKS.
func ShowTerse(tasks []Task) *result.Result {
	return table(tasks, func(t Task) []cell {
		kept := slices.DeleteFunc(t.cells(), func(c cell) bool {
			return !slices.Contains([]string{"created_on", "name", "database_name", "schema_name", "schedule"},
				c.column)
		})
		return slices.Insert(kept, 2, cell{"kind", text("")})
	})
}

func (t Task) cells() []cell {
	state := "suspended"
	if t.Started {
		state = "started"
	}
	return []cell{
		{"created_on", instant(t.CreatedOn)},
		{"name", text(t.Name.Task)},
		{"id", text(t.ID)},
		{"database_name", text(t.Name.Database)},
		{"schema_name", text(t.Name.Schema)},
		{"owner", text(t.Owner)},
		{"comment", result.Value{Text: t.Comment}},
		{"warehouse", text(t.Warehouse)},
		{"schedule", text(t.Schedule)},
		{"predecessors", text("[]")},
		{"state", text(state)},
		{"definition", text(t.Body)},
		{"condition", text(t.Condition)},
		{"allow_overlapping_execution", text(strconv.FormatBool(t.OverlapPolicy != noOverlap))},
		{"error_integration", text(cmp.Or(t.ErrorIntegration, "null"))}, // the word, as Snowflake has it
		{"last_committed_on", instant(t.LastCommittedOn)},
		{"last_suspended_on", instant(t.LastSuspendedOn)},
		{"owner_role_type", text("ROLE")},
		{"config", text(t.Config)},
		{"task_relations", text(`{"Predecessors":[]}`)},
		{"last_suspended_reason", text(t.LastSuspendedReason)},
		{"success_integration", text(cmp.Or(t.SuccessIntegration, "null"))},
		{"scheduling_mode", text("")},
		{"target_completion_interval", text(t.TargetCompletionInterval)},
		{"execute_as_user", text("")},
		{"overlap_policy", text(t.OverlapPolicy)},
		{"created_by_user", text(t.CreatedBy)},
	}
}

func table(tasks []Task, cells func(Task) []cell) *result.Result {
	shown := &result.Result{Kind: result.Show}
	for _, c := range cells(Task{}) {
		column := textColumn(c.column)
		if strings.HasSuffix(c.column, "_on") {
			column = result.Column{Name: c.column, Type: result.TimestampLTZ, Scale: 3}
		}
		shown.Columns = append(shown.Columns, column)
	}
	for _, t := range tasks {
		var row []result.Value
		for _, c := range cells(t) {
			row = append(row, c.value)
		}
		shown.Rows = append(shown.Rows, row)
	}
	return shown
}

func status(message string) *result.Result {
	return &result.Result{Kind: result.DDL, Columns: []result.Column{textColumn("status")},
		Rows: [][]result.Value{{{Text: message}}}}
}

func textColumn(name string) result.Column {
	return result.Column{Name: name, Type: result.Text, Length: 16777216}
}

func text(s string) result.Value       { return result.Value{Null: s == "", Text: s} }
func number(n int64) result.Value      { return result.Value{Fixed: big.NewInt(n)} }
func instant(t time.Time) result.Value { return result.Value{Null: t.IsZero(), Time: t} }
