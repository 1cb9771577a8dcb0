//go:build outside && cgo

package outside_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"histmig/internal/migration"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// tour runs every command, and keeps the statements that they send and print.
type tour struct {
	*rig.Rig
	t          *testing.T
	commands   []string
	statements []string
}

func takeTour(t *testing.T) []string {
	tr := &tour{t: t}
	for _, leg := range []func(){tr.deploy, tr.adopt, tr.export, tr.tracks} {
		tr.Rig = rig.New(t, snowsim.Options{Days: 10, QueriesPerDay: 20, Stages: t.TempDir()})
		tr.Script("CREATE TABLE ORDERS (N INT)")
		leg()
		tr.statements = append(tr.statements, tr.Statements(0)...)
	}
	listed := regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(tr.Histmig("--help").Stdout, -1)
	if len(listed) == 0 {
		t.Error("found no command in the help")
	}
	for _, match := range listed {
		if match[1] != "completion" && !slices.Contains(tr.commands, match[1]) {
			t.Errorf("the tour leaves out histmig %s", match[1])
		}
	}
	slices.Sort(tr.statements)
	return slices.Compact(tr.statements)
}

func (tr *tour) run(code int, line string) string {
	tr.t.Helper()
	args := strings.Fields(line)
	tr.commands = append(tr.commands, args[0])
	return tr.Exits(code, args...).Stdout
}

// print runs a command that prints a script.
func (tr *tour) print(line string) {
	tr.t.Helper()
	statements, err := migration.Split(tr.run(0, line))
	if err != nil || len(statements) == 0 {
		tr.t.Fatalf("histmig %s printed no script: %v", line, err)
	}
	for _, statement := range statements {
		tr.statements = append(tr.statements, statement.SQL)
	}
}

func (tr *tour) deploy() {
	tr.print("sql")
	tr.print("grants --serverless --error-integration alerts --oidc-subject repo:a/b:ref:refs/heads/main --oidc-audience a")
	tr.print("up --dry-run")
	tr.run(0, "up --slice-rows 500")
	tr.run(0, "up --timezone Europe/Warsaw --exclude query_history.query_text --serverless")
	tr.run(1, "up --task-warehouse absent")

	tr.Script(`DELETE FROM LOGIN_HISTORY; DELETE FROM COPY_HISTORY WHERE STATUS <> 'Loaded';
		UPDATE LOGIN_HISTORY SET USER_NAME = NULL; UPDATE QUERY_HISTORY SET USER_NAME = NULL;
		UPDATE COPY_HISTORY SET FILE_SIZE = NULL; UPDATE TASK_HISTORY SET STATE = NULL`)
	tr.run(3, "status --check")
	tr.print("verify --fix --seal --dry-run")
	tr.run(0, "verify --fix --seal --loads-of audit.history.orders")
	tr.run(0, "verify")
	tr.run(0, "report")
	tr.run(0, "report --by object --match a*b")

	tr.Script("UPDATE HISTMIG_LOCK SET TOKEN = 'dead', HOLDER = 'dead', EXPIRES_AT = DATEADD(HOUR, 1, CURRENT_TIMESTAMP())")
	tr.run(0, "unlock")
	tr.run(0, "force 20")
	tr.run(0, "up")

	dir := " --dir " + filepath.Join(tr.Dir, "local")
	tr.Script("ALTER TABLE SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY ADD COLUMN RISK_SCORE NUMBER")
	tr.run(0, "new risk --from-drift"+dir)
	tr.run(0, "up"+dir)
	tr.run(0, "down --local --all --drop-data --yes"+dir)

	tr.print("down --all --drop-data --dry-run")
	tr.run(0, "down --all")
	tr.run(0, "up")
	tr.run(0, "down --all --drop-data --yes")
}

// tracks takes the other modes and the alert through their lives.
func (tr *tour) tracks() {
	tr.Script("CREATE NOTIFICATION INTEGRATION MAIL TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('dba@example.com')")
	tr.print("grants --with security,cost --notify mail --auditor-role audit")
	tr.Vars = append(tr.Vars, "HISTMIG_SCHEDULE=5 * * * *")
	tr.run(0, "up --with security,cost --notify mail")
	tr.run(0, "pause sessions --reason moving")
	tr.run(0, "settings")

	tr.Script(`DELETE FROM STORAGE_USAGE; UPDATE SESSIONS SET CLIENT_VERSION = NULL; CREATE OR REPLACE VIEW MONTHLY_CREDITS COMMENT = 'histmig report' AS SELECT 1 AS N;
		UPDATE USERS SET HISTMIG_SEEN_AT = DATEADD(DAY, -400, HISTMIG_SEEN_AT);
		INSERT INTO USERS (USER_ID, NAME, HISTMIG_SEEN_AT) SELECT MIN(USER_ID), 'ANN', DATEADD(DAY, -410, CURRENT_TIMESTAMP()) FROM USERS;
		INSERT INTO SESSIONS (SESSION_ID, USER_NAME, CREATED_ON) SELECT 0, 'ANN', DATEADD(DAY, -410, CURRENT_TIMESTAMP())`)
	tr.run(3, "status --check")
	tr.run(0, "resume")
	tr.run(0, "verify --fix --seal")
	tr.run(0, "erase --user ann --reason asked --drop-data --yes")
	tr.run(0, "expire --keep 380d --reason policy --drop-data --yes")
	tr.run(0, "down --track cost --all --drop-data --yes")
	tr.run(0, "up --notify none --dry-run")
}

func (tr *tour) adopt() {
	tr.Script(recipe.Script(snowsim.Warehouse, "", recipe.Whole("ORDERS")...))
	tr.Pass(0)
	tr.print("adopt --dry-run")
	tr.run(0, "adopt")
	tr.run(0, "adopt")
}
