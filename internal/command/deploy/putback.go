package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// putBack restores the tasks that were started and that a failed run has left suspended, since a suspended task alerts
// nobody. Without the lock it must not: another deploy may be at work on them.
func (c *carrying) putBack(ctx context.Context, cause error) error {
	ctx, cancel := ledger.Cleanup(ctx)
	defer cancel()
	var live task.Tasks
	err := c.w.Account.With(ctx, func(s *snowflake.Session) (err error) {
		live, err = task.List(ctx, s, c.w.Schema)
		return err
	})
	if err != nil {
		return fmt.Errorf("tasks may be left suspended: %w", err)
	}
	var names []sqltext.Ident
	var define, resume action.Together
	for _, a := range c.seen.Declared().Archives {
		old, now, lane := c.seen.Archives[a.Name].Task, live[a.Task()], c.lanes[a.Name]
		if old == nil || !old.Started || now == nil || now.Started || lane != nil && lane.Done || c.Settings.Stops(a.Name, c.seen.Now) {
			continue
		}
		names = append(names, a.Name)
		define = append(define, &action.Lane{Actions: []action.Action{action.Define(old.Name, c.fallback(a.Name, old.Definition)),
			action.Notef("%s: put back as it was", old.Name.Name)}})
		resume = append(resume, &action.Lane{Actions: []action.Action{action.Resume{Name: old.Name}}})
	}
	if len(names) > 0 && errors.Is(cause, ledger.ErrLockLost) && !c.doer.Holds(ctx) {
		return fmt.Errorf("the tasks of %s may be left suspended", sqltext.JoinIdents(names, ", "))
	}
	defineErr, resumeErr := c.doer.Do(ctx, define), c.doer.Do(ctx, resume)
	for i := range c.result.Archives {
		outcome := &c.result.Archives[i]
		if outcome.TaskState = live[outcome.Task].State(); slices.Contains(names, outcome.Name) && resume[slices.Index(names, outcome.Name)].Done {
			outcome.TaskState = "started"
		}
	}
	if resumeErr != nil {
		return fmt.Errorf("a task was started and is now suspended: %w", errors.Join(defineErr, resumeErr))
	} else if defineErr != nil {
		return fmt.Errorf("a task is started, but may have its new definition: %w", defineErr)
	}
	return nil
}

// fallback returns the old definition, less the columns that a rollback may have dropped by now.
func (c *carrying) fallback(archive sqltext.Ident, old task.Definition) task.Definition {
	a, ok := c.seen.Migrations.Catalog(c.log.Applied()).Archive(archive)
	if !ok {
		a, _ = c.seen.Migrations.Catalog(c.log.Touched()).Archive(archive)
	}
	if chosen, err := c.seen.Settings(); err == nil && c.request.DropData {
		old.Body = c.seen.Copy(a, chosen).TaskBody()
	}
	return old
}
