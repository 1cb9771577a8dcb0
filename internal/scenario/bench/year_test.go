//go:build cgo && bench

package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/internal/snowsim/sample"
)

const (
	week = 7 * days.Day
	// The tasks miss the runs of these weeks.
	outageFrom, outageTo = 20, 22
)

// kind is how a view's rows arrive, and how both archives' copies of them are told apart.
type kind struct {
	view, noun, identity, filter string
	latency                      time.Duration
}

func kinds() []kind {
	return []kind{
		{"LOGIN_HISTORY", "logins", "EVENT_ID", "TRUE", 2 * time.Hour},
		{"QUERY_HISTORY", "queries", "QUERY_ID", "TRUE", 45 * time.Minute},
		{"COPY_HISTORY", "loads", "FILE_NAME, LAST_LOAD_TIME", "TRUE", 2 * days.Day},
		{"TASK_HISTORY", "task runs", "SCHEMA_NAME, NAME, DATE_PART(EPOCH_MILLISECOND, SCHEDULED_TIME)",
			"NAME NOT LIKE 'BACKUP%'", 45 * time.Minute},
	}
}

// simulatedYear lets histmig and the recipe each live through the same year, in an account of its own.
func simulatedYear(b *testing.B) []figure {
	ours := beforeYear(b)
	ours.Histmig("up", "--timezone", "Asia/Tokyo") // the recipe's
	ours.stage(kinds()[3], "TRUE")                 // only now, since each look at a task's runs reads every pending one
	ours.liveYear(func(time.Time) {})

	theirs := beforeYear(b)
	theirs.installRecipe()
	theirs.liveYear(theirs.showRuns)
	// The function dates a load 35 ms before the view does. That is no loss.
	theirs.Rows("UPDATE COPY_HISTORY SET LAST_LOAD_TIME = DATEADD(MILLISECOND, 35, LAST_LOAD_TIME)")

	var figures []figure
	for _, k := range kinds() {
		rows, lost, doubled := ours.tally(k)
		theirRows, theirLost, theirDoubled := theirs.tally(k)
		figures = append(figures, figure{
			work: "A year of " + k.noun, histmig: fmt.Sprintf("%d rows", rows),
			against: fmt.Sprintf("the recipe: of %d, %d lost, %d doubled", theirRows, theirLost, theirDoubled),
			result:  fmt.Sprintf("%d lost, %d doubled", lost, doubled), target: "none", met: lost+doubled == 0,
		})
	}
	return figures
}

// beforeYear returns an account whose coming year is in the schema TRUTH and, but for its task runs, on its way to the
// views.
func beforeYear(b *testing.B) oldAccount {
	a := newOldAccount(b, 1, 1, 1, rig.Archives()...)
	// the recipe's task names take plain names
	a.Rows("DELETE FROM SEED.COPY_HISTORY WHERE NOT REGEXP_LIKE(TABLE_NAME, '[A-Z_]+')")
	a.Rows("CREATE SCHEMA TRUTH")
	for _, k := range kinds() {
		a.Rows("CREATE TABLE TRUTH.%s LIKE SEED.%[1]s", k.view)
		a.addYear("TRUTH."+k.view, k.view, 2, "TRUE")
	}
	for _, k := range kinds()[:3] {
		a.stage(k, "TRUE")
	}
	// the view repeats one query in a thousand
	a.stage(kinds()[1], "MOD(DATE_PART(EPOCH_MILLISECOND, END_TIME), 1000) = 0")
	return a
}

// stage has each row that meets a condition appear in its view when the view's latency has passed.
func (a oldAccount) stage(k kind, condition string) {
	a.Rows("INSERT INTO SNOWSIM.PENDING.%s SELECT *, DATEADD(SECOND, %d, %s) FROM TRUTH.%[1]s WHERE %[4]s",
		k.view, k.latency/time.Second, sample.View(k.view).TimeColumn(), condition)
}

func (a oldAccount) installRecipe() {
	loaded := a.Rows("SELECT DISTINCT TABLE_CATALOG_NAME || '.' || TABLE_SCHEMA_NAME || '.' || TABLE_NAME FROM TRUTH.COPY_HISTORY")
	for _, table := range loaded {
		name := strings.Split(table, ".")
		a.Script(fmt.Sprintf("CREATE DATABASE IF NOT EXISTS %s; CREATE SCHEMA IF NOT EXISTS %[1]s.%s; CREATE TABLE IF NOT EXISTS %s (ID NUMBER);", name[0], name[1], table))
	}
	a.Script(recipe.Script(snowsim.Warehouse, "", recipe.Whole(loaded...)...))
}

// liveYear passes the year and two weeks more. It calls beforeRuns a minute before each Monday's runs.
func (a oldAccount) liveYear(beforeRuns func(monday time.Time)) {
	monday := a.Now().UTC().Truncate(week).Add(-3 * time.Hour) // 06:00 in Tokyo; the zero time is a Monday
	for monday.Before(a.Now().Add(time.Hour)) {
		monday = monday.Add(week)
	}
	for n := range 55 {
		a.Pass(monday.Sub(a.Now()) - time.Minute)
		beforeRuns(monday)
		if action, due := map[int]string{outageFrom: "SUSPEND", outageTo + 1: "RESUME"}[n]; due {
			for _, task := range a.Show("SHOW TASKS IN SCHEMA "+snowsim.Schema, "name") {
				a.Rows("ALTER TASK %s %s", task, action)
			}
		}
		monday = monday.Add(week)
	}
}

// showRuns has the TASK_HISTORY function list the week's runs. In snowsim it lists those that are pending.
func (a oldAccount) showRuns(until time.Time) {
	a.Rows("DELETE FROM SNOWSIM.PENDING.TASK_HISTORY")
	a.Rows("INSERT INTO SNOWSIM.PENDING.TASK_HISTORY SELECT *, %s FROM TRUTH.TASK_HISTORY WHERE COMPLETED_TIME >= %s AND COMPLETED_TIME < %s",
		instant(until.Add(2*week)), instant(until.Add(-week)), instant(until))
}

func (a oldAccount) tally(k kind) (rows, lost, doubled int) {
	archived := fmt.Sprintf("%s FROM %s WHERE %s", k.identity, k.view, k.filter)
	return a.Count("SELECT COUNT(*) FROM TRUTH." + k.view),
		a.Count("SELECT COUNT(*) FROM (SELECT %s FROM TRUTH.%s EXCEPT SELECT %s)", k.identity, k.view, archived),
		a.Count("SELECT COUNT(*) FROM (SELECT %s)", archived) - a.Count("SELECT COUNT(*) FROM (SELECT DISTINCT %s)",
			archived)
}
