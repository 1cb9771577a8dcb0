//go:build cgo && bench

package bench_test

import (
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// idleUp counts the round trips of an `up` with nothing to do. On Standard Edition an archive is empty, which takes
// one more.
func idleUp(b *testing.B) []figure {
	r := rig.New(b, snowsim.Options{Days: 8, QueriesPerDay: 100, Standard: true, Arrow: true, Latency: roundTrip})
	r.Script("CREATE NOTIFICATION INTEGRATION OPS TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ops@example.com')")
	r.Histmig("up", "--with", "security,cost", "--notify", "ops")
	since := len(r.Requests())
	trips := roundTripsOf(r, "up")
	if writes := r.Writes(since); len(writes) > 0 {
		b.Fatalf("up had something to do: %q", writes)
	}
	const work = "Idle up, 16 archives and the alert, round trips"
	return []figure{atMost(work+" in sequence", longestChain(trips), 6), atMost(work+" in all", len(trips), 25)}
}
