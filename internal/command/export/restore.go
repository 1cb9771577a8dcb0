package export

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Restore adds the rows of an export that the archives lack. With a head, the chain must extend it.
func Restore(ctx context.Context, r *run.Runner, from Stage, head *chain.Head) (*Result, error) {
	t := &transfer{stage: from}
	script, err := r.Locked(ctx, run.Change{
		Title: fmt.Sprintf("Restores the export in %s into %s", from, r.Schema),
		Check: checkInstalled,
		Work: func(ctx context.Context, r *run.Runner, state *inspect.State) error {
			if err := t.read(ctx, r, state); err != nil {
				return err
			}
			whole, err := t.joinChains()
			if err != nil {
				return err
			}
			seals, err := t.audit(r, whole, head)
			if err != nil {
				return err
			}
			t.begin(r, "Restored", seals)
			return t.restore(ctx, r, whole)
		},
	})
	return t.finish(r, script, err)
}

// joinChains returns the longer of the schema's chain and the export's, if it has all of the other.
func (t *transfer) joinChains() (chain.Chain, error) {
	shared := t.stored.Shared(t.staged.Chain)
	switch {
	case t.staged.Count == 0:
		return nil, fmt.Errorf("%s holds no export: it has no %s\nGive the stage and the path that export was given",
			t.stage, t.staged.Next())
	case shared == len(t.staged.Chain):
		return t.stored, nil
	case shared == len(t.stored):
		return t.staged.Chain, nil
	case t.stored[shared].Kind == chain.Restore:
		return nil, problemf(
			"the export in %s has gone on since it was restored into %s, so their chains part at entry %d\n%s",
			t.stage, t.state.Schema, shared+1, t.chainAdvice())
	}
	return nil, problemf("the export in %s is from another chain: its entry %d is not that of %s\n"+
		"Restore into a schema that has sealed nothing yet\n%s", t.stage, shared+1, t.state.Schema, t.chainAdvice())
}

// audit holds the chain against the head, if there is one, and returns the seals that count.
func (t *transfer) audit(r *run.Runner, whole chain.Chain, head *chain.Head) (chain.Archives, error) {
	if head == nil {
		return whole.Seals(), nil
	}
	if err := whole.Extends(*head); err != nil {
		return nil, problemf("the export in %s does not pass the head: %w\n"+
			"If the head is only newer than the export, give the one that was kept with it", t.stage, err)
	}
	seals := whole.SealsUnder(*head)
	for _, name := range slices.Sorted(maps.Keys(seals)) {
		if dates := seals[name].Resealed(*head); len(dates) > 0 {
			r.Progress.Warnf("%s", manifest.ResealedWarning(name, dates))
		}
	}
	return seals, nil
}

func (t *transfer) restore(ctx context.Context, r *run.Runner, whole chain.Chain) error {
	targets := t.targets()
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
	// The chain comes first: from then on it shows what is still to come.
	bringsChain := len(whole) > len(t.stored)
	if bringsChain {
		if err := t.record(ctx, r, whole, expected); err != nil {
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
	if !bringsChain && t.result.Rows > 0 {
		if err := t.record(ctx, r, whole, t.result.Rows); err != nil {
			return err
		}
	}
	if r.DryRun {
		return failed.join()
	}
	if t.result.Rows > 0 {
		if err := compareAll(ctx, r, targets, failed); err != nil {
			return err
		}
	}
	for _, target := range targets {
		if failed[target.name()] == nil {
			t.warnOfRest(r, target)
		}
	}
	return failed.join()
}

// record stores what the schema lacks of a chain, and an entry for this restore.
func (t *transfer) record(ctx context.Context, r *run.Runner, whole chain.Chain, rows int64) error {
	whole = whole.Append(chain.Entry{
		Kind:     chain.Restore,
		Origin:   r.Origin(t.state),
		Stage:    t.stage.String(),
		Manifest: manifest.Fingerprint(t.staged.Parts),
		Rows:     rows,
	})
	err := r.AppendChain(ctx, t.state, whole[len(t.stored):])
	if err == nil && !r.DryRun {
		t.result.Head = whole.Head()
	}
	return err
}

// target is an archive to restore.
type target struct {
	table digestsql.Table
	key   []sqltext.Ident
	// differing are the sealed days that the table does not have as sealed, and found is what it has.
	differing []*chain.Sealed
	found     map[days.Date]digestsql.Tally
}

func (t *transfer) targets() []*target {
	var targets []*target
	for _, archive := range t.result.Archives {
		table := t.table(archive.Name)
		declared, installed := t.state.Installed().Archive(archive.Name)
		if !installed {
			table.Columns = nil
		}
		sealed := t.seals[archive.Name].WithRows()
		targets = append(targets, &target{table: table, key: declared.RowKey(), differing: sealed})
	}
	return targets
}

func (a *target) name() sqltext.Ident { return a.table.Name.Name }

func (a *target) lacking(day manifest.DaySum) int64 { return max(day.Rows-a.found[day.Date].Rows, 0) }

// compare reads again those days that differed.
func (a *target) compare(ctx context.Context, s snowflake.Reader) (err error) {
	if a.table.Columns == nil || len(a.differing) == 0 {
		return nil
	}
	first, last := a.differing[0], a.differing[len(a.differing)-1]
	a.found, err = a.table.Read(ctx, s, days.Between(first.Date, last.Date))
	a.differing = slices.DeleteFunc(a.differing, func(seal *chain.Sealed) bool {
		return a.found[seal.Date].Sum == seal.Sum
	})
	return err
}

// compareAll fails only if it was stopped. An archive that cannot be read goes into failed, and is not restored.
func compareAll(ctx context.Context, r *run.Runner, targets []*target, failed failures) error {
	errs := run.Each(ctx, r, targets, func(r *run.Runner, a *target) error {
		return r.Read(ctx, func(s snowflake.Reader) error { return a.compare(ctx, s) })
	})
	for i, target := range targets {
		if errs[i] != nil {
			failed.add(target.name(), errs[i])
			target.differing = nil
		}
	}
	return context.Cause(ctx)
}

// warnOfRest names the days that still differ though no fault of the export's keeps rows from them.
func (t *transfer) warnOfRest(r *run.Runner, a *target) {
	var rest manifest.Faults
	for _, seal := range a.differing {
		if t.result.Faults.Cover(a.name(), seal.Date) {
			continue
		}
		fault := manifest.Fault{
			Archive: a.name(),
			Days:    []days.Date{seal.Date},
			Cause:   "the archive has other values than were sealed, and restore changes no row",
			Advice:  "To have the exported rows instead, delete those days' rows and restore again",
		}
		if a.found[seal.Date].Rows > seal.Rows {
			fault.Cause = "the archive has more rows than were sealed"
			fault.Advice = "If they came late, or are this account's own, this seals them: " +
				t.state.Suggest("verify --seal")
		}
		rest.Add(fault)
	}
	for _, fault := range rest {
		r.Progress.Warnf("%s\n%s", fault, fault.Advice)
	}
}
