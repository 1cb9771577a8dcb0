//go:build cgo

package scenario_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
)

// completeness returns each month's name, with a question mark if it is incomplete.
func completeness(s section) []string {
	var names []string
	for _, m := range s.Months {
		if !m.Complete {
			m.Month += "?"
		}
		names = append(names, m.Month)
	}
	return names
}

func TestOneMonthGatesOnTheLastCompleteMonthEvenEarlyInAMonth(t *testing.T) {
	t.Parallel()
	a := installReporter(t, "Asia/Tokyo", 3, "--schedule", "0 6 1 * *")
	a.load(4, "Load failed", 1)
	a.load(3, "Load failed", 1)
	a.load(2, "Loaded", 1)
	a.load(1, "Load failed", 1)
	gate := []string{"report", "--months", "1", "--objective", "99.5"}

	got := rig.Result[reportResult](a.Rig, 0, gate...)
	requireEqual(t, "on the 3rd", completeness(got.Loads), []string{a.name(2), a.name(1) + "?", a.name(0) + "?"})
	requireEqual(t, "verdict", got.Verdict, "met")

	a.Pass(11 * time.Hour)
	a.RunTask("BACKUP_COPY_HISTORY")
	a.Pass(5 * days.Day)
	requireEqual(t, "after a run an hour too early", completeness(rig.Result[reportResult](a.Rig, 0, gate...).Loads),
		completeness(got.Loads))

	a.RunTask("BACKUP_COPY_HISTORY")
	got = rig.Result[reportResult](a.Rig, 3, gate...)
	requireEqual(t, "after a later run", completeness(got.Loads), []string{a.name(1), a.name(0) + "?"})

	got = rig.Result[reportResult](a.Rig, 3, "report", "--objective", "99.5")
	requireEqual(t, "from the oldest row", completeness(got.Loads),
		[]string{a.name(4) + "?", a.name(3), a.name(2), a.name(1), a.name(0) + "?"})
}

func TestAStalledTaskLeavesItsMonthsIncompleteAndIsNamed(t *testing.T) {
	t.Parallel()
	a := installReporter(t, "UTC", 15)
	a.load(2, "Loaded", 1)
	a.load(1, "Loaded", 1)
	a.load(0, "Load failed", 1)
	a.Script("ALTER TASK BACKUP_COPY_HISTORY SUSPEND")
	a.Pass(62 * days.Day)

	got := rig.Result[reportResult](a.Rig, 3, "report", "--months", "1", "--max-errors", "0")
	requireEqual(t, "loads", completeness(got.Loads),
		[]string{a.name(1), a.name(0) + "?", a.name(-1) + "?", a.name(-2) + "?"})
	out := a.Histmig("report")
	if want := "BACKUP_COPY_HISTORY last succeeded on " + a.name(0) + "-15"; !strings.Contains(out.Stderr, want) ||
		strings.Contains(out.Stderr, "BACKUP_TASK") {
		t.Fatalf("want a warning of loads alone, %q, in:\n%s", want, out.Stderr)
	}

	a.Script("DROP TASK BACKUP_COPY_HISTORY")
	requireEqual(t, "with no task", rig.Result[reportResult](a.Rig, 3, "report", "--max-errors", "0").Verdict,
		"nothing_to_judge")
}

func TestARangeAndAnObjectiveForEachKind(t *testing.T) {
	t.Parallel()
	a := installReporter(t, "UTC", 15)
	for ago := range 16 {
		a.load(ago, "Loaded", 999)
		a.Rows(`INSERT INTO TASK_HISTORY (NAME, STATE, COMPLETED_TIME) SELECT 'JOB', column1, %s FROM VALUES ('SUCCEEDED'), ('FAILED')`,
			sqltext.Timestamp(a.start(ago).Add(time.Hour)))
	}
	a.load(2, "Load failed", 1)
	a.load(2, "Load skipped", 1000)
	a.Rows(`INSERT INTO COPY_HISTORY (TABLE_NAME, STATUS, LAST_LOAD_TIME) VALUES ('LATER', 'Load failed', %s)`,
		sqltext.Timestamp(a.start(0)))
	run := func(code int, flags string, months ...int) rig.Outcome {
		t.Helper()
		for _, ago := range months {
			flags = strings.Replace(flags, "@", a.name(ago), 1)
		}
		return a.Exits(code, strings.Fields("report "+flags)...)
	}
	says := func(text string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Fatalf("want %q in:\n%s", want, text)
			}
		}
	}

	says(run(0, "--from @ --to @ --load-objective 99.9 --objective 50 --strict", 3, 2).Stdout,
		"99.9% successful for loads, and 50% successful for tasks",
		fmt.Sprintf("Met in 2 complete months, %s to %s", a.name(3), a.name(2)))
	says(run(3, "--to @ --months 1 --load-objective 100 --task-objective 51 --format html", 2).Stderr,
		"100% successful was missed by loads in "+a.name(2)+
			", and the objective of 51% successful was missed by tasks in "+a.name(2)+"\n")
	got := rig.Result[reportResult](a.Rig, 0, "report", "--from", a.name(1), "--load-objective", "100", "--strict")
	requireEqual(t, "an open end", completeness(got.Loads), []string{a.name(1), a.name(0) + "?"})
	requireEqual(t, "verdicts", []string{got.Loads.Verdict, got.Tasks.Verdict}, []string{"met", ""})

	says(run(3, "--from @ --months 2 --objective 50", 1).Stderr, "could not be judged for loads in "+a.name(0))
	says(run(3, "--from 2099-01 --objective 50 --format html").Stderr, "Nothing to judge")
	says(run(0, "--to 2001-01 --by object").Stdout, "No table had a failure, 2001-01.")

	// Rows from before Snowflake's year can only have come from another archive.
	got = rig.Result[reportResult](a.Rig, 0, "report", "--from", a.name(12), "--to", a.name(11))
	requireEqual(t, "unchecked", []bool{got.Tasks.Months[0].Unchecked, got.Tasks.Months[1].Unchecked},
		[]bool{true, false})
	says(run(3, "--from @ --objective 50", 12).Stderr, "could not be judged for loads in "+a.name(12)+", nor for tasks")
	says(run(0, "--months 20 --objective 50").Stdout, "Met in 11 complete months",
		fmt.Sprintf("Never checked against the source: %s to %s.", a.name(14), a.name(12)))

	_, hint, _ := strings.Cut(run(3, "--months 3 --load-objective 100 --match T").Stderr, "run: histmig report ")
	says(run(0, hint).Stdout, "1 table had failures, "+a.name(2)+".", "?.?.T ", `match "T"`)
}
