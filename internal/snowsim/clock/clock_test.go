package clock_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"histmig/internal/snowsim/clock"
)

func TestTheClockMovesOnlyForward(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clock.New()
		start := c.Now()
		c.Advance(time.Hour)
		c.Advance(-time.Minute)
		c.AdvanceTo(start)
		time.Sleep(time.Second)
		if got := c.Now().Sub(start); got != time.Hour+time.Second {
			t.Errorf("moved by %v", got)
		}
	})
}

func TestSleepCountsRealAndAdvancedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clock.New()
		start := time.Now()
		time.AfterFunc(time.Second, func() { c.Advance(59 * time.Minute) })
		if err := c.Sleep(t.Context(), time.Hour); err != nil || time.Since(start) != time.Minute {
			t.Errorf("woke after %v with %v", time.Since(start), err)
		}
	})
}

func TestAdvancingPastATimeoutEndsItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clock.New()
		ctx, cancel := c.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		c.Advance(59 * time.Minute)
		synctest.Wait()
		if ctx.Err() != nil {
			t.Fatal("ended early")
		}
		c.Advance(time.Minute)
		synctest.Wait()
		if cause := context.Cause(ctx); !errors.Is(cause, clock.ErrTimeout) {
			t.Errorf("cause is %v", cause)
		}
	})
}
