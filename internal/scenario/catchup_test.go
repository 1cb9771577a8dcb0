//go:build cgo

package scenario_test

import (
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// A run can copy 300 rows before it times out, and 3,000 are waiting.
func TestACatchUpTenTimesTooLargeFinishesOverLaterRuns(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ emptyDays, busyDays int }{
		"evenly spread":                 {0, 100},
		"dense, after an empty stretch": {150, 10},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const rows, weekly = 3000, 7 * days.Day
			r := rig.New(t, snowsim.Options{Arrow: true})
			r.Rows("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP) " +
				"SELECT -1, DATEADD(HOUR, -1, CURRENT_TIMESTAMP())")
			r.Histmig("up", "1", "--task-timeout", "5m")
			r.PaceTasks(time.Second)
			r.Rows(`INSERT INTO SNOWSIM.PENDING.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP)
				SELECT SEQ4(), DATEADD(SECOND, %d + SEQ4() * %d, CURRENT_TIMESTAMP())
				FROM TABLE(GENERATOR(ROWCOUNT => %d))`,
				c.emptyDays*86400, c.busyDays*86400/rows, rows)
			r.Rows("DROP WAREHOUSE " + snowsim.Warehouse)
			r.Pass(time.Duration(c.emptyDays+c.busyDays) * days.Day)
			r.Rows("CREATE WAREHOUSE " + snowsim.Warehouse)

			runs := 0
			for copied := 0; copied < rows; runs++ {
				if runs == 30 {
					t.Fatalf("after 30 runs, %d of %d rows are copied", copied, rows)
				}
				r.Pass(weekly)
				copied = r.Count("SELECT COUNT(*) - 1 FROM LOGIN_HISTORY")
				if newest := r.Count("SELECT MAX(EVENT_ID) FROM LOGIN_HISTORY"); newest != copied-1 {
					t.Fatalf("%d rows are copied, up to number %d: they are not the oldest, once each", copied, newest)
				}
			}
			t.Log(runs, "runs")
			if runs < 10 {
				t.Errorf("%d runs were enough, so the timeout did not bite", runs)
			}
		})
	}
}
