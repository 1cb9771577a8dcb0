package lost

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
)

// day returns noon of the nth day after the table was made.
func day(n int) time.Time { return time.Date(2027, time.January, 1+n, 12, 0, 0, 0, time.UTC) }

func caughtUp(on ...int) (runs []Run) {
	for _, n := range on {
		runs = append(runs, Run{At: day(n), To: day(n)})
	}
	return runs
}

func unrecordedUntil(n int) []Run {
	return append(caughtUp(0), Run{At: day(n), To: day(n), AfterUnknown: true})
}

// rows returns one at noon of every step days.
func rows(first, last, step int) (times []time.Time) {
	for n := first; n <= last; n += step {
		times = append(times, day(n))
	}
	return times
}

func TestADayIsLostIfItLeftTheViewBeforeAnythingCopiedIt(t *testing.T) {
	busyBefore := rows(-365, 0, 1)
	resumed := slices.Concat(busyBefore, rows(35, 400, 1))
	partly := slices.Concat(rows(-365, 20, 1), rows(35, 400, 1))
	for name, c := range map[string]struct {
		runs []Run
		rows []time.Time
		want string
	}{
		"a standstill within the year":   {caughtUp(0, 364), rows(-365, 364, 1), ""},
		"a standstill that lasts":        {caughtUp(0, 400), busyBefore, "0-35"},
		"one that ended years ago":       {caughtUp(0, 400, 700, 1000, 1300), resumed, "0-35"},
		"two standstills":                {caughtUp(0, 400, 800), resumed, "0-35 400-435"},
		"a quiet account that ran":       {caughtUp(0, 300, 600, 900), rows(-8, -8, 1), ""},
		"a view that is never used":      {caughtUp(0, 400), nil, ""},
		"a view that is seldom used":     {caughtUp(0, 400), rows(-200, 400, 250), "0-35"},
		"a view that kept a day more":    {caughtUp(0, 400), slices.Concat(busyBefore, rows(34, 400, 1)), "0-34"},
		"a command copied all in time":   {caughtUp(0, 400), rows(-365, 400, 1), ""},
		"the same, with a row each week": {caughtUp(0, 400), rows(-365, 400, 7), ""},
		"a command copied a part":        {caughtUp(0, 400), partly, "20-35"},
		"a command caught up, no run":    {caughtUp(0, 500), resumed, "0-35"},
		"unrecorded runs left no hole":   {unrecordedUntil(900), rows(-365, 900, 3), ""},
		"unrecorded runs, a quiet view":  {unrecordedUntil(900), rows(-8, -8, 1), ""},
		"unrecorded runs, and a hole":    {unrecordedUntil(400), resumed, "0-35"},
		"the first years have expired":   {caughtUp(0, 800, 900), rows(800, 900, 1), ""},
		"the view forgets faster than the task catches up": {
			slices.Concat(caughtUp(0), []Run{{At: day(400), To: day(36)}}, caughtUp(407)),
			slices.Concat(busyBefore, rows(35, 36, 1), rows(42, 407, 1)),
			"0-42",
		},
	} {
		var got []string
		for _, r := range (Evidence{Runs: c.runs, Rows: c.rows}).Lost() {
			got = append(got, fmt.Sprintf("%d-%d", r.From.Sub(day(0))/days.Day, r.To.Sub(day(0))/days.Day))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: lost %q, want %q", name, got, c.want)
		}
	}
}

func TestRowsThatTheLastRunCouldNotYetSeeAreLostToo(t *testing.T) {
	evidence := Evidence{Runs: caughtUp(0, 400), Rows: rows(-365, -2, 1), Latency: 2 * days.Day}
	if got, want := evidence.Lost().String(), "2026-12-30 to 2027-02-05 (UTC)"; got != want {
		t.Errorf("lost %s, want %s", got, want)
	}
}
