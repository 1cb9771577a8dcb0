//go:build cgo

package scenario_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"histmig/internal/command/deploy"
	"histmig/internal/migration"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/internal/snowsim/result"
)

func requireZone(t *testing.T, r *rig.Rig, zone string) {
	t.Helper()
	schedules := r.Show("SHOW TASKS", "schedule")
	isElsewhere := func(schedule string) bool { return !strings.HasSuffix(schedule, zone) }
	if slices.ContainsFunc(schedules, isElsewhere) || len(schedules) == 0 {
		t.Errorf("the tasks run at %q, want %s", schedules, zone)
	}
	if stored := r.Rows("SELECT VALUE FROM HISTMIG_SETTINGS WHERE NAME = 'timezone'"); !slices.Contains(stored, zone) {
		t.Errorf("the stored zone is %q, want %s", stored, zone)
	}
}

func pastErrors(t *testing.T, r *rig.Rig, script string) []error {
	var statements []string
	for _, statement := range must(migration.Split(script)) {
		statements = append(statements, statement.SQL)
	}
	return r.ExecPastErrors(t.Context(), statements)
}

func TestAFirstFileResetsNothingThatAReleaseStored(t *testing.T) {
	t.Parallel()
	r := secondRelease(t)
	write(t, r, "histmig.toml", "")
	if changes := rig.Result[deploy.Result](r, 0, "up", "--no-start").Settings; len(changes) > 0 {
		t.Errorf("up changed %v", changes)
	}
	requireZone(t, r, "Asia/Tokyo")
	if alerts := r.Show("SHOW ALERTS", "name"); len(alerts) != 1 {
		t.Errorf("the alerts are %v", alerts)
	}
}

func TestAnAccountThatNeverStoredItsZoneKeepsThatOfItsTasks(t *testing.T) {
	t.Parallel()
	r := secondRelease(t)
	r.Rows("DELETE FROM HISTMIG_SETTINGS") // as after a first deploy that was cut off
	r.Histmig("up", "--no-start")
	requireZone(t, r, "Asia/Tokyo")
}

func TestAdoptKeepsTheOldZoneThoughItFailsOnceTheOldTasksAreGone(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{})
	r.Script(recipe.Script(snowsim.Warehouse, "", recipe.Whole()...))
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		if strings.Contains(request.SQL, "RENAME TO") {
			return snowsim.Fault{Err: &result.Error{Code: 1003, State: "42000", Message: "not today"}}
		}
		return snowsim.Fault{}
	})
	r.Exits(1, "adopt")
	if left := r.Show("SHOW TASKS", "name"); len(left) > 0 {
		t.Fatalf("adopt failed with the tasks %v still there", left)
	}
	r.Intercept(func(snowsim.Request) snowsim.Fault { return snowsim.Fault{} })
	r.Histmig("adopt")
	requireZone(t, r, "Asia/Tokyo")
}

func TestAnyWriteMakesEarlierReleasesRefuseTheSchema(t *testing.T) {
	t.Parallel()
	r := firstRelease(t)
	for _, step := range []struct{ command, format string }{
		{"up --dry-run", "format 1"},
		{"force 1 --local", "format 3"},
	} {
		r.Histmig(strings.Fields(step.command)...)
		comment := r.Show("SHOW TABLES LIKE 'HISTMIG_SETTINGS'", "comment")[0]
		if !strings.HasSuffix(comment, step.format) {
			t.Errorf("after %s the ledger has the comment %q", step.command, comment)
		}
	}
}

func TestTheReadOnlyRoleCannotReadBoundValues(t *testing.T) {
	t.Parallel()
	const peek = "USE ROLE HISTMIG_READER;\nSELECT BIND_VALUES FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY;"
	r := rig.New(t, snowsim.Options{})
	r.Script(`CREATE ROLE HISTMIG_READER;
		GRANT ROLE HISTMIG_READER TO USER ADMIN;
		GRANT USAGE ON WAREHOUSE COMPUTE_WH TO ROLE HISTMIG_READER;
		GRANT DATABASE ROLE SNOWFLAKE.GOVERNANCE_VIEWER TO ROLE HISTMIG_READER`)
	if errs := pastErrors(t, r, peek); len(errs) > 0 {
		t.Fatalf("with the grants of an earlier script: %v", errs)
	}
	r.Script(r.Histmig("grants").Stdout)
	if errs := pastErrors(t, r, peek); len(errs) != 1 || !strings.Contains(errs[0].Error(), "not authorized") {
		t.Errorf("got %v", errs)
	}
}

func TestTheReadOnlyRolesPreviewOfAnInstallLoadsTheHistory(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 2, QueriesPerDay: 10})
	r.Script(r.Histmig("grants").Stdout + "GRANT ROLE HISTMIG_READER TO USER ADMIN")
	preview := r.Histmig("up", "--dry-run", "--to", "4", "--role", "HISTMIG_READER").Stdout
	r.Script(regexp.MustCompile(`(?m)^EXECUTE TASK .*$`).ReplaceAllString(preview, ""))
	r.RequireEqual("LOGIN_HISTORY", "...")
}

func TestTheScriptOfAFirstInstallChangesNothingInADeployedSchema(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 2, QueriesPerDay: 10})
	r.Histmig("up", "--to", "4", "--exclude", "query_history.query_text", "--timezone", "Europe/Paris")
	const stored = "SELECT (SELECT HASH_AGG(NAME, VALUE) FROM HISTMIG_SETTINGS), (SELECT COUNT(*) FROM HISTMIG_LOG)"
	shape, records := r.Shape(), r.Rows(stored)
	errs := pastErrors(t, r, r.Histmig("sql").Stdout)
	if len(errs) == 0 || !strings.Contains(errs[0].Error(), "This schema is deployed") {
		t.Fatalf("the script gave %v", errs)
	}
	if r.Shape() != shape || !slices.Equal(r.Rows(stored), records) {
		t.Errorf("the script has changed the schema to\n%s", r.Shape())
	}
}
