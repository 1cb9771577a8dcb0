//go:build cgo

package scenario_test

import (
	"slices"
	"testing"

	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestTheRecipeDoublesRepeatedRowsAndStopsAtANullKey(t *testing.T) {
	r := rig.New(t, snowsim.Options{})
	const stage = "INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID) VALUES "
	r.Rows(stage + "('q1'), ('q1'), (NULL)")
	r.Script(recipe.Script(snowsim.Warehouse, "", recipe.Queries()))
	r.Pass(0)
	r.Rows(stage + "('q2')")
	state := r.RunTask("BACKUP_QUERY_HISTORY")
	if got := r.Rows("SELECT QUERY_ID FROM QUERY_HISTORY ORDER BY 1"); state != "SUCCEEDED" ||
		!slices.Equal(got, []string{"q1", "q1", "NULL"}) {
		t.Errorf("the run is %s, and the archive holds %q", state, got)
	}
}

func TestEveryPartRunsWithTheColumnsOfMay2023(t *testing.T) {
	r := rig.New(t, snowsim.Options{})
	r.Script(`CREATE TABLE ORDERS (N NUMBER);
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID) VALUES (1);
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID) VALUES ('q1');
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY (FILE_NAME, LAST_LOAD_TIME, TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME)
		VALUES ('a.csv', DATEADD(HOUR, -1, CURRENT_TIMESTAMP()), 'AUDIT', 'HISTORY', 'ORDERS')`)
	r.Script(recipe.Script(snowsim.Warehouse, "", recipe.Whole("ORDERS")...))
	r.Pass(0)
	for table, want := range map[string]int{"LOGIN_HISTORY": 14, "QUERY_HISTORY": 63, "COPY_HISTORY": 21,
		"TASK_HISTORY": 19} {
		if columns, rows := len(r.Columns(table)), r.Count("SELECT COUNT(*) FROM "+table); columns != want ||
			rows == 0 {
			t.Errorf("%s has %d columns and %d rows; want %d and some", table, columns, rows, want)
		}
	}
}
