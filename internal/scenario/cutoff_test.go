//go:build cgo

package scenario_test

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"histmig/internal/command/deploy"
	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

var small = snowsim.Options{Days: 1, QueriesPerDay: 30, Arrow: true}

func smallAccount(t *testing.T) *rig.Rig {
	t.Helper()
	return rig.Prepared(t, "empty", small, func(*rig.Rig) {})
}

func installed(t *testing.T) *rig.Rig {
	t.Helper()
	return rig.Prepared(t, "installed", small, func(r *rig.Rig) { r.Histmig("up") })
}

func watched(t *testing.T) *rig.Rig {
	t.Helper()
	return rig.Prepared(t, "watched", small, func(r *rig.Rig) {
		r.Script(createOps)
		r.Histmig("up", "--notify", "ops")
	})
}

// requireConvergence kills the command at each cut, runs it again, and compares with a run that nothing disturbed.
func requireConvergence(t *testing.T, sample int, before *rig.Rig, archives []string, command ...string) {
	t.Helper()
	undisturbed := before.Copy(t)
	undisturbed.Histmig(command...)
	want := undisturbed.Shape()
	before.EachCut(t, rig.Cuts(len(undisturbed.Steps(0)), sample), command, func(_ *testing.T, r *rig.Rig) {
		r.Histmig(command...)
		r.RequireShape(want)
		for _, archive := range archives {
			r.RequireEqual(archive, "BIND_VALUES", rig.LaterColumns) // the shape has the columns
		}
	})
}

func TestCutOffInstallConvergesOnRerun(t *testing.T) {
	t.Parallel()
	requireConvergence(t, 3, smallAccount(t), rig.Archives(), "up", "--schedule", "0 3 * * *", "--slice-rows", "200")
}

func TestCutOffRedeployConvergesOnRerun(t *testing.T) {
	t.Parallel()
	requireConvergence(t, 1, installed(t), rig.Archives(), "up", "--overlap", "7d")
}

func TestCutOffRollbackConvergesOnRerun(t *testing.T) {
	t.Parallel()
	requireConvergence(t, 2, installed(t), rig.Archives()[:3], "down", "--to", "3", "--drop-data", "--yes")
}

const createOps = "CREATE NOTIFICATION INTEGRATION OPS TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ops@example.com')"

func TestCutOffPauseConvergesOnRerun(t *testing.T) {
	t.Parallel()
	requireConvergence(t, 1, watched(t), rig.Archives(), "pause", "--reason", "a move")
}

func TestCutOffResumeConvergesOnRerun(t *testing.T) {
	t.Parallel()
	r := watched(t)
	r.Histmig("pause", "--reason", "a move")
	r.Script(newLogin)
	requireConvergence(t, 1, r, rig.Archives(), "resume")
}

const newLogin = "INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP) SELECT -1, CURRENT_TIMESTAMP()"

func TestCutOffFurtherTrackConvergesOnRerun(t *testing.T) {
	t.Parallel()
	requireConvergence(t, 1, installed(t), []string{"WAREHOUSE_METERING_HISTORY"}, "up", "--with", "cost", "--without",
		"copy_history")
}

func TestCutOffNotifyConvergesOnRerun(t *testing.T) {
	t.Parallel()
	r := installed(t)
	r.Script(createOps)
	requireConvergence(t, 1, r, nil, "up", "--notify", "ops")
}

func TestCutOffRollbackFromKeptFilesConvergesOnRerun(t *testing.T) {
	t.Parallel()
	r := smallAccount(t)
	for _, name := range []string{"1_a", "2_b"} {
		write(t, r, "local/"+name+".up.sql", "CREATE VIEW IF NOT EXISTS {{.Schema}}.V"+name+" AS SELECT 1 AS N")
		write(t, r, "local/"+name+".down.sql", "DROP VIEW IF EXISTS {{.Schema}}.V"+name)
	}
	r.Histmig("up", "--dir", "local")
	requireConvergence(t, 1, r, nil, "down", "--local", "--to", "0")
}

// The up has looked, and found a task to start, before the pause takes the lock.
func TestAPauseThatOvertakesAnUpHolds(t *testing.T) {
	t.Parallel()
	r := installed(t)
	r.Script("ALTER TASK BACKUP_LOGIN_HISTORY SUSPEND")
	var held atomic.Bool
	looked, paused := make(chan struct{}), make(chan struct{})
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		if strings.Contains(request.SQL, "HISTMIG_LOCK") && held.CompareAndSwap(false, true) {
			close(looked)
			<-paused
		}
		return snowsim.Fault{}
	})
	up := r.Start("up", "--overlap", "7d")
	<-looked
	pause := r.Start("pause", "login_history", "--reason", "a move").Wait()
	close(paused)
	out := up.Wait()
	state := r.Show("SHOW TASKS LIKE 'BACKUP_LOGIN_HISTORY'", "state")
	if pause.Code != 0 || out.Code != 0 || state[0] != "suspended" ||
		!strings.Contains(out.Stderr, "LOGIN_HISTORY is left suspended") {
		t.Errorf("the task is %s after:\n%s\n%s", state, pause.Stderr, out.Stderr)
	}
	r.Script(newLogin)
	r.Histmig("resume")
	r.RequireEqual("LOGIN_HISTORY")
	r.Histmig("status", "--check", "--strict")
}

func TestASignalAbortsTheStatementInSnowflake(t *testing.T) {
	t.Parallel()
	r := smallAccount(t)
	write(t, r, "local/1_slow.up.sql", "SELECT SYSTEM$WAIT(600)")
	write(t, r, "local/1_slow.down.sql", "")
	arrived := make(chan struct{})
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		if strings.Contains(request.SQL, "SYSTEM$WAIT") {
			close(arrived)
		}
		return snowsim.Fault{}
	})
	process := r.Start("up", "--dir", "local")
	<-arrived
	if err := process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	out := process.Wait()
	aborted := slices.ContainsFunc(r.Requests(),
		func(request snowsim.Request) bool { return request.Kind == snowsim.KindAbort })
	if held := r.Count("SELECT COUNT(TOKEN) FROM HISTMIG_LOCK"); out.Code != 1 || !aborted || held != 0 {
		t.Errorf("exit %d, statement aborted %v, locks held %d:\n%s", out.Code, aborted, held, out.Stderr)
	}
}

func TestEightFirstDeploysAtOnceRunEachMigrationOnce(t *testing.T) {
	t.Parallel()
	r := smallAccount(t)
	var deploys []*rig.Process
	for range 8 {
		deploys = append(deploys, r.Start("up"))
	}
	for i, process := range deploys {
		if out := process.Wait(); out.Code != 0 {
			t.Errorf("deploy %d exited %d:\n%s", i, out.Code, out.Stderr)
		}
	}
	sent := map[string]bool{}
	for _, sql := range r.Writes(0) {
		if sent[sql] && !strings.Contains(sql, "HISTMIG_LOCK") && !strings.Contains(sql, "histmig ledger") {
			t.Errorf("sent twice: %.100s", sql)
		}
		sent[sql] = true
	}
	again := rig.Result[deploy.Result](r, 0, "up")
	if entries := r.Count("SELECT COUNT(*) FROM HISTMIG_LOG"); again.Changed ||
		entries != again.To[migration.Embedded] {
		t.Errorf("the log has %d entries at version %d, and a ninth deploy changed something: %v", entries,
			again.To[migration.Embedded], again.Changed)
	}
	for _, archive := range rig.Archives() {
		r.RequireEqual(archive, "BIND_VALUES")
	}
}
