//go:build cgo && bench

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"histmig/internal/audit/offline"
	"histmig/internal/command/export"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim/sample"
)

// thinning is the one row in so many that the days before the month keep.
const thinning = 20

// offlineRun is verify --export on one export.
type offlineRun struct {
	rows int64
	cpu  timings
	peak float64
}

// exportCost exports a month from archives of 1 and 10 years, and checks the exports offline.
func exportCost(b *testing.B) []figure {
	var young []offlineRun
	launcher := buildLauncher(b)
	figures := atBothSizes(b, func(b *testing.B, times int) []figure {
		a, month := exportMonth(b, times)
		young = append(young, a.checkOffline(b, launcher, 0))
		sized := table{month, a.checkOffline(b, launcher, 1).figure()}
		if testing.Verbose() {
			sized.print()
		}
		return sized
	})
	if small, large := young[0], young[len(young)-1]; len(young) > 1 {
		times := float64(large.rows) / float64(small.rows)
		figures = append(figures, within(fmt.Sprintf("verify --export of %.1f times the rows", times), large.cpu,
			fmt.Sprintf("%d rows", small.rows), small.cpu, 10))
	}
	return figures
}

// exportMonth thins the days before the month, which keeps the part short: they count by their number.
func exportMonth(b *testing.B, times int) (oldAccount, figure) {
	ages := []int{1, min(10, *mostYears)}
	a := newOldAccount(b, ages[1], times, 1, rig.Archives()...)
	month := days.DateOf(a.Now()) - 33
	in := func(i int, args ...string) []string { return append(args, "--schema", fmt.Sprintf("ARCHIVE_%d", i)) }
	exportOf := func(i int) []string { return in(i, "export", "--stage", fmt.Sprintf("AUDIT.PUBLIC.VAULT/%d", i)) }
	add := func(table, view string, year int) {
		a.addYear(table, view, year, fmt.Sprintf("MOD(DATE_PART(EPOCH_MILLISECOND, %s), %d) = 0 OR %[1]s >= %[3]s",
			sample.View(view).TimeColumn(), thinning*times, instant(month.Time())))
	}
	a.Rows("CREATE STAGE AUDIT.PUBLIC.VAULT")
	for _, view := range rig.Archives() {
		add(usage+view, view, ages[1])
	}
	for i, years := range ages {
		a.Rows("CREATE SCHEMA ARCHIVE_%d", i)
		a.Histmig(in(i, "up", "--no-start")...)
		for _, view := range rig.Archives() {
			for year := ages[1] - years + 1; year < ages[1]; year++ {
				add(fmt.Sprintf("ARCHIVE_%d.%s", i, view), view, year)
			}
		}
		a.Histmig(in(i, "up")...)
		a.Histmig(in(i, "verify", "--seal", "--to", (month - 1).String())...)
		a.Histmig(exportOf(i)...)
		a.Histmig(in(i, "verify", "--seal", "--from", month.String())...)
	}
	exporting, last := make([]timings, len(ages)), export.Result{}
	for repeat := range auditRepeats {
		for i := range ages {
			exporting[i].time(func() { last = rig.Result[export.Result](a.Rig, 0, exportOf(i)...) })
			if last.Days < 29 || last.Days > 31*len(last.Archives) {
				b.Fatalf("%d days were exported", last.Days)
			} else if repeat < auditRepeats-1 {
				a.forget(b, i, last)
			}
		}
	}
	return a, within(fmt.Sprintf("Exporting a month of %d rows at %d years", last.Rows, ages[1]), exporting[1],
		"at 1 year", exporting[0], 1.3)
}

func (a oldAccount) exportFolder(i int) string {
	return filepath.Join(a.stages, "AUDIT.PUBLIC.VAULT", fmt.Sprint(i))
}

// forget takes an export's manifests away, so that the next writes the same days.
func (a oldAccount) forget(b *testing.B, i int, r export.Result) {
	for _, name := range r.Manifests {
		if err := os.Remove(filepath.Join(a.exportFolder(i), name)); err != nil {
			b.Fatal(err)
		}
	}
}

func (a oldAccount) checkOffline(b *testing.B, launcher string, i int) (run offlineRun) {
	args := []string{"verify", "--export", a.exportFolder(i)}
	for _, found := range rig.Result[offline.Result](a.Rig, 0, args...).Archives {
		run.rows += found.Rows
	}
	for range auditRepeats {
		run.cpu.time(func() { a.Histmig(args...) })
	}
	run.peak = peakOf(b, a.Rig, launcher, "verify --export "+a.exportFolder(i))
	return run
}

func (r offlineRun) figure() figure {
	return figure{
		work:    fmt.Sprintf("verify --export of %d rows in %d years", r.rows, min(10, *mostYears)),
		histmig: r.cpu.String(),
		result:  fmt.Sprintf("%.0f MB", r.peak),
		target:  "under 200 MB",
		met:     r.peak < 200,
	}
}
