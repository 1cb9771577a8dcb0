//go:build cgo && bench

package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const hourlyQueriesPerDay = 30_000

func hourlyRun(b *testing.B) []figure { return atBothSizes(b, hourlyRunAt) }

// hourlyRunAt lives through a day. At each hour the task and a plain INSERT take turns to copy that hour's rows.
func hourlyRunAt(b *testing.B, times int) []figure {
	r := rig.New(b, snowsim.Options{Dir: b.TempDir(), Days: 16, QueriesPerDay: times * hourlyQueriesPerDay,
		Arrow: true})
	r.Histmig("up", "--no-start", "--schedule", "0 * * * *")
	columns, body := copied(r, queries), r.Show("SHOW TASKS LIKE 'BACKUP_QUERY_HISTORY'", "definition")[0]
	shifted := func(by int, id string) string {
		return strings.NewReplacer("QUERY_ID,", fmt.Sprintf("'%s' || SUBSTR(QUERY_ID, 3),", id), "END_TIME,",
			fmt.Sprintf("DATEADD(DAY, %d, END_TIME),", by)).Replace(columns)
	}
	// Of rows older than the overlap a run reads only the key and the time.
	for _, back := range []int{32, 16} {
		r.Rows("INSERT INTO %s (QUERY_ID, END_TIME) SELECT '%d' || SUBSTR(QUERY_ID, 3), DATEADD(DAY, -%[2]d, END_TIME) FROM %s%[1]s ORDER BY 2", queries, back, usage)
	}
	// The days to come are in the view already. No run reads past its own time.
	r.Rows("INSERT INTO %s (%s) SELECT %s FROM %[1]s WHERE END_TIME >= %[4]s ORDER BY END_TIME",
		usage+queries, columns, shifted(2, "ff"), instant(r.Now().Add(-2*days.Day)))
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %[3]s%[1]s WHERE ", queries, columns, usage)
	hour := r.Now().Truncate(time.Hour).Add(2 * time.Hour)
	r.Pass(hour.Sub(r.Now()))
	r.Rows(insert + "END_TIME < " + instant(hour))

	var task, plain, keys timings
	for range 24 {
		from := hour
		hour = hour.Add(time.Hour)
		r.Pass(hour.Sub(r.Now()))
		within := fmt.Sprintf("END_TIME >= %s AND END_TIME < %s", instant(from), instant(hour))
		// the last run went on for a moment past its hour
		r.Rows("DELETE FROM %s WHERE END_TIME >= %s", queries, instant(from))
		plain.time(func() { r.Rows(insert + within) })
		keys.time(func() {
			r.Rows("SELECT MAX(QUERY_ID) FROM %s WHERE END_TIME >= %s", queries, instant(from.Add(-14*days.Day)))
		})
		want := r.Count("SELECT COUNT(*) FROM %s WHERE END_TIME < %s", queries, instant(hour))
		r.Rows("DELETE FROM %s WHERE %s", queries, within)
		task.time(func() { r.Rows(body) })
		if got := r.Count("SELECT COUNT(*) FROM %s WHERE END_TIME < %s", queries, instant(hour)); got != want {
			b.Fatalf("the run at %s left %d rows, want %d", hour, got, want)
		}
	}
	// In 14 days the task takes three second looks, each at 14 older days. The day bears its share of a run with one.
	r.Rows("INSERT INTO %s (%s) SELECT %s FROM %[1]s WHERE END_TIME < %[4]s ORDER BY END_TIME",
		usage+queries, columns, shifted(-67, "ee"), instant(hour))
	r.Rows(insert + "STARTSWITH(QUERY_ID, 'ee') AND END_TIME < " + instant(hour.Add(-60*days.Day)))
	var look timings
	for range 3 {
		makeLookDue(r, "HISTMIG_SPANS", 67, 14)
		look.time(func() { r.Rows(body) })
	}
	withLooks := append(timings{look.total()[0] / 14}, task...)
	work := fmt.Sprintf("Hourly run, %d queries a day", times*hourlyQueriesPerDay)
	return []figure{
		within(work+", a day's total", withLooks.total(), "plain INSERT", plain.total(),
			map[int]float64{1: 4, 10: 5}[times]),
		beside(work+", the median", task, "plain INSERT", plain),
		beside("Only reading 14 days of its keys", keys, "plain INSERT", plain),
		beside("A run on an empty view", emptyRuns(b), "plain INSERT", plain),
	}
}

// emptyRuns times what a run costs before it has read a row.
func emptyRuns(b *testing.B) (runs timings) {
	r := rig.New(b, snowsim.Options{})
	r.Histmig("up", "--no-start", "--schedule", "0 * * * *")
	body := r.Show("SHOW TASKS LIKE 'BACKUP_QUERY_HISTORY'", "definition")[0]
	for range 11 {
		r.Pass(time.Hour)
		runs.time(func() { r.Rows(body) })
	}
	return runs
}
