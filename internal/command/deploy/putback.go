package deploy

import (
	"context"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/snowflake/sqltext"
)

// putTasksBack restores the tasks that were started and that a failed deploy has left suspended.
func (d *deployment) putTasksBack(ctx context.Context, r *run.Runner, cause error) error {
	return r.PutBack(ctx, cause, func(ctx context.Context) (run.Suspended, error) {
		live, err := r.Tasks(ctx)
		if err != nil {
			return run.Suspended{All: "tasks"}, err
		}
		for _, outcome := range d.result.Archives {
			d.result.setTaskState(outcome.Name, live[outcome.Task].State())
		}
		return d.suspendedAmong(live), nil
	})
}

func (d *deployment) suspendedAmong(live task.Tasks) run.Suspended {
	suspended := run.Suspended{One: "a task"}
	var names []sqltext.Ident
	for _, a := range d.state.Declared().Archives {
		old := d.state.Archives[a.Name].Task
		if old.State() != "started" || live[a.Task()].State() != "suspended" || d.meantToSuspend(a.Name) {
			continue
		}
		names = append(names, a.Name)
		suspended.Restore = append(suspended.Restore, func(ctx context.Context, r *run.Runner) error {
			if err := defineTask(ctx, r, old.Name, d.fallback(a.Name, old.Definition)); err != nil {
				return err
			}
			r.Note("%s: put back as it was", old.Name.Name)
			return nil
		})
		suspended.Resume = append(suspended.Resume, func(ctx context.Context, r *run.Runner) error {
			if err := r.ResumeTask(ctx, old.Name); err != nil {
				return err
			}
			d.result.setTaskState(a.Name, "started")
			return nil
		})
	}
	suspended.All = "the tasks of " + sqltext.JoinIdents(names, ", ")
	return suspended
}

func (d *deployment) meantToSuspend(archive sqltext.Ident) bool {
	finished := slices.ContainsFunc(d.converged, func(j *job) bool { return j.copy.Name == archive && j.finished })
	return finished || d.Settings.Stops(archive, d.state.Now)
}

// fallback returns the old definition, less the columns that a rollback may have dropped by now.
func (d *deployment) fallback(archive sqltext.Ident, old task.Definition) task.Definition {
	chosen, err := d.state.Settings()
	if err != nil || !d.request.DropData {
		return old
	}
	a, applied := d.state.Migrations.Catalog(d.log.Applied()).Archive(archive)
	if !applied {
		a, _ = d.state.Migrations.Catalog(d.log.Touched()).Archive(archive)
	}
	old.Body = d.state.Copy(a, chosen).TaskBody()
	return old
}
