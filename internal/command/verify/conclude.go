package verify

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/terminal"
)

// conclude puts the findings together, and warns of what does not fail the command. err is what could not be done.
func (v *verifier) conclude(witnesses []Witness, err error) *Result {
	r := &Result{Complete: err == nil, Intact: err == nil && v.custody.fault == nil, Account: v.state.Account, Schema: v.Schema.String(),
		CheckedAt: v.state.Now, Binary: v.Actor.Binary, DryRun: v.DryRun, Archives: []Archive{}, Witnesses: witnesses, Chain: v.custody.Chain}
	if len(r.Chain) > 0 && v.custody.fault == nil {
		r.Head = new(r.Chain.Head())
	}
	for _, c := range v.checks {
		if c.err != nil {
			c.found.Error = c.err.Error()
		}
		c.found.justRestored = v.custody.restored > 0 && !v.custody.sealedHere
		r.Archives, r.DaysChecked = append(r.Archives, c.found), r.DaysChecked+c.found.checked
		r.Complete, r.Intact = r.Complete && c.found.isComplete(), r.Intact && len(c.found.Changed) == 0
		v.warnOf(c)
	}
	r.Complete = r.Complete && !slices.ContainsFunc(witnesses, func(w Witness) bool { return w.Unseen > 0 })
	if v.request.Head != nil {
		r.Audit = v.custody.audit(*v.request.Head, r)
	} else if v.custody.fault != nil {
		v.Progress.Warnf("%v\nNo values are sealed until %s is put back as it was, by Time Travel or from an export", v.custody.fault, ledger.ChainTable)
	}
	if !v.state.Relations.Has(ledger.SealsTable) && v.custody.sealedHere {
		r.Intact = false
		v.Progress.Warnf("the seals are gone: the chain shows that days were sealed, and there is no table %s\n"+
			"Within its retention time, this brings it back: UNDROP TABLE %[1]s;", v.Schema.Object(ledger.SealsTable))
	}
	if r.Complete && r.DaysChecked == 0 {
		v.Progress.Warnf("no day was checked, so this is no evidence of completeness\n" +
			"Check --from and --to. A day can be checked once it has settled, for as long as Snowflake has it or it has a seal")
	}
	return r
}

func (v *verifier) warnOf(c *check) {
	if c.found.justRestored && c.found.Present != nil && c.found.Present.Hidden() {
		v.Progress.Warnf("the view of %s is empty, and its task fails until that ends\nIn a new account it takes some hours. Else check that the role may see its rows", c.Name)
	}
	if c.seals.outgrown > 0 && v.doer == nil {
		v.Progress.Warnf("late rows have reached %s of %s since sealing, or the source has revised them\nSeal again while Snowflake still has them: %s",
			terminal.Plural(c.seals.outgrown, "day"), c.Name, v.Suggest("verify --seal"))
	}
	if c.unseen > 0 {
		v.Progress.Warnf("the chain seals %s of %s again after the head, and the source cannot be asked whether that was right\n"+
			"A head that was saved after that seal is the evidence for them: check against the latest too", terminal.Plural(c.unseen, "day"), c.Name)
	}
	if len(c.unproved) > 0 {
		v.Progress.Warnf("%s has changed on %s since sealing, from %s on, and has names there that its view does not show\n"+
			"A rename does that, and so would a forgery. Compare those days with an earlier export, or look for an UPDATE in the archived QUERY_HISTORY",
			c.Name, terminal.Plural(len(c.unproved), "day"), c.unproved[0])
	}
	changed := slices.DeleteFunc(slices.Clone(c.found.Changed), func(change Change) bool { return v.request.Head != nil && !change.Known })
	if len(changed) > 0 {
		v.Progress.Warnf("%s\nThe archived QUERY_HISTORY shows who wrote to the table. See also docs/audit.md", Describe(c.found.Name.String(), changed))
	}
}

// Describe puts an archive's changed days in one line.
func Describe(archive string, changed []Change) string {
	const most = 3
	var named []string
	for _, c := range changed[:min(len(changed), most)] {
		named = append(named, c.Day.String())
	}
	if len(changed) > most {
		named = append(named, fmt.Sprintf("and %s more", terminal.Count(int64(len(changed)-most))))
	}
	against := "the source has"
	if slices.ContainsFunc(changed, func(c Change) bool { return c.Seal == Broken || c.Seal == Unfinished }) {
		against = "were sealed"
	}
	return fmt.Sprintf("%s has other values than %s on %s", archive, against, strings.Join(named, ", "))
}
