//go:build cgo

package scenario_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
)

// model stages random rows around the edges of months, and keeps its own count of them.
type ratesModel struct {
	*rand.Rand
	loads, tasks       map[string]*tally
	loadRows, taskRows []string
}

func pick[T any](m *ratesModel, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *ratesModel) near(edge time.Time) time.Time {
	return edge.Add(pick(m, -9*time.Hour, -time.Hour, -30*time.Minute, -time.Millisecond, 0, 30*time.Minute, time.Hour,
		9*time.Hour))
}

func count(months map[string]*tally, at time.Time) *tally {
	name := at.Format("2006-01")
	if months[name] == nil {
		months[name] = &tally{}
	}
	months[name].Total++
	return months[name]
}

func (m *ratesModel) load(at time.Time) {
	t, rows, errors, status := count(m.loads, at), m.IntN(100), m.IntN(5), ""
	t.RowsLoaded, t.RowsInError = t.RowsLoaded+rows, t.RowsInError+errors
	switch m.IntN(6) {
	case 0:
		status, t.Failed, t.Failures, t.Counted = pick(m, "Load failed", "LOAD_FAILED"), t.Failed+1, t.Failures+1,
			t.Counted+1
	case 1:
		status, t.Partial, t.Failures, t.Counted = pick(m, "Partially loaded", "PARTIALLY_LOADED"), t.Partial+1,
			t.Failures+1, t.Counted+1
	case 2:
		status, t.Skipped = pick(m, "Load skipped", "load-skipped"), t.Skipped+1
	case 3:
		status, t.Unknown = pick(m, "Load in progress", "Unloaded"), t.Unknown+1
	default:
		status, t.Succeeded, t.Counted = pick(m, "Loaded", " LOADED "), t.Succeeded+1, t.Counted+1
	}
	m.loadRows = append(m.loadRows,
		fmt.Sprintf("('T%d', '%s', %d, %d, %s)", m.IntN(3), status, rows, errors, sqltext.Timestamp(at)))
}

// run stages a task's attempts in a run group. The earlier ones failed, each an hour before the next.
func (m *ratesModel) run(group, task string, ended time.Time) {
	t, retries := count(m.tasks, ended), pick(m, 0, 0, 1, 2)
	state := pick(m, "SUCCEEDED", "SUCCEEDED", "FAILED", "FAILED_AND_AUTO_SUSPENDED", "SKIPPED", "CANCELLED", "PAUSED")
	t.Retries += retries
	switch state {
	case "SUCCEEDED":
		t.Succeeded, t.Counted = t.Succeeded+1, t.Counted+1
	case "SKIPPED":
		t.Skipped++
	case "CANCELLED":
		t.Cancelled++
	case "PAUSED":
		t.Unknown++
	default:
		t.Failures, t.Counted = t.Failures+1, t.Counted+1
	}
	for attempt := retries + pick(m, 1, 2); retries >= 0; attempt, retries = attempt-1, retries-1 {
		m.taskRows = append(m.taskRows,
			fmt.Sprintf("('%s', '%s', %d, '%s', %s)", group, task, attempt, state, sqltext.Timestamp(ended)))
		state, ended = "FAILED", ended.Add(-time.Hour)
	}
}

func TestRatesEqualAnIndependentCountAcrossTheEdgesOfMonths(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"Asia/Tokyo", "America/New_York", "Australia/Lord_Howe"} {
		t.Run(zone, func(t *testing.T) {
			t.Parallel()
			a := installReporter(t, zone, 15)
			m := &ratesModel{Rand: rand.New(rand.NewPCG(1, uint64(len(zone)))), loads: map[string]*tally{},
				tasks: map[string]*tally{}}
			for i := range 15 * 16 { // over a year of edges, so both offsets of a zone are among them
				edge := a.start(i % 15)
				m.load(m.near(edge))
				m.run(fmt.Sprint("group", i), "ROOT", m.near(edge))
				m.run(fmt.Sprint("group", i), "CHILD", m.near(edge))
			}
			a.Script("INSERT INTO COPY_HISTORY (TABLE_NAME, STATUS, ROW_COUNT, ERROR_COUNT, LAST_LOAD_TIME) VALUES " +
				strings.Join(m.loadRows, ", "))
			a.Script("INSERT INTO TASK_HISTORY (GRAPH_RUN_GROUP_ID, NAME, ATTEMPT_NUMBER, STATE, COMPLETED_TIME) VALUES " + strings.Join(m.taskRows, ", "))

			got := rig.Result[reportResult](a.Rig, 0, "report")
			a.requireMonths(t, got.Loads.Months, m.loads)
			a.requireMonths(t, got.Tasks.Months, m.tasks)
		})
	}
}

func (a reporter) requireMonths(t *testing.T, got []month, want map[string]*tally) {
	t.Helper()
	requireEqual(t, "months", len(got), 13)
	rate := func(monthsAgo int) float64 {
		return 100 * float64(want[a.name(monthsAgo)].Failures) / float64(want[a.name(monthsAgo)].Counted)
	}
	for i, m := range got {
		ago := 12 - i
		requireEqual(t, "month", m.Month, a.name(ago))
		requireEqual(t, m.Month, m.tally, *want[m.Month])
		requireEqual(t, m.Month+" is complete", m.Complete, ago > 0)
		if change := rate(ago) - rate(ago+1); math.Abs(*m.Percent-rate(ago))+math.Abs(*m.Change-change) > 1e-9 {
			t.Fatalf("%s has rate %v and change %v, want %v and %v", m.Month, *m.Percent, *m.Change, rate(ago), change)
		}
	}
}
