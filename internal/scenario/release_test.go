//go:build cgo

package scenario_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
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

var release = flag.String("release", "", "write testdata/release anew from this binary of the first release, and test nothing")

const (
	storedFixture  = "testdata/release/0c7088a/stored.sql"
	printedFixture = "testdata/release/0c7088a/printed.txt"
)

// releaseRig runs the first release if -release names it, and else today's binary.
func releaseRig(t *testing.T, options snowsim.Options) *rig.Rig {
	t.Helper()
	r := rig.New(t, options)
	r.Program = *release
	write(t, r, "local/1_notes.up.sql", "CREATE TABLE IF NOT EXISTS {{.Schema}}.NOTES (N INT);\n")
	write(t, r, "local/1_notes.down.sql", "{{if .DropData}}DROP TABLE IF EXISTS {{.Schema}}.NOTES;{{end}}\n")
	return r
}

func saveFixture(t *testing.T, path string, lines []string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Skip("wrote", path)
}

// keptColumns are those that the fixture's rows have values in.
var keptColumns = map[string]string{
	"LOGIN_HISTORY": "EVENT_ID, EVENT_TIMESTAMP, USER_NAME",
	"QUERY_HISTORY": "QUERY_ID, END_TIME, QUERY_TEXT",
	"COPY_HISTORY":  "COPY_HISTORY_ID, LAST_LOAD_TIME, FILE_NAME, TABLE_ID",
	"TASK_HISTORY":  "TASK_HISTORY_ID, COMPLETED_TIME, NAME, RUN_ID",
}

const sourceRows = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME) VALUES (1, %[1]s, 'LOADER'), (2, %[2]s, 'ANALYST');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID, END_TIME, QUERY_TEXT) VALUES ('q1', %[1]s, 'SELECT 1'), ('q2', %[2]s, 'SELECT 2');
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY (LAST_LOAD_TIME, FILE_NAME, TABLE_ID) VALUES (%[1]s, 'a.csv', 7), (%[2]s, 'b.csv', 7);
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY (COMPLETED_TIME, NAME, RUN_ID) VALUES (%[1]s, 'LOAD', 1), (%[2]s, 'LOAD', 2)`

// recordStored keeps what the release sent. Its loads read the views, so the rows that they wrote stand in for them.
func recordStored(t *testing.T, r *rig.Rig) {
	r.Script(fmt.Sprintf(sourceRows, instant(r.Now().Add(-6*days.Day)), instant(r.Now().Add(-5*days.Day))))
	r.Histmig("up", "--dir", "local", "--overlap", "21d", "--timezone", "UTC")
	r.Histmig("verify", "--seal", "--dir", "local")
	lines := []string{"-- What the first release sent to install and seal an account, and the rows that it copied. Never edit it."}
	for _, sql := range r.Writes(0) {
		if !strings.Contains(sql, " AS archived") || strings.HasPrefix(sql, "CREATE") {
			lines = append(lines, sql+";")
		}
	}
	for _, archive := range rig.Archives() {
		for _, row := range r.Rows("SELECT %s FROM %s ORDER BY 2", keptColumns[archive], archive) {
			cells := strings.Split(row, "|")
			cells[1] += " +00:00"
			lines = append(lines, fmt.Sprintf("INSERT INTO %s (%s) VALUES ('%s');", archive, keptColumns[archive], strings.Join(cells, "', '")))
		}
	}
	saveFixture(t, storedFixture, lines)
}

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	r := releaseRig(t, snowsim.Options{Arrow: true})
	if *release != "" {
		recordStored(t, r)
	}
	r.Script(string(must(os.ReadFile(storedFixture))))
	r.Pass(0)
	r.Vars = append(r.Vars, "HISTMIG_DIR=local")

	before := rig.Result[status.Status](r, 0, "status")
	if before.Version[migration.Local] != 1 || !slices.Contains(before.Settings, settings.Setting{Name: "overlap", Value: "21d"}) {
		t.Errorf("status reads version %v, and the settings %v", before.Version, before.Settings)
	}
	deployed := rig.Result[deploy.Result](r, 0, "up")
	for _, a := range deployed.Archives {
		if len(before.Pending) == 0 && (len(a.Changes) > 0 || a.Executed) {
			t.Errorf("up changed or ran the task of %s: %v", a.Name, a.Changes)
		}
	}
	r.Histmig("status", "--check")
	if comments := r.Show("SHOW TABLES LIKE 'HISTMIG_SETTINGS'", "comment"); len(deployed.Settings) > 0 || comments[0] != "histmig ledger, format 1" {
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

// tour holds command lines, and between them the SQL that damages the account, so that failures are printed too.
var tour = []string{
	"--version", "status", "status --check", "verify", "report", "adopt", "up --to 99", "upp", "sql --to 1", "grants", "completion bash",
	"new notes --dir fresh", "up --to 4 --dry-run", "up 4 --schedule=0,30_6_*_*_MON --exclude query_history.query_text", "up", "up",
	"status --check", "verify --fix --seal", "report --objective 100 --by object", "report --max-errors 1000000 --months 1",
	"DELETE FROM LOGIN_HISTORY WHERE EVENT_TIMESTAMP < DATEADD(DAY, -5, CURRENT_TIMESTAMP())",
	"ALTER TASK BACKUP_COPY_HISTORY SUSPEND", "ALTER TABLE SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY ADD COLUMN NEWER VARCHAR",
	"UPDATE HISTMIG_LOCK SET TOKEN = 'x', HOLDER = 'a job', ACQUIRED_AT = CURRENT_TIMESTAMP(), EXPIRES_AT = DATEADD(HOUR, 1, CURRENT_TIMESTAMP())",
	"status --check", "up --lock-timeout 0s", "unlock", "verify", "verify --fix --dry-run", "verify --fix", "new drift --dir drifted --from-drift",
	"up --task-timeout 1ms", "up --dir local --no-start", "up", "force 1 --local --dir local", "down --local --dir local", "down --to 3",
	"down --all --drop-data", "down --all --drop-data --yes",
}

// fields lists a JSON value's paths, each with its kind.
func fields(path string, raw json.RawMessage, into map[string]bool) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch raw[0] {
	case '{':
		_ = json.Unmarshal(raw, &object)
		for name, value := range object {
			fields(path+"."+name, value, into)
		}
	case '[':
		_ = json.Unmarshal(raw, &list)
		for _, value := range list {
			fields(path+"[]", value, into)
		}
	}
	kind := map[byte]string{'{': "object", '[': "list", '"': "text", 't': "boolean", 'f': "boolean", 'n': "null"}[raw[0]]
	into[path+":"+cmp.Or(kind, "number")] = true
}

func TestWhatTheFirstReleasePrintedIsStillPrinted(t *testing.T) {
	t.Parallel()
	r := releaseRig(t, snowsim.Options{Days: 7, QueriesPerDay: 30, Arrow: true})
	// A failure in each of the last two whole months, and an empty month before them, so that the report has the same
	// fields on any date. Its months are those of the default zone.
	year, month, _ := r.Now().In(must(time.LoadLocation("Asia/Tokyo"))).Date()
	for _, ago := range []time.Month{1, 2, 4} {
		r.Rows(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY (NAME, RUN_ID, STATE, ERROR_MESSAGE, SCHEDULED_TIME, COMPLETED_TIME)
			SELECT 'LOAD', %d, 'FAILED', 'no file', %[2]s, %[2]s`, int(ago), instant(time.Date(year, month-ago, 15, 0, 0, 0, 0, time.UTC)))
	}
	var printed, said []string
	for _, step := range tour {
		if step[0] >= 'A' && step[0] <= 'Z' {
			r.Rows(step)
			continue
		}
		args := strings.Fields(step)
		for i, arg := range args {
			if strings.HasPrefix(arg, "--schedule=") {
				args[i] = strings.ReplaceAll(arg, "_", " ")
			}
		}
		out, found := r.Start(append(args, "--json")...).Wait(), map[string]bool{}
		said = append(said, out.Stderr)
		fields("", json.RawMessage(out.Stdout), found)
		printed = append(printed, fmt.Sprintf("%s\texit:%d %s", step, out.Code, strings.Join(slices.Sorted(maps.Keys(found)), " ")))
	}
	if *release != "" {
		saveFixture(t, printedFixture, printed)
	}
	for i, line := range strings.Split(strings.TrimSpace(string(must(os.ReadFile(printedFixture)))), "\n") {
		step, promised, _ := strings.Cut(line, "\t")
		for field := range strings.FieldsSeq(promised) {
			// What a report ranks, and whether a warning is due, depend on the date.
			optional := strings.Contains(field, "warnings[]") || strings.HasPrefix(step, "report") && strings.Contains(field, "[]") && !strings.HasPrefix(field, ".result.tasks")
			if !optional && !slices.Contains(strings.Fields(printed[i]), field) {
				t.Errorf("histmig %s no longer gives %s\n%s", step, field, said[i])
			}
		}
	}
}
