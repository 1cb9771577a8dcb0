package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/command/adopt"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

func adoptCommand() command {
	return command{
		name: "adopt", group: groupDeploy,
		summary: "take over a hand-made archive, and keep its rows",
		description: `histmig adopt --dry-run                   print the SQL, and write nothing
histmig adopt --error-integration ALERTS  all of it; safe to run again

It saves and drops the old BACKUP_ tasks, renames each old table to NAME_BEFORE_HISTMIG, does what up does,
and adds the old rows that Snowflake no longer has. The old tables are never changed or dropped.
It takes the settings that up takes.`,
		options: slices.Concat(writingOptions(), settingOptions(), accountOptions()),
		run:     runAdopt,
	}
}

func runAdopt(in *invocation) (output, error) {
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	result, err := adopt.Run(in.ctx, t, in.asked)
	return present(result, err, adoptText)
}

func adoptText(r *adopt.Result) string {
	switch {
	case r.DryRun && r.Changed:
		return terminal.Printable(r.SQL)
	case r.DryRun:
		return "-- Nothing to do: the hand-made archive is adopted.\n"
	}
	var b strings.Builder
	if r.Deploy.Changed {
		b.WriteString(deployText(r.Deploy))
	} else {
		fmt.Fprintf(&b, "At version %s.\n", r.Deploy.To)
	}
	if len(r.Archives) > 0 {
		b.WriteString("\n" + oldTablesTable(r.Archives))
	}
	if len(r.OldTasks) > 0 {
		b.WriteString("\nSaved in HISTMIG_OLD_TASKS, and dropped:\n  " + terminal.Printable(sqltext.JoinIdents(r.OldTasks, "\n  ")) + "\n")
	}
	if len(r.Grants) > 0 {
		b.WriteString("\nThe old tables and tasks had these grants. To repeat them, run:\n  " + terminal.Printable(strings.Join(r.Grants, "\n  ")) + "\n")
	}
	return b.String()
}

func oldTablesTable(archives []adopt.Archive) string {
	var rows [][]string
	for _, a := range archives {
		row := []string{a.OldTable.String(), "-", "-"}
		if !a.From.IsZero() {
			row[1], row[2] = a.From.Format(time.DateOnly), a.To.Format(time.DateOnly)
		}
		for _, n := range []int64{a.OldRows, a.Lost, a.Doubled, a.Frozen, a.Carried, a.Waiting} {
			row = append(row, terminal.Count(n))
		}
		if a.Error != "" {
			row = []string{a.OldTable.String(), "failed"}
		}
		rows = append(rows, row)
	}
	return terminal.Table([]string{"OLD TABLE", "FROM", "TO", ">ROWS", ">LOST", ">DOUBLED", ">FROZEN", ">CARRIED", ">WAITING"}, rows)
}
