package tasks

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// flight is a run that is EXECUTING.
type flight struct {
	Run
	owner      *entry
	parameters params.Stack
	deadline   time.Time
	stop       context.CancelCauseFunc // nil while it is held
	stopped    error                   // why it was told to stop
	sleepsTill time.Time
}

// busy reports whether the run will move on without the clock.
func (f *flight) busy(now time.Time) bool {
	return f.stop != nil && (f.stopped != nil || !f.sleepsTill.After(now))
}

// mostFailures is 0 for no limit. An alert does not inherit the limit of tasks.
func (f *flight) mostFailures() int64 {
	if _, own := f.Task.Parameters.Get(params.SuspendTaskAfterNumFailures); f.Task.Name.Alert && !own {
		return 0
	}
	return f.parameters.Int(params.SuspendTaskAfterNumFailures)
}

func (s *Scheduler) begin(e *entry, run Run) {
	f := &flight{Run: run, owner: e, parameters: params.Stack{s.account, run.Task.Parameters}}
	f.State, f.QueryID, f.NextScheduledTime = Executing, uuid.NewString(), e.nextTick
	f.QueryStartTime = latest(s.now(), run.ScheduledTime)
	f.deadline = f.QueryStartTime.Add(f.parameters.TaskTimeout())
	e.inFlight++
	s.flights = append(s.flights, f)
	if f.parameters.TaskTimeout() < startDelay { // no run is that quick, however quick the machine
		s.interrupt(f, clock.ErrTimeout)
		return
	}
	s.launchUnlessHeld(f)
}

func (s *Scheduler) launchUnlessHeld(f *flight) {
	if f.stop != nil || s.ctx.Err() != nil || s.holds[strings.ToUpper(f.Task.Name.Task)] > 0 {
		return
	}
	ctx, stop := context.WithCancelCause(s.ctx)
	f.stop = stop
	sleepTill := func(t time.Time) {
		s.mu.Lock()
		defer s.unlockChanged()
		f.sleepsTill = t
	}
	ctx = clock.WithSleepObserver(ctx, func(until time.Time) func() {
		sleepTill(until)
		return func() { sleepTill(time.Time{}) }
	})
	run := f.Run
	s.workers.Go(func() {
		defer stop(nil)
		value, err := s.options.Run(ctx, run, f.parameters)
		s.mu.Lock()
		defer s.unlockChanged()
		f.ReturnValue = value
		s.land(f, err)
	})
}

// interrupt ends a run, for clock.ErrTimeout or context.Canceled.
func (s *Scheduler) interrupt(f *flight, why error) {
	if f.stopped != nil {
		return
	}
	f.stopped = why
	if f.stop == nil {
		s.land(f, why)
	} else {
		f.stop(why)
	}
}

// land records how a run ended, and retries or suspends its task.
func (s *Scheduler) land(f *flight, err error) {
	e := f.owner
	e.inFlight--
	s.flights = slices.DeleteFunc(s.flights, func(other *flight) bool { return other == f })
	run := f.outcome(err)
	run.CompletedTime = latest(s.now(), f.QueryStartTime)
	switch {
	case run.State == Succeeded:
		e.failures = 0
	case run.State != Failed:
	case !e.Name.Alert && run.Attempt <= f.parameters.Int(params.TaskAutoRetryAttempts) && slices.Contains(s.tasks, e):
		s.begin(e, run.retry(run.CompletedTime, FromAutomaticRetry))
	default:
		e.failures++
		if limit := f.mostFailures(); e.Started && limit > 0 && int64(e.failures) >= limit {
			e.suspend(run.CompletedTime, "SUSPENDED_DUE_TO_ERRORS")
			run.State = FailedAndAutoSuspended
		}
	}
	if run.State != Skipped {
		e.last = &run
	}
	s.record(&run)
}

// outcome lets a body that got to its end succeed, even if it was told to stop: its work is committed.
func (f *flight) outcome(err error) Run {
	run := f.Run
	failure := result.Errorf(603, "XX000", "SQL execution internal error:\n%v", err)
	switch {
	case err == nil:
		run.State = Succeeded
		return run
	case errors.Is(err, ErrConditionFalse):
		run.State, run.QueryID, run.QueryStartTime = Skipped, "", time.Time{}
		run.ErrorCode, run.ErrorMessage = "0040003", "Conditional expression for task evaluated to false."
		return run
	case errors.Is(f.stopped, context.Canceled):
		return cancelled(run)
	case f.stopped != nil:
		failure = result.Errorf(630, "57014",
			"Statement reached its statement or warehouse timeout of %.0f second(s) and was canceled.",
			math.Ceil(f.parameters.TaskTimeout().Seconds()))
	default:
		errors.As(err, &failure)
	}
	run.State, run.ErrorCode, run.ErrorMessage = Failed, fmt.Sprintf("%06d", failure.Code), failure.Message
	return run
}

// HoldRuns keeps the runs that tasks of that name begin, in any schema, EXECUTING with their body not yet run, until
// they are released, cancelled or timed out.
func (s *Scheduler) HoldRuns(taskName string) (release func()) {
	taskName = strings.ToUpper(taskName)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds[taskName]++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.unlockChanged()
		s.holds[taskName]--
		for _, f := range s.flights {
			s.launchUnlessHeld(f)
		}
	})
}

// Cancel ends the runs in flight of the task of that name, and of any that it replaced. It returns their number.
func (s *Scheduler) Cancel(name Name) int {
	s.mu.Lock()
	defer s.unlockChanged()
	count := 0
	for _, f := range slices.Clone(s.flights) {
		if f.Task.Name == name {
			s.interrupt(f, context.Canceled)
			count++
		}
	}
	return count
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
