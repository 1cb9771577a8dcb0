package tasks

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/params"
)

// Options is what a Scheduler needs. Only Finished may be nil.
type Options struct {
	Clock *clock.Clock
	// Run evaluates run.Task.Condition, if there is one, and runs run.Task.Body, in a session of its own with the given
	// parameters, as run.Task.Owner. It returns the run's return value, and ErrConditionFalse or the *result.Error of
	// a failure. Runs of several tasks come at once. ctx ends at the timeout and on Cancel. If the body waits by
	// Clock.Sleep under ctx, Advance moves time on instead of waiting for it.
	Run func(ctx context.Context, run Run, parameters params.Stack) (returnValue string, err error)
	// Finished is called with each run that has ended, one at a time and in order. Advance waits for it.
	Finished func(Run)
}

// Scheduler is the tasks of an account. It is safe for concurrent use.
type Scheduler struct {
	options Options
	ctx     context.Context // ends at Close
	stop    context.CancelCauseFunc
	workers sync.WaitGroup
	turn    chan struct{} // held by the one Advance at work

	mu         sync.Mutex
	changed    *sync.Cond
	wakeTicker context.CancelFunc
	account    params.Layer
	tasks      []*entry
	flights    []*flight
	holds      map[string]int
	finished   []*Run // oldest first
	unreported []*Run
}

// New returns a scheduler without tasks, running in the background.
func New(options Options) *Scheduler {
	s := &Scheduler{
		options: options, turn: make(chan struct{}, 1), wakeTicker: func() {},
		account: params.NewLayer(params.Account), holds: map[string]int{},
	}
	s.changed = sync.NewCond(&s.mu)
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.workers.Go(s.tick)
	s.workers.Go(s.report)
	return s
}

// Close cancels the runs in flight. When it returns, no hook is running or will be called.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.stop(errors.New("the task scheduler is closed"))
	s.unlockChanged()
	s.workers.Wait()
}

// SetAccountParameters sets what runs inherit from now on.
func (s *Scheduler) SetAccountParameters(account params.Layer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account = account
}

// Advance moves the clock on by d, stopping at every tick and timeout on the way to let the runs end. It does not wait
// for a run that is held or asleep. Advance(ctx, 0) sees through what Execute has asked for.
func (s *Scheduler) Advance(ctx context.Context, d time.Duration) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	s.mu.Lock()
	defer s.unlockChanged()
	start := s.options.Clock.Now()
	end := start.Add(d)
	for _, e := range s.tasks {
		e.dueAt = start
	}
	for {
		s.fire()
		if err := s.waitFor(ctx, s.settled); err != nil {
			return err
		}
		next := s.nextEvent()
		if next.After(end) {
			s.options.Clock.AdvanceTo(end)
			return nil
		}
		s.options.Clock.AdvanceTo(next)
	}
}

func (s *Scheduler) settled() bool {
	now := s.options.Clock.Now()
	return len(s.unreported) == 0 && !slices.ContainsFunc(s.flights, func(f *flight) bool { return f.busy(now) })
}

// tick fires events as their time comes.
func (s *Scheduler) tick() {
	for s.ctx.Err() == nil {
		ctx, wake := context.WithCancel(s.ctx)
		s.mu.Lock()
		s.fire()
		next := s.nextEvent()
		s.wakeTicker = wake
		s.mu.Unlock()
		_ = s.options.Clock.WaitUntil(ctx, next) // woken or due, it looks again
		wake()
	}
}

// fire does what is due.
func (s *Scheduler) fire() {
	defer s.changed.Broadcast()
	now := s.options.Clock.Now()
	for _, f := range slices.Clone(s.flights) {
		if !f.deadline.After(now) {
			s.interrupt(f, clock.ErrTimeout)
		}
	}
	for _, e := range s.tasks {
		if e.pending != nil && e.mayBegin() && !e.dueAt.After(now) {
			e.commit(s.now())
			run := *e.pending
			run.Task, e.pending = e.Task, nil
			s.begin(e, run)
		}
		if !e.nextTick.IsZero() && !e.nextTick.After(now) {
			s.fireTick(e, now)
		}
	}
}

func (s *Scheduler) fireTick(e *entry, now time.Time) {
	run := e.nextRun()
	e.nextTick = e.ticks.next(e.nextTick, now)
	if e.mayBegin() {
		s.begin(e, run)
		return
	}
	run.State, run.CompletedTime, run.NextScheduledTime = Skipped, s.now(), e.nextTick
	s.record(&run)
}

// nextRun is the run of the coming tick. Its group is derived, so that it is the same before and after it begins.
func (e *entry) nextRun() Run {
	run := newRun(e, e.nextTick, FromSchedule)
	run.GroupID = uuid.NewSHA1(uuid.Nil, []byte(e.ID+e.nextTick.String())).String()
	return run
}

// nextEvent returns when there is next something to fire or a sleeper to wake; far ahead, if never.
func (s *Scheduler) nextEvent() time.Time {
	now := s.options.Clock.Now()
	next := now.AddDate(300, 0, 0)
	consider := func(t time.Time) {
		if !t.IsZero() && t.Before(next) {
			next = t
		}
	}
	for _, e := range s.tasks {
		consider(e.nextTick)
		if e.pending != nil && e.mayBegin() {
			consider(e.dueAt)
		}
	}
	for _, f := range s.flights {
		if f.stopped == nil {
			consider(f.deadline)
			consider(f.sleepsTill)
		}
	}
	return next
}

// report hands finished runs to Options.Finished.
func (s *Scheduler) report() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.waitFor(s.ctx, func() bool { return len(s.unreported) > 0 }) == nil {
		run := *s.unreported[0]
		s.mu.Unlock()
		s.options.Finished(run)
		s.mu.Lock()
		s.unreported = s.unreported[1:]
		s.changed.Broadcast()
	}
}

// waitFor gives up the lock until done is true, ctx ends or the scheduler is closed.
func (s *Scheduler) waitFor(ctx context.Context, done func() bool) error {
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		s.unlockChanged()
	})()
	for {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := context.Cause(s.ctx); err != nil || done() {
			return err
		}
		s.changed.Wait()
	}
}

// unlockChanged releases the lock, and has everything that waits look again.
func (s *Scheduler) unlockChanged() {
	s.wakeTicker()
	s.changed.Broadcast()
	s.mu.Unlock()
}

func (s *Scheduler) now() time.Time {
	return s.options.Clock.Now().Truncate(time.Millisecond)
}
