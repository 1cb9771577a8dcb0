//go:build cgo

package scenario_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

// In the SQL of this file, @N is noon N days after the first run, and ~ is the schema of Snowflake's views.
const firstState = `
INSERT INTO ~USERS (USER_ID, NAME, CREATED_ON) VALUES (1, 'ANN', @-100), (2, 'BOB', @-100), (3, 'CY', @-100), (4, 'DEE', @-100);
INSERT INTO ~ROLES (ROLE_ID, NAME, ROLE_TYPE, CREATED_ON) VALUES
  (1, 'ACCOUNTADMIN', 'ROLE', @-100), (2, 'ON_CALL', 'ROLE', @-100), (3, 'TEMP', 'ROLE', @-100);
INSERT INTO ~GRANTS_TO_USERS (ROLE, GRANTEE_NAME, CREATED_ON, EXPIRES_ON) VALUES
  ('ACCOUNTADMIN', 'ANN', @-90, NULL), ('ON_CALL', 'BOB', @-80, NULL), ('ACCOUNTADMIN', 'CY', @-70, @-60), ('TEMP', 'DEE', @-50, NULL);
INSERT INTO ~GRANTS_TO_ROLES (PRIVILEGE, GRANTED_ON, NAME, GRANTED_TO, GRANTEE_NAME, CREATED_ON) VALUES
  ('USAGE', 'ROLE', 'ACCOUNTADMIN', 'ROLE', 'ON_CALL', @-75),
  ('USAGE', 'ROLE', 'ACCOUNTADMIN', 'ACCOUNT ROLE', 'TEMP', @-40),
  ('USAGE', 'ROLE', 'SYSADMIN', 'ROLE', 'ACCOUNTADMIN', @-100),
  ('USAGE', 'ROLE', 'READER', 'ROLE', 'PUBLIC', @-5),
  ('SELECT', 'TABLE', 'ORDERS', 'ROLE', 'READER', @-5),
  ('OWNERSHIP', 'ROLE', 'ACCOUNTADMIN', 'ROLE', 'READER', @-5),
  ('USAGE', 'DATABASE_ROLE', 'ACCOUNTADMIN', 'ROLE', 'READER', @-5)`

func TestRoleHoldersOutliveTheViewsOfGrants(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	start := r.Now().Truncate(days.Day).Add(36 * time.Hour)
	r.Pass(start.Sub(r.Now()))
	expand := func(sql string) string {
		return regexp.MustCompile(`~|@-?\d+`).ReplaceAllStringFunc(sql, func(mark string) string {
			if day, err := strconv.Atoi(mark[1:]); err == nil {
				return sqltext.Timestamp(start.Add(time.Duration(day) * days.Day))
			}
			return "SNOWFLAKE.ACCOUNT_USAGE."
		})
	}
	r.Script(expand(firstState))
	r.Script("ALTER ACCOUNT SET TIMESTAMP_INPUT_FORMAT = 'DD/MM/YYYY', DATE_INPUT_FORMAT = 'DD/MM/YYYY'")
	r.Histmig("up", "--with", "security", "--schedule", "0 0 1 * *")

	for day, step := range []struct {
		change string
		adds   map[string]int
	}{
		{"UPDATE ~USERS SET LAST_SUCCESS_LOGIN = @1",
			map[string]int{"USERS": 0, "ROLES": 0, "GRANTS_TO_USERS": 0, "GRANTS_TO_ROLES": 0}},
		{"UPDATE ~GRANTS_TO_USERS SET DELETED_ON = @1 WHERE GRANTEE_NAME = 'ANN'",
			map[string]int{"GRANTS_TO_USERS": 1}},
		{"INSERT INTO ~GRANTS_TO_USERS (ROLE, GRANTEE_NAME, CREATED_ON) SELECT 'ACCOUNTADMIN', 'ANN', @2",
			map[string]int{"GRANTS_TO_USERS": 1}},
		{"DELETE FROM ~GRANTS_TO_ROLES WHERE NAME = 'ORDERS'", map[string]int{"GRANTS_TO_ROLES": 1}},
		{"UPDATE ~USERS SET NAME = 'ROB' WHERE NAME = 'BOB'; UPDATE ~GRANTS_TO_USERS SET GRANTEE_NAME = 'ROB' WHERE GRANTEE_NAME = 'BOB'",
			map[string]int{"USERS": 1, "GRANTS_TO_USERS": 2}},
		{"UPDATE ~ROLES SET DELETED_ON = @5 WHERE NAME = 'TEMP'; DELETE FROM ~GRANTS_TO_ROLES WHERE GRANTEE_NAME = 'TEMP'",
			map[string]int{"ROLES": 1, "GRANTS_TO_ROLES": 1}},
		{"UPDATE ~USERS SET DELETED_ON = @6 WHERE NAME = 'ROB'", map[string]int{"USERS": 1}},
		// Snowflake forgets.
		{"DELETE FROM ~USERS WHERE NAME = 'ROB'; DELETE FROM ~ROLES WHERE NAME = 'TEMP'; DELETE FROM ~GRANTS_TO_USERS WHERE CREATED_ON < @0",
			map[string]int{"USERS": 1, "ROLES": 1, "GRANTS_TO_USERS": 4}},
	} {
		r.Pass(days.Day)
		before := map[string]int{}
		for archive := range step.adds {
			before[archive] = r.Count("SELECT COUNT(*) FROM " + archive)
		}
		r.Script(expand(step.change))
		for archive, want := range step.adds {
			state := r.RunTask("BACKUP_" + archive)
			if got := r.Count("SELECT COUNT(*) FROM "+archive) - before[archive]; got != want || state != "SUCCEEDED" {
				t.Fatalf("on day %d the run of %s %s and added %d versions, want %d", day+1, archive, state, got, want)
			}
		}
	}

	expect := func(condition string, want ...string) {
		t.Helper()
		got := r.Rows(expand(fmt.Sprintf(`SELECT USER_NAME, DATEDIFF(DAY, @0, HELD_FROM), DATEDIFF(DAY, @0, HELD_TO), THROUGH
			FROM ROLE_HOLDERS WHERE %s ORDER BY USER_NAME, HELD_FROM`, condition)))
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", condition, got, want)
		}
	}
	expect("ROLE = 'ACCOUNTADMIN'",
		"ANN|-90|1|NULL", "ANN|2|NULL|NULL", "BOB|-75|5|ON_CALL", "CY|-70|-60|NULL", "DEE|-40|5|TEMP",
		"ROB|5|6|ON_CALL")
	expect("ROLE = 'SYSADMIN' AND USER_NAME = 'BOB'", "BOB|-75|5|ON_CALL > ACCOUNTADMIN")
	expect("ROLE IN ('READER', 'PUBLIC')", "ANN|-5|NULL|PUBLIC", "BOB|-5|5|PUBLIC", "CY|-5|NULL|PUBLIC",
		"DEE|-5|NULL|PUBLIC", "ROB|5|6|PUBLIC")

	// Two roles change places between runs, so for all that the archive knows each held the other for a while.
	r.Script(expand(`DELETE FROM ~GRANTS_TO_ROLES WHERE NAME = 'SYSADMIN';
		INSERT INTO ~GRANTS_TO_ROLES (PRIVILEGE, GRANTED_ON, NAME, GRANTED_TO, GRANTEE_NAME, CREATED_ON)
		SELECT 'USAGE', 'ROLE', 'ACCOUNTADMIN', 'ROLE', 'SYSADMIN', @7`))
	r.RunTask("BACKUP_GRANTS_TO_ROLES")
	expect("USER_NAME = 'ANN' AND HELD_FROM > @0 AND ROLE = 'SYSADMIN'", "ANN|2|8|ACCOUNTADMIN")
}
