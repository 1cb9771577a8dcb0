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
	case r.DryRun && r.IsEmpty():
		return "-- Nothing to write.\n"
	case r.DryRun:
		return terminal.Printable(r.SQL)
	case r.IsEmpty() && r.Kind == chain.Expire:
		return fmt.Sprintf("Nothing was deleted: %s has no row to expire from before %s.\n",
			terminal.Inline(r.Schema), r.Before)
	case r.IsEmpty():
		return "Nothing was erased.\n"
	}
	what := "Erased personal values in " + terminal.Plural(r.Rows+r.LedgerRows, "row")
	if r.Kind == chain.Expire {
		what = fmt.Sprintf("Deleted %s from before %s", terminal.Plural(r.Rows, "row"), r.Before)
	}
	text := fmt.Sprintf("%s of %s, account %s, at %s UTC.\n", what, r.Schema, r.Account, r.At.Format(time.DateTime))
	text += fmt.Sprintf("Reason: %s\n\n%s\nWhat may remain:\n", terminal.Inline(r.Reason), r.table())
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
	text := "This destroys history, which cannot be had again.\n" + strings.TrimSuffix(r.table(), "\n")
	if len(r.OtherNames) > 0 {
		names := terminal.Inline(strings.Join(r.OtherNames, ", "))
		text += "\nNote the user's other names, to erase them too: " + names
	}
	return text
}

func (r *Receipt) table() string {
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
		rows = append(rows, []string{a.Name.String(), terminal.Count(a.Rows), terminal.Count(int64(a.Days)), last})
	}
	if r.LedgerRows > 0 {
		ledgerRows := terminal.Count(r.LedgerRows)
		rows = append(rows, []string{"histmig's own tables", ledgerRows, "", "who deployed, sealed or paused"})
	}
	return terminal.Table(header, rows)
}
