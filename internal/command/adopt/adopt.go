// Package adopt takes over a hand-made archive: it retires the old tasks, renames the old tables aside, installs
// histmig's, and carries over the old rows that Snowflake's views no longer have.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/command/deploy"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Result is what an adoption did, or with DryRun would do.
type Result struct {
	Changed bool `json:"changed"`
	DryRun  bool `json:"dry_run"`
	// OldTasks are those that this run or an earlier one saved.
	OldTasks []sqltext.Ident `json:"old_tasks"`
	// Deploy is nil unless the install was reached.
	Deploy   *deploy.Result `json:"deploy"`
	Archives []Archive      `json:"archives"`
	// Grants holds the statements that give the new tables and tasks the grants of the old ones.
	Grants []string `json:"grants"`
	SQL    string   `json:"sql,omitempty"`
}

// Archive is what an old table held, and what became of it.
type Archive struct {
	Name     sqltext.Ident `json:"name"`
	OldTable sqltext.Ident `json:"old_table"`
	OldRows  int64         `json:"old_rows"`
	From     time.Time     `json:"from,omitzero"`
	To       time.Time     `json:"to,omitzero"`
	Lost     int64         `json:"lost"`    // rows of the view's year, from From to To, that it lacked
	Doubled  int64         `json:"doubled"` // surplus copies
	Frozen   int64         `json:"frozen"`  // rows copied before they had ended
	Carried  int64         `json:"carried"` // by this run
	Waiting  int64         `json:"waiting"` // with no twin, and too new to carry over
	Error    string        `json:"error,omitempty"`
}

// adoption is one run of adopt.
type adoption struct {
	action.Writer
	doer    action.Doer
	request deploy.Request
	result  *Result
}

// Run adopts the hand-made archive in the target's schema.
//
// It first checks all that it can: the old tables' shapes, the privileges, and the settings. Then, under the lock, it
// saves, suspends and drops the old tasks, renames the old tables, deploys as up does, and adds each settled old row
// that has no twin in the archive. Every step goes by what the account holds, so a rerun finishes an interrupted one.
//
// A failure before the old tasks are dropped leaves them running. The result, if not nil, says what was done.
func Run(ctx context.Context, w action.Writer, overrides settings.Overrides) (*Result, error) {
	a := &adoption{
		Writer:  w,
		request: deploy.Request{Command: "adopt", Overrides: overrides},
		result:  &Result{DryRun: w.DryRun, OldTasks: []sqltext.Ident{}, Archives: []Archive{}, Grants: []string{}},
	}
	state, err := w.Look(ctx)
	if err != nil {
		return nil, err
	}
	found, plan, err := a.plan(ctx, state)
	if err != nil {
		return nil, err
	}
	w.Progress.WarnAll(append(found.warnings(plan.Settings), plan.Warnings...))
	if !w.DryRun {
		if err := found.checkAccess(ctx, w.Account, plan); err != nil {
			return nil, err
		}
		if err := w.Try(ctx, found.trial(plan.Settings)...); err != nil {
			return nil, err
		}
	}
	a.result.SQL, err = w.Write(ctx, state, "Adopts the hand-made archive in "+w.Schema.String(), a.adopt)
	if err != nil && (a.result.Deploy == nil || w.DryRun) {
		return nil, err
	}
	if w.DryRun {
		a.result.Changed, a.result.Deploy, a.result.Archives = a.result.SQL != "", nil, []Archive{}
	}
	return a.result, err
}

// plan surveys the account, and plans the deploy that follows the clearing away.
func (a *adoption) plan(ctx context.Context, state *inspect.State) (*site, *deploy.Plan, error) {
	found, err := survey(ctx, a.Account, state)
	if err != nil {
		return nil, nil, err
	}
	plan, err := deploy.NewPlan(found.cleared(), a.request)
	return found, plan, err
}

// replan plans from what has been done. A preview has done nothing, and plans as before.
func (a *adoption) replan(ctx context.Context, before *site) (*site, *deploy.Plan, error) {
	state, err := a.doer.Look(ctx, before.state)
	if err != nil {
		return nil, nil, err
	}
	return a.plan(ctx, state)
}

func (a *adoption) adopt(ctx context.Context, doer action.Doer, state *inspect.State) error {
	a.doer = doer
	found, plan, err := a.plan(ctx, state)
	if err == nil && a.DryRun { // a run has made its trial before it wrote anything
		err = doer.Do(ctx, found.trial(plan.Settings)...)
	}
	if err != nil {
		return err
	}
	retry := plan.Retry()
	if !found.isCleared() {
		a.result.Changed = true
		if err = a.clear(ctx, found, plan.Settings); err == nil {
			found, plan, err = a.replan(ctx, found)
		}
		if err != nil {
			return fmt.Errorf("%w\n%s", err, retry)
		}
	}
	a.result.Deploy, err = plan.CarryOut(ctx, a.Writer, doer)
	a.result.Changed = a.result.Changed || a.result.Deploy.Changed
	if err != nil {
		return fmt.Errorf("the old tasks are gone, and an archive is not copied to until its new task is started: %w", err)
	}
	if found, _, err = a.replan(ctx, found); err == nil {
		err = errors.Join(a.carryAll(ctx, found, plan.Settings), a.recall(ctx, found))
	}
	if err == nil {
		err = a.finish(ctx, found)
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, retry)
	}
	return nil
}

// carryAll works on the archives side by side. One that fails does not hold the others back.
func (a *adoption) carryAll(ctx context.Context, found *site, chosen settings.Settings) error {
	a.result.Archives = make([]Archive, len(found.tables))
	var lanes action.Together
	var plans, counts []snowflake.Job
	for i, table := range found.tables {
		c, lane, result := newCarrier(a.Writer, found.cleared(), chosen, table), &action.Lane{}, &a.result.Archives[i]
		lanes = append(lanes, lane)
		plans = append(plans, func(ctx context.Context, s *snowflake.Session) error {
			lane.Actions, lane.Err = c.plan(ctx, s, result)
			return nil
		})
		counts = append(counts, func(ctx context.Context, s *snowflake.Session) error {
			if lane.Err == nil && !a.DryRun {
				result.Lost, lane.Err = c.lost(ctx, s, *result)
				return lane.Err
			}
			return nil
		})
	}
	err := a.Account.Together(ctx, plans...)
	if err == nil {
		err = a.doer.Do(ctx, lanes)
		a.Account.Renew()
		err = errors.Join(err, a.Account.Together(ctx, counts...))
	}
	for i, lane := range lanes {
		if a.result.Changed = a.result.Changed || a.result.Archives[i].Carried > 0; lane.Err != nil {
			a.result.Archives[i].Error = lane.Err.Error()
		}
	}
	return cmp.Or(context.Cause(ctx), err) // after an interrupt, every archive would say the same
}

// finish records that every old row is in the archives, or waits only to settle.
func (a *adoption) finish(ctx context.Context, found *site) error {
	stage := ledger.Adopted
	if slices.ContainsFunc(a.result.Archives, func(archive Archive) bool { return archive.Waiting > 0 }) {
		stage = ledger.AdoptionWaiting
	}
	if stage == ledger.AdoptionIn(found.state.Relations) && found.isCleared() {
		return nil
	}
	return a.doer.Do(ctx, action.SQL{Text: a.doer.Ledger().MarkAdoption(stage)})
}

// recall adds the old tasks, and the grants to repeat, to the result.
func (a *adoption) recall(ctx context.Context, found *site) error {
	if ctx.Err() != nil || a.DryRun {
		return nil // carryAll has told of an interrupt
	}
	return a.Account.With(ctx, func(s *snowflake.Session) (err error) {
		var ofTasks []string
		if found.state.Relations.Has(ledger.OldTasksTable) {
			if a.result.OldTasks, ofTasks, err = readSaved(ctx, s, a.Schema); err != nil {
				return fmt.Errorf("cannot read %s: %w", a.Schema.Object(ledger.OldTasksTable), err)
			}
		}
		grants, err := found.grantsToRepeat(ctx, s, ofTasks)
		a.result.Grants = append(a.result.Grants, grants...)
		return err
	})
}
