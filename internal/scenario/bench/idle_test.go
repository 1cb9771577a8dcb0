//go:build cgo && bench

package bench_test

import (
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// idleUp counts the round trips of an `up` with nothing to do. An empty archive takes one more, to ask its view
// whether it should be.
func idleUp(b *testing.B) []figure {
	r := rig.New(b, snowsim.Options{Days: 8, QueriesPerDay: 100, Arrow: true, Latency: roundTrip})
	r.Script("CREATE NOTIFICATION INTEGRATION OPS TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ops@example.com')")
	r.Histmig("up", "--with", "security,cost", "--notify", "ops")
	const work = "Idle up, 16 archives and the alert, "
	figures := idleFigures(b, r, work+"round trips")
	r.Script("DELETE FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY; DELETE FROM ACCESS_HISTORY")
	return append(figures, idleFigures(b, r, work+"one of them empty,")...)
}

func idleFigures(b *testing.B, r *rig.Rig, work string) []figure {
	since := len(r.Requests())
	trips := roundTripsOf(r, "up")
	if writes := r.Writes(since); len(writes) > 0 {
		b.Fatalf("up had something to do: %q", writes)
	}
	return []figure{atMost(work+" in sequence", longestChain(trips), 6), atMost(work+" in all", len(trips), 25)}
}
