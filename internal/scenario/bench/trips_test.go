//go:build cgo && bench

package bench_test

import (
	"slices"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// roundTrip is long enough for requests that are sent side by side to overlap on a busy machine too.
const roundTrip = 300 * time.Millisecond

// roundTripsOf runs histmig, and returns its requests, from signing in to signing out.
func roundTripsOf(r *rig.Rig, args ...string) []snowsim.Request {
	since := len(r.Requests())
	r.Histmig(args...)
	return r.Requests()[since:]
}

// longestChain returns the most requests of which each began after the one before had ended.
func longestChain(requests []snowsim.Request) (length int) {
	byEnd := func(a, b snowsim.Request) int { return a.End.Compare(b.End) }
	var free time.Time
	for _, request := range slices.SortedFunc(slices.Values(requests), byEnd) {
		if !request.Start.Before(free) {
			length++
			free = request.End
		}
	}
	return length
}
