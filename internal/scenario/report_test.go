//go:build cgo

package scenario_test

import (
	"reflect"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

// reportResult is the part of the JSON document that tests read. It is declared apart from the product's types on
// purpose.
type reportResult struct {
	Verdict      string
	Loads, Tasks section
}

type section struct {
	Verdict string
	Months  []month
}

type month struct {
	Month               string
	Complete, Unchecked bool
	tally
	Percent *float64 `json:"failure_percent"`
	Change  *float64
}

type tally struct {
	Total, Counted, Failures, Succeeded, Skipped, Unknown, Failed, Cancelled, Retries int

	Partial     int `json:"partially_loaded"`
	RowsLoaded  int `json:"rows_loaded"`
	RowsInError int `json:"rows_in_error"`
}

// reporter is an installed archive whose clock stands at noon on a known day.
type reporter struct {
	*rig.Rig
	// thisMonth is the first instant of the month on that clock.
	thisMonth time.Time
}

func installReporter(t *testing.T, zoneName string, day int, flags ...string) reporter {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	r := rig.New(t, snowsim.Options{})
	now := r.Now().In(zone)
	a := reporter{r, time.Date(now.Year(), now.Month()+1, 1, 0, 0, 0, 0, zone)}
	a.Pass(a.thisMonth.AddDate(0, 0, day-1).Add(12 * time.Hour).Sub(now))
	a.Histmig(append([]string{"up", "--timezone", zoneName, "--without", "login_history,query_history"}, flags...)...)
	return a
}

// start returns the first instant of the month that many months ago.
func (a reporter) start(monthsAgo int) time.Time { return a.thisMonth.AddDate(0, -monthsAgo, 0) }

func (a reporter) name(monthsAgo int) string { return a.start(monthsAgo).Format("2006-01") }

// load archives n files of one status an hour into a month.
func (a reporter) load(monthsAgo int, status string, n int) {
	a.Rows(`INSERT INTO COPY_HISTORY (TABLE_NAME, STATUS, LAST_LOAD_TIME) SELECT 'T', '%s', %s FROM TABLE(GENERATOR(ROWCOUNT => %d))`,
		status, sqltext.Timestamp(a.start(monthsAgo).Add(time.Hour)), n)
}

func requireEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
