// Package forget has the two ways in which an archive forgets on order: erase, and expire.
//
// Both check the days that they touch, put in the chain what those days will hold, and only then change the rows. So
// neither can hide a forgery, and a run that was stopped is finished by running it again.
package forget

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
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
	order   Order
	state   *inspect.State
	chosen  settings.Settings
	chain   chain.Chain
	origin  chain.Origin
	parts   []*part
	receipt *Receipt
}

// part is the work on one archive.
type part struct {
	*evidence.Subject
	done       ArchiveReceipt
	entries    []chain.Entry
	statement  string
	changed    int64
	otherNames []string
}

// locked takes the lock and calls work, unless nothing may be destroyed.
func (o Order) locked(
	ctx context.Context, r *run.Runner, kind chain.Kind, title string,
	work func(context.Context, *run.Runner, *job) error,
) (*Receipt, error) {
	var j *job
	r.WantSources()
	script, err := r.Locked(ctx, run.Change{
		Title: title + " in " + r.Schema.String(),
		Check: o.permitted,
		Work: func(ctx context.Context, r *run.Runner, state *inspect.State) (err error) {
			j, err = o.prepare(ctx, r, state, kind)
			if err != nil {
				return err
			}
			return work(ctx, r, j)
		},
	})
	if err != nil {
		return nil, err
	}
	j.receipt.SQL = script
	if len(j.chain) > 0 {
		j.receipt.Head = new(j.chain.Head())
	}
	return j.receipt, nil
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
	if !state.Relations.Has(ledger.LogTable) {
		return fmt.Errorf("%s has no archive\nCheck --database and --schema", state.Schema)
	}
	if ledger.AdoptionIn(state.Relations) == ledger.AdoptionUnfinished {
		return state.Unadopted()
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
	parts, err := partsOf(state, chosen, stored.Seals())
	if err != nil {
		return nil, err
	}
	warnOfUndeclared(r.Progress, state)
	return &job{
		order:  o,
		state:  state,
		chosen: chosen,
		chain:  stored.Chain,
		origin: r.Origin(state),
		parts:  parts,
		receipt: &Receipt{
			Kind:    kind,
			Account: state.Account,
			Schema:  r.Schema.String(),
			At:      state.Now,
			Reason:  o.Reason,
			DryRun:  r.DryRun,
		},
	}, nil
}

// partsOf makes a part for each archive's table, also one that a rollback has left.
func partsOf(state *inspect.State, chosen settings.Settings, seals chain.Archives) ([]*part, error) {
	var parts []*part
	installed := state.Installed()
	for _, a := range state.Declared().Archives {
		applied, isInstalled := installed.Archive(a.Name)
		if isInstalled {
			a = applied
		}
		err := state.LostTable(a.Name)
		if err != nil && isInstalled {
			return nil, err
		}
		if err == nil {
			subject := evidence.NewSubject(state, a, chosen, seals)
			parts = append(parts, &part{Subject: subject, done: ArchiveReceipt{Name: a.Name}})
		}
	}
	return parts, nil
}

func warnOfUndeclared(progress *terminal.Progress, state *inspect.State) {
	declared := state.Declared()
	for _, name := range slices.Sorted(maps.Keys(state.Relations)) {
		if _, known := declared.Archive(name); !known && isArchive(state.Relations[name]) {
			progress.Warnf("%s is an archive that no migration at hand declares, so it is left as it is\n"+
				"Give its migrations with --dir", name)
		}
	}
}

// read works on the archives side by side, and fails if it fails for any.
func (j *job) read(ctx context.Context, r *run.Runner, work func(snowflake.Reader, *part) error) error {
	return run.Each(ctx, r, j.parts, func(r *run.Runner, p *part) error {
		return r.Read(ctx, func(s snowflake.Reader) error { return work(s, p) })
	}).Join(ctx)
}

// carryOut asks first, if there is anything to write. more is sent last.
func (j *job) carryOut(ctx context.Context, r *run.Runner, more ...run.Statement) error {
	j.receipt.tally(j.parts)
	if j.receipt.IsEmpty() {
		return nil
	}
	if err := j.order.Confirm(j.receipt); err != nil {
		return err
	}
	if err := j.write(ctx, r); err != nil {
		return err
	}
	return r.Exec(ctx, more...)
}

// write records the parts' entries, and then runs their statements.
func (j *job) write(ctx context.Context, r *run.Runner) error {
	longer := j.chain
	for _, p := range j.parts {
		longer = longer.Append(p.entries...)
	}
	if err := r.AppendChain(ctx, j.state, longer[len(j.chain):]); err != nil {
		return err
	}
	if !r.DryRun {
		j.chain = longer
	}
	toChange := slices.DeleteFunc(slices.Clone(j.parts), func(p *part) bool { return p.statement == "" })
	return run.Each(ctx, r, toChange, func(r *run.Runner, p *part) (err error) {
		p.changed, err = r.ExecCount(ctx, run.Statement{
			SQL:     p.statement + "\n  AND " + r.Ledger().ChainHas(longer.Head().Hash),
			Failure: "cannot change " + p.Table.String(),
			Advice: "The chain has recorded the order, so the audit fails until it is carried out. " +
				"Run the same command again",
		})
		return err
	}).Join(ctx)
}

// orderEntry returns the entry that records the order for one archive, with no days yet.
func (j *job) orderEntry(p *part) chain.Entry {
	entry := p.Entry(j.receipt.Kind, j.origin)
	entry.Reason = j.order.Reason
	entry.Rows = p.done.Rows
	return entry
}

// refusal names the days whose seals are broken.
func (j *job) refusal(p *part, broken []days.Date) error {
	if len(broken) == 0 {
		return nil
	}
	first, last := broken[0], broken[len(broken)-1]
	span := first.String()
	if last != first {
		span += " to " + last.String()
	}
	return fmt.Errorf("%s does not match its seals on %s, so nothing was destroyed: %s\n"+
		"That could hide a forgery. See what differs: %s\n"+
		"If an earlier erase or expire was stopped, run that again first",
		p.Name, terminal.Plural(len(broken), "day"), span, j.state.Suggest("verify --from %s --to %s", first, last))
}
