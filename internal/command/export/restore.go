package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Restore adds the rows of an export that the archives lack. With a head, the chain must extend it.
func Restore(ctx context.Context, w action.Writer, from Stage, head *chain.Head) (*Result, error) {
	return run(ctx, w, from, fmt.Sprintf("Restores the export in %s into %s", from, w.Schema), func(ctx context.Context, t *transfer) error {
		whole := t.stored
		if len(t.set.Chain) > len(whole) {
			whole = t.set.Chain
		}
		switch shared := t.stored.Shared(t.set.Chain); {
		case t.set.Count == 0:
			return fmt.Errorf("%s holds no export: it has no %s\nGive the stage and the path that export was given", from, t.set.Next())
		case shared < min(len(t.stored), len(t.set.Chain)) && t.stored[shared].Kind == chain.Restore:
			return refusef("the export in %s has gone on since it was restored into %s, so their chains part at entry %d\n%s", from, w.Schema, shared+1, t.chainAdvice())
		case shared < min(len(t.stored), len(t.set.Chain)):
			return refusef("the export in %s is from another chain: its entry %d is not that of %s\nRestore into a schema that has sealed nothing yet\n%s",
				from, shared+1, w.Schema, t.chainAdvice())
		case head == nil:
			t.begin(whole.Seals())
		case whole.Extends(*head) != nil:
			return refusef("the export in %s does not pass the head: %w\nIf the head is only newer than the export, give the one that was kept with it", from, whole.Extends(*head))
		default:
			t.begin(whole.SealsUnder(*head))
			for _, a := range t.Archives {
				if dates := t.seals[a.Name].Resealed(*head); len(dates) > 0 {
					t.Progress.Warnf("%s", ResealedWarning(a.Name, dates))
				}
			}
		}
		return t.restore(ctx, whole)
	})
}

// ResealedWarning says that the head does not cover what an export holds for some days.
func ResealedWarning(name sqltext.Ident, dates []days.Date) string {
	return fmt.Sprintf("the chain seals %s of %s again after the head, from %s on, so this head does not cover their values\n"+
		"Late rows do that, and so would a forgery. Check against a head that was saved after that seal", terminal.Plural(len(dates), "day"), name, dates[0])
}

// target is an archive to restore.
type target struct {
	digest.Table
	key []sqltext.Ident
	// differing are the sealed days that the table does not have as sealed, and found is what it has.
	differing []*chain.Sealed
	found     map[days.Date]digest.Day
	err       error
}

func (a *target) lacking(day manifest.Day) int64 { return max(day.Rows-a.found[day.Date].Rows, 0) }

// compare reads again those days that differed.
func (a *target) compare(ctx context.Context, s *snowflake.Session) error {
	if a.Columns != nil && len(a.differing) > 0 && a.err == nil {
		a.found, a.err = a.Read(ctx, s, days.Between(a.differing[0].Date, a.differing[len(a.differing)-1].Date))
		a.differing = slices.DeleteFunc(a.differing, func(seal *chain.Sealed) bool { return a.err != nil || a.found[seal.Date].Sum == seal.Sum })
	}
	return nil
}

func (t *transfer) compare(ctx context.Context, targets []*target) error {
	var jobs []snowflake.Job
	for _, a := range targets {
		jobs = append(jobs, a.compare)
	}
	return cmp.Or(t.Account.Together(ctx, jobs...), context.Cause(ctx))
}

func (t *transfer) restore(ctx context.Context, whole chain.Chain) error {
	var targets []*target
	for _, counts := range t.Archives {
		a := &target{Table: t.table(counts.Name), differing: t.seals[counts.Name].WithRows()}
		declared, installed := t.state.Installed().Archive(counts.Name)
		if a.key, targets = declared.RowKey(), append(targets, a); !installed {
			a.Columns = nil
		}
	}
	if err := t.compare(ctx, targets); err != nil {
		return err
	}
	var loads []*load
	var lanes action.Together
	var expected int64
	for _, a := range targets {
		loads = append(loads, t.planLoads(a)...)
	}
	for _, l := range loads {
		l.plan(t.stage)
		lanes, expected = append(lanes, &l.Lane), expected+l.expected()
	}
	// The chain comes first: from then on it shows what is still to come.
	brought := len(whole) > len(t.stored)
	if brought {
		if err := t.record(ctx, whole, expected); err != nil {
			return err
		}
	}
	if err := t.together(ctx, lanes); err != nil {
		return err
	}
	failed := failures{}
	for _, l := range loads {
		failed.add(l.Name.Name, t.conclude(l))
	}
	if !brought && t.Rows > 0 {
		if err := t.record(ctx, whole, t.Rows); err != nil {
			return err
		}
	}
	if t.Rows > 0 && !t.Writer.DryRun {
		t.Account.Renew() // a new session is sure to see what the others have added
		if err := t.compare(ctx, targets); err != nil {
			return err
		}
	}
	for _, a := range targets {
		if failed.add(a.Name.Name, a.err); failed[a.Name.Name] == nil && !t.Writer.DryRun {
			t.warnOfRest(a)
		}
	}
	return failed.join()
}

func (t *transfer) record(ctx context.Context, whole chain.Chain, rows int64) error {
	whole = whole.Append(chain.Entry{Kind: chain.Restore, Origin: t.Origin(t.state), Stage: t.Stage, Manifest: manifest.Fingerprint(t.set.Parts), Rows: rows})
	err := t.doer.Do(ctx, action.Record(t.doer, t.state, whole[len(t.stored):])...)
	if err == nil && !t.Writer.DryRun {
		t.Head = whole.Head()
	}
	return err
}

// warnOfRest names the days that still differ though no fault of the export's keeps rows from them.
func (t *transfer) warnOfRest(a *target) {
	var rest manifest.Faults
	for _, seal := range a.differing {
		fault := manifest.Fault{Archive: a.Name.Name, Days: []days.Date{seal.Date}, Cause: "the archive has other values than were sealed, and restore changes no row",
			Advice: "To have the exported rows instead, delete those days' rows and restore again"}
		if a.found[seal.Date].Rows > seal.Rows {
			fault.Cause, fault.Advice = "the archive has more rows than were sealed", "If they came late, or are this account's own, this seals them: "+t.state.Suggest("verify --seal")
		}
		if !slices.ContainsFunc(t.Faults, func(f manifest.Fault) bool { return f.Archive == fault.Archive && slices.Contains(f.Days, seal.Date) }) {
			rest.Add(fault)
		}
	}
	for _, fault := range rest {
		t.Progress.Warnf("%s\n%s", fault, fault.Advice)
	}
}
