package run

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// waitMargin is how long past its timeout a run is waited for by default: it may queue before it starts.
const waitMargin = 5 * time.Minute

// WaitFor returns how long to wait for a run that has that timeout.
func (r *Runner) WaitFor(timeout time.Duration) time.Duration {
	return cmp.Or(r.Wait, timeout+waitMargin)
}

// AwaitIdle waits until a task has no run in flight, as histmig does before it changes a task or copies rows itself.
// It returns the task's recent history, which is empty in a dry run.
func (r *Runner) AwaitIdle(ctx context.Context, t *task.Task, timeout time.Duration) (task.History, error) {
	var history task.History
	waited := false
	r.Comment("Let a run of %s that is in flight end before you go on", t.Name.Name)
	err := r.Observe(ctx, func(s snowflake.Reader) (err error) {
		history, err = t.AwaitIdle(ctx, s, r.WaitFor(timeout), func() {
			waited = true
			r.Progress.Printf("%s: waiting for a run in flight", t.Name.Name)
		})
		return err
	})
	if waited {
		r.Refresh()
	}
	return history, err
}

// SuspendTask stops a task's schedule. A run in flight goes on.
func (r *Runner) SuspendTask(ctx context.Context, name sqltext.Object) error {
	return r.Exec(ctx, Statement{SQL: task.SuspendSQL(name), Failure: "cannot suspend task " + name.String()})
}

// ResumeTask starts a task's schedule, and sees that Snowflake says so.
func (r *Runner) ResumeTask(ctx context.Context, name sqltext.Object) error {
	resume := Statement{SQL: task.ResumeSQL(name), Failure: "cannot resume task " + name.String()}
	if err := r.Exec(ctx, resume); err != nil {
		return err
	}
	return r.Observe(ctx, func(s snowflake.Reader) error {
		live, err := task.Find(ctx, s, name)
		if err != nil {
			return err
		}
		if !live.Started {
			return fmt.Errorf("task %s is still suspended after RESUME", name)
		}
		r.Progress.Printf("%s: started", name.Name)
		return nil
	})
}

// Tasks lists the schema's tasks as they are now.
func (r *Runner) Tasks(ctx context.Context) (task.Tasks, error) {
	var tasks task.Tasks
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
		tasks, err = task.List(ctx, s, r.Schema)
		return err
	})
	return tasks, err
}
