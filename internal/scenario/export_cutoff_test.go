//go:build cgo

package scenario_test

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func files(t *testing.T, dir string) (names []string) {
	t.Helper()
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil // a folder that is not there yet has no files
	})
	return names
}

// cuts takes half of its sample from what follows the look and the lock, which other commands share.
func cuts(statements []string) []rig.Cut {
	shared := slices.IndexFunc(statements, func(sql string) bool { return strings.HasPrefix(sql, "LIST") })
	picked := rig.Cuts(shared, 1)
	for _, cut := range rig.Cuts(len(statements)-shared, 1) {
		picked = append(picked, rig.Cut{Statement: shared + cut.Statement, AfterRun: cut.AfterRun})
	}
	return picked
}

func (a exporter) requireLogins() {
	a.t.Helper()
	const query = "SELECT EVENT_ID, EVENT_TIMESTAMP, USER_NAME FROM %sLOGIN_HISTORY ORDER BY 1"
	if got, want := a.Rows(query, ""), a.Rows(query, "SNOWFLAKE.ACCOUNT_USAGE."); !slices.Equal(got, want) {
		a.t.Errorf("the archive's %d rows are not the view's %d", len(got), len(want))
	}
}

// One account serves every cut, each with a path of its own.
func TestCutOffExportConvergesOnRerun(t *testing.T) {
	t.Parallel()
	a := sealedLogins(t)
	mark := len(a.Requests())
	whole := a.transfer(0, "export")
	sent, strays := a.Steps(mark), 0
	beforeManifest := rig.Cut{Statement: 1 +
		slices.IndexFunc(sent, func(sql string) bool { return strings.Contains(sql, "SINGLE") })}
	for i, cut := range append(cuts(sent), beforeManifest) {
		command, folder := []string{"export", "--stage", vault + strconv.Itoa(i)}, a.folder()+strconv.Itoa(i)
		t.Logf("%s: %.100s", cut, a.CutOff(cut, command...))
		left := files(t, folder)
		rerun := a.Histmig(command...)
		checked := a.checkOffline(0, folder, "--head", a.head())
		if slices.Contains(left, "manifests/000001.json") {
			left = nil
		}
		strays += len(left)
		if checked.Archives[0].Rows != whole.Rows || !slices.Equal(checked.Stray, left) {
			t.Errorf("%s: %d rows of %d count, and the strays are %q, not %q", cut, checked.Archives[0].Rows,
				whole.Rows, checked.Stray, left)
		}
		for _, name := range left {
			if !strings.Contains(rerun.Stderr, name) {
				t.Errorf("%s: the rerun did not name %s", cut, name)
			}
		}
	}
	if strays == 0 {
		t.Error("no cut left a stray file")
	}
}

func TestCutOffRestoreConvergesOnRerun(t *testing.T) {
	t.Parallel()
	lost := sealedLogins(t)
	lost.transfer(0, "export")
	next := newExporter(t, lost.bucket, 0)
	next.installLogins()
	undisturbed := exporter{Rig: next.Copy(t), t: t}
	want := undisturbed.transfer(0, "restore").Head.Sequence
	next.EachCut(t, cuts(undisturbed.Steps(0)), []string{"restore", "--stage", vault}, func(t *testing.T, r *rig.Rig) {
		again := exporter{Rig: r, t: t}
		if got := again.transfer(0, "restore").Head.Sequence; got < want || got > want+1 {
			t.Errorf("the chain has %d entries, and %d after one whole run", got, want)
		}
		again.requireSame(lost, "LOGIN_HISTORY", "EVENT_TIMESTAMP", days.DateOf(r.Now()))
		r.Histmig("verify", "--head", lost.head())
	})
}

// before runs something when histmig first sends a statement that starts so.
func (a exporter) before(start string, interfere func()) {
	var once sync.Once
	a.Intercept(func(request snowsim.Request) snowsim.Fault {
		if strings.HasPrefix(request.SQL, start) {
			once.Do(interfere)
		}
		return snowsim.Fault{}
	})
}

func TestARowThatArrivesDuringAnExportStaysOutOfIt(t *testing.T) {
	t.Parallel()
	a := sealedLogins(t)
	sealed := a.Count("SELECT COUNT(*) FROM LOGIN_HISTORY")
	a.Script(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP) SELECT -1, MAX(EVENT_TIMESTAMP) FROM LOGIN_HISTORY`)
	newest := days.DateOf(a.Now().Add(-240 * days.Day / 24)).Time().Format("2006-01")
	a.before("COPY INTO '@"+vault+"/LOGIN_HISTORY/"+newest, func() { a.RunTask("BACKUP_LOGIN_HISTORY") })
	exported := a.transfer(0, "export")
	if now := a.Count("SELECT COUNT(*) FROM LOGIN_HISTORY"); exported.Rows != int64(sealed) || now != sealed+1 {
		t.Errorf("%d rows were sealed, %d exported, and %d are there now", sealed, exported.Rows, now)
	}
	a.checkOffline(0, a.folder(), "--head", a.head(), "--strict")
}

func TestATaskThatRunsDuringARestoreDoublesNoRow(t *testing.T) {
	t.Parallel()
	a := sealedLogins(t)
	a.transfer(0, "export")
	a.Script("DELETE FROM LOGIN_HISTORY")
	a.before("MERGE INTO AUDIT.HISTORY.LOGIN_HISTORY", func() { a.RunTask("BACKUP_LOGIN_HISTORY") })
	a.transfer(0, "restore")
	a.requireLogins()
}

func TestExportsAndRestoresAndDeploysAtOnceTakeTurns(t *testing.T) {
	t.Parallel()
	a := sealedLogins(t)
	race := func(command string) {
		processes := []*rig.Process{a.Start(command, "--stage", vault), a.Start("up", "1"),
			a.Start(command, "--stage", vault)}
		for _, p := range processes {
			if out := p.Wait(); out.Code != 0 {
				t.Fatalf("exit %d in a race of %s:\n%s", out.Code, command, out.Stderr)
			}
		}
	}
	race("export")
	if checked := a.checkOffline(0, a.folder(), "--head", a.head(), "--strict"); len(checked.Replaced) > 0 {
		t.Errorf("days were written twice: %q", checked.Replaced)
	}
	a.Script("DELETE FROM LOGIN_HISTORY WHERE EVENT_ID % 3 = 0")
	race("restore")
	a.requireLogins()
	a.Histmig("verify", "--head", a.head())
}

func TestThePreviewsShowWhatIsSent(t *testing.T) {
	t.Parallel()
	lost := sealedLogins(t)
	const (
		data     = `^COPY INTO '[^']*/LOGIN_HISTORY/`
		entry    = `^MERGE INTO \S+HISTMIG_CHAIN`
		manifest = `^COPY INTO '[^']*/manifests/`
	)
	mark := len(lost.Requests())
	lost.RequirePreviewedBut(entry+"|"+manifest, "export", "--stage", vault) // these name the files that were written
	lost.RequireInTurn(mark, data, entry, manifest)
	next := newExporter(t, lost.bucket, 0)
	next.installLogins()
	next.RequirePreviewed("restore", "--stage", vault)
	next.requireSame(lost, "LOGIN_HISTORY", "EVENT_TIMESTAMP", days.DateOf(lost.Now()))
}
