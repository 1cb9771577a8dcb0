package deploy

import (
	"cmp"
	"context"
	"slices"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// readBacklogs asks, for each task that is to run, what is more than its run should carry.
func (d *deployment) readBacklogs(ctx context.Context, r *run.Runner, jobs []*job) error {
	toRun := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.err != nil || !j.mustRun() })
	errs := run.Each(ctx, r, toRun, func(r *run.Runner, j *job) error {
		j.backlog, j.err = d.backlog(ctx, r, j)
		return nil
	})
	return cmp.Or(context.Cause(ctx), cmp.Or(errs...))
}

func (d *deployment) backlog(ctx context.Context, r *run.Runner, j *job) (backlog []archive.Slice, err error) {
	before := d.state.Archives[j.copy.Name]
	hasRun := before.History.SucceededSince(d.state.Relations[j.copy.Name].Created)
	everything := []archive.Slice{{Range: days.Range{From: days.Earliest()}}}
	if !r.Connected() { // histmig sql
		return everything, nil
	}
	if err := d.tryBeforeFirstLoad(ctx, r, j); err != nil {
		return nil, err
	}
	err = r.Read(ctx, func(s snowflake.Reader) (err error) {
		switch {
		case before.Table == nil:
			backlog, err = j.copy.Slices(ctx, s, days.Range{From: days.Earliest(), To: d.state.Now}, r.SliceRows)
		case !hasRun:
			backlog, err = j.copy.FirstBacklog(ctx, s, d.state.Now, r.SliceRows)
		default:
			backlog, err = j.copy.Backlog(ctx, s, r.SliceRows)
		}
		return err
	})
	if !snowflake.IsHidden(err) || !r.DryRun || d.state.IsOwner() {
		return backlog, err
	}
	// The role that previews need not read the views. A task that has run catches up by itself.
	j.uncounted = true
	if before.Table != nil && hasRun {
		return nil, nil
	}
	return everything, nil
}

func (d *deployment) warnOfEdition(r *run.Runner, state *inspect.State, jobs []*job) {
	for _, j := range jobs {
		empty := d.state.Archives[j.copy.Name].Table == nil || state.Relations[j.copy.Name].Empty
		nothingToLoad := j.err == nil && j.mustRun() && len(j.backlog) == 0 && !j.uncounted
		if j.copy.Enterprise && empty && nothingToLoad {
			r.Progress.Warnf("%s", state.EditionDoubt(j.copy.Archive))
		}
	}
}

// convergeArchives brings the tasks and the views to their wanted state. It goes by what the account holds and not by
// what the migrations did, so a rerun finishes an interrupted deploy.
func (d *deployment) convergeArchives(ctx context.Context, r *run.Runner, state *inspect.State, jobs []*job) error {
	var steps []run.Step
	if !d.state.Deployed() && slices.ContainsFunc(jobs, d.hasSharedSettings) {
		steps = append(steps, d.settings.shared.store) // a migration has had Snowflake take a task with them
	}
	if views := state.BrokenViews(d.To); len(views) > 0 {
		steps = append(steps, func(ctx context.Context, r *run.Runner) error { return mendViews(ctx, r, views) })
	}
	d.converged = jobs
	d.result.Archives = make([]Outcome, len(jobs))
	for i, j := range jobs {
		d.result.Archives[i] = j.outcome()
		if !j.idle() {
			steps = append(steps, d.archiveStep(j, &d.result.Archives[i]))
		}
	}
	return r.Together(ctx, steps...).Join(ctx)
}

// hasSharedSettings reports whether the task is as wanted, and goes by no setting of its own.
func (p *Plan) hasSharedSettings(j *job) bool {
	return j.Task != nil && len(j.changes) == 0 && !p.Settings.HasOwn(j.copy.Name)
}

func mendViews(ctx context.Context, r *run.Runner, views []inspect.BrokenView) error {
	for _, view := range views {
		r.Warn("the view %s was dropped or edited, and is made again", view.Name)
		replace := run.Statement{SQL: view.Replace(), Failure: "cannot create the view " + view.Name.String()}
		if err := r.Exec(ctx, replace); err != nil {
			return err
		}
	}
	return nil
}

// archiveStep converges one archive's task, and notes how that ended.
func (d *deployment) archiveStep(j *job, outcome *Outcome) run.Step {
	return func(ctx context.Context, r *run.Runner) error {
		if err := d.convergeTask(ctx, r, j, outcome); err != nil {
			outcome.Error = err.Error()
			return err
		}
		j.finished = true
		switch {
		case r.DryRun:
		case j.mustRun():
			outcome.TaskState = "started"
		default:
			outcome.TaskState = "suspended"
		}
		return nil
	}
}

func (d *deployment) convergeTask(ctx context.Context, r *run.Runner, j *job, outcome *Outcome) error {
	if j.err != nil {
		return j.err
	}
	if j.mustStop() {
		return j.stop(ctx, r)
	}
	if j.mustDefine() {
		if err := j.define(ctx, r); err != nil {
			return err
		}
	}
	d.warnOfColumns(r, j)
	// With no settings that are known to work, a definition that Snowflake took is enough.
	if !d.state.Deployed() {
		if err := d.acceptSettings(ctx, r, j); err != nil {
			return err
		}
	}
	if j.noStart {
		if old := d.state.Archives[j.copy.Name].Task; old != nil && old.Started {
			r.Warn("%s was started, and stays suspended until: %s", j.name.Name, r.Suggest("up"))
		}
		return nil
	}
	if j.uncounted {
		r.Comment("Role %s cannot count the rows of %s, so a run may load them in other steps",
			d.state.Role, j.copy.Source)
	}
	if err := j.prove(ctx, r, outcome); err != nil {
		return err
	}
	if err := r.ResumeTask(ctx, j.name); err != nil {
		return err
	}
	return d.acceptSettings(ctx, r, j)
}

// acceptSettings stores the settings that a task's new definition has put to the test.
func (d *deployment) acceptSettings(ctx context.Context, r *run.Runner, j *job) error {
	if !j.mustDefine() {
		return nil
	}
	if err := d.settings.own[j.copy.Name].store(ctx, r); err != nil {
		return err
	}
	if d.Settings.HasOwn(j.copy.Name) {
		return nil
	}
	return d.settings.shared.store(ctx, r)
}
