//go:build cgo

package scenario_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

var (
	approve = []string{"verify", "--head", "head.json", "--write-head", "head.json", "--accept", "agreed"}
	seal    = []string{"verify", "--fix", "--seal", "--write-head", "head.json"}
	erase   = []string{"erase", "--user", "jane", "--reason", "a request", "--drop-data", "--yes"}
	expire  = []string{"expire", "--keep", "1y", "--reason", "the policy", "--drop-data", "--yes"}
)

func sealed(t *testing.T) *rig.Rig {
	t.Helper()
	return rig.Prepared(t, "sealed", snowsim.Options{Arrow: true}, func(r *rig.Rig) {
		stageTwoUsers(r)
		r.Histmig(seal...)
	})
}

// aged has one day of rows that is over a year old.
func aged(t *testing.T) *rig.Rig {
	t.Helper()
	r := sealed(t)
	r.Pass(350 * days.Day)
	return r
}

// outcome is what the commands leave, but for times.
func outcome(r *rig.Rig) []string {
	return slices.Concat(
		r.Rows("SELECT EVENT_ID, USER_NAME, CLIENT_IP FROM LOGIN_HISTORY ORDER BY 1"),
		r.Rows("SELECT QUERY_ID, USER_NAME, QUERY_TEXT FROM QUERY_HISTORY ORDER BY 1"),
		r.Rows("SELECT PARSE_JSON(ENTRY):kind::VARCHAR, PARSE_JSON(ENTRY):archive::VARCHAR FROM HISTMIG_CHAIN ORDER BY SEQUENCE_NUMBER"))
}

// requireSameCustody kills the command, runs it again, and compares with a run that nothing disturbed. The sample
// always holds the moment after the chain has been written.
func requireSameCustody(t *testing.T, prepare func(*testing.T) *rig.Rig, command []string) {
	t.Parallel()
	before := prepare(t)
	undisturbed := before.Copy(t)
	undisturbed.Histmig(command...)
	want, sent := outcome(undisturbed), undisturbed.Steps(0)
	cuts := rig.Cuts(len(sent), 1)
	recorded := rig.Cut{AfterRun: true, Statement: 1 + slices.IndexFunc(sent,
		func(sql string) bool { return strings.HasPrefix(sql, "MERGE INTO AUDIT.HISTORY.HISTMIG_CHAIN") })}
	if !slices.Contains(cuts, recorded) {
		cuts = append(cuts, recorded)
	}
	before.EachCut(t, cuts, command, func(t *testing.T, r *rig.Rig) {
		r.Histmig(command...)
		if got := outcome(r); !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		r.Histmig(append(approve, "--strict")...)
	})
}

func TestCutOffSealConvergesOnRerun(t *testing.T) {
	requireSameCustody(t, func(t *testing.T) *rig.Rig {
		r := staged(t)
		r.Script("DELETE FROM LOGIN_HISTORY WHERE EVENT_ID = 1; UPDATE QUERY_HISTORY SET QUERY_TEXT = NULL")
		return r
	}, seal)
}

func TestCutOffEraseConvergesOnRerun(t *testing.T) { requireSameCustody(t, sealed, erase) }

func TestCutOffExpireConvergesOnRerun(t *testing.T) { requireSameCustody(t, aged, expire) }

func TestCommandsStartedTogetherWithUpTakeTurns(t *testing.T) {
	t.Parallel()
	r := aged(t)
	var running []*rig.Process
	for _, command := range [][]string{erase, expire, {"verify", "--seal"}, {"up", "--to", "2", "--overlap", "9d"}} {
		running = append(running, r.Start(command...))
	}
	for _, process := range running {
		if out := process.Wait(); out.Code != 0 {
			t.Errorf("exit %d:\n%s", out.Code, out.Stderr)
		}
	}
	want := []string{"3|[erased]", "4|JOE", "5|[erased]"}
	if got := r.Rows("SELECT EVENT_ID, USER_NAME FROM LOGIN_HISTORY ORDER BY 1"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	r.Histmig(approve...)
}

// The task brings a late row to a sealed day after the command has read that day, and before it writes.
func TestATaskThatRunsInTheMiddleRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{erase, expire, {"verify", "--seal"}} {
		t.Run(command[0], func(t *testing.T) {
			t.Parallel()
			r := aged(t)
			var once sync.Once
			arrived, ran := make(chan struct{}), make(chan struct{})
			r.Intercept(func(request snowsim.Request) snowsim.Fault {
				if strings.HasPrefix(request.SQL, "MERGE INTO AUDIT.HISTORY.HISTMIG_CHAIN") {
					once.Do(func() { close(arrived) })
					<-ran
				}
				return snowsim.Fault{}
			})
			process := r.Start(command...)
			<-arrived
			r.Script("INSERT INTO " + view +
				"LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME) SELECT 6, EVENT_TIMESTAMP, 'JOE' FROM LOGIN_HISTORY WHERE EVENT_ID = 3;" +
				"INSERT INTO " + view +
				"LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME) SELECT 7, EVENT_TIMESTAMP, 'JANE' FROM LOGIN_HISTORY WHERE EVENT_ID = 3")
			r.RunTask("BACKUP_LOGIN_HISTORY")
			close(ran)
			if out := process.Wait(); out.Code != 0 ||
				r.Count("SELECT COUNT(*) FROM LOGIN_HISTORY WHERE EVENT_ID > 5") != 2 {
				t.Fatalf("exit %d:\n%s", out.Code, out.Stderr)
			}
			r.Histmig(approve...)
		})
	}
}

func TestAPreviewPrintsWhatTheRunSends(t *testing.T) {
	t.Parallel()
	r := staged(t)
	r.RequirePreviewed("verify", "--seal")
	r.Pass(350 * days.Day)
	mark := len(r.Requests())
	r.RequirePreviewed(erase...)
	r.RequireInTurn(mark, `^MERGE INTO \S+HISTMIG_CHAIN`, `^UPDATE \S+_HISTORY`)
	r.RequirePreviewed(expire...)
}
