//go:build cgo && bench

package bench_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"histmig/internal/days"
)

// weeklyRepeats gives each of the three second looks as many turns.
const weeklyRepeats = 6

var mostYears = flag.Int("years", lastYear, "leave out the archives of more years than this")

// contender is a statement that brings an archive up to date.
type contender struct {
	sql     string
	timings timings
}

// weekBehind is an archive of queries that lacks the last week.
type weekBehind struct {
	years               int
	table, spans        string
	rows                int
	task, recipe, plain contender
	undeclared          timings
}

func weeklyRun(b *testing.B) []figure { return atBothSizes(b, weeklyRunAt) }

// weeklyRunAt has the archives side by side, each in a schema and in time order, so that all take turns in every round
// and a slow minute of the machine's is shared among them.
// At ten times the size, 70 years would be 255 million rows, and are left out.
func weeklyRunAt(b *testing.B, times int) []figure {
	a := newOldAccount(b, lastYear, times, 1, queries)
	a.addYear(usage+queries, queries, lastYear, "TRUE")
	cut := a.Now().Add(-7 * days.Day)
	var archives []*weekBehind
	for _, years := range []int{1, 7, 70} {
		if years <= *mostYears && years*times <= lastYear {
			archives = append(archives, a.weekBehind(years, cut))
		}
	}
	want := fingerprint(a.Rig, usage+queries, cut)
	measure := func(w *weekBehind, round int, sql string, into *timings) {
		// Every weekly run takes one second look, at three weeks of older days.
		makeLookDue(a.Rig, w.spans, 67*(1+round%3), 21)
		into.time(func() { a.Rows(sql) })
		got := fingerprint(a.Rig, w.table, cut)
		a.Rows("DELETE FROM %s WHERE END_TIME >= %s", w.table, instant(cut))
		if rows := a.Count("SELECT COUNT(*) FROM " + w.table); got != want || rows != w.rows {
			b.Fatalf("%.200s\ncopied %s, want %s; and added %d older rows", sql, got, want, rows-w.rows)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range weeklyRepeats {
		for _, w := range archives {
			// In a fixed order, one contender would always find the caches as the same other had left them.
			for _, i := range random.Perm(2) {
				c := []*contender{&w.task, &w.plain}[i]
				measure(w, round, c.sql, &c.timings)
			}
		}
	}
	for _, w := range archives {
		measure(w, 0, w.recipe.sql, &w.recipe.timings)
	}
	a.Rows("ALTER TABLE %s ADD COLUMN UNDECLARED NUMBER", usage+queries)
	a.Rows("UPDATE %s SET UNDECLARED = BYTES_SCANNED", usage+queries)
	for round := range weeklyRepeats / 2 {
		for _, w := range archives {
			measure(w, round, w.task.sql, &w.undeclared)
		}
	}
	var figures []figure
	for _, w := range archives {
		work := fmt.Sprintf("Weekly run, %d queries a day, %d-year archive", times**queriesPerDay, w.years)
		figures = append(figures,
			within(work, w.task.timings.mean(), "plain INSERT", w.plain.timings.mean(), 2),
			beside(work, w.task.timings.mean(), "the recipe", w.recipe.timings.mean()),
			beside(work+", an undeclared column", w.undeclared.mean(), "plain INSERT", w.plain.timings.mean()))
		if w.years == 70 {
			figures = append(figures, within(work, w.task.timings, "itself at 7", archives[1].task.timings, 1.3))
		}
	}
	return figures
}

// weekBehind fills only the key and the time, since no contender reads another column of the archive.
func (a oldAccount) weekBehind(years int, cut time.Time) *weekBehind {
	schema := fmt.Sprintf("YEARS_%d", years)
	w := &weekBehind{years: years, table: schema + "." + queries, spans: schema + ".HISTMIG_SPANS"}
	a.Rows("CREATE SCHEMA " + schema)
	a.Histmig("up", "--no-start", "--schema", schema)
	for year := lastYear - years + 1; year <= lastYear; year++ {
		a.addYear(w.table, queries, year, "END_TIME < "+instant(cut), "QUERY_ID", "END_TIME")
	}
	w.rows = a.Count("SELECT COUNT(*) FROM " + w.table)
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s WHERE ", w.table, copied(a.Rig, w.table),
		usage+queries)
	w.task.sql = a.Show("SHOW TASKS LIKE 'BACKUP_QUERY_HISTORY' IN SCHEMA "+schema, "definition")[0]
	w.recipe.sql = insert + "QUERY_ID NOT IN (SELECT QUERY_ID FROM " + w.table + ")"
	w.plain.sql = insert + "END_TIME >= " + instant(cut)
	return w
}
