//go:build cgo

package scenario_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/audit/evidence"
	"histmig/internal/command/deploy"
	"histmig/internal/command/status"
	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/settings"
	"histmig/internal/snowsim"
)

const (
	firstFixtures  = "testdata/release/0c7088a/"
	secondFixtures = "testdata/release/bc58078/"
	// secondStage is where the second release exported to, and secondExport the folder that holds that path.
	secondStage  = "AUDIT.PUBLIC.VAULT/prod"
	secondExport = "stages/" + secondStage
)

// When each release left its account. The fixtures' rows are dated just before.
var (
	firstLeftAt    = time.Date(2026, time.December, 29, 12, 0, 0, 0, time.UTC)
	secondLeftAt   = time.Date(2026, time.December, 16, 12, 0, 0, 0, time.UTC)
	restoredLeftAt = secondLeftAt.Add(12 * days.Day)
)

func fixture(path string) string { return string(must(os.ReadFile(path))) }

// firstRelease returns an account as 0c7088a left it: the four core archives with two sealed rows each, their tasks
// with that release's bodies, an overlap of 21d, the zone UTC, and a local migration in $HISTMIG_DIR. Its views are
// empty.
func firstRelease(t *testing.T) *rig.Rig {
	t.Helper()
	r := rig.New(t, snowsim.Options{Start: firstLeftAt, Arrow: true})
	writeNotesMigration(t, r)
	r.Script(fixture(firstFixtures + "stored.sql"))
	r.Pass(0)
	r.Vars = append(r.Vars, "HISTMIG_DIR=local")
	return r
}

func writeNotesMigration(t *testing.T, r *rig.Rig) {
	write(t, r, "local/1_notes.up.sql", "CREATE TABLE IF NOT EXISTS {{.Schema}}.NOTES (N INT);\n")
	write(t, r, "local/1_notes.down.sql", "{{if .DropData}}DROP TABLE IF EXISTS {{.Schema}}.NOTES;{{end}}\n")
}

// secondRelease returns the account OLD as bc58078 left it, with the default schedule and zone. It has both tracks,
// the local archives EVENTS and KEYS in $HISTMIG_DIR, an alert, and a pause of TASK_HISTORY. Its tasks have that
// release's bodies and no past runs, and its views hold the rows that were copied. JANE was erased and the oldest days
// expired between earlier-head.json and head.json, and the export at secondStage goes with head.json.
func secondRelease(t *testing.T) *rig.Rig {
	t.Helper()
	return leftBySecondRelease(t, "OLD", secondLeftAt, "account.sql")
}

// secondReleaseRestored returns the account NEW, into which bc58078 restored that export. It had rows of its own on
// the same days and with the same ids, and sealed them together under restored-head.json.
func secondReleaseRestored(t *testing.T) *rig.Rig {
	t.Helper()
	r := leftBySecondRelease(t, "NEW", restoredLeftAt, "restored.sql")
	// No account is without roles and grants, and a snapshot's task fails on a view that has gone blank.
	r.Script(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ROLES (ROLE_ID, NAME, ROLE_TYPE) VALUES (900, 'OPS', 'ROLE');
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_USERS (ROLE, GRANTEE_NAME) VALUES ('OPS', 'NINA');
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_ROLES (PRIVILEGE, GRANTEE_NAME) VALUES ('MONITOR', 'OPS')`)
	return r
}

func leftBySecondRelease(t *testing.T, account string, leftAt time.Time, rows string) *rig.Rig {
	t.Helper()
	r := secondSetUp(t, snowsim.Options{Account: account, Start: leftAt})
	copyFolder(t, secondFixtures+"files", r.Dir)
	copyFolder(t, secondFixtures+"export", filepath.Join(r.Dir, secondExport))
	r.Script(fixture(secondFixtures+"objects.sql") + fixture(secondFixtures+rows))
	return r
}

// secondSetUp returns an account with a stage, an integration and two further views, in which histmig has not run.
func secondSetUp(t *testing.T, options snowsim.Options) *rig.Rig {
	t.Helper()
	dir := t.TempDir()
	options.Stages, options.Arrow = filepath.Join(dir, "stages"), true
	r := rig.New(t, options)
	r.Dir = dir
	r.Vars = append(r.Vars, "HISTMIG_DIR=local")
	copyFolder(t, secondFixtures+"local", filepath.Join(dir, "local"))
	r.Script(fixture(secondFixtures + "setup.sql"))
	return r
}

func copyFolder(t *testing.T, from, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	r := firstRelease(t)
	before := rig.Result[status.Status](r, 0, "status")
	overlap := settings.Setting{Name: "overlap", Value: "21d"}
	if before.Version[migration.Local] != 1 || !slices.Contains(before.Settings, overlap) {
		t.Errorf("status reads version %v, and the settings %v", before.Version, before.Settings)
	}
	deployed := upgrade(t, r)
	r.Histmig("status", "--check")
	comments := r.Show("SHOW TABLES LIKE 'HISTMIG_SETTINGS'", "comment")
	if len(deployed.Settings) > 0 || comments[0] != "histmig ledger, format 3" {
		t.Errorf("up changed the settings %v, and left %v", deployed.Settings, comments)
	}
	for _, a := range rig.Result[verify.Result](r, 0, "verify").Archives {
		if len(a.Spans) == 0 || a.Spans[0].Verdict != evidence.MatchesSeal {
			t.Errorf("the seals of %s give %v", a.Name, a.Spans)
		}
	}
	r.Rows("UPDATE COPY_HISTORY SET COPY_HISTORY_ID = SHA2(COPY_HISTORY_ID)")
	r.Exits(3, "verify")

	r.Rows("INSERT INTO NOTES VALUES (1)")
	r.Vars = append(r.Vars, "HISTMIG_DIR=")
	r.Histmig("down", "--local", "--to", "0")
	if n := r.Count("SELECT COUNT(*) FROM NOTES"); n != 1 {
		t.Errorf("the rollback left %d rows", n)
	}
}

// upgrade runs up twice, and fails unless each task that runs is redefined just once.
func upgrade(t *testing.T, r *rig.Rig) deploy.Result {
	t.Helper()
	since := len(r.Requests())
	deployed := rig.Result[deploy.Result](r, 0, "up")
	r.Histmig("up")
	sent := strings.Join(r.Statements(since), "\n")
	for _, a := range deployed.Archives {
		definitions := strings.Count(sent, "CREATE OR ALTER TASK AUDIT.HISTORY."+a.Task.String()+"\n")
		if a.TaskState == "started" && definitions != 1 {
			t.Errorf("the task of %s was defined %d times", a.Name, definitions)
		}
	}
	return deployed
}

// archivedRows returns a query of each archive's present columns, and what it gives.
func archivedRows(r *rig.Rig) map[string][]string {
	rows := map[string][]string{}
	for _, table := range r.Show("SHOW TABLES", "name") {
		if !strings.HasPrefix(table, "HISTMIG_") {
			query := "SELECT " + strings.Join(r.Columns(table), ", ") + " FROM " + table
			rows[query] = r.Rows(query)
		}
	}
	return rows
}

func requireRowsKept(t *testing.T, r *rig.Rig, before map[string][]string) {
	t.Helper()
	for query, want := range before {
		got := r.Rows(query)
		for _, row := range want {
			if !slices.Contains(got, row) {
				t.Errorf("%s no longer gives %s", query, row)
			}
		}
	}
}

func TestWhatTheSecondReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	r := secondRelease(t)
	rows := archivedRows(r)
	r.Histmig("verify", "--head", "head.json")

	r.BlockChunks(true)
	upgrade(t, r)
	r.BlockChunks(false)
	requireRowsKept(t, r, rows)
	after := rig.Result[status.Status](r, 0, "status", "--check")
	if len(after.Archives) != 18 || after.Alert == nil {
		t.Errorf("status has %d archives, and the alert %v", len(after.Archives), after.Alert)
	}
	for _, a := range after.Archives {
		if paused := a.Pause != nil; paused != (a.Name == "TASK_HISTORY") {
			t.Errorf("%s has the pause %v", a.Name, a.Pause)
		}
	}

	// The views still show JANE, and nothing may bring her back.
	r.Histmig("verify", "--fix", "--seal", "--head", "head.json")
	if got := r.Rows("SELECT USER_NAME FROM LOGIN_HISTORY WHERE EVENT_ID < 3"); !slices.Equal(got,
		[]string{"[erased]"}) {
		t.Errorf("the expired login and the erased one give %v", got)
	}
	r.Rows("UPDATE STORAGE_USAGE SET STAGE_BYTES = STAGE_BYTES + 1")
	r.Exits(3, "verify", "--head", "head.json")
}

func TestTheSecondReleasesExportIsCheckedAndRestored(t *testing.T) {
	t.Parallel()
	r := secondRelease(t)
	r.Histmig("verify", "--export", secondExport, "--head", "head.json", "--strict")

	rows := archivedRows(r)
	r.Script("DELETE FROM QUERY_HISTORY; DELETE FROM ACCESS_HISTORY; DELETE FROM USERS; DELETE FROM EVENTS")
	r.Histmig("up", "--no-start")
	r.Histmig("restore", "--stage", secondStage, "--head", "head.json")
	requireRowsKept(t, r, rows)
}

func TestASchemaThatTheSecondReleaseMixedOpensWhole(t *testing.T) {
	t.Parallel()
	r := secondReleaseRestored(t)
	rows := archivedRows(r)
	if n := r.Count("SELECT COUNT(DISTINCT NAME) FROM USERS WHERE USER_ID = 5"); n != 2 {
		t.Fatalf("%d users have the id that the two accounts share", n)
	}
	r.Histmig("up")
	requireRowsKept(t, r, rows)
	r.Histmig("status", "--check")
	r.Histmig("verify", "--head", "restored-head.json")
	r.Rows("DELETE FROM LOGIN_HISTORY WHERE USER_NAME = '[erased]'")
	r.Exits(3, "verify", "--head", "restored-head.json")
}
