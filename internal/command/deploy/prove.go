package deploy

import (
	"cmp"
	"context"

	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/snowflake"
)

// prove has the task make one successful run, after loading what is more than a run should carry.
func (j *job) prove(ctx context.Context, r *run.Runner, outcome *Outcome) error {
	if r.DryRun && j.runInFlightCounts() {
		r.Comment("%s has a run in flight, which histmig would wait for", j.name.Name)
		return nil
	}
	live, history, err := j.idleTask(ctx, r)
	if err != nil {
		return err
	}
	last := history.Last
	if j.runInFlightCounts() && last.Succeeded() && !last.Scheduled.Before(j.History.InFlight.Scheduled) {
		outcome.LastRun = last
		return nil
	}
	outcome.RowsLoaded, err = j.load(ctx, r)
	if err != nil {
		return err
	}
	r.Note("%s: executing", j.name.Name)
	execute := run.Statement{SQL: task.ExecuteSQL(j.name), Failure: "cannot execute task " + j.name.String()}
	if err := r.Exec(ctx, execute); err != nil {
		return err
	}
	r.Comment("histmig would wait for that run to end as SUCCEEDED")
	return r.Observe(ctx, func(s snowflake.Reader) error {
		outcome.Executed = true
		executed, err := live.AwaitExecuted(ctx, s, history, r.WaitFor(j.chosen.TaskTimeout))
		outcome.LastRun = cmp.Or(executed, outcome.LastRun)
		return err
	})
}

// runInFlightCounts reports whether the look found a run in flight that is proof enough if it succeeds.
func (j *job) runInFlightCounts() bool {
	inFlight := j.History.InFlight
	return inFlight != nil && !j.mustDefine() && (j.Task.Started || inFlight.Ran(j.wanted.Body))
}

// idleTask returns the task, which may just have been created, and its history once no run is in flight.
func (j *job) idleTask(ctx context.Context, r *run.Runner) (*task.Task, task.History, error) {
	knownIdle := j.History.InFlight == nil && !j.mustDefine() && !j.Task.Started
	if knownIdle || r.DryRun {
		return j.Task, j.History, nil
	}
	live := j.Task
	if live == nil {
		err := r.Read(ctx, func(s snowflake.Reader) (err error) {
			live, err = task.Find(ctx, s, j.name)
			return err
		})
		if err != nil {
			return nil, task.History{}, err
		}
	}
	history, err := r.AwaitIdle(ctx, live, j.chosen.TaskTimeout)
	return live, history, err
}

// load copies the backlog in order, so that an interrupted load leaves no gap behind the archive's newest row.
func (j *job) load(ctx context.Context, r *run.Runner) (rows int64, err error) {
	batches := run.Batches(j.backlog, j.copy.LoadSQL)
	// The last has no end, so that a printed script is the same each time, and fits whenever it is run.
	if last := len(batches) - 1; last >= 0 {
		batches[last].SQL = j.copy.LoadSinceSQL(j.backlog[last].From)
	}
	return r.ExecBatches(ctx, j.copy.Name.String(), "cannot copy to "+j.copy.Table.String(), batches)
}
