package verify

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/audit/evidence"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// FailsAudit reports that there was an audit, and that it did not pass.
func (r *Result) FailsAudit() bool { return r.Audit != nil && !r.Audit.Passed }

// AuditProblem says why an audit did not pass. It is nil if the only cause is an archive that could not be read.
func (r *Result) AuditProblem() error {
	if !r.FailsAudit() {
		return nil
	}
	var causes []string
	var advice terminal.Lines
	if r.Audit.Fault != "" {
		causes = append(causes, r.Audit.Fault)
	}
	for _, a := range r.Archives {
		failing := slices.DeleteFunc(slices.Clone(a.Changed), func(c Change) bool { return c.Known })
		if len(failing) > 0 {
			causes = append(causes, describe(a.Name, failing))
		}
		for _, c := range failing {
			if c.Seal == evidence.Unfinished {
				advice.Add("An erase or an expire was stopped before its end: run the same command again")
			}
			if c.Seal == evidence.Broken && a.SealsAlone && c.Rows > c.SealedRows {
				advice.Add("Without the source, late rows look like forged ones: have the deploy role run " +
					r.scope.Suggest("verify --seal") + ", which seals only those")
			}
		}
		if a.Missing+a.Unfilled+a.Stale > 0 {
			advice.Add("To copy the missing rows and values, run: " + r.scope.Suggest("verify --fix"))
		}
	}
	switch {
	case len(causes) > 0:
		advice.Add("Keep the head file. The archived QUERY_HISTORY shows who wrote to the schema, " +
			"and Time Travel or an export has what was there: see docs/audit.md")
		return fmt.Errorf("%s fails the audit: %s\n%s", r.Schema, strings.Join(causes, "; "), advice)
	case r.DaysChecked == 0:
		return fmt.Errorf("%s was not audited, since no day was checked\nCheck --from and --to", r.Schema)
	}
	return nil
}

// CompletenessProblem is nil for a complete schema, and else has a line of advice for each kind of fault.
func (r *Result) CompletenessProblem() error {
	if r.Complete {
		return nil
	}
	fix := r.scope.Suggest("verify --fix")
	var advice terminal.Lines
	for _, a := range r.Archives {
		a.advise(&advice, fix)
	}
	if slices.ContainsFunc(r.Witnesses, func(w Witness) bool { return w.Unseen > 0 }) {
		advice.Add("The view may hide objects that the role has no privilege on: " +
			"grant the deploy role one on them, then run: " + fix)
	}
	return fmt.Errorf("%s is not complete\n%s", r.Schema, advice)
}

func (a ArchiveResult) advise(advice *terminal.Lines, fix string) {
	if a.Missing+a.Unfilled > 0 || a.Present != nil && a.Present.Emptied() {
		advice.Add("To copy the missing rows and fill the NULLs, run: " + fix)
	}
	if a.Present != nil && a.Present.Hidden() {
		advice.Add("A snapshot's view is empty, though it had rows: " +
			"check that the role may see them (docs/migrations.md)")
	}
	if a.Stale > 0 {
		advice.Add("To take over the values that Snowflake has revised, run: " + fix)
	}
	if a.Shared > 0 {
		advice.Add("Rows that share a key are not all kept: save them from the view, " +
			"and archive it by a key that tells them apart (docs/migrations.md)")
	}
	if a.Doubled > 0 {
		advice.Add("histmig deletes nothing, so doubled rows stay until you remove them: see docs/audit.md")
	}
	if slices.ContainsFunc(a.Damaged, func(d Damage) bool { return d.SealedRows != nil && d.Missing+d.Doubled == 0 }) {
		advice.Add("A broken seal means that rows were deleted or added since: look in QUERY_HISTORY for who did, " +
			"and restore them by Time Travel or from a backup")
	}
}

// describe puts an archive's changed days in one line.
func describe(archive sqltext.Ident, changed []Change) string {
	const most = 3
	var named []string
	for _, c := range changed[:min(len(changed), most)] {
		named = append(named, c.Day.String())
	}
	if len(changed) > most {
		named = append(named, fmt.Sprintf("and %s more", terminal.Count(int64(len(changed)-most))))
	}
	against := "the source has"
	breaksSeal := func(c Change) bool { return c.Seal == evidence.Broken || c.Seal == evidence.Unfinished }
	if slices.ContainsFunc(changed, breaksSeal) {
		against = "were sealed"
	}
	return fmt.Sprintf("%s has other values than %s on %s", archive, against, strings.Join(named, ", "))
}
