package forget

import (
	"fmt"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Text returns the receipt for a person, or the script of a dry run.
func (r *Receipt) Text() string {
	switch {
	case r.DryRun && r.SQL == "":
		return "-- Nothing to write.\n"
	case r.DryRun:
		return terminal.Printable(r.SQL)
	case r.Kind == chain.Expire && len(r.Archives) == 0:
		return fmt.Sprintf("Nothing was deleted: %s has no row to expire from before %s.\n",
			terminal.Inline(r.Schema), r.Before)
	case r.IsEmpty() && len(r.Archives)+len(r.orders) == 0:
		return "Nothing was erased.\n"
	}
	what := "Erased personal values in " + terminal.Plural(r.Rows+r.LedgerRows, "row")
	if r.Kind == chain.Expire {
		what = fmt.Sprintf("Deleted %s from before %s", terminal.Plural(r.Rows, "row"), r.Before)
	}
	text := fmt.Sprintf("%s of %s, account %s, at %s UTC.\n", what, r.Schema, r.Account, r.At.Format(time.DateTime))
	text += fmt.Sprintf("Reason: %s\n", terminal.Inline(r.Reason))
	if r.UserID != 0 {
		text += fmt.Sprintf("USER_ID: %d\n", r.UserID)
	}
	text += "\n" + r.table() + "\nWhat may remain:\n"
	for _, line := range r.Remains {
		text += "- " + terminal.Inline(line) + "\n"
	}
	if r.Head != nil {
		text += fmt.Sprintf("\nThe chain now ends at entry %d, %s.\n", r.Head.Sequence, r.Head.Hash)
	}
	return terminal.Printable(text)
}

// Warning returns what a person should read before the receipt comes true.
func (r *Receipt) Warning() string {
	text := "This destroys history, which cannot be had again.\n"
	if r.UserID != 0 {
		text += fmt.Sprintf("It erases user %d, who was:\n  %s\n", r.UserID, strings.Join(r.names, "\n  "))
	}
	text += r.table()
	if r.Kind == chain.Erase {
		text += "Such rows that are still waiting in the views are copied and erased too."
	}
	return strings.TrimSuffix(text, "\n")
}

func (r *Receipt) table() string {
	if r.IsEmpty() && len(r.Archives) == 0 {
		return "No archive has such a row now.\n"
	}
	header := []string{"ARCHIVE", ">ROWS", ">DAYS", "COLUMNS"}
	if r.Kind == chain.Expire {
		header[3] = ">OLDER ROWS KEPT"
	}
	var rows [][]string
	for _, a := range r.Archives {
		last := sqltext.JoinIdents(a.Columns, ", ")
		if r.Kind == chain.Expire {
			last = terminal.Count(a.RowsKept)
		}
		if a.Error != "" {
			last = "FAILED: its rows are still there"
		}
		rows = append(rows, []string{a.Name.String(), terminal.Count(a.Rows), terminal.Count(int64(a.Days)), last})
	}
	if r.LedgerRows > 0 {
		ledgerRows := terminal.Count(r.LedgerRows)
		rows = append(rows, []string{"histmig's own tables", ledgerRows, "", "who deployed, sealed or paused"})
	}
	return terminal.Table(header, rows)
}
