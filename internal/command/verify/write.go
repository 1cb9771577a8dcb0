package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/snowflake"
)

// fix mends the archives. They are judged afterwards, whether this run or a task has copied the rows.
func (v *verifier) fix(ctx context.Context) error {
	var lanes action.Together
	for range v.checks {
		lanes = append(lanes, &action.Lane{})
	}
	err := v.each(ctx, func(ctx context.Context, s *snowflake.Session, c *check) error {
		if !c.HasSource() {
			return nil
		}
		actions, err := c.planFix(ctx, s, v.SliceRows)
		if live := v.state.Archives[c.Name].Task; live != nil && len(actions) > 0 {
			actions = slices.Insert(actions, 0, action.Action(action.Await{Task: live, Timeout: v.chosen.For(c.Name).TaskTimeout}))
		}
		lanes[slices.Index(v.checks, c)].Actions = actions
		return err
	})
	if err != nil || !slices.ContainsFunc(lanes, func(l *action.Lane) bool { return len(l.Actions) > 0 }) {
		return err
	}
	err = v.doer.Do(ctx, lanes)
	v.Account.Renew() // what is read next must see every lane's writes
	for i, c := range v.checks {
		if lanes[i].Err != nil {
			c.err, err = errors.Join(c.err, lanes[i].Err), nil
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

// seal records the seals that are due: those over keys, and those over values unless the chain is at fault.
func (v *verifier) seal(ctx context.Context) error {
	if v.doer == nil {
		return nil
	}
	var keys action.Together
	longer := v.custody.Chain
	for _, c := range v.checks {
		if len(c.seals.keys) > 0 {
			keys = append(keys, &action.Lane{Actions: []action.Action{
				action.SQL{Text: v.doer.Ledger().AddSeals(c.Name, c.seals.keys), Guarded: true, Failure: "cannot seal " + c.Name.String()}}})
		}
		if v.custody.fault == nil {
			longer = longer.Append(c.seals.entries(c.Entry(chain.Seal, v.Origin(v.state)), v.request.Accept)...)
		}
	}
	links := longer[len(v.custody.Chain):]
	if len(keys)+len(links) == 0 {
		return nil
	}
	var create action.Create
	if !v.state.Relations.Has(ledger.SealsTable) {
		create = append(create, v.doer.Ledger().CreateSeals())
	}
	if err := v.doer.Do(ctx, append([]action.Action{create, keys}, action.Record(v.doer, v.state, links)...)...); err != nil || v.DryRun {
		return err
	}
	v.custody.Chain = longer
	for _, c := range v.checks {
		if c.found.DaysSealed = c.seals.count; v.custody.fault != nil {
			c.found.DaysSealed = len(c.seals.keys)
		}
	}
	return nil
}

// Entry returns an entry about the archive, with no days yet.
func (b *Subject) Entry(kind chain.Kind, origin chain.Origin) chain.Entry {
	return chain.Entry{Kind: kind, Origin: origin, Archive: b.Name, DatedBy: b.Values.DatedBy}
}
