//go:build live

package live_test

import (
	"fmt"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// clearSpans makes the table that every body writes to, with no rows of an earlier probe's.
func (s *scratch) clearSpans(name sqltext.Ident) {
	s.t.Helper()
	s.exec("%s", ledger.Statements{Schema: s.schema}.CreateSpans())
	s.exec("DELETE FROM %s WHERE ARCHIVE = %s", s.schema.Object(ledger.SpansTable), name.Literal())
}

// bodyOnTheRealView is the one probe in which a task meets ACCOUNT_USAGE itself. A row of today keeps its read short.
func bodyOnTheRealView(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_REAL")
	c.Source = sqltext.AccountUsage().Object("LOGIN_HISTORY")
	s.exec("INSERT INTO %s (EVENT_ID, EVENT_TIMESTAMP) SELECT -1, CURRENT_TIMESTAMP()", c.Table)
	if failure, failed := s.runFails(c); failed {
		return failure
	}
	return confirmed.because("it copied %d logins", s.count("SELECT COUNT(*) - 1 FROM %s", c.Table))
}

func (s *scratch) runFails(c archive.Copy) (finding, bool) {
	s.t.Helper()
	run := s.execute(s.defineTask(c))
	s.account.Renew()
	if run == nil {
		return noRun(), true
	}
	if !run.Succeeded() {
		return failedRun(run), true
	}
	return finding{}, false
}

// fitting gives the view of a revised archive a lost, a new and two retyped columns.
func fitting(s *scratch) finding {
	c := s.stageMode("PROBE_FIT", migration.Revise)
	s.exec("CREATE OR REPLACE TABLE %s (ID VARCHAR, DAY DATE, AMOUNT VARCHAR, SEEN TIMESTAMP_LTZ)", c.Source)
	s.exec("INSERT INTO %s SELECT '7', DATEADD(DAY, -1, CURRENT_DATE()), NULL, '2020-01-02 03:04:05 +00:00'", c.Source)
	for _, round := range []struct{ amount, want string }{
		{"n/a", "7 - n/a 2020-01-02 03:04:05"},
		{"1.5", "7 1.500000000 - 2020-01-02 03:04:05"},
	} {
		s.exec("UPDATE %s SET AMOUNT = %s", c.Source, sqltext.Literal(round.amount))
		if failure, failed := s.runFails(c); failed {
			return failure
		}
		got := strings.Join(s.column(`SELECT CONCAT_WS(' ', ID, COALESCE(AMOUNT::VARCHAR, '-'),
			COALESCE(HISTMIG_EXTRA:AMOUNT::VARCHAR, '-'), LEFT(HISTMIG_EXTRA:SEEN::VARCHAR, 19))
			FROM %s`, c.Table), "; ")
		if got != round.want {
			return refuted.because("with the amount %s the archive has [%s], want [%s]", round.amount, got, round.want)
		}
	}
	return confirmed.because("values were converted, rescued and revised")
}

// structuredArray copies one into HISTMIG_EXTRA by a task, and tries the cast that fills a column.
func structuredArray(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_STRUCTURED")
	s.addLogin(c, 1, s.ago(1))
	s.exec("ALTER TABLE %s ADD COLUMN TAGS ARRAY(VARCHAR)", c.Source)
	s.exec("UPDATE %s SET TAGS = ARRAY_CONSTRUCT('a')::ARRAY(VARCHAR)", c.Source)
	if failure, failed := s.runFails(c); failed {
		return failure
	}
	query := "SELECT COUNT(*) FROM %s AS kept, %s WHERE TO_JSON(kept.HISTMIG_EXTRA:TAGS) = TO_JSON(TAGS::ARRAY)"
	if s.count(query, c.Table, c.Source) != 1 {
		return refuted.because("HISTMIG_EXTRA does not have the array")
	}
	return confirmed.because("an ARRAY(VARCHAR) was kept as a plain array")
}

// spansSurvive has a run fail in a later span, at a row whose key does not fit.
func spansSurvive(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_SPANS")
	s.exec("CREATE OR REPLACE TABLE %s (EVENT_ID VARCHAR, EVENT_TIMESTAMP TIMESTAMP_LTZ(6))", c.Source)
	s.exec("INSERT INTO %s (EVENT_ID, EVENT_TIMESTAMP) SELECT 1, %s", c.Table, sqltext.Timestamp(s.ago(41)))
	s.addLogin(c, 2, s.ago(40))
	s.exec("INSERT INTO %s SELECT 'no number', %s", c.Source, sqltext.Timestamp(s.ago(1)))
	then := sqltext.Timestamp(s.ago(400))
	s.exec("INSERT INTO %s SELECT %s, 0, %s, %[3]s, %[3]s", s.schema.Object(ledger.SpansTable), c.Name.Literal(), then)
	if _, failed := s.runFails(c); !failed {
		return refuted.because("a key that does not fit failed no run")
	}
	if got := s.archivedLogins(c); got != "1 2" {
		return refuted.because("the failed run left the ids [%s], want [1 2]", got)
	}
	return confirmed.because("the spans before the failed one were kept")
}

func blockCounts(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_COUNTED")
	s.addLogin(c, 1, s.ago(1))
	s.addLogin(c, 2, s.ago(1))
	rows, err := s.session().Call(s.ctx, c.LoadSQL(days.Range{From: s.ago(1).Add(-time.Hour), To: s.ago(0)}))
	s.must(err)
	if rows != 2 {
		return refuted.because("a load of 2 rows returned %d", rows)
	}
	return confirmed.because("a load returned its 2 rows")
}

func tasksInPages(s *scratch) finding {
	const count = 15
	for i := range count {
		name := s.schema.Object(sqltext.Ident(fmt.Sprint("PROBE_PAGE_", i)))
		s.exec("%s", task.DefineSQL(name, task.Wanted(s.settings(), "SELECT 1")))
	}
	paged, err := task.List(s.ctx, s.session(), s.schema)
	s.must(err)
	if all := s.show("SHOW TASKS IN SCHEMA "+s.schema.String(), "name"); len(paged) != len(all) {
		return refuted.because("the pages have %d of %d tasks", len(paged), len(all))
	}
	return confirmed.because("the pages have all %d tasks", len(paged))
}
