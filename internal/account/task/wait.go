package task

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const (
	firstPoll   = 20 * time.Millisecond
	slowestPoll = 5 * time.Second
	// retryWithin is how soon an automatic retry must be listed. Snowflake does not say that it retries every failure.
	retryWithin = time.Minute
)

// StillRunningError means that a run outlasted the wait. The run itself goes on.
type StillRunningError struct {
	Task sqltext.Object
	Wait time.Duration
}

func (e *StillRunningError) Error() string {
	return fmt.Sprintf("task %s is still running after %s\n"+
		"The run goes on, and the same command will wait for it again; --wait gives it longer",
		e.Task, days.FormatDuration(e.Wait))
}

// RunError means that a run ended in some other way than success.
type RunError struct {
	Task sqltext.Object
	Run  *Run
}

func (e *RunError) Error() string {
	how := "failed"
	if e.Run.State == "CANCELLED" {
		how = "was cancelled"
	}
	text := fmt.Sprintf("task %s %s (query %s): %s",
		e.Task, how, cmp.Or(e.Run.QueryID, "not started"), snowflake.OneLine(e.Run.ErrorMessage))
	if e.TimedOut() {
		text += "\nGive it longer with --task-timeout, or a larger --task-warehouse"
	}
	return text
}

// TimedOut reports whether the run reached its timeout.
func (e *RunError) TimedOut() bool { return e.Run.ErrorCode == "000630" || e.Run.ErrorCode == "630" }

// AwaitIdle waits until no run is in flight, and returns the recent history. waiting is called once if it has to wait.
func (t *Task) AwaitIdle(ctx context.Context, s snowflake.Reader, wait time.Duration, waiting func()) (History, error) {
	told := false
	return t.poll(ctx, s, wait, func(h History) bool {
		if h.InFlight != nil && !told {
			told = true
			waiting()
		}
		return h.InFlight == nil
	})
}

// AwaitExecuted waits for the very run that EXECUTE TASK made: the first since before, which came from
// AwaitIdle. Snowflake returns no id for it. A run that does not succeed is a *RunError.
func (t *Task) AwaitExecuted(
	ctx context.Context, s snowflake.Reader, before History, wait time.Duration,
) (*Run, error) {
	run, err := awaitExecuted(ctx, wait, before.lastManual, func() (*Run, error) {
		history, err := t.recent(ctx, s)
		return history.lastManual, err
	})
	if err != nil {
		return nil, err
	}
	if run == nil {
		return nil, &StillRunningError{Task: t.Name, Wait: wait}
	}
	run, err = t.lastAttempt(ctx, s, run, wait)
	if err == nil && !run.Succeeded() {
		err = &RunError{Task: t.Name, Run: run}
	}
	return run, err
}

// anyRun is a run of a task or of the alert.
type anyRun interface {
	*Run | *AlertRun
	unfinished() bool
	scheduled() time.Time
}

func isUnfinished(state string) bool { return state == "SCHEDULED" || state == "EXECUTING" }

// awaitExecuted waits until the latest run that an EXECUTE made is newer than before, and has ended. It returns nil
// if the wait is over first.
func awaitExecuted[R anyRun](ctx context.Context, wait time.Duration, before R, latest func() (R, error)) (R, error) {
	var run R
	ended, err := Poll(ctx, wait, func() (ended bool, err error) {
		run, err = latest()
		if err != nil || run == nil {
			return false, err
		}
		isNew := before == nil || run.scheduled().After(before.scheduled())
		return isNew && !run.unfinished(), nil
	})
	if !ended {
		return nil, err
	}
	return run, nil
}

// lastAttempt follows a failed run through its automatic retries, which a task inherits from its schema, database or
// account.
func (t *Task) lastAttempt(ctx context.Context, s snowflake.Reader, run *Run, wait time.Duration) (*Run, error) {
	if run.State != "FAILED" {
		return run, nil
	}
	retries := 0
	show := "SHOW PARAMETERS LIKE 'TASK_AUTO_RETRY_ATTEMPTS' IN TASK " + t.Name.String()
	err := s.Show(ctx, show, func(r snowflake.Record) error {
		retries, _ = strconv.Atoi(r.Text("value")) // none is 0
		return nil
	})
	if err != nil {
		return run, err
	}
	for run.State == "FAILED" && run.attempt <= retries {
		retry, err := t.awaitRetry(ctx, s, run, wait)
		if err != nil || retry == nil {
			return run, err
		}
		run = retry
	}
	return run, nil
}

// awaitRetry returns a later attempt of a run once it has ended, or nil if none is listed in time.
func (t *Task) awaitRetry(ctx context.Context, s snowflake.Reader, failed *Run, wait time.Duration) (*Run, error) {
	giveUp := time.Now().Add(min(wait, retryWithin))
	history, err := t.poll(ctx, s, wait, func(h History) bool {
		if retry := h.retryOf(failed); retry != nil {
			return !retry.unfinished()
		}
		return time.Now().After(giveUp)
	})
	return history.retryOf(failed), err
}

func (h History) retryOf(run *Run) *Run {
	if h.lastRetry != nil && h.lastRetry.group == run.group && h.lastRetry.attempt > run.attempt {
		return h.lastRetry
	}
	return nil
}

func (t *Task) recent(ctx context.Context, s snowflake.Reader) (History, error) {
	found, err := Tasks{t.Name.Name: t}.recent(ctx, s)
	return found[t.Name.Name], err
}

func (t *Task) poll(
	ctx context.Context, s snowflake.Reader, wait time.Duration, done func(History) bool,
) (History, error) {
	var history History
	ended, err := Poll(ctx, wait, func() (ended bool, err error) {
		history, err = t.recent(ctx, s)
		return err == nil && done(history), err
	})
	if err == nil && !ended {
		err = &StillRunningError{Task: t.Name, Wait: wait}
	}
	return history, err
}

// Poll asks, less and less often, until the answer is yes or an error, or the wait is over.
func Poll(ctx context.Context, wait time.Duration, ask func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(wait)
	for pause := firstPoll; ; pause = min(pause*3/2, slowestPoll) {
		yes, err := ask()
		left := time.Until(deadline)
		if yes || err != nil || left <= 0 {
			return yes, err
		}
		if err := snowflake.Pause(ctx, min(pause, left)); err != nil {
			return false, err
		}
	}
}
