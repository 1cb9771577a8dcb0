package action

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

// Suspend stops a task's schedule. A run in flight goes on.
func Suspend(name sqltext.Object) SQL {
	return SQL{Text: task.SuspendSQL(name), Failure: "cannot suspend task " + name.String()}
}

// Define creates a task or changes it, and leaves it suspended.
func Define(name sqltext.Object, d task.Definition) SQL {
	return SQL{Text: task.DefineSQL(name, d), Failure: "cannot define task " + name.String(),
		Advice: "Check its settings. If a privilege is missing, histmig grants prints them all"}
}

// Await waits until a task has no run in flight, as histmig does before it changes a task or copies anything itself.
type Await struct {
	Task    *task.Task
	Timeout time.Duration // the task's own
}

func (a Await) run(ctx context.Context, l *lane) error {
	return l.with(ctx, func(s *snowflake.Session) error {
		_, err := a.history(ctx, l, s)
		return err
	})
}

func (a Await) history(ctx context.Context, l *lane, s *snowflake.Session) (task.History, error) {
	waited := false
	history, err := a.Task.AwaitIdle(ctx, s, cmp.Or(l.Wait, a.Timeout+waitMargin), func() {
		waited = true
		l.Progress.Printf("%s: waiting for a run in flight", a.Task.Name.Name)
	})
	if waited {
		s.Close() // it opens again at its next statement, and is then sure to see what the run wrote
	}
	return history, err
}

func (a Await) print(s *script) {
	s.comment("Let a run of %s that is in flight end before you go on", a.Task.Name.Name)
}

// Prove has a task make one successful run, after loading what is more than a run should carry.
type Prove struct {
	Name    sqltext.Object
	Task    *task.Task // nil if the lane has just created it
	Timeout time.Duration
	Load    Batches
	// Flying is a run in flight. If it succeeds, it is proof enough, and nothing is loaded or executed.
	Flying *task.Run
	// Idle is the history of a task that was seen to be suspended, with no run in flight. It spares the wait for one.
	Idle   *task.History
	Result *Proof
}

// Proof is what came of a Prove.
type Proof struct {
	Executed bool      `json:"executed"`
	LastRun  *task.Run `json:"last_run"`
}

func (a Prove) run(ctx context.Context, l *lane) error {
	return l.with(ctx, func(s *snowflake.Session) (err error) {
		if a.Task == nil {
			if a.Task, err = task.Find(ctx, s, a.Name); err != nil {
				return err
			}
		}
		var history task.History
		if a.Idle != nil {
			history = *a.Idle
		} else if history, err = (Await{a.Task, a.Timeout}).history(ctx, l, s); err != nil {
			return err
		}
		if last := history.Last; a.Flying != nil && last.Succeeded() && !last.Scheduled.Before(a.Flying.Scheduled) {
			a.Result.LastRun = last
			return nil
		}
		if err := (&lane{runner: l.runner, session: s}).do(ctx, a.steps()); err != nil {
			return err
		}
		a.Result.Executed = true
		run, err := a.Task.AwaitExecuted(ctx, s, history, cmp.Or(l.Wait, a.Timeout+waitMargin))
		a.Result.LastRun = cmp.Or(run, a.Result.LastRun)
		return err
	})
}

func (a Prove) steps() []Action {
	return []Action{a.Load, Notef("%s: executing", a.Name.Name), SQL{Text: task.ExecuteSQL(a.Name), Failure: "cannot execute task " + a.Name.String()}}
}

func (a Prove) print(s *script) {
	if a.Flying != nil {
		s.comment("%s has a run in flight, which histmig would wait for", a.Name.Name)
		return
	}
	s.print(a.steps())
	s.comment("histmig would wait for that run to end as SUCCEEDED")
}

// Resume starts a task's schedule, and sees that Snowflake says so.
type Resume struct{ Name sqltext.Object }

func (a Resume) statement() SQL {
	return SQL{Text: task.ResumeSQL(a.Name), Failure: "cannot resume task " + a.Name.String()}
}

func (a Resume) run(ctx context.Context, l *lane) error {
	if err := a.statement().run(ctx, l); err != nil {
		return err
	}
	return l.with(ctx, func(s *snowflake.Session) error {
		now, err := task.Find(ctx, s, a.Name)
		if err == nil && !now.Started {
			return fmt.Errorf("task %s is still suspended after RESUME", a.Name)
		} else if err == nil {
			l.Progress.Printf("%s: started", a.Name.Name)
		}
		return err
	})
}

func (a Resume) print(s *script) { a.statement().print(s) }
