package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/erasure"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/settings"
)

// Restore brings an export into a schema. With a head, the export's chain must extend it.
//
// A schema holds one account's history. In this account's own, a task may have copied rows that are not sealed yet, so
// restore adds rows, puts back sealed values, and repeats erasures. Another account's has nothing but what was
// restored, so there each day is made to hold just what its seal says.
//
// The tables come first, then the chain, then the rows. So after a kill the chain shows what is still to come, and the
// next run does that.
func Restore(
	ctx context.Context, r *run.Runner, from Stage, head *chain.Head, asked settings.Overrides,
) (*Result, error) {
	t := newTransfer(from)
	t.asked = asked
	script, err := r.Locked(ctx, run.Change{
		Title: fmt.Sprintf("Restores the export in %s into %s", from, r.Schema),
		Check: (*inspect.State).Fit,
		Work: func(ctx context.Context, r *run.Runner, state *inspect.State) error {
			if err := t.read(ctx, r, state); err != nil {
				return err
			}
			return t.restore(ctx, r, head)
		},
	})
	return t.finish(r, script, err)
}

func (t *transfer) restore(ctx context.Context, r *run.Runner, head *chain.Head) (err error) {
	t.account, err = t.historyAccount()
	if err != nil {
		return err
	}
	whole, err := t.joinChains()
	if err != nil {
		return err
	}
	seals, err := t.audit(whole, head)
	if err != nil {
		return err
	}
	if err := t.checkHold(whole[whole.Shared(t.stored):]); err != nil {
		return err
	}
	if t.isOtherAccount() || !t.state.Deployed() {
		if err := t.install(ctx, r); err != nil {
			return err
		}
	}
	t.begin(r, "Restored", seals)
	if t.isOtherAccount() {
		t.result.RestoredFrom = t.account
	}
	err = t.restoreRows(ctx, r, whole)
	if r.DryRun || run.Interrupted(ctx, err) {
		return err
	}
	return errors.Join(err, t.repeatErasures(ctx, r))
}

// repeatErasures holds every row to the erasures that the chain now records, those that an up has copied too.
func (t *transfer) repeatErasures(ctx context.Context, r *run.Runner) error {
	if len(t.stored.Erased()) == 0 {
		return nil
	}
	r.WantSources()
	state, err := r.LookAgain(ctx)
	if err != nil {
		return err
	}
	t.stored, err = erasure.Repeat(ctx, r, state, t.stored, nil, nil)
	t.result.Head = t.stored.Head()
	return err
}

// audit holds what the export brings against the head, if there is one, and returns the seals that count.
func (t *transfer) audit(whole chain.Chain, head *chain.Head) (chain.Archives, error) {
	if head == nil {
		return whole.Seals(), nil
	}
	err := t.staged.Chain.AuditAlone(*head, nil)
	if t.staged.Chain.Extends(*head) != nil {
		// It may have been saved in this schema, whose own entries are for verify to judge.
		err = whole.AuditAlone(*head, t.isMadeHere)
	}
	switch {
	case err == nil && t.isOtherAccount():
		return whole.Seals(), nil
	case err == nil:
		return whole.SealsUnder(*head), nil
	case errors.As(err, new(chain.UnapprovedError)):
		return nil, problemf("the export in %s does not pass the head: %w", t.stage, err)
	case head.LastErasure > int64(len(t.staged.Chain)):
		return nil, problemf("the export in %s is older than an erasure that the head covers (entry %d), "+
			"and would bring back what was erased\nRestore a later export. If there is none, give the head that was "+
			"kept with this one, and run each erase since %s again at once",
			t.stage, head.LastErasure, days.DateOf(t.staged.Chain.Head().At))
	}
	return nil, problemf("the export in %s does not pass the head: %w\n"+
		"If the head is only newer than the export, give the one that was kept with it", t.stage, err)
}

func (t *transfer) restoreRows(ctx context.Context, r *run.Runner, whole chain.Chain) error {
	targets := t.targets(whole)
	failed := failures{}
	if err := compareAll(ctx, r, targets, failed); err != nil {
		return err
	}
	var loads []*load
	var expected int64
	for _, target := range targets {
		loads = append(loads, t.planLoads(r, target)...)
	}
	for _, l := range loads {
		expected += l.expected()
	}
	bringsChain := whole.Shared(t.stored) < len(whole)
	if bringsChain {
		if err := t.store(ctx, r, t.withRestore(r, whole, expected)); err != nil {
			return err
		}
	}
	errs := run.Each(ctx, r, loads, func(r *run.Runner, l *load) error { return l.add(ctx, r, t.stage) })
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for i, l := range loads {
		failed.add(l.part.Archive, t.countLoad(l, errs[i]))
	}
	for _, target := range targets {
		failed.add(target.name(), target.removeEmptied(ctx, r))
	}
	afterwards := t.stored.Append(t.erasuresKept(r, loads)...)
	if !bringsChain && t.result.Rows > 0 {
		afterwards = t.withRestore(r, afterwards, t.result.Rows)
	}
	if err := t.store(ctx, r, afterwards); err != nil {
		return err
	}
	if r.DryRun {
		return failed.join()
	}
	if len(loads) > 0 {
		if err := compareAll(ctx, r, targets, failed); err != nil {
			return err
		}
	}
	for _, target := range targets {
		if failed[target.name()] == nil {
			t.judgeRest(r, target)
		}
	}
	return failed.join()
}

// withRestore adds an entry for this restore. Another account's history gets none, so that its chain stays the
// export's own, and the heads which that account saves pass here too.
func (t *transfer) withRestore(r *run.Runner, c chain.Chain, rows int64) chain.Chain {
	if t.isOtherAccount() {
		return c
	}
	return c.Append(chain.Entry{
		Kind:     chain.Restore,
		Origin:   r.Origin(t.state),
		Stage:    t.stage.String(),
		Manifest: manifest.Fingerprint(t.staged.Parts),
		Rows:     rows,
	})
}

// store makes a chain the schema's.
func (t *transfer) store(ctx context.Context, r *run.Runner, c chain.Chain) error {
	shared := c.Shared(t.stored)
	if shared < len(t.stored) {
		r.Warn("the chain of %s gives way to the export's from entry %d on, so a head that was saved here since "+
			"no longer passes\nSeal the newer days again, and save a new head: %s",
			r.Schema, shared+1, t.state.Suggest("verify --seal --write-head FILE"))
		if err := r.Exec(ctx, run.Statement{SQL: r.Ledger().CutChain(shared)}); err != nil {
			return err
		}
	}
	if err := r.AppendChain(ctx, t.state, c[shared:]); err != nil {
		return err
	}
	t.stored = c
	if !r.DryRun {
		t.result.Head = c.Head()
	}
	return nil
}

// erasuresKept returns the entries that seal the days which were loaded with this schema's erasures in them.
func (t *transfer) erasuresKept(r *run.Runner, loads []*load) []chain.Entry {
	var entries []chain.Entry
	for _, l := range loads {
		entry := chain.Entry{
			Kind:    chain.Erase,
			Origin:  r.Origin(t.state),
			Archive: l.part.Archive,
			DatedBy: l.table.DatedBy,
			Reason:  erasure.Repeated,
		}
		for _, date := range slices.Sorted(maps.Keys(l.erased)) {
			sealed := t.seals.Of(entry.Archive).Day(date).DayRecord
			entry.Rows += l.erased[date].Marked - sealed.Erased
			sealed.Sum = l.erased[date].Sum
			sealed.Erased = l.erased[date].Marked
			entry.Days = append(entry.Days, sealed)
			l.target.settle(date)
		}
		if entry.Days != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}
