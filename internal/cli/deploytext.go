package cli

import (
	"fmt"
	"strings"

	"histmig/internal/account/task"
	"histmig/internal/command/deploy"
	"histmig/internal/terminal"
)

// deployText is the result of up, down and sql. That of a dry run is all SQL, so that it can be piped to a client.
func deployText(r *deploy.Result) string {
	nothing := "Nothing to do"
	if r.Down {
		nothing = "Nothing to undo"
	}
	var b strings.Builder
	switch {
	case r.DryRun && r.Changed:
		return terminal.Printable(r.SQL)
	case r.DryRun:
		return fmt.Sprintf("-- %s: at version %s.\n", nothing, r.To)
	case !r.Changed:
		fmt.Fprintf(&b, "%s: at version %s.\n", nothing, r.To)
	case len(r.Migrations) == 0:
		fmt.Fprintf(&b, "At version %s.\n", r.To)
	case r.Down:
		fmt.Fprintf(&b, "Rolled back %s: from version %s to %s.\n", terminal.Plural(len(r.Migrations), "migration"), r.From, r.To)
	default:
		fmt.Fprintf(&b, "Applied %s: from version %s to %s.\n", terminal.Plural(len(r.Migrations), "migration"), r.From, r.To)
	}
	if len(r.Settings) > 0 {
		b.WriteString("\n" + settingsTable(r))
	}
	if len(r.Archives) > 0 {
		var rows [][]string
		for _, a := range r.Archives {
			rows = append(rows, []string{a.Name.String(), terminal.Count(a.RowsLoaded), a.TaskState, runText(a.LastRun)})
		}
		b.WriteString("\n" + terminal.Table([]string{"ARCHIVE", ">ROWS LOADED", "TASK", "LAST RUN (UTC)"}, rows))
	}
	if len(r.Dropped) > 0 {
		b.WriteString("\nDropped what was left beyond that version:\n  " + terminal.Printable(strings.Join(r.Dropped, "\n  ")) + "\n")
	}
	if len(r.Kept) > 0 {
		b.WriteString("\nWhat was copied is kept. These statements would drop it:\n  " + terminal.Printable(strings.Join(r.Kept, "\n  ")) + "\n")
	}
	return b.String()
}

func settingsTable(r *deploy.Result) string {
	var rows [][]string
	for _, change := range r.Settings {
		rows = append(rows, []string{change.Name, dash(change.Old), dash(change.New)})
	}
	return terminal.Table([]string{"SETTING", "OLD", "NEW"}, rows)
}

func runText(run *task.Run) string {
	if run == nil {
		return "-"
	}
	return run.State + " " + terminal.Minute(run.Completed)
}

func dash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}
