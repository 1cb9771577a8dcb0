package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/command/verify"
	"histmig/internal/terminal"
)

func verifyText(r *verify.Result) string {
	if r.DryRun && r.SQL == "" {
		return "-- Nothing to write.\n"
	} else if r.DryRun {
		return terminal.Printable(r.SQL)
	}
	var totals, spans, damage, changes [][]string
	notes := ""
	for _, a := range r.Archives {
		name, count := a.Name.String(), terminal.Count
		checked := a.From + " to " + a.To
		if a.Error != "" {
			checked = "failed"
		} else if a.From == "" {
			checked = "no settled rows"
		}
		totals = append(totals, []string{name, checked, count(a.SourceRows), count(a.Missing), count(a.Doubled), count(a.Unfilled),
			count(a.Stale), count(a.Altered), count(a.Unsourced), count(a.Erased)})
		for _, s := range a.Spans {
			spans = append(spans, []string{name, s.From, s.To, count(int64(s.Days)), verdictText[s.Verdict]})
		}
		for _, d := range a.Damaged {
			seal := ""
			if d.SealedRows != nil {
				seal = fmt.Sprintf("broken: sealed with %s, now has %s", terminal.Plural(*d.SealedRows, "row"), count(d.Rows))
			}
			damage = append(damage, []string{name, d.Day, count(d.Missing), count(d.Doubled), count(d.Unfilled), count(d.Stale), count(d.Shared), seal})
		}
		for _, c := range a.Changed {
			changes = append(changes, []string{name, c.Day.String(), count(c.Altered), count(c.Unsourced), count(c.Erased), changeText(c)})
		}
		notes += archiveNotes(a)
	}
	var parts []string
	table := func(rows [][]string, header ...string) {
		if len(rows) > 0 {
			parts = append(parts, terminal.Table(header, rows))
		}
	}
	table(totals, "ARCHIVE", "CHECKED (UTC DAYS)", ">IN SOURCE", ">MISSING", ">DOUBLED", ">UNFILLED", ">STALE", ">ALTERED", ">UNSOURCED", ">ERASED")
	table(spans, "ARCHIVE", "FROM", "TO", ">DAYS", "VERDICT")
	table(damage, "ARCHIVE", "DAY", ">MISSING", ">DOUBLED", ">UNFILLED", ">STALE", ">SHARED KEY", "SEAL")
	table(changes, "ARCHIVE", "DAY", ">ALTERED", ">UNSOURCED", ">ERASED", "VALUES")
	table(ordersSince(r.Audit), "SINCE THE HEAD", "AT (UTC)", "ROLE", "ARCHIVE", ">ROWS", "REASON")
	for _, w := range r.Witnesses {
		notes += witnessText(w)
	}
	return strings.Join(append(parts, terminal.Printable(notes+conclusion(r))), "\n")
}

var verdictText = map[verify.Verdict]string{
	verify.MatchesSource: "matches the source", verify.MatchesSeal: "matches its seal", verify.Differs: "differs",
	verify.Changed: "has other values", verify.Expired: "expired", verify.Unchecked: "cannot be checked",
}

func changeText(c verify.Change) string {
	switch {
	case c.Seal == verify.Unfinished:
		return "not yet erased or expired, though the chain says so"
	case c.Seal == verify.Broken && c.Rows == c.SealedRows:
		return "changed since they were sealed"
	case c.Seal == verify.Broken:
		return fmt.Sprintf("changed: sealed with %s, now has %s", terminal.Plural(c.SealedRows, "row"), terminal.Count(c.Rows))
	case c.Seal == verify.Unsealed:
		return "not as in the source"
	}
	return "not as in the source, and sealed so"
}

func ordersSince(audit *verify.Audit) (rows [][]string) {
	if audit == nil {
		return nil
	}
	for _, o := range audit.Since {
		kind, archive := string(o.Kind), "all"
		if o.Before != 0 {
			kind += " before " + o.Before.String()
		}
		if o.Archive != "" {
			archive = o.Archive.String()
		}
		rows = append(rows, []string{kind, o.At.UTC().Format(time.DateTime), o.Role.String(), archive, terminal.Count(o.Rows), o.Reason})
	}
	return rows
}

func conclusion(r *verify.Result) string {
	unchecked, intact := 0, 0
	for _, a := range r.Archives {
		days := 0
		for _, s := range a.Spans {
			if s.Verdict == verify.Unchecked {
				days += s.Days
			}
		}
		unchecked, intact = max(unchecked, days), intact+a.DaysIntact
	}
	text := "Days within 3 days of a task's last successful run, or after it, may still be filling and are left out.\n"
	switch {
	case r.Complete && !r.Intact:
		text += "No row is known to be missing, but the archive is not intact.\n"
	case r.Complete && unchecked > 0:
		text += "No day differs, but up to " + terminal.Plural(unchecked, "day") + " of an archive cannot be checked.\n"
	case r.Complete && r.DaysChecked == 0:
		text += "No day was checked.\n"
	case r.Complete:
		text += "No day differs.\n"
	}
	if r.Audit != nil && r.Audit.Passed {
		text += fmt.Sprintf("The audit passes: the chain extends the head of %s, and the archives have their sealed values on %s.\n",
			r.Chain[r.Audit.Head.Sequence-1].At.UTC().Format(time.DateOnly), terminal.Plural(intact, "day"))
	}
	return text
}

func archiveNotes(a verify.Archive) string {
	text := ""
	if a.RowsCopied+a.RowsFilled > 0 {
		text += fmt.Sprintf("%s: copied %s, and filled NULLs or mended values in %s.\n", a.Name, terminal.Plural(a.RowsCopied, "row"), terminal.Count(a.RowsFilled))
	}
	if a.DaysSealed > 0 {
		text += fmt.Sprintf("%s: sealed %s.\n", a.Name, terminal.Plural(a.DaysSealed, "day"))
	}
	if a.SealsAlone && a.Error == "" {
		text += fmt.Sprintf("%s: checked by its seals alone, without the source.\n", a.Name)
	}
	if p := a.Present; p != nil {
		text += fmt.Sprintf("%s: the view has %s and the archive's present state %s, with %s waiting for the next run.\n",
			a.Name, terminal.Plural(p.Rows, "row"), terminal.Count(p.Kept), terminal.Plural(p.Waiting, "change"))
	}
	for _, key := range a.SharedKeys {
		text += fmt.Sprintf("%s: %d different rows of the view share the key %s, and one is kept.\n", a.Name, key.Rows, terminal.Inline(key.Key))
	}
	return text
}

func witnessText(w verify.Witness) string {
	listed := terminal.Plural(w.Listed, "recent run")
	if w.Table != "" {
		listed = terminal.Plural(w.Listed, "recent load") + " of " + w.Table
	}
	if w.Unseen == 0 {
		return fmt.Sprintf("The %s function lists %s, and the view hides none.\n", w.Archive, listed)
	}
	return fmt.Sprintf("The %s function lists %s. The view and the archive both lack %s, such as %s.\n",
		w.Archive, listed, terminal.Count(w.Unseen), terminal.Inline(w.Example))
}

// lines holds each line once.
type lines []string

func (l *lines) add(found bool, line string) {
	if found && !slices.Contains(*l, line) {
		*l = append(*l, line)
	}
}

// verifyRemedy returns a line for each kind of fault that was found.
func verifyRemedy(r *verify.Result, fix string) string {
	var remedy lines
	for _, a := range r.Archives {
		remedy.add(a.Missing+a.Unfilled > 0 || a.Present != nil && a.Present.Emptied(), "To copy the missing rows and fill the NULLs, run: "+fix)
		remedy.add(a.Present != nil && a.Present.Hidden(), "A snapshot's view is empty, though it had rows: check that the role may see them (docs/migrations.md)")
		remedy.add(a.Stale > 0, "To take over the values that Snowflake has revised, run: "+fix)
		remedy.add(a.Shared > 0, "Rows that share a key are not all kept: save them from the view, and archive it by a key that tells them apart (docs/migrations.md)")
		remedy.add(a.Doubled > 0, "histmig deletes nothing, so doubled rows stay until you remove them: see docs/audit.md")
		remedy.add(slices.ContainsFunc(a.Damaged, func(d verify.Damage) bool { return d.SealedRows != nil && d.Missing+d.Doubled == 0 }),
			"A broken seal means that rows were deleted or added since: look in QUERY_HISTORY for who did, and restore them by Time Travel or from a backup")
	}
	for _, w := range r.Witnesses {
		remedy.add(w.Unseen > 0, "The view may hide objects that the role has no privilege on: grant the deploy role one on them, then run: "+fix)
	}
	return strings.Join(remedy, "\n")
}
