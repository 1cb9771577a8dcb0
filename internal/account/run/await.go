package run

import (
	"cmp"
	"context"
	"time"

	"histmig/internal/account/task"
	"histmig/internal/snowflake"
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
	if r.script != nil {
		r.Comment("Let a run of %s that is in flight end before you go on", t.Name.Name)
		return history, nil
	}
	waited := false
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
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
