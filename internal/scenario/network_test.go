//go:build cgo

package scenario_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestADeployGoesOnAfterRepliesThatBreakOffHalfway(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 2, QueriesPerDay: 30, Arrow: true})
	write(t, r, "local/1_notes.up.sql",
		"CREATE TABLE {{.Schema}}.NOTES (N INT);\nINSERT INTO {{.Schema}}.NOTES VALUES (1);\n")
	write(t, r, "local/1_notes.down.sql", "DROP TABLE {{.Schema}}.NOTES;\n")
	starts := []string{"SELECT", "SHOW", "CREATE", "UPDATE", "MERGE", "INSERT", "EXECUTE TASK"}
	var broken sync.Map
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		for _, start := range starts {
			if strings.HasPrefix(request.SQL, start) {
				_, before := broken.Swap(start, true)
				return snowsim.Fault{HalfReply: !before || strings.Contains(request.SQL, ".NOTES ")}
			}
		}
		return snowsim.Fault{}
	})
	r.Histmig("up", "--dir", "local")

	repeated := 0
	for _, request := range r.Requests() {
		if request.Retry {
			repeated++
		}
	}
	if notes := r.Count("SELECT COUNT(*) FROM NOTES"); notes != 1 || repeated < len(starts) {
		t.Errorf("the INSERT ran %d times, and %d requests were repeated", notes, repeated)
	}
	r.RequireEqual("LOGIN_HISTORY")
}

// withEveryArchive returns an account with both tracks and the alert, which was installed without a chunk.
func withEveryArchive(t *testing.T) *rig.Rig {
	r := rig.Prepared(t, "every archive", snowsim.Options{Arrow: true}, func(r *rig.Rig) {
		r.Script("CREATE NOTIFICATION INTEGRATION OPS TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('a@example.com')")
		r.BlockChunks(true)
		r.Histmig("up", "--with", "security,cost", "--notify", "ops")
		for _, task := range r.Show("SHOW TASKS", "name") { // an empty archive would be asked about
			r.Rows("INSERT INTO %s (HISTMIG_EXTRA) VALUES (NULL)", strings.TrimPrefix(task, "BACKUP_"))
		}
	})
	r.BlockChunks(true)
	return r
}

func TestAnIdleUpOfEveryArchiveTakes25RequestsAndNoChunk(t *testing.T) {
	t.Parallel()
	r := withEveryArchive(t)
	since := len(r.Requests())
	r.Histmig("up")
	if requests := len(r.Requests()) - since; requests > 25 || len(r.Writes(since)) > 0 {
		t.Errorf("up made %d requests, with these statements:\n%.80q", requests, r.Statements(since))
	}
	r.Histmig("status", "--check")
}

func TestUpAndStatusFetchNoChainThatNamesNobody(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 7, QueriesPerDay: 10, Arrow: true})
	r.Histmig("up", "--to", "1")
	r.Histmig("verify", "--seal")
	since := len(r.Requests())
	r.Histmig("up", "--to", "1")
	r.Exits(3, "status", "--check") // migrations are pending
	for _, sql := range r.Statements(since) {
		if strings.Contains(sql, "HISTMIG_CHAIN") && !strings.Contains(sql, "BOOLOR_AGG") {
			t.Errorf("a chain of a year would come in chunks:\n%s", sql)
		}
	}
	if r.Count("SELECT COUNT(*) FROM HISTMIG_CHAIN") == 0 {
		t.Error("nothing was sealed")
	}
}

func TestALookAtEveryArchiveMissesNoDrift(t *testing.T) {
	t.Parallel()
	r := withEveryArchive(t)
	r.Script(`ALTER TASK BACKUP_USERS SUSPEND;
		ALTER TASK BACKUP_USERS SET QUERY_TAG = 'by hand';
		ALTER TASK BACKUP_USERS RESUME;
		DROP TASK BACKUP_GRANTS_TO_USERS; -- it ends the first page
		CREATE TASK BACKUP_SOMETHING_ELSE AS SELECT 1; -- it lengthens the third
		ALTER TABLE SESSIONS DROP COLUMN CLOSED_REASON`)
	since := len(r.Requests())
	said := r.Exits(1, "up").Stderr
	for _, want := range []string{
		"BACKUP_USERS: differs", "QUERY_TAG", "BACKUP_GRANTS_TO_USERS: missing", "SESSIONS has lost its column CLOSED_REASON",
	} {
		if !strings.Contains(said, want) {
			t.Errorf("up did not say %q:\n%s", want, said)
		}
	}
	isDefinition := func(sql string) bool { return strings.HasPrefix(sql, "CREATE OR ALTER TASK") }
	defined := slices.DeleteFunc(r.Writes(since), func(sql string) bool { return !isDefinition(sql) })
	if len(defined) != 2 {
		t.Errorf("up defined %d tasks, and two had drifted:\n%.80q", len(defined), defined)
	}
}

func TestATaskThatGoesDuringALookHidesNoOthersParameters(t *testing.T) {
	t.Parallel()
	r := withEveryArchive(t)
	var drop sync.Once
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		if strings.HasPrefix(request.SQL, "SHOW PARAMETERS") {
			drop.Do(func() { r.Rows("DROP TASK BACKUP_ROLES") })
		}
		return snowsim.Fault{}
	})
	if script := r.Histmig("up", "--dry-run").Stdout; strings.Count(script, "CREATE OR ALTER TASK") != 1 {
		t.Errorf("up would define more or less than the task that went:\n%.2000s", script)
	}
}

func TestABlockedHostOfLargeResultsIsNamed(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	r.Histmig("up", "--to", "1")
	r.Rows("UPDATE HISTMIG_LOG SET HOLDER = REPEAT('x', 200000)")
	r.Histmig("status")

	r.BlockChunks(true)
	said := r.Exits(1, "status").Stderr
	for _, want := range []string{"cloud storage at 127.0.0.1:", "no answer within 15s", "SYSTEM$ALLOWLIST()"} {
		if !strings.Contains(said, want) || strings.Contains(said, "/results/") {
			t.Errorf("the error lacks %q, or shows the signed URL:\n%s", want, said)
		}
	}
}
