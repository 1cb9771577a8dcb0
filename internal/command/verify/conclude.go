package verify

import (
	"fmt"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/terminal"
)

// conclude puts the findings together. err is what could not be done.
func (j *job) conclude(r *run.Runner, witnesses []Witness, err error) *Result {
	result := &Result{
		Complete:   err == nil && !slices.ContainsFunc(witnesses, func(w Witness) bool { return w.Unseen > 0 }),
		Intact:     err == nil && j.fault == nil,
		Account:    j.state.Account,
		Schema:     r.Schema.String(),
		CheckedAt:  j.state.Now,
		Binary:     r.Actor.Binary,
		DryRun:     r.DryRun,
		Archives:   []ArchiveResult{},
		Witnesses:  witnesses,
		Chain:      j.chain,
		Only:       j.request.Archives,
		scope:      r.Scope,
		stored:     j.stored,
		chainFault: j.fault,
	}
	if len(result.Chain) > 0 && j.fault == nil {
		result.Head = new(result.Chain.Head())
	}
	for _, c := range j.checks {
		if c.err != nil {
			c.found.Error = c.err.Error()
		}
		result.Archives = append(result.Archives, c.found)
		result.DaysChecked += c.found.checked
		result.Complete = result.Complete && c.found.isComplete()
		result.Intact = result.Intact && len(c.found.failing()) == 0
	}
	result.isBlind = result.DaysChecked == 0 && j.mustCheckADay()
	if j.request.Head != nil {
		j.audit(*j.request.Head, result)
	}
	return result
}

// mustCheckADay is false for a fix, which also mends days that have not settled, and for a comparison with all of a
// view: if that finds no day, the account has no settled row yet. An audit has its own rule.
func (j *job) mustCheckADay() bool {
	q := j.request
	readsAView := slices.ContainsFunc(j.checks, func(c *check) bool { return c.HasSource() })
	return !q.Fix && q.Head == nil && (!readsAView || !q.From.IsZero() || !q.To.IsZero())
}

// warnings tells of what does not fail the command.
func (j *job) warnings(result *Result) (warnings []string) {
	warnf := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if err := hasArchives(j.state); err != nil {
		warnf("only the seals over values are checked, since %v", err)
	}
	for _, c := range j.checks {
		j.warnOf(c, warnf)
	}
	if result.Complete && result.DaysChecked == 0 && !result.isBlind {
		warnf("%v", errNoDay)
	}
	return warnings
}

func (j *job) warnOf(c *check, warnf func(format string, args ...any)) {
	if c.updated > 0 && !j.request.Writes() {
		warnf("late rows have reached %s of %s since sealing, or the source has revised them\n"+
			"Seal again while Snowflake still has them: %s",
			terminal.Plural(c.updated, "day"), c.Name, j.state.Suggest("verify --seal"))
	}
	if len(c.unprovedNames) > 0 {
		warnf("%s has changed on %s since sealing, from %s on, "+
			"and has names there that its view does not show\nA rename does that, and so would a forgery. "+
			"Compare those days with an earlier export, or look for an UPDATE in the archived QUERY_HISTORY",
			c.Name, terminal.Plural(len(c.unprovedNames), "day"), c.unprovedNames[0])
	}
	known := slices.DeleteFunc(slices.Clone(c.found.Changed), func(change Change) bool { return !change.Known })
	if len(known) > 0 {
		warnf("%s is as it was sealed, and Snowflake's view now shows something else %s\n"+
			"The archive is intact. Snowflake may have rewritten or dropped rows since", c.Name, where(known))
	}
}
