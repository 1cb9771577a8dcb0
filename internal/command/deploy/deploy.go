package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/grant"
	"histmig/internal/account/inspect"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Run carries out an up or a down. It looks, and stops there if there is nothing to do. Else it takes the lock, looks
// and plans again, and carries that plan out. The result, if not nil, says what was done before a failure.
func Run(ctx context.Context, w action.Writer, r Request) (*Result, error) {
	seen, err := w.Look(ctx)
	if errors.As(err, new(inspect.AccessError)) && !r.Down && !w.DryRun { // widen it to the list of all missing grants
		plan := &Plan{seen: seen, request: r}
		plan.Settings, _ = r.Overrides.Resolve(nil, "") // only stored settings can be damaged
		if seen.UseTracks() == nil {
			plan.To = seen.Goal(plan.Settings)
			err = errors.Join(err, plan.advice(ctx, w.Account))
		}
	}
	if err == nil && r.Down && r.Track == migration.Local {
		var set *migration.Set
		if set, err = withKeptFiles(ctx, w, seen); set != nil && err == nil {
			w.Migrations = set
			seen, err = w.LookAgain(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	return runFrom(ctx, w, seen, r)
}

func runFrom(ctx context.Context, w action.Writer, seen *inspect.State, r Request) (*Result, error) {
	plan, err := NewPlan(seen, r)
	if err != nil {
		return nil, err
	}
	if err := seen.Unadopted(); err != nil {
		w.Progress.Warnf("%v", err)
	}
	w.Progress.WarnAll(plan.Warnings)
	if plan.Idle() {
		return plan.result(w.DryRun), nil
	}
	if !w.DryRun {
		if err := plan.clear(ctx, w.Account); err != nil {
			return nil, err
		}
	}
	var result *Result
	title := fmt.Sprintf("Takes %s from version %s to %s", w.Schema, plan.From, plan.To)
	script, err := w.Write(ctx, seen, title, func(ctx context.Context, doer action.Doer, now *inspect.State) error {
		fresh, err := plan.again(now)
		if err == nil {
			w.Progress.WarnAll(fresh.Warnings)
			result, err = fresh.CarryOut(ctx, w, doer)
		}
		return err
	})
	if result != nil {
		result.SQL = script
	} else if errors.As(err, new(action.DeniedError)) && len(plan.jobs) > 0 { // it was seen to have the grants of a deploy role
		var suspend []string
		for _, j := range plan.jobs {
			suspend = append(suspend, task.SuspendSQL(j.name))
		}
		err = fmt.Errorf("%w\n%s\n%s", err, grant.HandOver(w.Schema, seen.Role, suspend), plan.Retry())
	}
	return result, err
}

// again plans under the lock. A rollback does no more than its user saw, whatever another process did meanwhile.
func (p *Plan) again(now *inspect.State) (*Plan, error) {
	r := p.request
	if !r.Down {
		return NewPlan(now, r)
	}
	r.To, r.Count = new(p.To[r.Track]), 0
	fresh, err := NewPlan(now, r)
	if err != nil {
		return nil, err
	}
	confirmed := p.destroys()
	if p.request.Count > 0 && fresh.From[r.Track] > p.From[r.Track] ||
		!r.Yes && slices.ContainsFunc(fresh.destroys(), func(statement string) bool { return !slices.Contains(confirmed, statement) }) {
		return nil, fmt.Errorf("another process has taken %s from version %s to %s meanwhile, so nothing was rolled back\nLook again: %s",
			now.Schema, p.From, fresh.From, now.Suggest("status"))
	}
	return fresh, nil
}

// clear makes sure that the plan may go ahead, before anything is written.
func (p *Plan) clear(ctx context.Context, account *snowflake.Account) error {
	if len(p.jobs) > 0 { // a rollback too must be able to start again the tasks that it suspends
		if err := p.Lacks(ctx, account); err != nil {
			return err
		}
	}
	if statements := p.destroys(); len(statements) > 0 {
		return p.request.Confirm(statements)
	}
	return nil
}

const firstInstallOnly = `-- For a first install only: this script has not seen the account. Over a deployed one it would replace the settings
-- and the log, and copy columns that are excluded there. For that, use: histmig up --dry-run
`

// Install returns the script of a first deploy, without connecting. It takes the views to be as declared.
func Install(ctx context.Context, w action.Writer, r Request, warehouse sqltext.Ident) (*Result, error) {
	seen := &inspect.State{Scope: w.Scope, Identity: snowflake.Identity{Warehouse: warehouse}}
	if err := seen.UseTracks(); err != nil {
		return nil, err
	}
	w.DryRun = true
	result, err := runFrom(ctx, w, seen, r)
	if result != nil && result.Changed {
		result.SQL = firstInstallOnly + result.SQL
	}
	return result, err
}
