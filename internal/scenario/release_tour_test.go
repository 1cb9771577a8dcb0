//go:build cgo

package scenario_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// A tour holds command lines, and between them the SQL that damages the account, so that failures are printed too.
// In a schedule, _ stands for a space. "+8d" lets that much time pass.
type tour []string

const takeTheLock = `UPDATE HISTMIG_LOCK SET TOKEN = 'x', HOLDER = 'a job', ACQUIRED_AT = CURRENT_TIMESTAMP(),
	EXPIRES_AT = DATEADD(HOUR, 1, CURRENT_TIMESTAMP())`

var firstTour = tour{
	"--version", "status", "status --check", "verify", "report", "adopt", "up --to 99", "upp", "sql --to 1", "grants",
	"completion bash", "new notes --dir fresh", "up --to 4 --dry-run",
	"up 4 --schedule=0,30_6_*_*_MON --exclude query_history.query_text", "up", "up",
	"status --check", "verify --fix --seal", "report --objective 100 --by object",
	"report --max-errors 1000000 --months 1",
	"DELETE FROM LOGIN_HISTORY WHERE EVENT_TIMESTAMP < DATEADD(DAY, -5, CURRENT_TIMESTAMP())",
	"ALTER TASK BACKUP_COPY_HISTORY SUSPEND",
	"ALTER TABLE SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY ADD COLUMN NEWER VARCHAR",
	takeTheLock,
	"status --check", "up --lock-timeout 0s", "unlock", "verify", "verify --fix --dry-run", "verify --fix",
	"new drift --dir drifted --from-drift", "up --task-timeout 1ms", "up --dir local --no-start", "up",
	"force 1 --local --dir local", "down --local --dir local", "down --to 3",
	"down --all --drop-data", "down --all --drop-data --yes",
}

var secondTour = tour{
	"--version", "completion zsh", "grants --with security,cost --stage " + secondStage, "sql --with security,cost",
	"new notes --dir fresh", "settings", "pause --reason early", "export --stage " + secondStage,
	"adopt --dry-run", "adopt", "up --with security,cost --dry-run", "up --notify ops", "settings",
	"INSERT INTO LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP) VALUES (1, '2020-01-01')",
	"+8d",
	"verify --fix --seal --loads-of audit.history.keys --write-head head.json",
	"report --load-objective 50 --task-objective 50",
	"pause", "pause copy_history --reason cost --for 30d --dry-run", "pause copy_history --reason cost --for 30d",
	"status --check", "status --check --strict", "resume copy_history",
	"erase --user jane --reason r1", "erase --user jane --reason r1 --dry-run",
	"erase --user jane --reason r1 --drop-data --yes",
	"expire --keep 2y --reason r2 --dry-run", "expire --keep 2y --reason r2 --drop-data --yes",
	"verify --seal --write-head later.json", "verify --head head.json", "verify --head later.json --strict",
	"export --stage " + secondStage + " --dry-run", "export --stage " + secondStage,
	"verify --export " + secondExport + " --head later.json", "verify --export local",
	"DELETE FROM EVENTS",
	"restore --stage " + secondStage + " --dry-run", "restore --stage " + secondStage + " --head later.json",
	"UPDATE QUERY_HISTORY SET ROLE_NAME = 'FORGED'",
	"verify --head later.json", "export --stage AUDIT.PUBLIC.VAULT/other",
	takeTheLock,
	"status", "unlock", "force 2 --local --dry-run", "force 2 --local",
	"up --hold lawsuit", "expire --keep 2y --reason r3 --drop-data --yes", "down --local", "down --all",
}

// jsonFields lists a JSON value's paths, each with its kind.
func jsonFields(path string, raw json.RawMessage, into map[string]bool) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch raw[0] {
	case '{':
		_ = json.Unmarshal(raw, &object)
		for name, value := range object {
			jsonFields(path+"."+name, value, into)
		}
	case '[':
		_ = json.Unmarshal(raw, &list)
		for _, value := range list {
			jsonFields(path+"[]", value, into)
		}
	}
	kinds := map[byte]string{'{': "object", '[': "list", '"': "text", 't': "boolean", 'f': "boolean", 'n': "null"}
	into[path+":"+cmp.Or(kinds[raw[0]], "number")] = true
}

// take runs the tour. For each command it returns its exit code and fields on one line, and its stderr.
func (steps tour) take(r *rig.Rig) (printed, said []string) {
	for _, step := range steps {
		if length, ok := strings.CutPrefix(step, "+"); ok {
			r.Pass(must(days.ParseDuration(length, 0, 365*days.Day)))
			continue
		}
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
		out := r.Start(append(args, "--json")...).Wait()
		found := map[string]bool{}
		jsonFields("", json.RawMessage(out.Stdout), found)
		names := strings.Join(slices.Sorted(maps.Keys(found)), " ")
		printed = append(printed, fmt.Sprintf("%s\texit:%d %s", step, out.Code, names))
		said = append(said, out.Stderr)
	}
	return printed, said
}

// requirePrinted fails the test unless today's binary gives all that the fixture has. With -release it writes that.
func (steps tour) requirePrinted(t *testing.T, r *rig.Rig, path string) {
	r.Program = *release
	printed, said := steps.take(r)
	if *release != "" {
		saveFixture(t, path, "", printed)
	}
	lines := strings.Split(strings.TrimSpace(fixture(path)), "\n")
	if len(lines) != len(printed) {
		t.Fatalf("the tour has %d commands, and %s has %d", len(printed), path, len(lines))
	}
	for i, line := range lines {
		step, promised, _ := strings.Cut(line, "\t")
		for field := range strings.FieldsSeq(promised) {
			// Whether a warning is due is no part of the promise.
			if !strings.Contains(field, "warnings[]") && !slices.Contains(strings.Fields(printed[i]), field) {
				t.Errorf("histmig %s no longer gives %s\n%s", step, field, said[i])
			}
		}
	}
}

func TestWhatTheFirstReleasePrintedIsStillPrinted(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Start: firstLeftAt, Days: 7, QueriesPerDay: 30, Arrow: true})
	writeNotesMigration(t, r)
	// A failure in each of the last two whole months, and an empty month before them, give the report all its fields.
	for _, month := range []time.Month{time.November, time.October, time.August} {
		at := instant(time.Date(firstLeftAt.Year(), month, 15, 0, 0, 0, 0, time.UTC))
		r.Rows(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY
			(NAME, RUN_ID, STATE, ERROR_MESSAGE, SCHEDULED_TIME, COMPLETED_TIME)
			SELECT 'LOAD', %d, 'FAILED', 'no file', %[2]s, %[2]s`, int(month), at)
	}
	firstTour.requirePrinted(t, r, firstFixtures+"printed.txt")
}

func TestWhatTheSecondReleasePrintedIsStillPrinted(t *testing.T) {
	t.Parallel()
	r := secondSetUp(t, snowsim.Options{Start: secondLeftAt, Days: 2, QueriesPerDay: 30})
	r.Script("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.KEYS VALUES (1, 'first')")
	r.Script(fmt.Sprintf(rowsToErase, instant(secondLeftAt.Add(-days.Day))))
	r.Script(recipe.Script(snowsim.Warehouse, "", recipe.Logins()))
	r.Pass(0)
	secondTour.requirePrinted(t, r, secondFixtures+"printed.txt")
}
