//go:build cgo

package scenario_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const week = 7 * days.Day

// history makes up an account's rows, and remembers when each happened. A row goes by a label of its own.
type history struct {
	*rig.Rig
	random *rand.Rand
	times  map[string]map[string]time.Time // by archive and label
	staged map[string][]string
}

// labels returns what reads the labels of each archive, old table and view. The tasks that histmig made have none.
func labels() map[string]string {
	return map[string]string{
		"LOGIN_HISTORY": "SELECT EVENT_ID FROM %s",
		"QUERY_HISTORY": "SELECT QUERY_ID FROM %s",
		"COPY_HISTORY":  "SELECT FILE_SIZE FROM %s",
		"TASK_HISTORY":  "SELECT RUN_ID FROM %s WHERE NAME = 'LOAD'",
	}
}

// add stages a row. values takes its label and its time.
func (h *history) add(archive, values string, at, visible time.Time) (label int) {
	label = len(h.times[archive]) + 1
	h.times[archive][fmt.Sprint(label)] = at
	h.repeat(archive, values, label, at, visible)
	return label
}

func (h *history) repeat(archive, values string, label int, at, visible time.Time) {
	h.staged[archive] = append(h.staged[archive],
		"("+fmt.Sprintf(values, label, instantInMicros(at))+", "+instantInMicros(visible)+")")
}

func (h *history) flush(archive, columns string) {
	h.Rows("INSERT INTO SNOWSIM.PENDING.%s (%s, VISIBLE_AT) VALUES %s", archive, columns,
		strings.Join(h.staged[archive], ", "))
	h.staged[archive] = nil
}

func (h *history) between(from time.Time, length time.Duration) time.Time {
	return from.Add(time.Duration(h.random.Int64N(int64(length)))).Truncate(time.Microsecond)
}

func (h *history) stageViews(from time.Time, length time.Duration) {
	for i := range 1500 {
		at := h.between(from, length)
		h.add("LOGIN_HISTORY", "%d, %s", at, at.Add(2*time.Hour))
		query := h.add("QUERY_HISTORY", "'%d', %s", at, at.Add(45*time.Minute))
		if i%20 == 0 {
			h.repeat("QUERY_HISTORY", "'%d', %s", query, at, at.Add(time.Hour))
		}
		tables := []string{"1, 'ORDERS'", "2, 'ITEMS'", "3, 'EVENTS'"}[i%3:]
		for _, table := range tables[:1+h.random.IntN(len(tables))] { // one file may go to several tables at once
			h.add("COPY_HISTORY", fmt.Sprintf("%%d, %%s, 'part-%d.csv', 'AUDIT', 'HISTORY', %s", i%40, table), at,
				h.between(at, 2*days.Day))
		}
	}
	h.flush("LOGIN_HISTORY", "EVENT_ID, EVENT_TIMESTAMP")
	h.flush("QUERY_HISTORY", "QUERY_ID, END_TIME")
	h.flush("COPY_HISTORY",
		"FILE_SIZE, LAST_LOAD_TIME, FILE_NAME, TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_ID, TABLE_NAME")
}

// stageRuns stages the past six days' runs of two tasks of one name. They stay pending until the recipe has run,
// since those are the staged rows that the TASK_HISTORY function lists.
func (h *history) stageRuns(pairs int) {
	now := h.Now()
	for range pairs {
		at := h.between(now.Add(-6*days.Day), 6*days.Day).Truncate(time.Millisecond)
		for _, schema := range []string{"1, 'EAST'", "2, 'WEST'"} {
			h.add("TASK_HISTORY", "%d, 'run-%[1]d', %[2]s, %[2]s, %[2]s, 'LOAD', 'SUCCEEDED', "+schema, at,
				now.Add(2*time.Hour))
		}
	}
	h.flush("TASK_HISTORY",
		"RUN_ID, QUERY_ID, SCHEDULED_TIME, QUERY_START_TIME, COMPLETED_TIME, NAME, STATE, TASK_SCHEMA_ID, SCHEMA_NAME")
}

// runRecipe lets the recipe run for two years, with an outage of three weeks in each.
func (h *history) runRecipe() {
	parts := recipe.Whole("ORDERS", "ITEMS")
	h.Script("CREATE TABLE ORDERS (N NUMBER); CREATE TABLE ITEMS (N NUMBER);" +
		recipe.Script(snowsim.Warehouse, "", parts...))
	for n := range 105 {
		if action := map[int]string{20: "SUSPEND", 23: "RESUME"}[n%52]; action != "" {
			for _, part := range parts {
				h.Rows("ALTER TASK %s %s", part.Task, action)
			}
		}
		if n%10 == 9 {
			h.stageRuns(70) // more than the function returns
		} else if n%2 == 0 {
			h.stageRuns(3)
		}
		h.Pass(week)
	}
}

func TestAfterTwoYearsOfTheRecipeEveryRowThatEitherSideHadIsThereOnce(t *testing.T) {
	t.Parallel()
	h := &history{
		Rig: rig.New(t, snowsim.Options{Arrow: true}), random: rand.New(rand.NewPCG(7, 8)),
		times: map[string]map[string]time.Time{}, staged: map[string][]string{},
	}
	for _, archive := range rig.Archives() {
		h.times[archive] = map[string]time.Time{}
	}
	// Weeks since the zero time begin on Monday in UTC. The recipe runs three hours before, and each week starts an
	// hour before that.
	h.Pass(h.Now().Add(2 * week).Truncate(week).Add(-4 * time.Hour).Sub(h.Now()))
	h.stageViews(h.Now(), 106*week)
	h.runRecipe()
	h.Pass(days.Day)
	h.Rows("UPDATE " + view + "COPY_HISTORY SET TABLE_NAME = 'ITEMS_V1' WHERE TABLE_ID = 2")

	want, had := map[string][]string{}, map[string][]string{}
	for archive, query := range labels() {
		had[archive] = h.Rows(query, archive)
		inView := maps.Clone(h.times[archive])
		maps.DeleteFunc(inView, func(_ string, at time.Time) bool { return at.Before(h.Now().Add(-365 * days.Day)) })
		want[archive] = distinct(had[archive], slices.Collect(maps.Keys(inView)))
	}
	const recipeRuns = "SELECT QUERY_ID FROM %s WHERE NAME <> 'LOAD' AND STARTSWITH(QUERY_TEXT, 'INSERT')"
	wantRecipeRuns := distinct(h.Rows(recipeRuns, "TASK_HISTORY"), h.Rows(recipeRuns, view+"TASK_HISTORY"))

	adopted := recipeAccount{Rig: h.Rig}.adopt("--slice-rows", "500").Archives
	for _, a := range adopted[:3] { // the recipe's own runs would blur the figures of the fourth
		name, lost := string(a.Name), 0
		for label, at := range h.times[name] {
			if at.After(h.Now().Add(-365*days.Day)) && at.Before(a.To.Add(time.Millisecond)) &&
				!slices.Contains(had[name], label) {
				lost++
			}
		}
		if doubled := len(had[name]) - len(distinct(had[name])); a.Lost != int64(lost) || a.Doubled != int64(doubled) ||
			a.Carried == 0 {
			t.Errorf("got %+v; want %d lost, %d doubled and some carried", a, lost, doubled)
		}
	}
	if queries, loads, runs := adopted[1], adopted[2], adopted[3]; queries.Doubled == 0 || loads.Lost == 0 ||
		runs.Lost == 0 || runs.Frozen == 0 {
		t.Errorf("the recipe did not show each of its faults: %+v", adopted)
	}

	h.Pass(2 * week)
	h.Histmig("verify", "--fix")
	if again := (recipeAccount{Rig: h.Rig}).adopt(); again.Changed {
		t.Errorf("a rerun changed something: %+v", again.Archives)
	}
	for archive, query := range labels() {
		expectOnce(t, archive, h.Rows(query, archive), want[archive])
	}
	expectOnce(t, "the recipe's own runs", h.Rows(recipeRuns, "TASK_HISTORY"), wantRecipeRuns)
	h.Histmig("status", "--check")
}

func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func expectOnce(t *testing.T, what string, got, want []string) {
	t.Helper()
	slices.Sort(got)
	if !slices.Equal(got, want) || len(want) < 300 {
		t.Errorf("%s: %d rows, %d of them distinct; want %d", what, len(got), len(distinct(got)), len(want))
	}
}
