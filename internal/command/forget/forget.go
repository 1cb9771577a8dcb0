// Package forget plans the two ways in which an archive forgets on order: erase, and expire.
//
// Both check the days that they touch, put in the chain what those days will hold, and only then change the rows. So
// neither can hide a forgery, and a run that was stopped is finished by running it again.
package forget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// Order is what both commands are given.
type Order struct {
	Reason string
	// Asked may hold a legal hold that no deploy has stored yet.
	Asked settings.Overrides
	// Confirm is shown what is about to be destroyed. Its error stops the command.
	Confirm func(*Receipt) error
}

// job is one run, under the lock.
type job struct {
	action.Writer
	Order
	doer    action.Doer
	state   *inspect.State
	chosen  settings.Settings
	chain   chain.Chain
	parts   []*part
	receipt *Receipt
}

// part is the work on one archive.
type part struct {
	*verify.Subject
	done       Archive
	entries    []chain.Entry
	statement  string
	changed    int64
	otherNames []string
}

// run takes the lock and calls work, unless nothing may be destroyed.
func run(ctx context.Context, w action.Writer, kind chain.Kind, order Order, title string, work func(context.Context, *job) error) (*Receipt, error) {
	seen, err := w.Look(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := order.permitted(seen); err != nil {
		return nil, err
	}
	j := &job{Writer: w, Order: order}
	script, err := w.Write(ctx, seen, title+" in "+w.Schema.String(), func(ctx context.Context, doer action.Doer, state *inspect.State) error {
		j.doer, j.state = doer, state
		j.receipt = &Receipt{Kind: kind, Account: state.Account, Schema: w.Schema.String(), At: state.Now, Reason: order.Reason, DryRun: w.DryRun}
		if err := j.prepare(ctx); err != nil {
			return err
		}
		return work(ctx, j)
	})
	if err != nil {
		return nil, err
	}
	if j.receipt.SQL = script; len(j.chain) > 0 {
		j.receipt.Head = new(j.chain.Head())
	}
	return j.receipt, nil
}

func (o Order) permitted(state *inspect.State) (settings.Settings, error) {
	chosen, err := state.Settings()
	asked, _ := o.Asked.Resolve(state.Stored, state.Warehouse) // only its hold matters here
	switch err := cmp.Or(err, state.Ahead(), state.Foreign(state.Declared())); {
	case chosen.Hold != "", asked.Hold != "":
		return chosen, state.HeldError(cmp.Or(chosen.Hold, asked.Hold))
	case err != nil:
		return chosen, err
	case !state.Relations.Has(ledger.LogTable):
		return chosen, fmt.Errorf("%s has no archive\nCheck --database and --schema", state.Schema)
	case ledger.AdoptionIn(state.Relations) == ledger.AdoptionUnfinished:
		return chosen, state.Unadopted()
	}
	return chosen, nil
}

// prepare makes a part for each archive's table, also one that a rollback has left.
func (j *job) prepare(ctx context.Context) (err error) {
	if j.chosen, err = j.permitted(j.state); err != nil {
		return err
	}
	stored, err := j.ReadChain(ctx, j.state, false)
	if err != nil {
		return err
	} else if stored.Broken != nil {
		return fmt.Errorf("the chain is broken, so nothing was changed: %w\nPut %s back as it was, by Time Travel or from an export", stored.Broken, ledger.ChainTable)
	}
	j.chain = stored.Chain
	seals, declared, installed := j.chain.Seals(), j.state.Declared(), j.state.Installed()
	for _, a := range declared.Archives {
		applied, isInstalled := installed.Archive(a.Name)
		if isInstalled {
			a = applied
		}
		if err := j.state.LostTable(a.Name); err == nil {
			j.parts = append(j.parts, &part{Subject: verify.NewSubject(j.state, a, j.chosen, seals), done: Archive{Name: a.Name}})
		} else if isInstalled {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(j.state.Relations)) {
		if _, known := declared.Archive(name); !known && isArchive(j.state.Relations[name]) {
			j.Progress.Warnf("%s is an archive that no migration at hand declares, so it is left as it is\nGive its migrations with --dir", name)
		}
	}
	return nil
}

// each works on the archives side by side, and fails if it fails for any.
func (j *job) each(ctx context.Context, work func(context.Context, *snowflake.Session, *part) error) error {
	var jobs []snowflake.Job
	errs := make([]error, len(j.parts))
	for i, p := range j.parts {
		jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error {
			errs[i] = work(ctx, s, p)
			return nil
		})
	}
	err := j.Account.Together(ctx, jobs...)
	return cmp.Or(context.Cause(ctx), err, errors.Join(errs...))
}

// carryOut asks first, if there is anything to write.
func (j *job) carryOut(ctx context.Context, more ...action.Action) error {
	if j.tally(j.parts); j.receipt.Rows+j.receipt.LedgerRows == 0 {
		return nil
	}
	if err := j.Confirm(j.receipt); err != nil {
		return err
	}
	return j.write(ctx, more...)
}

// write records the parts' entries, and runs their statements and then more.
func (j *job) write(ctx context.Context, more ...action.Action) error {
	longer := j.chain
	var lanes action.Together
	for _, p := range j.parts {
		if longer = longer.Append(p.entries...); p.statement != "" {
			lanes = append(lanes, &action.Lane{Actions: []action.Action{action.SQL{Text: p.statement, Changed: &p.changed, Failure: "cannot change " + p.Table.String(),
				Advice: "The chain has recorded the order, so the audit fails until it is carried out. Run the same command again"}}})
		}
	}
	err := j.doer.Do(ctx, slices.Concat(action.Record(j.doer, j.state, longer[len(j.chain):]), []action.Action{lanes}, more)...)
	if !j.DryRun {
		j.chain = longer
	}
	return err
}

func (j *job) entry(p *part, kind chain.Kind) chain.Entry {
	e := p.Entry(kind, j.Origin(j.state))
	if kind != chain.Seal {
		e.Reason, e.Rows = j.Reason, p.done.Rows
	}
	return e
}

// refusal names the days whose seals are broken.
func (j *job) refusal(p *part, broken []days.Date) error {
	if len(broken) == 0 {
		return nil
	}
	first, last := broken[0], broken[len(broken)-1]
	return fmt.Errorf("%s does not match its seals on %s, so nothing was destroyed: %s\nThat could hide a forgery. See what differs: %s\n"+
		"If an earlier erase or expire was stopped, run that again first", p.Name, terminal.Plural(len(broken), "day"),
		strings.Join(slices.Compact([]string{first.String(), last.String()}), " to "), j.Suggest("verify --from %s --to %s", first, last))
}
