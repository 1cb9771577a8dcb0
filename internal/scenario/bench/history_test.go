//go:build cgo && bench

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/internal/snowsim/sample"
)

const (
	usage      = "SNOWFLAKE.ACCOUNT_USAGE."
	queries    = "QUERY_HISTORY"
	daysInYear = 365
	// lastYear numbers the year that the views hold. The account's clock is moved on by that many years, so that no
	// archived row is dated before 2000, where histmig would not look at it.
	lastYear = 70
)

// oldAccount is an account of great age. Each of its years is the sample's year again, with other times and keys.
type oldAccount struct {
	*rig.Rig
	stages string
}

// newOldAccount returns an account at the end of a year of its life, with empty views. Its years are made of the
// sample's rows of the given views, at so many times the usual size: one row in so many.
func newOldAccount(b *testing.B, year, times, oneIn int, views ...string) oldAccount {
	a := oldAccount{stages: b.TempDir()}
	a.Rig = rig.New(b, snowsim.Options{Dir: b.TempDir(), Stages: a.stages, Days: daysInYear,
		QueriesPerDay: times * *queriesPerDay, Arrow: true})
	a.Rows("CREATE SCHEMA SEED")
	for _, view := range views {
		a.Rows("CREATE TABLE SEED.%s AS SELECT * FROM %s%[1]s WHERE MOD(DATE_PART(EPOCH_MILLISECOND, %[3]s), %[4]d) = 0",
			view, usage, sample.View(view).TimeColumn(), oneIn)
	}
	a.Pass(time.Duration(year) * daysInYear * days.Day)
	return a
}

// addYear inserts those rows of a view's year that meet a condition. Like Snowflake's, its keys grow with time.
// If columns are named, it fills only those.
func (a oldAccount) addYear(table, view string, year int, condition string, only ...string) {
	inView := a.Columns(usage + view)
	var names, values []string
	for _, column := range a.Show("DESCRIBE TABLE "+table, "name", "type") {
		name, kind, _ := strings.Cut(column, "|")
		value := name
		switch {
		case len(only) > 0 && !slices.Contains(only, name):
			continue
		case name == view+"_ID":
			value = fmt.Sprintf("SHA2('%d:' || ROW_NUMBER() OVER (ORDER BY 1), 256)", year)
		case !slices.Contains(inView, name):
			continue
		case name == "QUERY_ID":
			value = fmt.Sprintf("'%02x' || SUBSTR(QUERY_ID, 3)", year)
		case name == "EVENT_ID":
			value = fmt.Sprintf("EVENT_ID + %d * 1000000000000", year)
		case strings.HasPrefix(kind, "TIMESTAMP"):
			value = fmt.Sprintf("DATEADD(HOUR, %d, %s)", year*daysInYear*24, name)
		}
		names, values = append(names, name), append(values, value+" AS "+name)
	}
	a.Rows("INSERT INTO %s (%s) SELECT * FROM (SELECT %s FROM SEED.%s) WHERE %s",
		table, strings.Join(names, ", "), strings.Join(values, ", "), view, condition)
}

func instant(t time.Time) string {
	return t.UTC().Format("'2006-01-02 15:04:05.000 +00:00'::TIMESTAMP_LTZ")
}

// copied lists the columns of QUERY_HISTORY that histmig copies by default. Every contender copies these.
func copied(r *rig.Rig, table string) string {
	return strings.Join(slices.DeleteFunc(r.Columns(table), func(name string) bool {
		return name == "BIND_VALUES" || name == "HISTMIG_EXTRA"
	}), ", ")
}

// fingerprint sums up the queries in a table or view, from a time on: their number, keys, text and sizes.
func fingerprint(r *rig.Rig, table string, from time.Time) string {
	return r.Rows(`SELECT COUNT(*), SUM(TO_NUMBER(LEFT(MD5(QUERY_ID), 8), 'XXXXXXXX')), SUM(LENGTH(QUERY_TEXT)), SUM(BYTES_SCANNED)
		FROM %s WHERE END_TIME >= %s`, table, instant(from))[0]
}

// makeLookDue leaves the spans as a task finds them that last looked at the days of one age so many days ago, and has
// otherwise just run.
func makeLookDue(r *rig.Rig, spans string, age, daysAgo int) {
	r.Rows(`INSERT OVERWRITE INTO %s
		SELECT '%s', column1, NULL, DATEADD(DAY, -column1 - IFF(column1 = %d, %d, 0), %s), %[5]s
		FROM VALUES (0), (67), (134), (201)`, spans, queries, age, daysAgo, instant(r.Now().Add(-time.Minute)))
}
