package deploy

import (
	"fmt"
	"strings"

	"histmig/internal/terminal"
)

// Text is the result for a person. That of a dry run is all SQL, so that it can be piped to a client.
func (r *Result) Text() string {
	switch {
	case r.DryRun && r.Changed:
		return terminal.Printable(r.SQL)
	case r.DryRun:
		return "-- " + r.headline()
	}
	return r.headline() + r.settingsTable() + r.archivesTable() +
		terminal.List("Dropped what was left beyond that version:", r.Dropped) +
		terminal.List("What was copied is kept. These statements would drop it:", r.Kept) + r.closingText()
}

func (r *Result) closingText() string {
	if len(r.Closing) == 0 {
		return ""
	}
	return "\n" + terminal.ForLog(strings.Join(r.Closing, "\n")) + "\n"
}

func (r *Result) headline() string {
	migrations := terminal.Plural(len(r.Migrations), "migration")
	switch {
	case !r.Changed && r.Down:
		return fmt.Sprintf("Nothing to undo: at version %s.\n", r.To)
	case !r.Changed:
		return fmt.Sprintf("Nothing to do: at version %s.\n", r.To)
	case len(r.Migrations) == 0:
		return fmt.Sprintf("At version %s.\n", r.To)
	case r.Down:
		return fmt.Sprintf("Rolled back %s: from version %s to %s.\n", migrations, r.From, r.To)
	}
	return fmt.Sprintf("Applied %s: from version %s to %s.\n", migrations, r.From, r.To)
}

func (r *Result) settingsTable() string {
	if len(r.Settings) == 0 {
		return ""
	}
	var rows [][]string
	for _, change := range r.Settings {
		rows = append(rows, []string{change.Name, terminal.OrDash(change.Old), terminal.OrDash(change.New)})
	}
	return "\n" + terminal.Table([]string{"SETTING", "OLD", "NEW"}, rows)
}

func (r *Result) archivesTable() string {
	if len(r.Archives) == 0 {
		return ""
	}
	var rows [][]string
	for _, a := range r.Archives {
		rows = append(rows, []string{a.Name.String(), terminal.Count(a.RowsLoaded), a.TaskState, a.LastRun.Summary()})
	}
	return "\n" + terminal.Table([]string{"ARCHIVE", ">ROWS LOADED", "TASK", "LAST RUN (UTC)"}, rows)
}
