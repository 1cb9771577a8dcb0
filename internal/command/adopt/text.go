package adopt

import (
	"fmt"
	"time"

	"histmig/internal/terminal"
)

// Text is the result for a person. That of a dry run is all SQL.
func (r *Result) Text() string {
	switch {
	case r.DryRun && r.Changed:
		return terminal.Printable(r.SQL)
	case r.DryRun:
		return "-- Nothing to do: the hand-made archive is adopted.\n"
	}
	text := fmt.Sprintf("At version %s.\n", r.Deploy.To)
	if r.Deploy.Changed {
		text = r.Deploy.Text()
	}
	var oldTasks []string
	for _, name := range r.OldTasks {
		oldTasks = append(oldTasks, name.String())
	}
	return text + r.oldTablesTable() +
		terminal.List("Saved in HISTMIG_OLD_TASKS, and dropped:", oldTasks) +
		terminal.List("The old tables and tasks had these grants. To repeat them, run:", r.Grants)
}

func (r *Result) oldTablesTable() string {
	if len(r.Archives) == 0 {
		return ""
	}
	var rows [][]string
	for _, outcome := range r.Archives {
		rows = append(rows, outcome.row())
	}
	heads := []string{"OLD TABLE", "FROM", "TO", ">ROWS", ">LOST", ">DOUBLED", ">FROZEN", ">CARRIED", ">WAITING"}
	return "\n" + terminal.Table(heads, rows)
}

func (o Outcome) row() []string {
	if o.Error != "" {
		return []string{o.OldTable.String(), "failed"}
	}
	row := []string{o.OldTable.String(), "-", "-"}
	if !o.From.IsZero() {
		row = []string{o.OldTable.String(), o.From.Format(time.DateOnly), o.To.Format(time.DateOnly)}
	}
	for _, n := range []int64{o.OldRows, o.Lost, o.Doubled, o.Frozen, o.Carried, o.Waiting} {
		row = append(row, terminal.Count(n))
	}
	return row
}
