//go:build cgo

package scenario_test

import (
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

func TestUpAndStatusNeedNoChunk(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	r.BlockChunks(true)
	r.Histmig("up", "--with", "security,cost")
	r.Histmig("status", "--check")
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
