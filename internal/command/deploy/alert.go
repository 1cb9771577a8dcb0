package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// alertJob is the alert's share of a plan. It comes after the tasks', so that it finds them mended.
type alertJob struct {
	state   *inspect.State
	name    sqltext.Object
	live    *task.Alert           // nil unless histmig's is there
	wanted  *task.AlertDefinition // nil if there is to be none
	noStart bool
}

func (p *Plan) alertJob(chosen settings.Settings) alertJob {
	state := p.state
	j := alertJob{
		state:   state,
		name:    state.Schema.Object(task.AlertName),
		wanted:  task.WantedAlert(state.Schema, state.Migrations.Catalog(p.To).Archives, chosen),
		noStart: p.request.NoStart,
	}
	if state.RestoredFrom() != "" { // it has no task to watch
		j.wanted = nil
	}
	if state.Alert.IsOwn() {
		j.live = state.Alert
	}
	return j
}

// namesIntegration reports whether the plan gives --notify a value that has yet to be tried.
func (p *Plan) namesIntegration() bool {
	return slices.ContainsFunc(p.changes, func(c settings.Change) bool {
		return c.Name == settings.Notify && c.New != ""
	})
}

func (j alertJob) mustDefine() bool { return j.live == nil || len(j.live.Differences(*j.wanted)) > 0 }

func (j alertJob) mustRun() bool {
	return !j.noStart && (j.mustDefine() || !j.live.Started || j.seenToFail())
}

func (j alertJob) seenToFail() bool {
	return !j.live.HiddenFrom(j.state.Role) && (j.live.Fault(j.state.Now) != "" || j.live.Unsendable != nil)
}

func (j alertJob) idle() bool {
	if j.wanted == nil {
		return j.live == nil
	}
	return !j.mustDefine() && !j.mustRun()
}

// convergeAlert tries a new integration before the alert is touched. One that is stored and has broken since does not
// keep the alert from following the archives.
func (d *deployment) convergeAlert(ctx context.Context, r *run.Runner, chosen settings.Settings) error {
	j := d.alertJob(chosen)
	if d.namesIntegration() {
		if err := d.checkIntegration(ctx, r, chosen.Notify); err != nil {
			return err
		}
	}
	if j.idle() {
		return d.settings.notify.store(ctx, r)
	}
	if err := j.converge(ctx, r); err != nil {
		return errors.Join(err, j.putBack(ctx, r, err))
	}
	if err := d.settings.notify.store(ctx, r); err != nil {
		return err
	}
	if j.wanted == nil || d.namesIntegration() {
		return nil
	}
	return d.checkIntegration(ctx, r, chosen.Notify)
}

func (p *Plan) checkIntegration(ctx context.Context, r *run.Runner, name sqltext.Ident) error {
	r.Comment("histmig would check that %s is enabled, and is a webhook or has DEFAULT_RECIPIENTS", name)
	return r.Observe(ctx, func(s snowflake.Reader) error { return task.CheckIntegration(ctx, s, name, p.state.Role) })
}

// watchTheRest converges the alert after an archive has failed, which is when it is needed. It goes by the settings
// that were stored, since the tasks that failed are put back.
func (d *deployment) watchTheRest(ctx context.Context, r *run.Runner, cause error) error {
	if r.DryRun || run.Interrupted(ctx, cause) {
		return nil
	}
	stored := slices.Clone(d.state.StoredWithZone())
	for _, change := range d.changes {
		if d.settings.isStored(change) || slices.Contains(d.settings.notify.changes, change) {
			stored = append(stored, settings.Setting{Name: change.Name, Value: change.New})
		}
	}
	chosen, err := settings.Overrides{}.Resolve(stored, d.state.Warehouse)
	if err != nil || !settings.Deployed(stored) {
		return err
	}
	return d.convergeAlert(ctx, r, chosen)
}

func (j alertJob) converge(ctx context.Context, r *run.Runner) error {
	if j.wanted == nil {
		drop := run.Statement{SQL: "DROP ALERT IF EXISTS " + j.name.String(), Failure: j.failure("drop")}
		return r.ExecAndNote(ctx, drop, "%s: dropped", task.AlertName)
	}
	if err := j.define(ctx, r); err != nil {
		return err
	}
	if j.noStart {
		r.Warn("alert %s stays suspended until: %s", task.AlertName, r.Suggest("up"))
		return nil
	}
	if err := j.prove(ctx, r); err != nil {
		return err
	}
	return r.ExecAndNote(ctx, j.alter("RESUME"), "%s: started", task.AlertName)
}

func (j alertJob) define(ctx context.Context, r *run.Runner) error {
	switch {
	case j.live == nil:
		r.Note("%s: missing; creating it", task.AlertName)
		return r.Exec(ctx, j.definition(*j.wanted))
	case j.mustDefine():
		r.Note("%s: changing its %s", task.AlertName, strings.Join(j.live.Differences(*j.wanted), ", "))
		return r.Exec(ctx, j.alter("SUSPEND"), j.definition(*j.wanted))
	}
	return nil
}

// prove has the alert make one run that works. Snowflake checks no alert until it runs.
func (j alertJob) prove(ctx context.Context, r *run.Runner) error {
	var before task.AlertRuns
	err := r.Observe(ctx, func(s snowflake.Reader) (err error) {
		r.Progress.Printf("%s: executing", task.AlertName)
		before, err = task.ReadAlertRuns(ctx, s, r.Schema)
		return err
	})
	if err != nil {
		return err
	}
	execute := run.Statement{SQL: task.ExecuteAlertSQL(r.Schema), Failure: j.failure("execute")}
	if err := r.Exec(ctx, execute); err != nil {
		return err
	}
	r.Comment("histmig would wait for that run to end as CONDITION_FALSE or TRIGGERED, in ALERT_HISTORY()")
	return r.Observe(ctx, func(s snowflake.Reader) error {
		executed, err := task.AwaitAlertExecuted(ctx, s, r.Schema, before, r.WaitFor(0))
		if err == nil {
			j.warnOfMessage(r, executed)
		}
		return err
	})
}

func (j alertJob) warnOfMessage(r *run.Runner, executed *task.AlertRun) {
	switch {
	case executed.Sent():
		r.Warn("alert %s was triggered, and has sent its message if a run failed or was missed\n"+
			"To see which: %s", task.AlertName, r.Suggest("status --check"))
	case j.live != nil && j.live.Last.Unsent():
		r.Warn("alert %s could not send its last message, and now has none to try with: %s\n"+
			"If that cause is still there, put it right", task.AlertName, j.live.Last.Error)
	}
}

// putBack restores an alert that was started, and was suspended to be changed.
func (j alertJob) putBack(ctx context.Context, r *run.Runner, cause error) error {
	if j.wanted == nil || j.live == nil || !j.live.Started || !j.mustDefine() {
		return nil
	}
	restore := func(ctx context.Context, r *run.Runner) error {
		return r.ExecAndNote(ctx, j.definition(j.live.AlertDefinition), "%s: put back as it was", task.AlertName)
	}
	resume := func(ctx context.Context, r *run.Runner) error { return r.Exec(ctx, j.alter("RESUME")) }
	return r.PutBack(ctx, cause, func(context.Context) (run.Suspended, error) {
		return run.Suspended{
			All:     "alert " + task.AlertName.String(),
			One:     "the alert",
			Restore: []run.Step{restore},
			Resume:  []run.Step{resume},
		}, nil
	})
}

func (j alertJob) alter(verb string) run.Statement {
	return run.Statement{SQL: fmt.Sprintf("ALTER ALERT %s %s", j.name, verb), Failure: j.failure(strings.ToLower(verb))}
}

func (j alertJob) definition(d task.AlertDefinition) run.Statement {
	return run.Statement{
		SQL:     task.DefineAlertSQL(j.state.Schema, d),
		Failure: j.failure("define"),
		Advice:  "If a privilege is missing, histmig grants prints them all, when it is given --notify",
	}
}

func (j alertJob) failure(verb string) string { return fmt.Sprintf("cannot %s alert %s", verb, j.name) }
