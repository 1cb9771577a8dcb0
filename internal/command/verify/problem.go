package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Tampering says why the schema is not intact, or does not pass its audit. No head may be saved then. It is nil if the
// only cause is an archive that could not be read.
func (r *Result) Tampering() error {
	var causes []string
	var advice terminal.Lines
	if r.chainFault != nil {
		causes = append(causes, r.chainFault.Error())
		advice.Add(fmt.Sprintf("Nothing is sealed until %s is put back as it was", ledger.ChainTable))
	}
	if unapproved, ok := errors.AsType[chain.UnapprovedError](r.unapproved); ok {
		causes = append(causes, unapproved.Cause())
		advice.Add("If you keep the head, and all that is listed since it was rightly ordered, approve it: " +
			r.scope.Suggest("verify --head FILE --write-head FILE --accept TEXT"))
	}
	for _, a := range r.Archives {
		if r.unapproved != nil && len(a.Resealed) > 0 {
			advice.Add(fmt.Sprintf("These days of %s were sealed again: %s. Give a head that was saved since, "+
				"or audit as the deploy role while Snowflake has them", a.Name, days.List(a.Resealed)))
		}
		if failing := a.failing(); len(failing) > 0 {
			causes = append(causes, describe(a.Name, failing))
			r.adviseOn(&advice, a, failing)
		}
	}
	what := "is not intact"
	if r.Audit != nil {
		what = "fails the audit"
	}
	switch {
	case len(causes) > 0:
		advice.Add("Keep the head file. The archived QUERY_HISTORY shows who wrote to the schema, " +
			"and Time Travel or an export has what was there: see docs/audit.md")
		return fmt.Errorf("%s %s: %s\n%s", r.Schema, what, strings.Join(causes, "; "), advice)
	case r.Audit != nil && r.DaysChecked == 0:
		return fmt.Errorf("%s was not audited, since no day was checked\nCheck --from and --to", r.Schema)
	}
	return nil
}

func (r *Result) adviseOn(advice *terminal.Lines, a ArchiveResult, failing []Change) {
	for _, c := range failing {
		switch {
		case c.Seal == evidence.Unfinished:
			advice.Add("An erase or an expire is under way, or was stopped before its end: run the same command again")
		case c.mendable:
			advice.Add("To copy the missing rows and values, run: " + r.scope.Suggest("verify --fix"))
		case c.Seal == evidence.Broken && a.SealsAlone && c.Rows > c.SealedRows:
			advice.Add("Without the source, late rows look like forged ones: have the deploy role run " +
				r.scope.Suggest("verify --seal") + ", which seals only those")
		default:
			advice.Add("If a change was intended, or is Snowflake's own, accept it: " +
				r.scope.Suggest("verify ARCHIVE --seal --from DAY --to DAY --accept TEXT --write-head FILE"))
		}
	}
}

var errNoDay = errors.New("no day was checked, so this is no evidence of completeness\nCheck --from and --to. " +
	"A day can be checked once it has settled, for as long as Snowflake has it or it has a seal")

// Incompleteness is nil for a schema that was seen to be complete, and else has advice for each kind of fault.
func (r *Result) Incompleteness() error {
	if r.Complete && r.isBlind {
		return errNoDay
	}
	if r.Complete {
		return nil
	}
	fix := r.scope.Suggest("verify --fix")
	var advice terminal.Lines
	for _, a := range r.Archives {
		a.advise(&advice, fix)
		if a.DaysLost > 0 {
			first, last := a.lostSpan()
			advice.Add(fmt.Sprintf("%s stood still for longer than Snowflake remembers, and has lost %s for good. "+
				"To put that on record, run: %s", a.Name, terminal.Plural(a.DaysLost, "day"),
				r.scope.Suggest("verify %s --seal --from %s --to %s --accept TEXT --write-head FILE",
					a.Name, first, last)))
		}
	}
	if slices.ContainsFunc(r.Witnesses, func(w Witness) bool { return w.Unseen > 0 }) {
		advice.Add("The view may hide objects that the role has no privilege on: " +
			"grant the deploy role one on them, then run: " + fix)
	}
	return fmt.Errorf("%s is not complete\n%s", r.Schema, advice)
}

func (a ArchiveResult) lostSpan() (first, last string) {
	for _, span := range a.Spans {
		if span.Verdict == evidence.Lost {
			first = cmp.Or(first, span.From)
			last = span.To
		}
	}
	return first, last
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
		advice.Add("histmig deletes nothing, so doubled rows stay until you remove them: see docs/reference.md")
	}
	if slices.ContainsFunc(a.Damaged, func(d Damage) bool { return d.SealedRows != nil && d.Missing+d.Doubled == 0 }) {
		advice.Add("A broken seal means that rows were deleted or added since: look in QUERY_HISTORY for who did, " +
			"and restore them by Time Travel or from a backup")
	}
}

// describe puts an archive's changed days in one line.
func describe(archive sqltext.Ident, changed []Change) string {
	against := "the source has"
	breaksSeal := func(c Change) bool { return c.Seal == evidence.Broken || c.Seal == evidence.Unfinished }
	if slices.ContainsFunc(changed, breaksSeal) {
		against = "were sealed"
	}
	return fmt.Sprintf("%s has other values than %s %s", archive, against, where(changed))
}

// where names the first few days, and the columns that are known to differ.
func where(changed []Change) string {
	const most = 3
	var dates []string
	var columns []sqltext.Ident
	for _, c := range changed {
		dates = append(dates, c.Day.String())
		columns = append(columns, c.Columns...)
	}
	if len(dates) > most {
		dates = append(dates[:most], fmt.Sprintf("and %s more", terminal.Count(int64(len(changed)-most))))
	}
	text := "on " + strings.Join(dates, ", ")
	if len(columns) > 0 {
		slices.Sort(columns)
		text += " (in " + sqltext.JoinIdents(slices.Compact(columns), ", ") + ")"
	}
	return text
}
