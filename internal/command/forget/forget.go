// Package forget has the two ways in which an archive forgets on order: erase, and expire.
//
// Both check the days that they touch, put in the chain what those days will hold, and only then change the rows. So
// neither can hide a forgery, and a run that was stopped is finished by running it again.
package forget

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"histmig/internal/account/erasure"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Order is what both commands are given.
type Order struct {
	Reason string
	// Asked may hold a legal hold that no deploy has stored yet.
	Asked settings.Overrides
	// Head, if set, is one that the chain must pass before anything is destroyed.
	Head *chain.Head
	// Confirm, if set, is shown what is about to be destroyed, before the lock is taken. Its error stops the command.
	Confirm func(*Receipt) error
}

// Problem is the error for a chain that does not pass the head.
type Problem struct{ error }

// work is an erasure or an expiry.
type work interface {
	// plan fills in the receipt, and destroys nothing.
	plan(context.Context, *run.Runner) error
	// carryOut leaves in the receipt what it has done.
	carryOut(context.Context, *run.Runner) error
}

// job is what both kinds of work start from.
type job struct {
	order    Order
	state    *inspect.State
	chosen   settings.Settings
	chain    chain.Chain
	archives []*erasure.Archive
	receipt  *Receipt
	// isLocked is false while the work is planned only to be shown to the user.
	isLocked bool
}

// locked plans the work to ask the user, if it must, and then under the lock plans it again and carries it out.
func (o Order) locked(
	ctx context.Context, r *run.Runner, kind chain.Kind, title string, start func(*job) work,
) (*Receipt, error) {
	var confirmed, receipt *Receipt
	change := run.Change{Title: title + " in " + r.Schema.String(), Check: o.permitted}
	change.Ask = func(ctx context.Context, state *inspect.State) (err error) {
		confirmed, err = o.ask(ctx, r, state, kind, start)
		return err
	}
	change.Work = func(ctx context.Context, r *run.Runner, state *inspect.State) error {
		j, err := o.prepare(ctx, r, state, kind)
		if err != nil {
			return err
		}
		j.isLocked = true
		w := start(j)
		if err := w.plan(ctx, r); err != nil {
			return err
		}
		if confirmed != nil && j.receipt.exceeds(confirmed) {
			return errors.New("the order has come to cover more than was shown, so nothing was destroyed\n" +
				"Run the same command again")
		}
		if r.DryRun && !j.receipt.IsEmpty() {
			r.Progress.Printf("%s", j.receipt.Warning())
		}
		receipt = j.receipt
		return j.finish(ctx, r, w)
	}
	r.WantSources()
	script, err := r.Locked(ctx, change)
	if receipt != nil {
		receipt.SQL = script
	}
	return receipt, err
}

// ask returns what the user has confirmed, or nil if nobody is to be asked.
func (o Order) ask(
	ctx context.Context, r *run.Runner, state *inspect.State, kind chain.Kind, start func(*job) work,
) (*Receipt, error) {
	if o.Confirm == nil {
		return nil, nil
	}
	j, err := o.prepare(ctx, r, state, kind)
	if err != nil {
		return nil, err
	}
	if err := start(j).plan(ctx, r); err != nil {
		return nil, err
	}
	if kind == chain.Expire && j.receipt.IsEmpty() { // an erasure may yet find rows waiting
		return j.receipt, nil
	}
	return j.receipt, o.Confirm(j.receipt)
}

func (j *job) finish(ctx context.Context, r *run.Runner, w work) error {
	before := len(j.chain)
	err := w.carryOut(ctx, r)
	j.receipt.orders = append(j.receipt.orders, j.chain[before:]...)
	if len(j.chain) > 0 {
		j.receipt.Head = new(j.chain.Head())
	}
	return err
}

func (o Order) permitted(state *inspect.State) error {
	stored, err := state.Settings()
	asked, _ := o.Asked.Resolve(state.Stored, state.Warehouse) // only its hold matters here
	if hold := cmp.Or(stored.Hold, asked.Hold); hold != "" {
		return state.HeldError(hold)
	}
	if err := cmp.Or(err, state.Fit()); err != nil {
		return err
	}
	if ledger.AdoptionIn(state.Relations) == ledger.AdoptionUnfinished {
		return state.Unadopted()
	}
	for _, a := range state.Installed().Archives {
		if err := state.LostTable(a.Name); err != nil {
			return err
		}
	}
	if !state.Relations.Has(ledger.LogTable) || len(erasure.Tables(state, stored)) == 0 {
		return fmt.Errorf("%s has no archive\nCheck --database and --schema", state.Schema)
	}
	return nil
}

func (o Order) prepare(ctx context.Context, r *run.Runner, state *inspect.State, kind chain.Kind) (*job, error) {
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	stored, err := r.ReadChain(ctx, state, false)
	if err != nil {
		return nil, err
	}
	if stored.Broken != nil {
		return nil, fmt.Errorf("the chain is broken, so nothing was changed: %w\n"+
			"Put %s back as it was, by Time Travel or from an export", stored.Broken, ledger.ChainTable)
	}
	warnOfUndeclared(r.Progress, state)
	return &job{
		order:    o,
		state:    state,
		chosen:   chosen,
		chain:    stored.Chain,
		archives: erasure.Tables(state, chosen),
		receipt: &Receipt{
			Kind:    kind,
			Account: state.Account,
			Schema:  r.Schema.String(),
			At:      state.Now,
			Reason:  o.Reason,
			Skipped: undeclared(state),
			DryRun:  r.DryRun,
		},
	}, nil
}

// checkHead refuses a chain that does not pass the head. The only orders after it may be those that this one continues.
func (j *job) checkHead(continues func(chain.Link) bool) error {
	head := j.order.Head
	if head == nil {
		return nil
	}
	if err := j.chain.Audit(*head, continues); err != nil {
		return Problem{fmt.Errorf("nothing was destroyed, since %w", err)}
	}
	j.receipt.orders = filter(j.chain[head.Sequence:], continues)
	return nil
}

// isRestored reports that the schema holds another account's history, of which this account's views say nothing.
func (j *job) isRestored() bool { return j.state.RestoredFrom() != "" }

// readEach works on the items side by side, and fails if it fails for any.
func readEach[T any](ctx context.Context, r *run.Runner, items []T, read func(snowflake.Reader, T) error) error {
	return run.Each(ctx, r, items, func(r *run.Runner, item T) error {
		return r.Read(ctx, func(s snowflake.Reader) error { return read(s, item) })
	}).Join(ctx)
}

// refusal names the days whose seals are broken.
func (j *job) refusal(archive sqltext.Ident, broken []days.Date) error {
	first, last := broken[0], broken[len(broken)-1]
	span := first.String()
	if last != first {
		span += " to " + last.String()
	}
	return fmt.Errorf("%s does not match its seals on %s, so nothing was destroyed: %s\n"+
		"That could hide a forgery. See what differs: %s\n"+
		"If an earlier erase or expire was stopped, run that again first",
		archive, terminal.Plural(len(broken), "day"), span, j.state.Suggest("verify --from %s --to %s", first, last))
}
