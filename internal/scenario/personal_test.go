//go:build cgo

package scenario_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/migrations"
)

func TestAPersonsOwnRowsHoldTheNameOnlyInPersonalColumns(t *testing.T) {
	t.Parallel()
	const name = "ENGINEER_01"
	r := rig.New(t, snowsim.Options{Days: 14, QueriesPerDay: 100})
	r.Script(strings.ReplaceAll(`
		UPDATE SNOWFLAKE.ACCOUNT_USAGE.USERS SET DEFAULT_ROLE = 'ROLE_OF_?', DEFAULT_NAMESPACE = 'USER$?' WHERE NAME = '?';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (USER_NAME, ERROR_MESSAGE) SELECT '?', '? is locked';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (USER_NAME, DATABASE_NAME, QUERY_TEXT) SELECT '?', 'USER$?', '?';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY (SCHEDULED_BY_USER, RETURN_VALUE) SELECT '?', 'for ?';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.SESSIONS (USER_NAME, CLIENT_ENVIRONMENT) SELECT '?', '/home/?';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_ATTRIBUTION_HISTORY (USER_NAME, QUERY_TAG) SELECT '?', 'by ?';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_ROLES (GRANTED_TO, GRANTEE_NAME, TABLE_CATALOG) SELECT 'USER', '?', 'USER$?';
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY (USER_NAME, OBJECTS_MODIFIED)
		SELECT '?', ARRAY_CONSTRUCT(OBJECT_CONSTRUCT('objectDomain', 'Stage', 'objectName', '?'))`, "?", name))
	set := must(migration.Read(migrations.Files, nil))
	set = must(set.Using(set.Optional()...))
	for _, a := range set.Catalog(set.Latest()).Archives {
		own := []string{"FALSE"}
		for _, column := range a.Person {
			test := fmt.Sprintf("%s = '%s'", column, name)
			if condition, ok := a.PersonIf[column]; ok {
				test += " AND " + condition.String()
			}
			own = append(own, test)
		}
		var rest, all []string
		for _, column := range a.Columns {
			if a.IsOwn(column.Name) || column.Name == migration.Extra {
				continue
			}
			holds := fmt.Sprintf("%s::VARCHAR ILIKE '%%%s%%'", column.Name, name)
			all = append(all, holds)
			if !slices.Contains(a.Personal, column.Name) {
				rest = append(rest, holds)
			}
		}
		if len(a.Person) > 0 && r.Count("SELECT COUNT(*) FROM %s WHERE %s", a.Source, strings.Join(own, " OR ")) == 0 {
			t.Errorf("%s has no row of the person to look at", a.Name)
		}
		// Nobody else names this user in the sample, so every row with the name is the user's own.
		left := r.Count("SELECT COUNT(*) FROM %s WHERE %s OR (%s) AND NOT COALESCE(%s, FALSE)",
			a.Source, strings.Join(rest, " OR "), strings.Join(all, " OR "), strings.Join(own, " OR "))
		if left > 0 {
			t.Errorf("an erasure would leave the name in %d rows of %s", left, a.Name)
		}
	}
}
