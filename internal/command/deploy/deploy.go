package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/grant"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Run carries out an up or a down. It looks, and stops there if there is nothing to do. Else it takes the lock, looks
// and plans again, and carries that plan out. The result, if not nil, says what was done before a failure.
func Run(ctx context.Context, r *run.Runner, request Request) (*Result, error) {
	state, err := r.Look(ctx)
	if errors.As(err, new(inspect.AccessError)) && !request.Down && !r.DryRun {
		return nil, errors.Join(err, missingGrants(ctx, r, state, request))
	}
	if err != nil {
		return nil, err
	}
	request, err = request.aimed(state)
	if err != nil {
		return nil, err
	}
	if request.Down && request.covers(migration.Local) {
		state, err = useKeptFiles(ctx, r, state)
		if err != nil {
			return nil, err
		}
	}
	return runFrom(ctx, r, state, request)
}

func runFrom(ctx context.Context, r *run.Runner, state *inspect.State, request Request) (*Result, error) {
	plan, err := NewPlan(state, request)
	if err != nil {
		return nil, err
	}
	if err := state.Unadopted(); err != nil {
		r.Progress.Warnf("%v", err)
	}
	r.Progress.WarnAll(plan.Warnings)
	gone := plan.tellLost(ctx, r)
	plan.noteErasures(ctx, r)
	if plan.Idle() {
		result := plan.result(r.DryRun)
		result.noteLost(gone)
		result.Closing = plan.closing(result)
		return result, nil
	}
	if err := plan.CheckFailSafe(ctx, r); err != nil {
		return nil, err
	}
	if err := plan.tryNewArchives(ctx, r); err != nil {
		return nil, err
	}
	var result *Result
	script, err := r.LockedAfter(ctx, state, run.Change{
		Title: fmt.Sprintf("Takes %s from version %s to %s", r.Schema, plan.From, plan.To),
		Ask:   func(ctx context.Context, _ *inspect.State) error { return plan.getLeave(ctx, r) },
		Work: func(ctx context.Context, r *run.Runner, state *inspect.State) error {
			fresh, err := plan.again(state)
			if err != nil {
				return err
			}
			fresh.tried = plan.tried
			fresh.owesErasure = plan.owesErasure
			r.Progress.WarnAll(fresh.Warnings)
			result, err = fresh.CarryOut(ctx, r)
			if err == nil {
				result.Closing = fresh.closing(result)
			}
			return err
		},
	})
	// With jobs, the role was seen to have the grants of a deploy role.
	if errors.As(err, new(run.DeniedError)) && len(plan.jobs) > 0 {
		return nil, fmt.Errorf("%w\n%s\n%s", err, plan.handOver(), plan.Retry())
	}
	if result != nil {
		result.SQL = script
		result.noteLost(gone)
	}
	return result, err
}

// getLeave makes sure that Snowflake and the user let the plan go ahead, before anything is written.
func (p *Plan) getLeave(ctx context.Context, r *run.Runner) error {
	if len(p.jobs) > 0 { // a rollback too must be able to start again the tasks that it suspends
		if err := r.ReadSources(ctx, p.state); err != nil {
			return err
		}
		if err := p.CheckGrants(ctx, r); err != nil {
			return err
		}
	}
	if statements := p.destroys(); len(statements) > 0 {
		return p.request.Confirm(statements)
	}
	return nil
}

func (p *Plan) handOver() string {
	var suspend []string
	for _, j := range p.jobs {
		suspend = append(suspend, task.SuspendSQL(j.name))
	}
	return grant.HandOver(p.state.Schema, p.state.Role, suspend)
}

// again checks and plans under the lock. A rollback does no more than its user saw, whatever another process did
// meanwhile.
func (p *Plan) again(state *inspect.State) (*Plan, error) {
	request := p.request
	if !request.Down {
		return NewPlan(state, request)
	}
	if request.Count > 0 {
		request.backTo = migration.Versions{request.Track: p.To[request.Track]}
		for _, track := range p.rolledBack() {
			request.backTo[track] = p.To[track]
		}
	}
	fresh, err := NewPlan(state, request)
	if err != nil {
		return nil, err
	}
	hasGrown := func(track migration.Track) bool { return fresh.From[track] > p.From[track] }
	undoesMore := request.Count > 0 && slices.ContainsFunc(fresh.rolledBack(), hasGrown)
	if undoesMore || !request.Yes && fresh.destroysMoreThan(p) {
		return nil, fmt.Errorf("another process has taken %s from version %s to %s meanwhile, "+
			"so nothing was rolled back\nLook again: %s", state.Schema, p.From, fresh.From, state.Suggest("status"))
	}
	return fresh, nil
}

func (p *Plan) destroysMoreThan(other *Plan) bool {
	confirmed := other.destroys()
	return slices.ContainsFunc(p.destroys(), func(sql string) bool { return !slices.Contains(confirmed, sql) })
}

// Install returns the script of a first deploy, without connecting. It stops by itself over a deployed schema.
func Install(ctx context.Context, r *run.Runner, request Request, warehouse sqltext.Ident) (*Result, error) {
	state := &inspect.State{Scope: r.Scope, Identity: snowflake.Identity{Warehouse: warehouse}}
	if err := state.UseTracks(); err != nil {
		return nil, err
	}
	r.DryRun = true
	request.unseen = true
	return runFrom(ctx, r, state, request)
}
