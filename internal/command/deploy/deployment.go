package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/erasure"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/settings"
)

// deployment is one carrying out of a plan, or one printing of it.
type deployment struct {
	*Plan
	log      ledger.Log
	settings settingGroups
	result   *Result
	// converged has the jobs as they stood after the migrations, once that point is reached.
	converged []*job
}

// CarryOut does what the plan says, with a Runner that has the lock. The result is never nil, and says what was done
// before a failure.
//
// A failure leaves the finished migrations applied and the failed one dirty, to be replayed. Each task that was
// started is put back as it was, and resumed.
func (p *Plan) CarryOut(ctx context.Context, r *run.Runner) (*Result, error) {
	result := p.result(r.DryRun)
	if p.Idle() {
		return result, nil
	}
	result.Changed = true
	result.To = p.From
	d := &deployment{Plan: p, log: slices.Clone(p.state.Log), settings: p.settingGroups(), result: result}
	err := d.deploy(ctx, r)
	for _, change := range p.changes {
		if r.DryRun || d.settings.isStored(change) {
			result.Settings = append(result.Settings, change)
		}
	}
	if err == nil || r.DryRun {
		return result, err
	}
	if run.Interrupted(ctx, err) {
		err = cmp.Or(context.Cause(ctx), ledger.ErrLockLost) // every archive would say the same
	}
	if p.state.Deployed() && p.changesExclusions() {
		r.Progress.Warnf("a task may go on copying the columns just excluded until a deploy succeeds\n"+
			"To see which: %s", r.Suggest("status --check"))
	}
	return result, fmt.Errorf("%w\n%s", errors.Join(err, d.putTasksBack(ctx, r, err)), p.Retry())
}

func (p *Plan) changesExclusions() bool {
	return slices.ContainsFunc(p.changes, func(c settings.Change) bool { return c.Name == settings.Exclude })
}

func (d *deployment) deploy(ctx context.Context, r *run.Runner) error {
	if err := d.prepare(ctx, r); err != nil {
		return err
	}
	state, err := d.migrate(ctx, r)
	if err != nil {
		return err
	}
	jobs := d.jobsIn(state)
	if err := d.readBacklogs(ctx, r, jobs); err != nil {
		return err
	}
	d.warnOfEdition(r, state, jobs)
	err = d.convergeArchives(ctx, r, state, jobs)
	if !run.Interrupted(ctx, err) && (d.owesErasure || slices.ContainsFunc(jobs, (*job).mustRun)) {
		err = errors.Join(err, erasure.RepeatAfterLoads(ctx, r, state))
	}
	if err != nil {
		return errors.Join(err, d.watchTheRest(ctx, r, err))
	}
	if err := d.convergeAlert(ctx, r, d.Settings); err != nil {
		return err
	}
	for _, group := range d.settings.all() {
		if err := group.store(ctx, r); err != nil {
			return err
		}
	}
	if kept := d.result.Kept; len(kept) > 0 {
		r.Comment("The data is kept. These would drop it:\n  %s", strings.Join(kept, "\n  "))
	}
	return nil
}

// prepare does what comes before the migrations.
func (d *deployment) prepare(ctx context.Context, r *run.Runner) error {
	if d.state.Deployed() {
		for _, change := range d.changes {
			r.Note("Setting %s", change)
		}
	}
	if d.request.unseen {
		r.Comment("For a first install only. Over a deployed schema the script stops here, and leaves the session\n" +
			"with the role PUBLIC, so that a client which goes on after an error changes nothing either.")
		if err := r.Exec(ctx, run.Statement{SQL: r.Ledger().StopIfDeployed()}); err != nil {
			return err
		}
	}
	if err := d.settings.first.store(ctx, r); err != nil {
		return err
	}
	if d.lacksSpans() {
		if err := r.CreateTables(ctx, r.Ledger().CreateSpans()); err != nil {
			return err
		}
	}
	if err := d.keepFiles(ctx, r); err != nil {
		return err
	}
	return d.dropLeftovers(ctx, r)
}

func (p *Plan) lacksSpans() bool { return len(p.jobs) > 0 && !p.state.Relations.Has(ledger.SpansTable) }

func (p *Plan) hasOptionalTrack() bool {
	return slices.ContainsFunc(p.To.Tracks(), migration.Track.IsOptional)
}
