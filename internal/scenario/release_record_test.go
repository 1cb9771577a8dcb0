//go:build cgo

package scenario_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/internal/snowsim/sample"
)

var release = flag.String("release", "", "write a release's fixtures anew from this binary of it")

func saveFixture(t *testing.T, path, about string, lines []string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(about+strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func needRelease(t *testing.T) {
	if *release == "" {
		t.Skip("-release names no binary")
	}
}

// keptColumns are those that the first release's rows have values in.
var keptColumns = map[string]string{
	"LOGIN_HISTORY": "EVENT_ID, EVENT_TIMESTAMP, USER_NAME",
	"QUERY_HISTORY": "QUERY_ID, END_TIME, QUERY_TEXT",
	"COPY_HISTORY":  "COPY_HISTORY_ID, LAST_LOAD_TIME, FILE_NAME, TABLE_ID",
	"TASK_HISTORY":  "TASK_HISTORY_ID, COMPLETED_TIME, NAME, RUN_ID",
}

const firstSourceRows = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME)
VALUES (1, %[1]s, 'LOADER'), (2, %[2]s, 'ANALYST');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID, END_TIME, QUERY_TEXT)
VALUES ('q1', %[1]s, 'SELECT 1'), ('q2', %[2]s, 'SELECT 2');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY (LAST_LOAD_TIME, FILE_NAME, TABLE_ID)
VALUES (%[1]s, 'a.csv', 7), (%[2]s, 'b.csv', 7);
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY (COMPLETED_TIME, NAME, RUN_ID)
VALUES (%[1]s, 'LOAD', 1), (%[2]s, 'LOAD', 2)`

// The fixture is what the release sent. Its loads read the views, so the rows that they wrote stand in for them.
func TestRecordWhatTheFirstReleaseStores(t *testing.T) {
	needRelease(t)
	r := rig.New(t, snowsim.Options{Start: firstLeftAt.Add(-time.Hour), Arrow: true})
	r.Program = *release
	writeNotesMigration(t, r)
	r.Script(fmt.Sprintf(firstSourceRows, instant(r.Now().Add(-6*days.Day)), instant(r.Now().Add(-5*days.Day))))
	r.Histmig("up", "--dir", "local", "--overlap", "21d", "--timezone", "UTC")
	r.Histmig("verify", "--seal", "--dir", "local")
	var lines []string
	for _, sql := range r.Writes(0) {
		if !strings.Contains(sql, " AS archived") || strings.HasPrefix(sql, "CREATE") {
			lines = append(lines, sql+";")
		}
	}
	for _, archive := range rig.Archives() {
		lines = append(lines, dumpRows(t, r, archive, "SELECT "+keptColumns[archive]+" FROM "+archive)...)
	}
	const about = "-- What the first release sent to install and seal an account, and the rows that it copied.\n"
	saveFixture(t, firstFixtures+"stored.sql", about, lines)
}

const (
	rowsToExpire = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME) VALUES (1, %[1]s, 'JOE');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.KEYS VALUES (1, 'first')`

	rowsToErase = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME, CLIENT_IP)
VALUES (2, %[1]s, 'JANE', '192.0.2.2');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.USERS (USER_ID, CREATED_ON, NAME, LOGIN_NAME, EMAIL)
VALUES (5, %[1]s, 'JOE', 'JOE', NULL), (6, %[1]s, 'JANE', 'JANE', 'jane@example.com');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.EVENTS VALUES (%[1]s, 'resume', 'JANE'), (%[1]s, 'suspend', 'JOE');
UPDATE SNOWFLAKE.ACCOUNT_USAGE.KEYS SET HOLDER = 'second'`

	// The runs of histmig's own tasks would repeat each body several times over.
	shortenRuns = `
UPDATE SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY SET QUERY_TEXT = 'BODY' WHERE NAME LIKE 'BACKUP%';
UPDATE TASK_HISTORY SET QUERY_TEXT = 'BODY' WHERE NAME LIKE 'BACKUP%'`

	rowsToCollide = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME)
SELECT 2, DATEADD(MINUTE, 1, %[1]s::TIMESTAMP_LTZ), 'NINA';
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.USERS (USER_ID, CREATED_ON, NAME, LOGIN_NAME) VALUES (5, %[1]s, 'NINA', 'NINA');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.KEYS VALUES (1, 'another')`
)

// The fixtures are the state that the release left, since what it sent depends on the time at which it is sent.
func TestRecordWhatTheSecondReleaseStores(t *testing.T) {
	t.Parallel()
	needRelease(t)
	busyAt := secondLeftAt.Add(-10 * days.Day)
	janeAt := instant(busyAt.Add(-days.Day))
	old := recordOldAccount(t, busyAt, janeAt)

	restored := secondSetUp(t, snowsim.Options{Account: "NEW", Start: secondLeftAt})
	restored.Program = *release
	copyFolder(t, filepath.Join(old.Dir, secondExport), filepath.Join(restored.Dir, secondExport))
	restored.Script(fmt.Sprintf(rowsToCollide, janeAt))
	restored.Histmig("up", "--with", "security,cost", "--notify", "ops")
	head := filepath.Join(old.Dir, "head.json")
	restored.Histmig("restore", "--stage", secondStage, "--head", head)
	restored.Pass(restoredLeftAt.Sub(restored.Now()) - time.Hour)
	restored.Script(shortenRuns)
	restored.Histmig("verify", "--seal", "--head", head, "--write-head", filepath.Join(old.Dir, "restored-head.json"))

	objects := dumpObjects(old)
	if !slices.Equal(objects, dumpObjects(restored)) {
		t.Fatal("the two accounts cannot share one file of objects")
	}
	const about = "-- What bc58078 left in an account, as its own binary wrote it. Never edit it.\n"
	saveFixture(t, secondFixtures+"objects.sql", about, objects)
	saveFixture(t, secondFixtures+"account.sql", about, dumpState(t, old))
	saveFixture(t, secondFixtures+"restored.sql", about, dumpState(t, restored))
	for _, name := range []string{"earlier-head.json", "head.json", "restored-head.json"} {
		saveFixture(t, secondFixtures+"files/"+name, "",
			[]string{strings.TrimSpace(fixture(filepath.Join(old.Dir, name)))})
	}
	if err := os.RemoveAll(secondFixtures + "export"); err != nil {
		t.Fatal(err)
	}
	copyFolder(t, filepath.Join(old.Dir, secondExport), secondFixtures+"export")
}

func recordOldAccount(t *testing.T, busyAt time.Time, janeAt string) *rig.Rig {
	r := secondSetUp(t, snowsim.Options{Account: "OLD", Start: busyAt.Add(-380 * days.Day)})
	r.Program = *release
	r.Script(fmt.Sprintf(rowsToExpire, instant(r.Now().Add(-10*days.Day))))
	r.Histmig("up", "--with", "security,cost")
	r.Histmig("verify", "--seal")
	for _, task := range r.Show("SHOW TASKS", "name") { // spares a year of runs that would find nothing
		r.Rows("ALTER TASK " + task + " SUSPEND")
	}
	r.Pass(busyAt.Sub(r.Now()))

	donor := rig.New(t, snowsim.Options{Start: busyAt, Days: 2, QueriesPerDay: 300})
	for _, view := range sample.Views() {
		source := "SNOWFLAKE.ACCOUNT_USAGE." + string(view)
		r.Script(strings.Join(dumpRows(t, donor, source, "SELECT * FROM "+source+" LIMIT 2"), ""))
	}
	r.Script(fmt.Sprintf(rowsToErase, janeAt))
	r.Histmig("up", "--notify", "ops")
	r.Pass(secondLeftAt.Sub(r.Now()) - time.Hour)
	r.Script(shortenRuns)
	r.Histmig("verify", "--fix", "--seal", "--write-head", "earlier-head.json")
	r.Histmig("erase", "--user", "jane", "--reason", "request 12", "--drop-data", "--yes")
	r.Histmig("expire", "--keep", "370d", "--reason", "policy", "--drop-data", "--yes")
	r.Histmig("verify", "--seal", "--head", "earlier-head.json", "--write-head", "head.json")
	r.Histmig("export", "--stage", secondStage)
	r.Histmig("pause", "task_history", "--reason", "cost", "--for", "30d")
	return r
}
