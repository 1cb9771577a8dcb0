// Package clock is the stand-in's time. It runs as real time does, from any start, and can jump forward.
//
// Read every time from Now. Wait with Sleep, and bound work with WithTimeout: both end when their time comes,
// whether it came by itself or by Advance.
package clock

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrTimeout is the context.Cause of a context from WithTimeout whose time has come.
var ErrTimeout = errors.New("timeout reached")

// Clock is safe for concurrent use.
type Clock struct {
	mu    sync.Mutex
	set   time.Time     // what it showed at since
	since time.Time     // real time; zero once it is stopped
	moved chan struct{} // closed and replaced by each advance
}

// New returns a clock that shows the real time.
func New() *Clock { return At(time.Now()) }

// At returns a clock that starts at t.
func At(t time.Time) *Clock {
	return &Clock{set: t.UTC(), since: time.Now(), moved: make(chan struct{})}
}

// Stop makes the clock stand still, but for Advance.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.set, c.since = c.now(), time.Time{}
}

// Now returns the simulated time, in UTC.
func (c *Clock) Now() time.Time {
	now, _ := c.read()
	return now
}

// Advance moves the clock forward by d. It never moves back.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance(d)
}

// AdvanceTo moves the clock forward to t, unless t has passed.
func (c *Clock) AdvanceTo(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance(t.Sub(c.now()))
}

// Sleep waits until the clock has moved on by d. If ctx ends first, it returns ctx's cause.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	until := c.Now().Add(d)
	if observe, ok := ctx.Value(observerKey{}).(SleepObserver); ok {
		defer observe(until)()
	}
	return c.WaitUntil(ctx, until)
}

// WaitUntil waits until the clock shows t. If ctx ends first, it returns ctx's cause. It tells no SleepObserver.
func (c *Clock) WaitUntil(ctx context.Context, t time.Time) error {
	for {
		now, moved := c.read()
		if !now.Before(t) {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-moved:
		case <-time.After(t.Sub(now)):
		}
	}
}

// WithTimeout returns a context that is cancelled, with the cause ErrTimeout, once the clock has moved on by d.
func (c *Clock) WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	deadline := c.Now().Add(d)
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		if c.WaitUntil(ctx, deadline) == nil {
			cancel(ErrTimeout)
		}
	}()
	return ctx, func() { cancel(nil) }
}

// SleepObserver is told when a Sleep begins and when it is due to end. It returns what to call once it has ended.
type SleepObserver func(until time.Time) (woke func())

type observerKey struct{}

// WithSleepObserver returns a context under which every Sleep is reported. That lets whoever advances the clock tell
// work that is busy from work that is only waiting for the clock.
func WithSleepObserver(ctx context.Context, observe SleepObserver) context.Context {
	return context.WithValue(ctx, observerKey{}, observe)
}

func (c *Clock) read() (time.Time, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now(), c.moved
}

func (c *Clock) now() time.Time {
	if c.since.IsZero() {
		return c.set
	}
	return c.set.Add(time.Since(c.since))
}

func (c *Clock) advance(d time.Duration) {
	if d <= 0 {
		return
	}
	c.set = c.set.Add(d)
	close(c.moved)
	c.moved = make(chan struct{})
}
