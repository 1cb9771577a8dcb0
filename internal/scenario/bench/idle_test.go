//go:build cgo && bench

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

func installAll(r *rig.Rig) {
	r.Script("CREATE NOTIFICATION INTEGRATION OPS TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ops@example.com')")
	r.Histmig("up", "--with", "security,cost", "--notify", "ops")
}

// idleUp counts the round trips that an `up` with nothing to do waits for, from signing in to signing out.
func idleUp(b *testing.B) []figure {
	r := rig.New(b, snowsim.Options{Days: 30, Standard: true, Arrow: true, Latency: roundTrip}) // so that an archive is empty
	installAll(r)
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
		work: "Idle up, 16 archives, 100 ms a round trip", histmig: up.String(),
		result: fmt.Sprintf("%d round trips in sequence, of %d", chain, len(r.Requests())-since), target: "at most 8", met: chain <= 8,
	}}
}

// Two sign-ins, the listings, three rounds of details, the empty archives and signing out make eight round trips in
// sequence. The details leave room for the eighth sign-in, the kept files and the runs of over a week ago.
func TestAnIdleUpSendsItsFewStatementsSideBySide(t *testing.T) {
	const together, most = 6, 7 + 3*8 - 3 + 1
	r := rig.New(t, snowsim.Options{Days: 2, QueriesPerDay: 30, Standard: true})
	installAll(r)
	since := len(r.Requests())
	var arrived atomic.Int32
	full := make(chan struct{})
	r.Intercept(func(snowsim.Request) snowsim.Fault {
		if arrived.Add(1) == together {
			close(full)
		}
		select {
		case <-full:
		case <-time.After(time.Minute): // only so that a failure ends
			t.Errorf("up waited for an answer with fewer than %d statements under way", together)
		}
		return snowsim.Fault{}
	})
	r.Histmig("up")
	if statements := r.Statements(since); len(statements) > most {
		t.Errorf("up sent %d statements, want at most %d: %.80q", len(statements), most, statements)
	}
}
