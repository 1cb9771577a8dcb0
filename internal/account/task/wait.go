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
	return fmt.Sprintf("task %s is still running after %s\nThe run goes on, and the same command will wait for it again; --wait gives it longer",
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
	text := fmt.Sprintf("task %s %s (query %s): %s", e.Task, how, cmp.Or(e.Run.QueryID, "not started"), snowflake.OneLine(e.Run.ErrorMessage))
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
func (t *Task) AwaitExecuted(ctx context.Context, s snowflake.Reader, before History, wait time.Duration) (*Run, error) {
	h, err := t.poll(ctx, s, wait, func(h History) bool {
		run := h.lastManual
		return run != nil && !run.unfinished() && (before.lastManual == nil || run.Scheduled.After(before.lastManual.Scheduled))
	})
	if err != nil {
		return nil, err
	}
	run, err := t.lastAttempt(ctx, s, h.lastManual, wait)
	if err == nil && !run.Succeeded() {
		err = &RunError{Task: t.Name, Run: run}
	}
	return run, err
}

// lastAttempt follows a failed run through its automatic retries, which a task inherits from its schema, database or account.
func (t *Task) lastAttempt(ctx context.Context, s snowflake.Reader, run *Run, wait time.Duration) (*Run, error) {
	if run.State != "FAILED" {
		return run, nil
	}
	retries := 0
	err := s.Show(ctx, "SHOW PARAMETERS LIKE 'TASK_AUTO_RETRY_ATTEMPTS' IN TASK "+t.Name.String(), func(r snowflake.Record) error {
		retries, _ = strconv.Atoi(r.Text("value")) // none is 0
		return nil
	})
	for err == nil && run.State == "FAILED" && run.attempt <= retries {
		var h History
		giveUp := time.Now().Add(min(wait, retryWithin))
		retried := func(h History) bool {
			return h.lastRetry != nil && h.lastRetry.group == run.group && h.lastRetry.attempt > run.attempt
		}
		h, err = t.poll(ctx, s, wait, func(h History) bool {
			return retried(h) && !h.lastRetry.unfinished() || !retried(h) && time.Now().After(giveUp)
		})
		if err != nil || !retried(h) {
			break
		}
		run = h.lastRetry
	}
	return run, err
}

func (t *Task) poll(ctx context.Context, s snowflake.Reader, wait time.Duration, done func(History) bool) (h History, err error) {
	ended, err := Poll(ctx, wait, func() (bool, error) {
		found, err := Tasks{t.Name.Name: t}.recent(ctx, s)
		h = found[t.Name.Name]
		return err == nil && done(h), err
	})
	if err == nil && !ended {
		err = &StillRunningError{Task: t.Name, Wait: wait}
	}
	return h, err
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
