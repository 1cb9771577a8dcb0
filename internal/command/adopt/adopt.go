// Package adopt takes over a hand-made archive: it retires the old tasks, renames the old tables aside, installs
// histmig's, and carries over the old rows that Snowflake's views no longer have.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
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
	Archives []Outcome      `json:"archives"`
	// Grants holds the statements that give the new tables and tasks the grants of the old ones.
	Grants []string `json:"grants"`
	SQL    string   `json:"sql,omitempty"`
}

// Outcome is what an old table held, and what became of it.
type Outcome struct {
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
func Run(ctx context.Context, r *run.Runner, overrides settings.Overrides) (*Result, error) {
	result := &Result{DryRun: r.DryRun, OldTasks: []sqltext.Ident{}, Archives: []Outcome{}, Grants: []string{}}
	a := &adoption{request: deploy.Request{Command: "adopt", Overrides: overrides}, result: result}
	if !r.DryRun { // the role that previews need not read the views
		r.WantSources()
	}
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	found, plan, err := a.plan(ctx, r, state)
	if err != nil {
		return nil, err
	}
	r.Progress.WarnAll(append(found.warnings(plan.Settings), plan.Warnings...))
	result.SQL, err = r.LockedAfter(ctx, state, run.Change{
		Title: "Adopts the hand-made archive in " + r.Schema.String(),
		Ask:   func(ctx context.Context, _ *inspect.State) error { return found.checkWithSnowflake(ctx, r, plan) },
		Work:  a.adopt,
	})
	if err != nil && (result.Deploy == nil || r.DryRun) {
		return nil, err
	}
	if r.DryRun {
		result.Changed = result.SQL != ""
		result.Deploy = nil
		result.Archives = []Outcome{}
	}
	return result, err
}

// plan surveys the account, and plans the deploy that follows the clearing away.
func (a *adoption) plan(ctx context.Context, r *run.Runner, state *inspect.State) (*handMade, *deploy.Plan, error) {
	found, err := survey(ctx, r, state)
	if err != nil {
		return nil, nil, err
	}
	plan, err := deploy.NewPlan(found.cleared(), a.request)
	return found, plan, err
}

// replan plans from what has been done. A preview has done nothing, and plans as before.
func (a *adoption) replan(ctx context.Context, r *run.Runner, before *handMade) (*handMade, *deploy.Plan, error) {
	if r.DryRun {
		return a.plan(ctx, r, before.state)
	}
	state, err := r.LookAgain(ctx)
	if err != nil {
		return nil, nil, err
	}
	return a.plan(ctx, r, state)
}

func (a *adoption) adopt(ctx context.Context, r *run.Runner, state *inspect.State) error {
	found, plan, err := a.plan(ctx, r, state)
	if err != nil {
		return err
	}
	if r.DryRun { // a run has made its trial before it took the lock
		if err := found.trySettings(ctx, r, plan.Settings); err != nil {
			return err
		}
	}
	retry := plan.Retry()
	if !found.isCleared() {
		a.result.Changed = true
		if err := found.clearAway(ctx, r, plan.Settings); err != nil {
			return fmt.Errorf("%w\n%s", err, retry)
		}
		found, plan, err = a.replan(ctx, r, found)
		if err != nil {
			return fmt.Errorf("%w\n%s", err, retry)
		}
	}
	a.result.Deploy, err = plan.CarryOut(ctx, r)
	a.result.Changed = a.result.Changed || a.result.Deploy.Changed
	if err != nil {
		return fmt.Errorf("the old tasks are gone, and an archive is not copied to until its new task is started: %w",
			err)
	}
	if err := a.takeOverRows(ctx, r, found, plan.Settings); err != nil {
		return fmt.Errorf("%w\n%s", err, retry)
	}
	return nil
}

// takeOverRows is what follows the deploy.
func (a *adoption) takeOverRows(ctx context.Context, r *run.Runner, before *handMade, chosen settings.Settings) error {
	found, _, err := a.replan(ctx, r, before)
	if err != nil {
		return err
	}
	carryErr := a.carryAll(ctx, r, found, chosen)
	if err := errors.Join(carryErr, a.listSaved(ctx, r, found)); err != nil {
		return err
	}
	return a.finish(ctx, r, found)
}

// carryAll works on the archives side by side. One that fails does not hold the others back.
func (a *adoption) carryAll(ctx context.Context, r *run.Runner, found *handMade, chosen settings.Settings) error {
	state := found.cleared()
	outcomes := make([]Outcome, len(found.tables))
	errs := run.Each(ctx, r, found.tables, func(r *run.Runner, table oldTable) (err error) {
		i := slices.IndexFunc(found.tables, func(other oldTable) bool { return other.name == table.name })
		outcomes[i], err = newCarrier(state, chosen, table, r.SliceRows).carry(ctx, r)
		return err
	})
	for i, err := range errs {
		if err != nil {
			outcomes[i].Error = err.Error()
		}
		a.result.Changed = a.result.Changed || outcomes[i].Carried > 0
	}
	a.result.Archives = outcomes
	return errs.Join(ctx)
}

// finish records that every old row is in the archives, or waits only to settle.
func (a *adoption) finish(ctx context.Context, r *run.Runner, found *handMade) error {
	stage := ledger.Adopted
	if slices.ContainsFunc(a.result.Archives, func(o Outcome) bool { return o.Waiting > 0 }) {
		stage = ledger.AdoptionWaiting
	}
	if stage == ledger.AdoptionIn(found.state.Relations) && found.isCleared() {
		return nil
	}
	return r.Exec(ctx, run.Statement{SQL: r.Ledger().MarkAdoption(stage)})
}

// listSaved adds the old tasks, and the grants to repeat, to the result.
func (a *adoption) listSaved(ctx context.Context, r *run.Runner, found *handMade) error {
	if ctx.Err() != nil {
		return nil // carryAll has told of an interrupt
	}
	return r.Observe(ctx, func(s snowflake.Reader) (err error) {
		var ofTasks []string
		if found.state.Relations.Has(ledger.OldTasksTable) {
			a.result.OldTasks, ofTasks, err = readSaved(ctx, s, r.Schema)
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", r.Schema.Object(ledger.OldTasksTable), err)
			}
		}
		grants, err := found.grantsToRepeat(ctx, s, ofTasks)
		a.result.Grants = append(a.result.Grants, grants...)
		return err
	})
}
