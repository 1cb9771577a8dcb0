//go:build live

package live_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/command/deploy"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// runScenarios tells one story, so that the year is loaded once. Each scenario starts from what the last one left,
// so none runs after a failure.
func (s *scratch) runScenarios() (outcomes []outcome) {
	broken := false
	for _, st := range []step{
		{"dry runs write nothing", dryRuns},
		{"a fresh install is complete", freshInstall},
		{"a second up writes nothing", secondUp},
		{"status --check sees a suspended task", statusCheck},
		{"a seal notices a deleted row, and --fix restores it", sealsAndMends},
		{"report counts failed loads and runs", reportCounts},
		{"changed settings reach the tasks, and stay", settingsChange},
		{"a hand-edited task is put right", handEdit},
		{"a refused redeploy changes nothing", refusedRedeploy},
		{"a local migration is applied and rolled back", localMigration},
		{"down and up keep history", downAndUp},
		{"deploys at once apply each migration once", deploysAtOnce},
		{"--drop-data drops the archives", dropData},
	} {
		o := outcome{st.name, finding{verdict: notRun}}
		if !broken {
			o = s.take(st)
			broken = o.verdict == failed
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func day(t time.Time) string { return t.Format(time.DateOnly) }

func dryRuns(s *scratch) finding {
	before := s.shape()
	s.requireOutput(s.look("up", "--dry-run"), `(?m)^CREATE TASK IF NOT EXISTS `+regexp.QuoteMeta(s.schema.String()))
	s.requireOutput(s.look("down", "--dry-run"), "Nothing to undo")
	s.requireOutput(s.exits(3, "status", "--check"), "migrations pending")
	s.requireShape(before)
	return finding{verdict: passed}
}

func secondUp(s *scratch) finding {
	s.requireOutput(s.look("up"), "Nothing to do")
	s.requireOutput(s.look("down", "--all", "--dry-run"), "DROP TASK")
	return finding{verdict: passed}
}

func statusCheck(s *scratch) finding {
	s.requireOutput(s.look("status", "--check"), "Healthy")
	s.exec("ALTER TASK %s SUSPEND", s.schema.Object("BACKUP_COPY_HISTORY"))
	s.requireOutput(s.exits(3, "status", "--check"), "BACKUP_COPY_HISTORY is suspended")
	s.histmig("up")
	s.histmig("status", "--check")
	return finding{verdict: passed}
}

func settingsChange(s *scratch) finding {
	s.histmig("up", "--schedule", s.schedule(30), "--timezone", "Europe/Warsaw", "--task-timeout", "40m", "--exclude",
		"login_history.client_ip")
	s.requireTasks("schedule", "USING CRON "+s.schedule(30)+" Europe/Warsaw")
	s.requireTasks("state", "started")
	if !slices.Contains(s.shape(), "BACKUP_LOGIN_HISTORY|TASK|USER_TASK_TIMEOUT_MS|2400000") {
		s.t.Fatal("the task does not have the new timeout")
	}
	s.requireClientIPExcluded()
	s.look("up")
	return finding{verdict: passed}
}

// requireClientIPExcluded has the task copy the newest logins again, and looks for the column's values in them.
func (s *scratch) requireClientIPExcluded() {
	s.t.Helper()
	newest := fmt.Sprintf("%s WHERE EVENT_TIMESTAMP > %s", s.schema.Object("LOGIN_HISTORY"),
		sqltext.Timestamp(s.ago(3)))
	had := s.count("SELECT COUNT(*) FROM %s", newest)
	s.exec("DELETE FROM %s", newest)
	live, err := task.Find(s.ctx, s.session(), s.schema.Object("BACKUP_LOGIN_HISTORY"))
	s.must(err)
	s.execute(live)
	s.account.Renew()
	copied := s.count("SELECT COUNT(*) FROM %s", newest)
	const hasValue = "(CLIENT_IP IS NOT NULL OR HISTMIG_EXTRA:CLIENT_IP IS NOT NULL)"
	leaked := s.count("SELECT COUNT(*) FROM %s AND %s", newest, hasValue)
	if copied < had || leaked > 0 {
		s.t.Fatalf("the task copied %d of %d logins again, %d with the excluded column", copied, had, leaked)
	}
}

func handEdit(s *scratch) finding {
	before := s.shape()
	for _, edit := range []string{
		"SUSPEND", "SET SCHEDULE = '11520 MINUTES', USER_TASK_TIMEOUT_MS = 1000, QUERY_TAG = 'mine'",
		"MODIFY WHEN 1 = 0", "MODIFY AS SELECT 1", "RESUME",
	} {
		s.exec("ALTER TASK %s %s", s.schema.Object("BACKUP_LOGIN_HISTORY"), edit)
	}
	s.requireOutput(s.histmig("status", "--check"), "task BACKUP_LOGIN_HISTORY differs")
	s.requireOutput(s.histmig("up"), "USER_TASK_TIMEOUT_MS: 1000 -> ")
	s.requireShape(before)
	return finding{verdict: passed}
}

func refusedRedeploy(s *scratch) finding {
	before, absent := s.shape(), "ABSENT_"+rand.Text()
	for _, setting := range []string{settings.TaskWarehouse, "error-integration"} {
		s.requireOutput(s.exits(1, "up", "--"+setting, absent), `(?m)^histmig: (.|\n)*`+absent)
		s.requireShape(before)
	}
	s.look("up")
	return finding{verdict: passed}
}

// localMigration adds an archive, of a view of its own, so that it knows which rows must arrive.
func localMigration(s *scratch) finding {
	source, table, dir := s.schema.Object("EVENTS"), s.schema.Object("EVENT_ARCHIVE"), s.t.TempDir()
	s.exec("CREATE TABLE IF NOT EXISTS %s (ID NUMBER(38,0), HAPPENED TIMESTAMP_LTZ(6))", source)
	s.exec("INSERT INTO %s SELECT 1, %s UNION ALL SELECT 2, %s", source, sqltext.Timestamp(s.ago(100)),
		sqltext.Timestamp(s.ago(1)))
	view := s.schema.Object("EVENTS_VIEW")
	s.exec("CREATE VIEW IF NOT EXISTS %s AS SELECT ID, HAPPENED FROM %s", view, source)
	s.must(os.WriteFile(filepath.Join(dir, "000001_events.up.sql"), fmt.Appendf(nil, eventsUp, view), 0o600))
	s.must(os.WriteFile(filepath.Join(dir, "000001_events.down.sql"), []byte(eventsDown), 0o600))

	s.histmig("up", "--dir", dir)
	if n := s.count("SELECT COUNT(*) FROM %s", table); n != 2 {
		s.t.Fatalf("the local archive has %d rows, want 2", n)
	}
	s.requireOutput(s.exits(1, "up"), "at local version 1")
	s.histmig("down", "--local", "--all", "--drop-data", "--yes", "--dir", dir)
	if slices.Contains(s.shape(), string(table.Name)) {
		s.t.Fatal("the local archive is still there")
	}
	s.requireTasks("state", "started")
	return finding{verdict: passed}
}

const eventsUp = `-- histmig:archive EVENT_ARCHIVE
-- histmig:source %s
-- histmig:time HAPPENED
-- histmig:key ID
CREATE TABLE IF NOT EXISTS {{.Schema}}.EVENT_ARCHIVE (ID NUMBER(38,0), HAPPENED TIMESTAMP_LTZ(6)) COMMENT = 'histmig archive';
CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_EVENT_ARCHIVE
  {{.TaskSettings}}
AS {{copyNewRows "EVENT_ARCHIVE"}};
`

const eventsDown = `DROP TASK IF EXISTS {{.Schema}}.BACKUP_EVENT_ARCHIVE;
{{if .DropData}}DROP TABLE IF EXISTS {{.Schema}}.EVENT_ARCHIVE;{{end}}
`

// downAndUp plants a row that no view has, which loading again could not bring back.
func downAndUp(s *scratch) finding {
	queries := s.schema.Object("QUERY_HISTORY")
	s.exec("INSERT INTO %s (QUERY_ID, END_TIME, AGENT_TYPE) SELECT 'forgotten', %s, 'kept'", queries,
		sqltext.Timestamp(s.ago(1000)))
	s.requireOutput(s.histmig("down", "--all"), "What was copied is kept")
	if left := s.show("SHOW TASKS IN SCHEMA "+s.schema.String(), "name"); len(left) > 0 {
		s.t.Fatalf("down left the tasks %q", left)
	}
	s.histmig("up")
	s.requireTasks("state", "started")
	s.requireComplete()
	if n := s.count("SELECT COUNT(*) FROM %s WHERE QUERY_ID = 'forgotten' AND AGENT_TYPE = 'kept'", queries); n != 1 {
		s.t.Fatalf("%d copies are left of the row that Snowflake has forgotten, want 1", n)
	}
	return finding{verdict: passed}
}

func deploysAtOnce(s *scratch) finding {
	const deploys = 3
	s.histmig("down", "--all")
	entries := func() int { return int(s.count("SELECT COUNT(*) FROM %s", s.schema.Object(ledger.LogTable))) }
	before, applied := entries(), 0
	var runs []*run
	for range deploys {
		runs = append(runs, s.start("up", "--json", "--lock-timeout", "2h"))
	}
	for _, r := range runs {
		applied += len(result[deploy.Result](s, s.finish(r, 0)).Migrations)
	}
	if logged, want := entries()-before, s.set.Latest()[migration.Embedded]; applied != want || logged != want {
		s.t.Fatalf("the deploys applied %d migrations and logged %d, want %d", applied, logged, want)
	}
	s.requireTasks("state", "started")
	s.requireComplete()
	return passed.because("%d deploys, %s", deploys, terminal.Plural(applied, "migration"))
}

func dropData(s *scratch) finding {
	s.histmig("down", "--all", "--drop-data", "--yes")
	left := s.shape()
	for _, object := range s.set.Catalog(s.set.Latest()).Objects {
		if slices.ContainsFunc(left, regexp.MustCompile(`^`+string(object.Name)+`($|\|)`).MatchString) {
			s.t.Errorf("%s %s is still there", object.Kind, object.Name)
		}
	}
	return finding{verdict: passed}
}
