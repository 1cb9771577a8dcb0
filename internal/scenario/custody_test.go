//go:build cgo

package scenario_test

import (
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const view = "SNOWFLAKE.ACCOUNT_USAGE."

// rarely is a schedule that lets years pass cheaply.
const rarely = "0 0 1 1,7 *"

// staged is an account whose views hold only two users' logins and queries, on three days.
func staged(t *testing.T) *rig.Rig {
	t.Helper()
	return rig.Prepared(t, "staged", snowsim.Options{Arrow: true}, stageTwoUsers)
}

func stageTwoUsers(r *rig.Rig) {
	const rows = " FROM VALUES (1, 20, 'JANE'), (2, 20, 'JOE'), (3, 10, 'JANE'), (4, 10, 'JOE'), (5, 1, 'JANE');"
	r.Script("INSERT INTO " + view + "LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME, CLIENT_IP)" +
		" SELECT column1, DATEADD(DAY, -column2, CURRENT_TIMESTAMP()), column3, '192.0.2.' || column1" + rows +
		"INSERT INTO " + view + "QUERY_HISTORY (QUERY_ID, END_TIME, USER_NAME, QUERY_TEXT)" +
		" SELECT 'q' || column1, DATEADD(DAY, -column2, CURRENT_TIMESTAMP()), column3, 'SELECT ' || column1" + rows)
	r.Histmig("up", "--to", "2", "--schedule", rarely)
}
