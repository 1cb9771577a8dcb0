//go:build cgo

package bench_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const idleRepeats = 5

// longestChain returns the most requests of which each began after the one before had ended.
func longestChain(requests []snowsim.Request) (length int) {
	var free time.Time
	for _, request := range slices.SortedFunc(slices.Values(requests), func(a, b snowsim.Request) int { return a.End.Compare(b.End) }) {
		if !request.Start.Before(free) {
			length, free = length+1, request.End
		}
	}
	return length
}

// idleUp counts the round trips that an `up` with nothing to do waits for, from signing in to signing out.
func idleUp(b *testing.B) []figure {
	r := rig.New(b, snowsim.Options{Days: 30, Arrow: true, Latency: roundTrip})
	r.Histmig("up")
	var up timings
	var chains []int
	var since int
	for range idleRepeats {
		since = len(r.Requests())
		up.time(func() { r.Histmig("up") })
		if writes := r.Writes(since); len(writes) > 0 {
			b.Fatalf("up had something to do: %q", writes)
		}
		chains = append(chains, longestChain(r.Requests()[since:]))
	}
	slices.Sort(chains)
	chain := chains[idleRepeats/2]
	return []figure{{
		work: "Idle up, 100 ms a round trip", histmig: up.String(),
		result: fmt.Sprintf("%d round trips in sequence, of %d", chain, len(r.Requests())-since), target: "at most 10", met: chain <= 10,
	}}
}

// Two sign-ins, one statement alone, five rounds of five and signing out make nine round trips in sequence.
func TestAnIdleUpSendsFewStatementsFiveAtATime(t *testing.T) {
	const together, most = 5, 1 + 5*5
	r := rig.New(t, snowsim.Options{})
	r.Histmig("up")
	since := len(r.Requests())

	var arrived atomic.Int32
	full := make(chan struct{})
	r.Intercept(func(snowsim.Request) snowsim.Fault {
		switch arrived.Add(1) {
		case 1: // asks who the session is, alone
		case 1 + together:
			close(full)
		default:
			select {
			case <-full:
			case <-time.After(time.Minute): // only so that a failure ends
				t.Errorf("up waited for an answer with fewer than %d statements under way", together)
			}
		}
		return snowsim.Fault{}
	})
	r.Histmig("up")
	if statements := r.Statements(since); len(statements) > most {
		t.Errorf("up sent %d statements, want at most %d: %q", len(statements), most, statements)
	}
}
