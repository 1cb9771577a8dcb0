package erasure

import (
	"context"
	"fmt"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Repeated is the reason in the entries that Repeat writes.
const Repeated = "an earlier erasure, repeated on rows that came later"

// Repeat carries out every erasure that the chain records, for a command that has the lock and may have brought in rows
// or values. It returns the chain as it then is, also after a failure. Only verify has a head, and the BeforeFix of the
// archives that it has mended.
func Repeat(
	ctx context.Context, r *run.Runner, state *inspect.State, c chain.Chain,
	head *chain.Head, beforeFix map[sqltext.Ident]evidence.Comparisons,
) (chain.Chain, error) {
	j := &Job{State: state, Chain: c, Head: head, Orders: c.Erased(), Reason: Repeated}
	if len(j.Orders) == 0 {
		return c, nil
	}
	chosen, err := state.Settings()
	if err != nil {
		return c, err
	}
	j.Archives = Tables(state, chosen)
	for _, a := range j.Archives {
		a.BeforeFix = beforeFix[a.Name]
	}
	if err := j.Plan(ctx, r); err != nil {
		return c, err
	}
	for _, a := range j.Archives {
		if len(a.plan.waiting) > 0 {
			r.Warn("%s has rows on %s that an earlier erasure covers, and they wait until that day matches its seal\n"+
				"Mend it while the archive runs: %s", a.Name, a.plan.waiting[0], state.Suggest("verify --fix"))
		}
	}
	j.Archives = slices.DeleteFunc(j.Archives, func(a *Archive) bool { return a.Rows == 0 })
	if chosen.Hold != "" && len(j.Archives) > 0 {
		r.Warn("%s has rows that an earlier erasure covers, and they are kept while the legal hold lasts",
			j.Archives[0].Name)
		return c, nil
	}
	err = j.CarryOut(ctx, r)
	for _, a := range j.Archives {
		if a.Err == nil {
			r.Note("%s: erased %s that an earlier erasure covers", a.Name, terminal.Plural(a.Rows, "row"))
		}
	}
	return j.Chain, err
}

// RepeatAfterLoads is Repeat for a command that has changed the tables since its look, and has no head.
func RepeatAfterLoads(ctx context.Context, r *run.Runner, state *inspect.State) error {
	if !state.Chain.NamesErased {
		return nil
	}
	if r.DryRun {
		r.Comment("A run would now repeat the earlier erasures on the new rows. After this script, run: %s",
			state.Suggest("verify --fix"))
		return nil
	}
	stored, err := r.ReadChain(ctx, state, false)
	if err != nil {
		return err
	}
	r.WantSources()
	state, err = r.LookAgain(ctx)
	if err != nil {
		return err
	}
	if stored.Broken != nil {
		return failIfDue(ctx, r, state, stored.Broken)
	}
	longer, err := Repeat(ctx, r, state, stored.Chain, nil, nil)
	if len(longer) > len(stored.Chain) {
		r.Warn("an earlier erasure needed a new entry, so the audit fails until the head's keeper approves\n"+
			"Approve it: %s", state.Suggest("verify --head FILE --write-head FILE --accept TEXT"))
	}
	return err
}

// failIfDue is for a chain that is broken, and so can record no erasure.
func failIfDue(ctx context.Context, r *run.Runner, state *inspect.State, broken error) error {
	chosen, err := state.Settings()
	if err != nil {
		return err
	}
	due, err := Due(ctx, r, state, chosen)
	if err != nil || len(due) == 0 {
		return err
	}
	return fmt.Errorf("%s has rows in clear that an erasure covers, and they stay since the chain is broken: %w\n"+
		"Put %s back as it was, by Time Travel or from an export, and run: %s",
		due[0].Name, broken, ledger.ChainTable, state.Suggest("up"))
}
