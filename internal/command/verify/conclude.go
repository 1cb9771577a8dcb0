package verify

import (
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/terminal"
)

// conclude puts the findings together. err is what could not be done.
func (j *job) conclude(r *run.Runner, witnesses []Witness, err error) *Result {
	result := &Result{
		Complete:  err == nil && !slices.ContainsFunc(witnesses, func(w Witness) bool { return w.Unseen > 0 }),
		Intact:    err == nil && j.custody.fault == nil && !j.keySealsAreGone(),
		Account:   j.state.Account,
		Schema:    r.Schema.String(),
		CheckedAt: j.state.Now,
		Binary:    r.Actor.Binary,
		DryRun:    r.DryRun,
		Archives:  []ArchiveResult{},
		Witnesses: witnesses,
		Chain:     j.custody.Chain,
		scope:     r.Scope,
	}
	if len(result.Chain) > 0 && j.custody.fault == nil {
		result.Head = new(result.Chain.Head())
	}
	for _, c := range j.checks {
		if c.err != nil {
			c.found.Error = c.err.Error()
		}
		c.found.justRestored = j.custody.trust.Restored > 0 && !j.custody.sealedHere
		result.Archives = append(result.Archives, c.found)
		result.DaysChecked += c.found.checked
		result.Complete = result.Complete && c.found.isComplete()
		result.Intact = result.Intact && len(c.found.Changed) == 0
	}
	if j.request.Head != nil {
		result.Audit = j.custody.audit(*j.request.Head, result)
	}
	return result
}

func (j *job) keySealsAreGone() bool {
	return j.custody.sealedHere && j.state.RestoredFrom() == "" && !j.state.Relations.Has(ledger.SealsTable)
}

// warn tells of what does not fail the command.
func (j *job) warn(progress *terminal.Progress, result *Result) {
	for _, c := range j.checks {
		j.warnOf(progress, c)
	}
	if j.request.Head == nil && j.custody.fault != nil {
		progress.Warnf("%v\nNo values are sealed until %s is put back as it was, by Time Travel or from an export",
			j.custody.fault, ledger.ChainTable)
	}
	if j.keySealsAreGone() {
		progress.Warnf("the seals are gone: the chain shows that days were sealed, and there is no table %s\n"+
			"Within its retention time, this brings it back: UNDROP TABLE %[1]s;",
			j.state.Schema.Object(ledger.SealsTable))
	}
	if result.Complete && result.DaysChecked == 0 {
		progress.Warnf("no day was checked, so this is no evidence of completeness\nCheck --from and --to. " +
			"A day can be checked once it has settled, for as long as Snowflake has it or it has a seal")
	}
}

func (j *job) warnOf(progress *terminal.Progress, c *check) {
	if c.found.justRestored && c.found.Present != nil && c.found.Present.Hidden() {
		progress.Warnf("the view of %s is empty, and its task fails until that ends\n"+
			"In a new account it takes some hours. Else check that the role may see its rows", c.Name)
	}
	if c.due.updated > 0 && !j.request.Writes() {
		progress.Warnf("late rows have reached %s of %s since sealing, or the source has revised them\n"+
			"Seal again while Snowflake still has them: %s",
			terminal.Plural(c.due.updated, "day"), c.Name, j.state.Suggest("verify --seal"))
	}
	if c.resealedUnseen > 0 {
		progress.Warnf("the chain seals %s of %s again after the head, "+
			"and the source cannot be asked whether that was right\n"+
			"A head that was saved after that seal is the evidence for them: check against the latest too",
			terminal.Plural(c.resealedUnseen, "day"), c.Name)
	}
	if len(c.unprovedNames) > 0 {
		progress.Warnf("%s has changed on %s since sealing, from %s on, "+
			"and has names there that its view does not show\nA rename does that, and so would a forgery. "+
			"Compare those days with an earlier export, or look for an UPDATE in the archived QUERY_HISTORY",
			c.Name, terminal.Plural(len(c.unprovedNames), "day"), c.unprovedNames[0])
	}
	changed := c.found.Changed
	if j.request.Head != nil {
		changed = slices.DeleteFunc(slices.Clone(changed), func(change Change) bool { return !change.Known })
	}
	if len(changed) > 0 {
		progress.Warnf("%s\nThe archived QUERY_HISTORY shows who wrote to the table. See also docs/audit.md",
			describe(c.Name, changed))
	}
}
