package verify

import (
	"fmt"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Text returns the result for a person, or the script of a dry run.
func (r *Result) Text() string {
	switch {
	case r.DryRun && r.SQL == "":
		return "-- Nothing to write.\n"
	case r.DryRun:
		return terminal.Printable(r.SQL)
	}
	var totals, spans, damage, changes [][]string
	notes := ""
	for _, a := range r.Archives {
		totals = append(totals, a.totalsRow())
		spans = append(spans, a.spanRows()...)
		damage = append(damage, a.damageRows()...)
		changes = append(changes, a.changeRows()...)
		notes += archiveNotes(a)
	}
	for _, w := range r.Witnesses {
		notes += witnessText(w)
	}
	var parts []string
	table := func(rows [][]string, header ...string) {
		if len(rows) > 0 {
			parts = append(parts, terminal.Table(header, rows))
		}
	}
	table(totals, "ARCHIVE", "CHECKED (UTC DAYS)", ">IN SOURCE",
		">MISSING", ">DOUBLED", ">UNFILLED", ">STALE", ">ALTERED", ">UNSOURCED", ">ERASED")
	table(spans, "ARCHIVE", "FROM", "TO", ">DAYS", "VERDICT")
	table(damage, "ARCHIVE", "DAY", ">MISSING", ">DOUBLED", ">UNFILLED", ">STALE", ">SHARED KEY", "SEAL")
	table(changes, "ARCHIVE", "DAY", ">ALTERED", ">UNSOURCED", ">ERASED", "VALUES", "COLUMNS")
	table(ordersSince(r.Audit), "SINCE THE HEAD", "AT (UTC)", "ROLE", "ARCHIVE", ">ROWS", "APPROVED", "REASON")
	return strings.Join(append(parts, terminal.Printable(notes+conclusion(r))), "\n")
}

// row starts a line of a table with the archive, some days and counts.
func (a ArchiveResult) row(days string, counts ...int64) []string {
	cells := []string{a.Name.String(), days}
	for _, n := range counts {
		cells = append(cells, terminal.Count(n))
	}
	return cells
}

func (a ArchiveResult) totalsRow() []string {
	checked := a.From + " to " + a.To
	switch {
	case a.Error != "":
		checked = "failed"
	case a.From == "":
		checked = "no settled rows"
	}
	return a.row(checked, a.SourceRows, a.Missing, a.Doubled, a.Unfilled, a.Stale, a.Altered, a.Unsourced, a.Erased)
}

var verdictText = map[evidence.Verdict]string{
	evidence.MatchesSource: "matches the source",
	evidence.MatchesSeal:   "matches its seal",
	evidence.Differs:       "differs",
	evidence.Changed:       "has other values",
	evidence.Lost:          "lost",
	evidence.Expired:       "expired",
	evidence.Unchecked:     "cannot be checked",
}

func (a ArchiveResult) spanRows() (rows [][]string) {
	for _, s := range a.Spans {
		rows = append(rows, append(a.row(s.From), s.To, terminal.Count(int64(s.Days)), verdictText[s.Verdict]))
	}
	return rows
}

func (a ArchiveResult) damageRows() (rows [][]string) {
	for _, d := range a.Damaged {
		seal := ""
		if d.SealedRows != nil {
			seal = "broken: " + rowsText(*d.SealedRows, d.Rows)
		}
		rows = append(rows, append(a.row(d.Day, d.Missing, d.Doubled, d.Unfilled, d.Stale, d.Shared), seal))
	}
	return rows
}

func (a ArchiveResult) changeRows() (rows [][]string) {
	for _, c := range a.Changed {
		counts := a.row(c.Day.String(), c.Altered, c.Unsourced, c.Erased)
		rows = append(rows, append(counts, changeText(c), sqltext.JoinIdents(c.Columns, ", ")))
	}
	return rows
}

func rowsText(sealed, now int64) string {
	return fmt.Sprintf("sealed with %s, now has %s", terminal.Plural(sealed, "row"), terminal.Count(now))
}

func changeText(c Change) string {
	switch {
	case c.Known:
		return "as sealed; the view differs"
	case c.Seal == evidence.Unfinished:
		return "not yet erased or expired, though the chain says so"
	case c.Seal == evidence.Broken && c.Rows == c.SealedRows:
		return "changed since they were sealed"
	case c.Seal == evidence.Broken:
		return "changed: " + rowsText(c.SealedRows, c.Rows)
	case c.Seal == evidence.Unsealed:
		return "not as in the source"
	}
	return "not as in the source, and sealed after the head"
}

func ordersSince(audit *AuditResult) (rows [][]string) {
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
		at := o.At.UTC().Format(time.DateTime)
		approved := "no"
		if o.Approved {
			approved = "yes"
		}
		rows = append(rows, []string{kind, at, o.Role.String(), archive, terminal.Count(o.Rows), approved, o.Reason})
	}
	return rows
}

func (a ArchiveResult) daysWith(verdict evidence.Verdict) (days int) {
	for _, s := range a.Spans {
		if s.Verdict == verdict {
			days += s.Days
		}
	}
	return days
}

func conclusion(r *Result) string {
	var unchecked, lost, intact int
	for _, a := range r.Archives {
		unchecked = max(unchecked, a.daysWith(evidence.Unchecked))
		lost = max(lost, a.daysWith(evidence.Lost))
		intact += a.DaysIntact
	}
	text := "Days within 3 days of a task's last successful run, or after it, " +
		"may still be filling and are left out.\n"
	if len(r.Only) > 0 {
		text += "Only these archives were checked: " + sqltext.JoinIdents(r.Only, ", ") + ".\n"
	}
	switch {
	case r.Complete && !r.Intact:
		text += "No row is known to be missing, but the archive is not intact.\n"
	case r.Complete && lost > 0:
		text += "No day differs, but up to " + terminal.Plural(lost, "day") + " of an archive are lost.\n"
	case r.Complete && unchecked > 0:
		text += "No day differs, but up to " + terminal.Plural(unchecked, "day") + " of an archive cannot be checked.\n"
	case r.Complete && r.DaysChecked == 0:
		text += "No day was checked.\n"
	case r.Complete:
		text += "No day differs.\n"
	}
	if r.Audit != nil && r.Audit.Passed {
		text += fmt.Sprintf("The audit passes: the chain extends the head of %s, "+
			"and the archives have their sealed values on %s.\n",
			r.Chain[r.Audit.Head.Sequence-1].At.UTC().Format(time.DateOnly), terminal.Plural(intact, "day"))
		for _, a := range r.Archives {
			text += chain.UnvouchedText(a.Name, a.Unvouched)
		}
	}
	return text
}

func archiveNotes(a ArchiveResult) string {
	text := ""
	if a.RowsCopied+a.RowsFilled > 0 {
		text += fmt.Sprintf("%s: copied %s, and filled NULLs or mended values in %s.\n",
			a.Name, terminal.Plural(a.RowsCopied, "row"), terminal.Count(a.RowsFilled))
	}
	if a.DaysSealed > 0 {
		text += fmt.Sprintf("%s: sealed %s.\n", a.Name, terminal.Plural(a.DaysSealed, "day"))
	}
	if a.SealsAlone && a.Error == "" {
		text += fmt.Sprintf("%s: checked by its seals alone, without the source.\n", a.Name)
	}
	if p := a.Present; p != nil {
		text += fmt.Sprintf("%s: the view has %s and the archive's present state %s, "+
			"with %s waiting for the next run.\n",
			a.Name, terminal.Plural(p.Rows, "row"), terminal.Count(p.Kept), terminal.Plural(p.Waiting, "change"))
	}
	for _, key := range a.SharedKeys {
		text += fmt.Sprintf("%s: %d different rows of the view share the key %s, and one is kept.\n",
			a.Name, key.Rows, terminal.Inline(key.Key))
	}
	return text
}

func witnessText(w Witness) string {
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
