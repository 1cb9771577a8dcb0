//go:build cgo

package scenario_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/audit/evidence"
	"histmig/internal/command/status"
	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// source is how a test stages rows of one view and reads them back: by a number that is part of their identity.
type source struct {
	archive string
	columns string // the number's, the time's, and any more that the identity needs
	values  string // takes the number and the time
	number  string // reads the number back
	latency time.Duration
}

func sources() []source {
	return []source{
		{"LOGIN_HISTORY", "EVENT_ID, EVENT_TIMESTAMP", "%d, %s", "EVENT_ID", 2 * time.Hour},
		{"QUERY_HISTORY", "QUERY_ID, END_TIME", "'%d', %s", "TO_NUMBER(QUERY_ID)", 45 * time.Minute},
		{"COPY_HISTORY", "TABLE_ID, LAST_LOAD_TIME", "%d, %s", "TABLE_ID", 2 * days.Day},
		{"TASK_HISTORY", "RUN_ID, COMPLETED_TIME, NAME, ATTEMPT_NUMBER", "%d, %s, 'T%[1]d', 1",
			"IFF(NAME LIKE 'BACKUP%', NULL, RUN_ID)", 45 * time.Minute},
	}
}

func instant(t time.Time) string { return t.UTC().Format("'2006-01-02 15:04:05.000 +00:00'") }

type stagedRow struct {
	number        int
	time, visible time.Time
}

func (s source) stage(r *rig.Rig, rows []stagedRow) {
	tuples := make([]string, len(rows))
	for i, row := range rows {
		tuples[i] = "(" + fmt.Sprintf(s.values, row.number, instant(row.time)) + ", " + instant(row.visible) + ")"
	}
	r.Rows("INSERT INTO SNOWSIM.PENDING.%s (%s, VISIBLE_AT) VALUES %s", s.archive, s.columns,
		strings.Join(tuples, ", "))
}

func (s source) archived(r *rig.Rig) []string {
	return r.Rows("SELECT N FROM (SELECT %s AS N FROM %s) WHERE N IS NOT NULL ORDER BY 1", s.number, s.archive)
}

func upTo(random *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(most)))
}

// unrulyYear returns a year of rows numbered from 0, as a view reveals them, and some that must never be archived.
func (s source) unrulyYear(random *rand.Rand, start time.Time, count int) []stagedRow {
	var rows []stagedRow
	for n := range count {
		at := start.Add(upTo(random, 365*days.Day))
		row := stagedRow{n, at, at.Add(upTo(random, s.latency))}
		switch fate := random.IntN(100); {
		case fate < 5: // late, within the overlap
			row.visible = at.Add(upTo(random, 13*days.Day))
		case fate < 8: // seen before its own time
			row.visible = at.Add(-upTo(random, 20*days.Day))
		case fate < 13: // repeated
			rows = append(rows, stagedRow{n, at, at.Add(upTo(random, 30*days.Day))})
		case fate < 18 && s.archive == "QUERY_HISTORY": // repeated with another end
			end := at.Add(upTo(random, 7*days.Day))
			rows = append(rows, stagedRow{n, end, end})
		case fate < 23 && s.archive == "QUERY_HISTORY": // seen unfinished first
			rows = append(rows, stagedRow{n, time.Unix(0, 0), at.Add(-upTo(random, 7*days.Day))})
		}
		rows = append(rows, row)
	}
	if s.archive != "LOGIN_HISTORY" { // one that never finishes
		rows = append(rows, stagedRow{-2, time.Unix(0, 0), start})
	}
	return append(rows, stagedRow{-1, start.AddDate(70, 0, 0), start})
}

func TestAYearOfScheduledRunsLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	const rowsEach = 3000
	r := rig.New(t, snowsim.Options{Arrow: true})
	random := rand.New(rand.NewPCG(3, 4))
	for _, s := range sources() {
		s.stage(r, s.unrulyYear(random, r.Now(), rowsEach))
	}
	r.Histmig("up")
	everyTask := func(action string) {
		for _, archive := range rig.Archives() {
			r.Rows("ALTER TASK BACKUP_%s %s", archive, action)
		}
	}
	r.Pass(150 * days.Day)
	everyTask("SUSPEND")
	r.Pass(21 * days.Day)
	everyTask("RESUME")
	r.Pass(230 * days.Day)

	want := make([]string, rowsEach)
	for n := range want {
		want[n] = fmt.Sprint(n)
	}
	for _, s := range sources() {
		if got := s.archived(r); !slices.Equal(got, want) {
			t.Errorf("%s has %d rows, %d of them distinct; want %d", s.archive, len(got), len(slices.Compact(got)),
				rowsEach)
		}
	}
	for _, a := range rig.Result[status.Status](r, 0, "status", "--check", "--strict").Archives {
		if !a.LastRun.Succeeded() || a.Rows < rowsEach || r.Now().Sub(a.LastSuccess) > 7*days.Day {
			t.Errorf("status gives %s %d rows, and a last success at %v", a.Name, a.Rows, a.LastSuccess)
		}
	}
	found := rig.Result[verify.Result](r, 0, "verify")
	for _, a := range found.Archives {
		matched := 0
		for _, span := range a.Spans {
			if span.Verdict == evidence.MatchesSource {
				matched += span.Days
			}
		}
		if matched < 350 || a.SourceRows < rowsEach*4/5 || a.Missing+a.Doubled+a.Unfilled > 0 {
			t.Errorf("verify matched %d days of %s, with %d rows: %+v", matched, a.Name, a.SourceRows, a)
		}
	}
	if len(found.Archives) != len(sources()) {
		t.Errorf("verify looked at %d archives", len(found.Archives))
	}
}

func TestVerifyRaisesNoFalseAlarmAtEitherEdge(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	random := rand.New(rand.NewPCG(5, 6))
	for _, s := range sources() {
		var rows []stagedRow
		for n := range 1500 {
			at := r.Now().Add(upTo(random, 420*days.Day) - 364*days.Day)
			rows = append(rows, stagedRow{n, at, at.Add(upTo(random, s.latency))})
		}
		s.stage(r, rows)
	}
	r.Pass(0)
	r.Histmig("up")
	for range 8 {
		r.Pass(5*days.Day + 7*time.Hour) // so that the checks fall all over the week
		r.Histmig("verify", "--seal")
		r.Histmig("status", "--check")
	}
}
