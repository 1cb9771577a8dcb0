//go:build cgo

package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const acrossAccounts = "One address's logins in several accounts"

// namedAccount has the stage, and nothing installed.
func namedAccount(t *testing.T, bucket, name string) exporter {
	t.Helper()
	r := rig.New(t, snowsim.Options{Account: name, Arrow: true, Stages: bucket})
	r.Script("CREATE STAGE AUDIT.PUBLIC.VAULT URL = 's3://vault/histmig/'")
	return exporter{r, t, bucket}
}

func (a exporter) logsIn(id, daysAgo int, user, address string) {
	a.t.Helper()
	a.Rows(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME, CLIENT_IP)
		SELECT %d, DATEADD(DAY, -%d, CURRENT_TIMESTAMP()), '%s', '%s'`, id, daysAgo, user, address)
}

// sealAndExport is the monthly job.
func (a exporter) sealAndExport() {
	a.t.Helper()
	a.Histmig("verify", "--fix", "--seal")
	a.saveHead()
	a.transfer(0, "export")
}

func (a exporter) restoreQuietly(flags ...string) {
	a.t.Helper()
	out := a.Histmig(append([]string{"restore", "--stage", vault}, flags...)...)
	if strings.Contains(out.Stderr, "Warning") {
		a.t.Errorf("restore said:\n%s", out.Stderr)
	}
}

func (a exporter) requireRows(query string, want ...string) {
	a.t.Helper()
	if got := a.Rows("%s", query); !slices.Equal(got, want) {
		a.t.Fatalf("%s\n got %q\nwant %q", query, got, want)
	}
}

func (a exporter) requireSays(out rig.Outcome, want string) {
	a.t.Helper()
	if !strings.Contains(out.Stdout+out.Stderr, want) {
		a.t.Errorf("want %q in:\n%s%s", want, out.Stdout, out.Stderr)
	}
}

func TestThreeAccountsAreQueriedInOne(t *testing.T) {
	t.Parallel()
	bucket := t.TempDir()
	central := namedAccount(t, bucket, "CENTRAL")
	for i, name := range []string{"EU", "US", "JP"} {
		stage := "AUDIT.PUBLIC.VAULT/" + name
		source := namedAccount(t, bucket, name)
		source.logsIn(1, 20-i, "ANN_"+name, "203.0.113.7")
		source.logsIn(2, 20, "BOB", "192.0.2.1")
		source.installLogins()
		source.Histmig("verify", "--seal", "--write-head", source.head())
		source.Histmig("export", "--stage", stage)
		central.Script("CREATE SCHEMA AUDIT." + name)
		central.Histmig("restore", "--stage", stage, "--schema", name, "--head", source.head())
		central.Histmig("verify", "--schema", name, "--head", source.head(), "--strict")
	}
	central.requireSays(central.Exits(3, "restore", "--stage", "AUDIT.PUBLIC.VAULT/US", "--schema", "EU"),
		"is of account US, and AUDIT.EU holds the history of account EU")

	_, section, _ := strings.Cut(string(must(os.ReadFile("../../docs/cookbook.md"))), "## "+acrossAccounts)
	_, query, _ := strings.Cut(section, "```sql")
	query, _, _ = strings.Cut(query, ";")
	central.requireRows(fmt.Sprintf("SELECT ACCOUNT, USER_NAME FROM (%s) ORDER BY EVENT_TIMESTAMP", query),
		"EU|ANN_EU", "US|ANN_US", "JP|ANN_JP")
}

func TestAnotherAccountsExportNeverJoinsThisAccountsRows(t *testing.T) {
	t.Parallel()
	const (
		add = `INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.STORAGE_USAGE (USAGE_DATE, STORAGE_BYTES)
			SELECT DATEADD(DAY, -20, CURRENT_DATE()), %d`
		stored = "SELECT STORAGE_BYTES::NUMBER FROM %s.STORAGE_USAGE"
	)
	bucket := t.TempDir()
	old := namedAccount(t, bucket, "OLD")
	old.Rows(add, 111)
	old.Histmig("up", "--with", "cost")
	old.sealAndExport()

	next := namedAccount(t, bucket, "NEW")
	next.Rows(add, 222)
	next.logsIn(1, 20, "OWN", "192.0.2.1")
	next.Histmig("up", "--with", "cost")
	next.requireSays(next.Exits(3, "restore", "--stage", vault), "each needs a schema of its own")

	next.Script("CREATE SCHEMA AUDIT.OLD; USE SCHEMA AUDIT.HISTORY")
	inOld := func(code int, args ...string) rig.Outcome {
		t.Helper()
		return next.Exits(code, append(args, "--schema", "OLD")...)
	}
	next.requireSays(inOld(0, "restore", "--stage", vault, "--dry-run"), "MERGE INTO AUDIT.OLD.STORAGE_USAGE")
	next.restoreQuietly("--schema", "OLD", "--head", old.head())
	for _, command := range [][]string{{"up"}, {"resume"}, {"verify", "--fix"}, {"verify", "--seal"}} {
		next.requireSays(inOld(1, command...), "holds the history of account OLD")
	}
	inOld(0, "up", "--no-start", "--hold", "case 7")
	inOld(0, "down", "1")
	next.restoreQuietly("--schema", "OLD")
	next.requireSays(inOld(0, "status", "--check", "--strict"), "history of account OLD")
	inOld(0, "verify", "--head", old.head(), "--strict")

	next.requireRows(fmt.Sprintf(stored, "OLD"), "111")
	next.requireRows(fmt.Sprintf(stored, "HISTORY"), "222")
	next.requireRows("SELECT USER_NAME FROM OLD.LOGIN_HISTORY")
	if tasks := next.Show("SHOW TASKS IN SCHEMA AUDIT.OLD", "name"); len(tasks) > 0 {
		t.Errorf("the other account's schema has the tasks %v", tasks)
	}
	next.Script("UPDATE OLD.STORAGE_USAGE SET STORAGE_BYTES = 222")
	inOld(3, "verify", "--head", old.head())
}

func TestARestoredSchemaFollowsItsExportAndKeepsItsOwnErasures(t *testing.T) {
	t.Parallel()
	const names = "SELECT USER_NAME FROM LOGIN_HISTORY ORDER BY EVENT_ID"
	bucket := t.TempDir()
	source := namedAccount(t, bucket, "EU")
	for id, user := range []string{"OLDEST", "OLDER", "ANN", "BOB"} {
		source.logsIn(id, []int{360, 350, 20, 20}[id], user, "192.0.2.1")
	}
	source.Histmig("up", "1", "--schedule", "0 0 1 * *")
	source.sealAndExport()
	central := namedAccount(t, bucket, "CENTRAL")
	central.transfer(0, "restore")
	destroy := func(a exporter, args ...string) {
		t.Helper()
		a.Histmig(append(args, "--drop-data", "--reason", "ordered", "--yes")...)
	}

	// A late row, an erasure and an expiry in the source all arrive, and its newest head passes.
	earlier := filepath.Join(t.TempDir(), "earlier.json")
	check(t, os.Rename(source.head(), earlier))
	source.logsIn(4, 20, "CY", "192.0.2.1")
	source.Pass(15 * days.Day)
	central.Pass(15 * days.Day)
	destroy(source, "erase", "--user", "BOB")
	destroy(source, "expire", "--keep", "370d")
	source.sealAndExport()
	central.requireSays(central.Exits(3, "restore", "--stage", vault, "--head", earlier), "after the head")
	central.Histmig("up", "--no-start", "--hold", "case 7")
	central.requireSays(central.Exits(1, "restore", "--stage", vault), "legal hold")
	central.requireRows(names, "OLDEST", "OLDER", "ANN", "BOB")
	central.Histmig("up", "--no-start", "--hold", "none")
	central.restoreQuietly("--head", source.head())
	central.requireRows(names, "OLDER", "ANN", "[erased]", "CY")
	central.Histmig("verify", "--head", source.head(), "--strict")

	// What is erased or expired here stays so, though the source exports those days again.
	central.Pass(15 * days.Day)
	destroy(central, "erase", "--user", "ANN")
	destroy(central, "expire", "--keep", "370d")
	central.saveHead()
	source.logsIn(5, 35, "DEE", "192.0.2.1")
	source.logsIn(6, 10, "EVE", "192.0.2.1")
	source.logsIn(7, 11, "ANN", "192.0.2.1")
	source.RunTask("BACKUP_LOGIN_HISTORY")
	destroy(source, "erase", "--user", "OLDER")
	source.sealAndExport()
	central.Intercept(func(request snowsim.Request) snowsim.Fault {
		if !strings.HasPrefix(request.SQL, "MERGE INTO AUDIT.HISTORY.LOGIN_HISTORY") {
			return snowsim.Fault{}
		}
		return snowsim.Fault{AfterRun: func() {
			if central.Count("SELECT COUNT(*) FROM LOGIN_HISTORY WHERE USER_NAME = 'ANN'") > 0 {
				t.Error("the erased name was back for a moment")
			}
		}}
	})
	central.restoreQuietly("--head", source.head())
	central.Intercept(nil)
	central.requireRows(names, "[erased]", "[erased]", "CY", "DEE", "EVE", "[erased]")
	central.Histmig("verify", "--strict")
	central.saveHead()
	entries := central.Count("SELECT COUNT(*) FROM HISTMIG_CHAIN")
	again := central.transfer(0, "restore")
	if again.Rows != 0 || again.Head.Sequence != int64(entries) || again.RestoredFrom != "EU" {
		t.Errorf("with nothing new, restore gave %+v", again)
	}

	// It can be exported, but not into the other account's path.
	central.requireSays(central.Exits(3, "export", "--stage", vault), "is not its own")
	central.Histmig("export", "--stage", vault+"2")
	central.Histmig("export", "--stage", vault+"2")
	central.checkOffline(0, central.folder()+"2", "--head", central.head(), "--strict")

	// A table that is dropped comes back by the advice.
	central.Script("DROP TABLE LOGIN_HISTORY")
	central.requireSays(central.Exits(3, "restore", "--stage", vault+"2"), "histmig force 0 && histmig restore")
	central.Histmig("force", "0")
	central.Histmig("restore", "--stage", vault+"2")
	central.requireRows(names, "[erased]", "[erased]", "CY", "DEE", "EVE", "[erased]")
}

func TestCutOffRestoreOfAnotherAccountConvergesOnRerun(t *testing.T) {
	t.Parallel()
	source := sealedLogins(t)
	source.transfer(0, "export")
	command := []string{"restore", "--stage", vault}
	before := namedAccount(t, source.bucket, "CENTRAL")
	whole := before.Copy(t)
	whole.Histmig(command...)
	before.EachCut(t, rig.Cuts(len(whole.Steps(0)), 1), command, func(t *testing.T, r *rig.Rig) {
		r.Histmig(command...)
		exporter{r, t, source.bucket}.requireSame(source, "LOGIN_HISTORY", "EVENT_TIMESTAMP", days.DateOf(r.Now()))
		r.Histmig("verify", "--head", source.head(), "--strict")
	})
}

// saveHead approves whatever was ordered since the last head, if there is one.
func (a exporter) saveHead() {
	args := []string{"verify", "--write-head", a.head()}
	if _, err := os.Stat(a.head()); err == nil {
		args = append(args, "--head", a.head(), "--accept", "agreed")
	}
	a.Histmig(args...)
}

func TestAMixedSchemaIsMendedAndItsOldAccountCanHaveOneOfItsOwn(t *testing.T) {
	t.Parallel()
	a := exporter{Rig: secondReleaseRestored(t), t: t}
	const erased = "LOGIN_HISTORY WHERE USER_NAME = '[erased]'"
	a.Script("CREATE SCHEMA AUDIT.OLD; USE SCHEMA AUDIT.HISTORY")
	a.Histmig("restore", "--stage", secondStage, "--schema", "OLD", "--head", "head.json")
	a.Histmig("verify", "--schema", "OLD", "--head", "head.json", "--strict")
	a.requireRows("SELECT COUNT(DISTINCT NAME) FROM OLD.USERS WHERE USER_ID = 5", "1")
	a.requireRows("SELECT COUNT(*) FROM OLD."+erased, "1")

	a.Script("DELETE FROM EVENTS")
	a.Histmig("restore", "--stage", secondStage)
	a.requireRows("SELECT COUNT(*) FROM EVENTS", a.Rows("SELECT COUNT(*) FROM OLD.EVENTS")...)
}
