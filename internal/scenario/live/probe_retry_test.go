//go:build live

package live_test

import (
	"database/sql"

	"github.com/snowflakedb/gosnowflake"

	"histmig/internal/account/task"
)

func retries(s *scratch) finding {
	failing := task.Wanted(s.settings(), "SELECT 1 / 0")
	failing.Properties = append(failing.Properties, task.Property{Name: "TASK_AUTO_RETRY_ATTEMPTS", Value: "1"})
	live := s.define("PROBE_RETRY", failing)
	run := s.execute(live)
	if run == nil {
		return noRun()
	}
	attempts := s.column("SELECT TO_VARCHAR(ATTEMPT_NUMBER) FROM TABLE(%s.INFORMATION_SCHEMA.TASK_HISTORY(ROOT_TASK_ID => '%s')) WHERE QUERY_ID = '%s'",
		s.schema.Database, live.ID, run.QueryID)
	if len(attempts) != 1 || attempts[0] != "2" {
		return refuted.because("the run that was reported is attempt %v of 2", attempts)
	}
	return confirmed.because("the second attempt was reported")
}

func eitherOrder(s *scratch) finding {
	if err := s.try("CREATE OR ALTER TASK %s %s AS SELECT 1", s.schema.Object("PROBE_ORDER"),
		task.Wanted(s.settings(), "").Settings()); err != nil {
		return refuted.because("%v", err)
	}
	return confirmed.because("CREATE OR ALTER TASK took the timeout after the session parameters")
}

// sentAgain sends what histmig does after a reply that broke off. It uses the driver: a Session picks its own ids.
func sentAgain(s *scratch) finding {
	table := s.schema.Object("PROBE_SENT_AGAIN")
	s.exec("CREATE OR REPLACE TABLE %s (N NUMBER)", table)
	db := sql.OpenDB(s.login.Connector(queryTag))
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1)
	sameID := gosnowflake.WithRequestID(s.ctx, gosnowflake.NewUUID())
	insert := "INSERT INTO " + table.String() + " SELECT 1"
	_, err := db.ExecContext(sameID, insert)
	s.must(err)
	again, err := db.ExecContext(sameID, insert)
	if err != nil {
		return refuted.because("the second sending failed: %v", err)
	}
	answered, err := again.RowsAffected()
	s.must(err)
	s.account.Renew()
	if rows := s.count("SELECT COUNT(*) FROM %s", table); rows != 1 || answered != 1 {
		return refuted.because("an INSERT of one row left %d, and the second answer said %d", rows, answered)
	}
	return confirmed.because("an INSERT that was sent twice ran once, and was answered twice")
}
