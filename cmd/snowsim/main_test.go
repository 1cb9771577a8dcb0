//go:build cgo && unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// TestMain lets the test binary play the command.
func TestMain(m *testing.M) {
	if os.Getenv("PLAY_SNOWSIM") != "" {
		main()
	}
	m.Run()
}

// shell returns a script in which $SIM is the command.
func shell(t *testing.T, script string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", script)
	command.Env = []string{"PLAY_SNOWSIM=1", "SIM=" + self, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(),
		noProbing + "=true"}
	return command
}

func wantRun(t *testing.T, script string, code int, want string) {
	t.Helper()
	command := shell(t, script)
	out, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code || !strings.Contains(string(out), want) {
		t.Errorf("%s\nexited %d with:\n%s\nwant %d with:\n%s", script, command.ProcessState.ExitCode(), out, code, want)
	}
}

func TestCommandSeesOnlyTheStandIn(t *testing.T) {
	wantRun(t, `SNOWFLAKE_TOKEN=real HISTMIG_DIR=real SNOWFLAKE_HOME=/ KEPT=kept "$SIM" --days 0 -- sh -c '
		echo "[$SNOWFLAKE_TOKEN$HISTMIG_DIR$(ls -A "$SNOWFLAKE_HOME" 2>&1)] $KEPT $SNOWFLAKE_ACCOUNT"; exit 7'`, 7,
		"[] kept SNOWSIM\n")
}

func TestTheAccountHasTheNameThatItWasGiven(t *testing.T) {
	wantRun(t, `"$SIM" --days 0 --account eu_prod -- "$SIM" sql "SELECT CURRENT_ACCOUNT()"`, 0, "\nEU_PROD\n")
	wantRun(t, `"$SIM" --account eu.prod`, 2, "give a letter")
}

func TestInterruptIsLeftToTheCommandButTerminationReachesIt(t *testing.T) {
	wantRun(t, `"$SIM" --days 0 -- sh -c 'kill -INT $PPID; "$SIM" sql "SELECT 1 AS alive"; kill $PPID; exec sleep 60'`,
		143, "ALIVE\n")
}

func TestSQLRunsInOneSessionAndStopsAtAFailure(t *testing.T) {
	wantRun(t, `"$SIM" --days 0 -- "$SIM" sql "USE SCHEMA snowflake.account_usage" \
		"SELECT '東京' AS city, 'a\nb' AS text, NULL AS nothing, COUNT(*) = 0 AS empty FROM login_history" "SELECT * FROM missing" "SELECT 1"`, 1, `
CITY  TEXT  NOTHING  EMPTY
----  ----  -------  -----
東京  a\nb  NULL     true
snowsim: 002003 (42S02)`)
}

func TestSQLRunsAScript(t *testing.T) {
	const script = "CREATE TABLE t (a VARCHAR); -- one;\nBEGIN INSERT INTO t VALUES ('a;b'); END;\nSELECT a FROM t; // done\n"
	command := shell(t, `"$SIM" --days 0 -- "$SIM" sql`)
	command.Stdin = strings.NewReader(script)
	if out, err := command.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "\na;b\n") {
		t.Errorf("the script gave %v:\n%s", err, out)
	}
}

func TestServingPrintsExportsThenCleansUp(t *testing.T) {
	server := shell(t, `mkdir "$TMPDIR/it's here" && TMPDIR="$TMPDIR/it's here" exec "$SIM" --days 0`)
	stdout, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var printed string
	for lines := bufio.NewScanner(stdout); lines.Scan() && lines.Text() != ""; {
		printed += lines.Text() + "\n"
	}
	wantRun(t, printed+`test -d "$SNOWFLAKE_HOME" && echo "SELECT CURRENT_SCHEMA();" | "$SIM" sql`, 0, "HISTORY\n")
	if err := server.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Error(err)
	}
	wantRun(t, printed+`test ! -e "$SNOWFLAKE_HOME" && "$SIM" sql "SELECT 1"`, 1, "no snowsim is listening")
}

func TestMistakesAreNamed(t *testing.T) {
	wantRun(t, `"$SIM" --help`, 0, "Usage:")
	wantRun(t, `"$SIM" --dais 1`, 2, "-dais")
	wantRun(t, `"$SIM" --days -1`, 2, "cannot be negative")
	wantRun(t, `"$SIM" sh`, 2, "put -- before a command")
	wantRun(t, `"$SIM" --`, 2, "no command after --")
	wantRun(t, `"$SIM" -- no-such-command`, 2, "no-such-command")
	wantRun(t, `"$SIM" --listen :0`, 2, "only loopback")
	wantRun(t, `"$SIM" --listen localhost`, 2, "give a host and a port")
	wantRun(t, `"$SIM" --listen 127.0.0.1:65536`, 2, "give a host and a port")
	wantRun(t, `"$SIM" sql`, 2, "needs a statement")
	wantRun(t, `SNOWFLAKE_HOST= SNOWFLAKE_PORT=0 "$SIM" sql "SELECT 1"`, 2, "do not name a snowsim on loopback")
}

func TestUnknownSQLPointsAtTheListOfWhatIsKnown(t *testing.T) {
	const hint = "\nsnowsim knows only part of Snowflake's SQL; docs/contributing/snowsim.md lists it\n"
	wantRun(t, `"$SIM" --days 0 -- "$SIM" sql "SHOW PIPES"`, 1, "'PIPES'."+hint)
	wantRun(t, `"$SIM" --days 0 -- "$SIM" sql "SELECT SOUNDEX('a')"`, 1, "SOUNDEX"+hint)
	wantRun(t, `"$SIM" --days 0 -- "$SIM" sql "SELECT 1 / 0"; echo end`, 0, "Division by zero\nend\n")
}

func TestTheTablesThatTheSampleLoadsExist(t *testing.T) {
	wantRun(t, `"$SIM" --days 1 -- "$SIM" sql "SELECT COUNT(*) AS tables, SUM(row_count) AS held FROM raw.information_schema.tables"`,
		0, "\n12      0\n")
}

func TestAdvanceRunsWhatFallsDue(t *testing.T) {
	const alert = `CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ops@example.com');
		CREATE ALERT a SCHEDULE = '720 MINUTE' IF (EXISTS (SELECT 1))
		THEN CALL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION('{"text/plain": "hello"}', '{"mail": {}}');
		ALTER ALERT a RESUME`
	command := shell(t, `"$SIM" --days 0 -- sh -c '"$SIM" sql && "$SIM" advance 3d13h &&
		"$SIM" sql "SELECT COUNT(*), MAX(MESSAGE) FROM SNOWSIM.OUTBOX.NOTIFICATIONS"'`)
	command.Stdin = strings.NewReader(alert)
	if out, err := command.CombinedOutput(); err != nil ||
		!strings.HasSuffix(strings.Join(strings.Fields(string(out)), " "), " 7 hello") {
		t.Errorf("the script gave %v:\n%s", err, out)
	}
	for _, length := range []string{"", "''", "36", "-1h", "d", "1w", "99999d", "1h 2h"} {
		wantRun(t, `"$SIM" advance `+length, 2, "length of time")
	}
}
