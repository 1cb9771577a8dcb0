package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/command/forget"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

func orderOptions() []option {
	return []option{
		{name: "reason", value: "TEXT", usage: "the TEXT that the chain keeps for good, such as a ticket's number; required"},
		{name: "drop-data", usage: "say that data is to be destroyed; required"},
		{name: "yes", usage: "do not ask first"},
	}
}

// order reads the flags that erase and expire share.
func (in *invocation) order(dryRun bool) forget.Order {
	reason, yes := parsed(&in.line, "reason", settings.ParseReason), in.on("yes")
	switch dropData := in.on("drop-data"); {
	case !in.has("reason"):
		in.failf("%s needs --reason, which the chain keeps for an auditor\nAdd --reason TEXT", in.command)
	case dryRun:
	case !dropData:
		in.failf("%s destroys data that cannot be had again, so it needs --drop-data\nSee what it would do with --dry-run", in.command)
	case !yes && in.process.Ask == nil:
		in.failf("%s asks first, and there is no terminal\nSee what it would do with --dry-run, then add --yes", in.command)
	}
	return forget.Order{Reason: reason, Asked: in.asked, Confirm: func(r *forget.Receipt) error {
		if yes && !dryRun {
			return nil
		}
		in.progress.Printf("This destroys history, which cannot be had again.\n%s", strings.TrimSuffix(receiptTable(r), "\n"))
		if len(r.OtherNames) > 0 {
			in.progress.Printf("Note the user's other names, to erase them too: %s", terminal.Inline(strings.Join(r.OtherNames, ", ")))
		}
		if dryRun {
			return nil
		}
		if answer, err := in.process.Ask(in.ctx, "Type yes to go on: ", false); err != nil || !strings.EqualFold(strings.TrimSpace(answer), "yes") {
			return errors.New("not confirmed, so nothing was destroyed")
		}
		return nil
	}}
}

func receiptTable(r *forget.Receipt) string {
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
		rows = append(rows, []string{"histmig's own tables", terminal.Count(r.LedgerRows), "", "who deployed, sealed or paused"})
	}
	return terminal.Table(header, rows)
}

func receiptText(r *forget.Receipt) string {
	switch nothing := r.Rows+r.LedgerRows == 0; {
	case r.DryRun && nothing:
		return "-- Nothing to write.\n"
	case r.DryRun:
		return terminal.Printable(r.SQL)
	case nothing && r.Kind == chain.Expire:
		return fmt.Sprintf("Nothing was deleted: %s has no row to expire from before %s.\n", terminal.Inline(r.Schema), r.Before)
	case nothing:
		return "Nothing was erased.\n"
	}
	what := "Erased personal values in " + terminal.Plural(r.Rows+r.LedgerRows, "row")
	if r.Kind == chain.Expire {
		what = fmt.Sprintf("Deleted %s from before %s", terminal.Plural(r.Rows, "row"), r.Before)
	}
	text := fmt.Sprintf("%s of %s, account %s, at %s UTC.\nReason: %s\n\n%s\nWhat may remain:\n", what, r.Schema, r.Account,
		r.At.Format(time.DateTime), terminal.Inline(r.Reason), receiptTable(r))
	for _, line := range r.Remains {
		text += "- " + terminal.Inline(line) + "\n"
	}
	if r.Head != nil {
		text += fmt.Sprintf("\nThe chain now ends at entry %d, %s.\n", r.Head.Sequence, r.Head.Hash)
	}
	return terminal.Printable(text)
}
