package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/settings"
)

// alertJob is the alert's share of a plan. It comes after the tasks', so that it finds them mended.
type alertJob struct {
	seen    *inspect.State
	live    *task.Alert           // nil unless histmig's is there
	wanted  *task.AlertDefinition // nil if there is to be none
	noStart bool
}

func (p *Plan) alertJob(chosen settings.Settings) alertJob {
	s := p.seen
	j := alertJob{seen: s, wanted: task.WantedAlert(s.Schema, s.Migrations.Catalog(p.To).Archives, chosen), noStart: p.request.NoStart}
	if s.Alert.IsOwn() {
		j.live = s.Alert
	}
	return j
}

// namesIntegration reports whether the plan gives --notify a value that has yet to be tried.
func (p *Plan) namesIntegration() bool {
	return slices.ContainsFunc(p.changes, func(c settings.Change) bool { return c.Name == settings.Notify && c.New != "" })
}

func (j alertJob) mustDefine() bool { return j.live == nil || len(j.live.Differences(*j.wanted)) > 0 }

func (j alertJob) mustRun() bool {
	return !j.noStart && (j.mustDefine() || !j.live.Started ||
		!j.live.HiddenFrom(j.seen.Role) && (j.live.Fault(j.seen.Now) != "" || j.live.Unsendable != nil))
}

func (j alertJob) idle() bool {
	if j.wanted == nil {
		return j.live == nil
	}
	return !j.mustDefine() && !j.mustRun()
}

func (j alertJob) alter(verb string) action.SQL {
	name := j.seen.Schema.Object(task.AlertName)
	return action.SQL{Text: fmt.Sprintf("ALTER ALERT %s %s", name, verb), Failure: fmt.Sprintf("cannot %s alert %s", strings.ToLower(verb), name)}
}

func (j alertJob) define(d task.AlertDefinition) action.SQL {
	return action.SQL{Text: task.DefineAlertSQL(j.seen.Schema, d), Failure: "cannot define alert " + j.seen.Schema.Object(task.AlertName).String(),
		Advice: "If a privilege is missing, histmig grants prints them all, when it is given --notify"}
}

// converge returns what brings the alert to its wanted state.
func (j alertJob) converge() (actions []action.Action) {
	switch name := j.seen.Schema.Object(task.AlertName).String(); {
	case j.wanted == nil:
		return []action.Action{action.SQL{Text: "DROP ALERT IF EXISTS " + name, Failure: "cannot drop alert " + name}, action.Notef("%s: dropped", task.AlertName)}
	case j.live == nil:
		actions = []action.Action{action.Notef("%s: missing; creating it", task.AlertName), j.define(*j.wanted)}
	case j.mustDefine():
		actions = []action.Action{action.Notef("%s: changing its %s", task.AlertName, strings.Join(j.live.Differences(*j.wanted), ", ")),
			j.alter("SUSPEND"), j.define(*j.wanted)}
	}
	if j.noStart {
		return append(actions, action.Warningf("alert %s stays suspended until: %s", task.AlertName, j.seen.Suggest("up")))
	}
	var prove action.ProveAlert
	if j.live != nil {
		prove.Before = j.live.Last
	}
	return append(actions, prove, j.alter("RESUME"), action.Notef("%s: started", task.AlertName))
}

// convergeAlert tries a new integration before the alert is touched. One that is stored and has broken since does not
// keep the alert from following the archives.
func (c *carrying) convergeAlert(ctx context.Context, chosen settings.Settings) error {
	j := c.alertJob(chosen)
	check := action.CheckIntegration{Name: chosen.Notify, Role: c.seen.Role}
	if c.namesIntegration() {
		if err := c.doer.Do(ctx, check); err != nil {
			return err
		}
	}
	if j.idle() {
		return c.doer.Do(ctx, &c.stored.notify.Once)
	}
	if err := c.doer.Do(ctx, j.converge()...); err != nil {
		return errors.Join(err, c.putAlertBack(ctx, j, err))
	}
	if err := c.doer.Do(ctx, &c.stored.notify.Once); err != nil || j.wanted == nil || c.namesIntegration() {
		return err
	}
	return c.doer.Do(ctx, check)
}

// putAlertBack restores an alert that was started, as putBack does a task.
func (c *carrying) putAlertBack(ctx context.Context, j alertJob, cause error) error {
	if j.wanted == nil || j.live == nil || !j.live.Started || !j.mustDefine() {
		return nil
	}
	lost := errors.Is(cause, ledger.ErrLockLost) || errors.Is(context.Cause(ctx), ledger.ErrLockLost)
	ctx, cancel := ledger.Cleanup(ctx)
	defer cancel()
	if lost && !c.doer.Holds(ctx) {
		return fmt.Errorf("alert %s may be left suspended", task.AlertName)
	}
	defineErr := c.doer.Do(ctx, j.define(j.live.AlertDefinition), action.Notef("%s: put back as it was", task.AlertName))
	if err := c.doer.Do(ctx, j.alter("RESUME")); err != nil {
		return fmt.Errorf("the alert was started and is now suspended: %w", err)
	} else if defineErr != nil {
		return fmt.Errorf("the alert is started, but may have its new definition: %w", defineErr)
	}
	return nil
}

// watchTheRest converges the alert after an archive has failed, which is when it is needed. It goes by the settings
// that were stored, since the tasks that failed are put back.
func (c *carrying) watchTheRest(ctx context.Context, cause error) error {
	if c.w.DryRun || action.Interrupted(ctx, cause) {
		return nil
	}
	stored := slices.Clone(c.seen.Stored)
	for _, group := range c.stored.all() {
		for _, change := range group.changes {
			if group.Done || group == c.stored.notify {
				stored = append(stored, settings.Setting{Name: change.Name, Value: change.New})
			}
		}
	}
	chosen, err := settings.Overrides{}.Resolve(stored, c.seen.Warehouse)
	if err != nil || !settings.Deployed(stored) {
		return err
	}
	return c.convergeAlert(ctx, chosen)
}
