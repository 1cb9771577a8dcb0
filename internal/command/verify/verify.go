// Package verify shows whether the archives are complete and unchanged, mends what it can, and seals the days found complete.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Request says what to check, and what to do about it.
type Request struct {
	From, To time.Time // UTC days, both included; zero for no bound
	LoadsOf  []sqltext.Object
	Fix      bool
	Seal     bool
	// Accept, with Seal, is the reason for sealing days again whose changes the source does not account for.
	Accept string
	Head   *chain.Head
}

// Run verifies the site. It writes nothing, and takes no lock, unless it is to fix or to seal.
// The result, if not nil, covers the archives that could be looked at.
func Run(ctx context.Context, w action.Writer, r Request) (result *Result, err error) {
	state, err := w.Look(ctx)
	if err != nil {
		return nil, err
	}
	if err := state.Unadopted(); r.Seal && ledger.AdoptionIn(state.Relations) == ledger.AdoptionUnfinished {
		return nil, err // the rows still to come would break the seals
	} else if err != nil {
		w.Progress.Warnf("%v", err)
	}
	if !r.Fix && !r.Seal {
		return (&verifier{Writer: w, request: r, state: state}).run(ctx)
	}
	if err := unfit(state); err != nil {
		return nil, err
	}
	script, err := w.Write(ctx, state, "Mends or seals the archives in "+w.Schema.String(), func(ctx context.Context, doer action.Doer, state *inspect.State) (err error) {
		result, err = (&verifier{Writer: w, request: r, state: state, doer: doer}).run(ctx)
		return err
	})
	if result != nil {
		result.SQL = script
	}
	return result, err
}

type verifier struct {
	action.Writer
	request Request
	state   *inspect.State
	doer    action.Doer // nil unless it writes
	chosen  settings.Settings
	custody custody
	checks  []*check
}

// unfit fails if the migrations at hand do not describe the schema.
func unfit(state *inspect.State) error {
	if err := cmp.Or(state.Ahead(), state.Foreign(state.Declared())); err != nil || len(state.Installed().Archives) > 0 {
		return err
	}
	return fmt.Errorf("%s has no archive to verify\nInstall them: %s", state.Schema, state.Suggest("up"))
}

func (v *verifier) run(ctx context.Context) (*Result, error) {
	if err := v.prepare(ctx); err != nil {
		return nil, err
	}
	if v.request.Fix {
		if err := v.fix(ctx); err != nil {
			return nil, err
		}
	}
	err := v.each(ctx, func(ctx context.Context, s *snowflake.Session, c *check) error {
		if c.err != nil && c.Seals.End() == 0 {
			return nil
		}
		if err := c.findColumns(ctx, s, v.state.Relations); err != nil {
			return err
		}
		return c.judge(ctx, s)
	})
	if err != nil {
		return nil, err
	}
	sealErr := v.seal(ctx)
	if action.Interrupted(ctx, sealErr) {
		return nil, cmp.Or(context.Cause(ctx), sealErr)
	}
	witnesses, err := v.witnesses(ctx)
	errs := []error{sealErr, err}
	for _, c := range v.checks {
		errs = append(errs, c.err)
	}
	err = errors.Join(errs...)
	return v.conclude(witnesses, err), err
}

// prepare reads the chain, and makes a check for each archive that is installed or has a seal. An audit needs only the
// seals, so it goes on without the source or the migrations.
func (v *verifier) prepare(ctx context.Context) (err error) {
	auditsOnly := v.request.Head != nil && v.doer == nil
	installed := v.state.Installed().Archives
	if err := unfit(v.state); err != nil && !auditsOnly {
		return err
	} else if err != nil {
		installed = nil
		v.Progress.Warnf("only the seals over values are checked, since %v", err)
	}
	if v.chosen, err = v.state.Settings(); err != nil {
		return err
	}
	stored, err := v.ReadChain(ctx, v.state, false)
	if err != nil {
		return err
	}
	v.custody = judgeChain(stored, v.request.Head)
	others := maps.Clone(v.custody.seals)
	for _, a := range installed {
		c := v.add(NewSubject(v.state, a, v.chosen, v.custody.seals))
		seen := v.state.Archives[a.Name]
		if seen.History.LastSuccess != nil && a.Mode != migration.Snapshot { // no later run adds to a snapshot's past
			c.settledBy(seen.History.LastSuccess.Scheduled)
		}
		if c.err = v.state.Usable(c.Copy); auditsOnly && seen.ViewErr != nil || slices.Contains(v.chosen.Without, a.Name) {
			c.err = nil
		} else if _, readsOnly := v.state.OtherOwner(); readsOnly && seen.ViewErr != nil {
			c.err = fmt.Errorf("role %s cannot read %s\n%s\nOr go by the seals alone: %s", v.state.Role, a.Source, v.state.UseDeployRole(), v.Suggest("verify --head FILE"))
		}
		c.writes = c.err == nil && c.keyed
		delete(others, a.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		v.add(sealedOnly(v.state, name, others[name]))
	}
	return nil
}

func (v *verifier) add(b *Subject) *check {
	b.pinned, b.restored = v.custody.pinned, v.custody.restored
	c := &check{Subject: b, request: v.request, chainIsWhole: v.custody.fault == nil, found: newArchive(b)}
	c.settledBy(v.state.Now)
	v.checks = append(v.checks, c)
	return c
}

// each works on the archives side by side. One that fails holds no other back.
func (v *verifier) each(ctx context.Context, work func(context.Context, *snowflake.Session, *check) error) error {
	var jobs []snowflake.Job
	for _, c := range v.checks {
		jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error {
			if err := work(ctx, s, c); err != nil {
				c.err, c.writes, c.seals = errors.Join(c.err, err), false, newSeals{}
			}
			return nil
		})
	}
	return cmp.Or(v.Account.Together(ctx, jobs...), context.Cause(ctx))
}
