//go:build cgo && bench

package bench_test

import (
	"fmt"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const loadRepeats = 3

// firstLoad times the whole of the `up` that loads a year of queries: signing in, the lock, counting, the slices, the
// task's first run and its resuming.
func firstLoad(b *testing.B) []figure {
	var figures []figure
	var ups []timings
	for _, size := range []int{*queriesPerDay, 10 * *queriesPerDay} {
		if size > *mostTimes**queriesPerDay {
			continue
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			up, plain := loadYear(b, size)
			ups = append(ups, up)
			figures = append(figures,
				within(fmt.Sprintf("First load, %d queries a day", size), up, "plain INSERT", plain, 2))
		})
	}
	if len(ups) == 2 { // linear, with a tenth to spare for noise
		figures = append(figures, within("First load, ten times the rows", ups[1], "the usual size", ups[0], 11))
	}
	return figures
}

func loadYear(b *testing.B, queriesPerDay int) (up, plain timings) {
	r := rig.New(b, snowsim.Options{Dir: b.TempDir(), Days: daysInYear, QueriesPerDay: queriesPerDay, Arrow: true})
	for _, view := range rig.Archives() {
		if view != queries {
			r.Rows("DELETE FROM " + usage + view)
		}
	}
	want := fingerprint(r, usage+queries, time.Unix(0, 0))
	fill := func(t *timings, load func(columns string)) {
		r.Histmig("up", "--no-start")
		columns := copied(r, queries)
		t.time(func() { load(columns) })
		if got := fingerprint(r, queries, time.Unix(0, 0)); got != want {
			b.Fatalf("the load copied %s, want %s", got, want)
		}
		r.Histmig("down", "--all", "--drop-data", "--yes")
	}
	for range loadRepeats {
		fill(&up, func(string) { r.Histmig("up") })
		fill(&plain, func(columns string) {
			r.Rows("INSERT INTO %s (%s) SELECT %[2]s FROM %[3]s%[1]s", queries, columns, usage)
		})
	}
	return up, plain
}
