//go:build cgo && bench

// Package bench_test measures the real binary, and the tasks that it defines, beside their peers. Run it with
// `make bench`; docs/performance.md has the method.
package bench_test

import (
	"flag"
	"fmt"
	"testing"

	"histmig/internal/scenario/rig"
)

var queriesPerDay = flag.Int("queries-per-day", 1000, "the size of the usual account")

var mostTimes = flag.Int("times", 10, "leave out the accounts of more times the usual size than this")

// atBothSizes measures a part at the usual size, and at ten times it. Each account is gone before the next is made.
func atBothSizes(b *testing.B, measure func(b *testing.B, times int) []figure) (figures []figure) {
	for _, times := range []int{1, 10} {
		if times <= *mostTimes {
			b.Run(fmt.Sprint(times), func(b *testing.B) { figures = append(figures, measure(b, times)...) })
		}
	}
	return figures
}

func TestMain(m *testing.M) { rig.Main(m) }

// BenchmarkTargets runs each part once, since the parts do their own repeating, and prints one table.
// A missed target shows in the table. Only a contender that copies the wrong rows fails the run.
// With -v, each part's figures are also printed as it ends.
func BenchmarkTargets(b *testing.B) {
	var results table
	for _, part := range []struct {
		name    string
		measure func(*testing.B) []figure
	}{
		{"weekly", weeklyRun},
		{"hourly", hourlyRun},
		{"snapshot", snapshotRun},
		{"load", firstLoad},
		{"install", freshInstall},
		{"idle", idleUp},
		{"audit", auditCost},
		{"export", exportCost},
		{"memory", peakMemory},
		{"local", localMigrations},
		{"year", simulatedYear},
		{"decade", tenYearsAlone},
	} {
		b.Run(part.name, func(b *testing.B) {
			figures := part.measure(b)
			results = append(results, figures...)
			if testing.Verbose() {
				table(figures).print()
			}
		})
	}
	results.print()
}
