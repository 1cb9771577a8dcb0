//go:build live

package live_test

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// refusal is a statement that must fail, and the product's test for the kind of its error.
type refusal struct {
	statement string
	is        func(error) bool
}

func (s *scratch) judgeRefusals(session *snowflake.Session, refusals ...refusal) finding {
	var codes []string
	for _, r := range refusals {
		_, err := session.Exec(s.ctx, r.statement)
		reported, ok := errors.AsType[*snowflake.Error](err)
		if !ok {
			s.must(err)
			return refuted.because("%s did not fail", r.statement)
		} else if !r.is(err) {
			return refuted.because("%s gave %v", r.statement, err)
		}
		codes = append(codes, fmt.Sprintf("%06d", reported.Code))
	}
	return confirmed.because("the codes were %s", strings.Join(codes, ", "))
}

func missingOrTaken(s *scratch) finding {
	create := fmt.Sprintf("CREATE TABLE %s (N NUMBER)", s.schema.Object("PROBE_TAKEN"))
	s.exec("%s", create)
	return s.judgeRefusals(s.session(),
		refusal{"SELECT * FROM " + s.schema.Object("PROBE_ABSENT").String(), snowflake.IsHidden},
		refusal{"SHOW TASKS IN SCHEMA " + s.schema.String() + "_ABSENT", snowflake.IsHidden},
		refusal{create, snowflake.IsAlreadyExists})
}

func notGranted(s *scratch, role sqltext.Ident) finding {
	table := s.schema.Object("PROBE_OTHERS")
	create := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (N NUMBER)", table)
	s.execIn(s.session(), create, fmt.Sprintf("GRANT CREATE TABLE ON SCHEMA %s TO ROLE %s", s.schema, role))
	session := s.sessionAs(role)
	if s.sees(session, table) {
		return seesTooMuch(role, table)
	}
	return s.judgeRefusals(session,
		refusal{"SELECT * FROM " + table.String(), snowflake.IsHidden},
		refusal{fmt.Sprintf("CREATE VIEW %s AS SELECT 1 AS N", s.schema.Object("PROBE_REFUSED")), snowflake.IsHidden},
		refusal{create, snowflake.IsOthersObject})
}

// badLoads loads a JSON file as Parquet, and a word as a number. A missing stage is no fault of the data.
func badLoads(s *scratch) finding {
	stage, err := s.createStage("PROBE_BAD_FILES")
	if err != nil {
		return cannotStage(err)
	}
	s.must(s.unloadJSON(stage, "bad", `{"N": "a word"}`))
	table := s.schema.Object("PROBE_BAD_LOAD")
	s.exec("CREATE OR REPLACE TABLE %s (N NUMBER)", table)
	load := func(from sqltext.Object, format string) string {
		return fmt.Sprintf(`COPY INTO %s FROM (SELECT $1:"N"::NUMBER FROM '@%s/') FILES = ('bad') FILE_FORMAT = (TYPE = %s)`, table, from, format)
	}
	return s.judgeRefusals(s.session(),
		refusal{load(stage, "PARQUET"), snowflake.IsBadData},
		refusal{load(stage, "JSON"), snowflake.IsBadData},
		refusal{load(s.schema.Object("PROBE_ABSENT"), "JSON"),
			func(err error) bool { return !snowflake.IsBadData(err) }})
}

// lockTimeout frees the table just as the statement is sent for the second time.
func lockTimeout(s *scratch) finding {
	table, holder := s.schema.Object("PROBE_LOCKED"), s.session()
	update, sent := fmt.Sprintf("UPDATE %s SET N = N + 1", table), 0
	s.execIn(holder, fmt.Sprintf("CREATE OR REPLACE TABLE %s AS SELECT 1::NUMBER AS N", table), "BEGIN", update)
	waiter := snowflake.NewAccount(s.login, queryTag, func(statement string) {
		if statement != update {
			return
		}
		sent++
		if sent == 2 {
			s.execIn(holder, "COMMIT")
		}
	})
	defer waiter.Close()
	err := waiter.With(s.ctx, func(session *snowflake.Session) error {
		s.execIn(session, "ALTER SESSION SET LOCK_TIMEOUT = 1")
		_, err := session.Exec(s.ctx, update)
		return err
	})
	s.execIn(holder, "ROLLBACK")
	switch {
	case err != nil:
		return refuted.because("%v", err)
	case sent == 1:
		return untold.because("the UPDATE did not wait for the other")
	}
	return confirmed.because("an UPDATE that timed out on a lock was sent again, and went through")
}

func endedSession(s *scratch) finding {
	const query = "SELECT CURRENT_SESSION()"
	var first, now string
	session := s.session()
	err := session.QueryRow(s.ctx, query, &first)
	if err == nil {
		err = s.try("SELECT SYSTEM$ABORT_SESSION(%s)", first)
	}
	if refusal, ok := errors.AsType[*snowflake.Error](err); ok {
		return untold.because("the run cannot end a session of its own: %s", refusal.Message)
	}
	s.must(err)
	replaced, err := task.Poll(s.ctx, time.Minute, func() (bool, error) {
		err := session.QueryRow(s.ctx, query, &now)
		return now != first, err
	})
	switch {
	case err != nil:
		return refuted.because("%v", err)
	case !replaced:
		return untold.because("the session still answered a minute after it was aborted")
	}
	return confirmed.because("a query to an aborted session was sent again in a new one")
}

func taskTimeout(s *scratch) finding {
	chosen := s.settings()
	chosen.TaskTimeout = time.Second
	run := s.execute(s.define("PROBE_TIMEOUT", task.Wanted(chosen, "CALL SYSTEM$WAIT(120)")))
	switch {
	case run == nil:
		return noRun()
	case run.Succeeded():
		return untold.because("the run outlasted its timeout, and was not stopped")
	case !(&task.RunError{Run: run}).TimedOut():
		return refuted.because("the run ended as %s with the code %q: %s", run.State, run.ErrorCode, run.ErrorMessage)
	}
	return confirmed.because("a run of two minutes, allowed a second, ended with the code %s", run.ErrorCode)
}
