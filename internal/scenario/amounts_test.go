//go:build cgo

package scenario_test

import (
	"slices"
	"testing"
)

func TestAnotherAccountsLinesAreNotTakenForWithdrawn(t *testing.T) {
	t.Parallel()
	r := secondReleaseRestored(t)
	const services = "SELECT SERVICE_TYPE FROM METERING_DAILY_HISTORY WHERE USAGE_DATE = '2026-12-04' ORDER BY 1"
	r.Rows("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) " +
		"VALUES ('PIPE', '2026-12-04', 1)")
	r.Histmig("up", "--overlap", "60d")
	r.RunTask("BACKUP_METERING_DAILY_HISTORY")
	if got := r.Rows(services); !slices.Equal(got, []string{"PIPE", "SERVERLESS_TASK", "WAREHOUSE_METERING"}) {
		t.Errorf("the day that both accounts have holds %v", got)
	}
}
