//go:build cgo

package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"histmig/internal/snowsim/engine"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

func codeOf(err error) int {
	if known, ok := errors.AsType[*result.Error](err); ok {
		return known.Code
	}
	return 0
}

// race runs one statement for each of several sessions at once, and returns each one's first cell.
func race(t *testing.T, account *engine.Account, statement func(i int) string) []string {
	t.Helper()
	answers := make([]string, 8)
	var running sync.WaitGroup
	for i := range answers {
		session := connect(t, account, "ADMIN")
		running.Go(func() {
			answer, err := session.Execute(t.Context(), "query", statement(i))
			if err != nil {
				t.Error(err)
				return
			}
			answers[i], _, _ = strings.Cut(rowsOf(answer, nil)[0], " | ")
		})
	}
	running.Wait()
	return answers
}

func countOf(answers []string, answer string) int {
	return strings.Count("\n"+strings.Join(answers, "\n\n")+"\n", "\n"+answer+"\n")
}

func TestRacingWritersHaveOneWinner(t *testing.T) {
	account := open(t, engine.Options{})
	for _, step := range []struct{ sql, won string }{
		{"CREATE TABLE IF NOT EXISTS lease (owner INT, maker INT) AS SELECT NULL, %d",
			"Table LEASE successfully created."},
		{"UPDATE lease SET owner = %d WHERE owner IS NULL", "1"},
		{"MERGE INTO lease USING (SELECT -1 AS n) s ON owner = n WHEN NOT MATCHED THEN INSERT VALUES (n, %d)", "1"},
	} {
		answers := race(t, account, func(i int) string { return fmt.Sprintf(step.sql, i) })
		if countOf(answers, step.won) != 1 {
			t.Errorf("%s answered %q, want one %q", step.sql, answers, step.won)
		}
	}
	if got := run(t, connect(t, account, "ADMIN"), "SELECT COUNT(*) FROM lease"); got != "2" {
		t.Errorf("the table has %s rows, want 2", got)
	}
}

func TestAddingColumnsLosesNoConcurrentWrite(t *testing.T) {
	account := open(t, engine.Options{})
	session := connect(t, account, "ADMIN")
	run(t, session, "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (0)")
	race(t, account, func(i int) string {
		return []string{
			fmt.Sprintf("ALTER TABLE t ADD COLUMN c%d INT", i),
			"UPDATE t SET n = n + 1 WHERE n >= 0",
			"INSERT INTO t (n) SELECT -1 FROM TABLE(GENERATOR(ROWCOUNT => 100000))",
		}[i%3]
	})
	if got := run(t, session, "SELECT COUNT(*), MAX(n), COUNT(c0, c3, c6) FROM t"); got != "200001 | 3 | 0" {
		t.Errorf("got %s", got)
	}
}

func TestAWaitingUpdateAppliesOnTopOfTheHolders(t *testing.T) {
	account := open(t, engine.Options{})
	holder, waiter := connect(t, account, "ADMIN"), connect(t, account, "ADMIN")
	run(t, holder, "CREATE TABLE t (n INT) AS SELECT 1", "BEGIN", "UPDATE t SET n = n + 10")
	run(t, waiter, "BEGIN", "SELECT * FROM t")
	updated := make(chan error)
	go func() {
		_, err := waiter.Execute(t.Context(), "query", "UPDATE t SET n = n + 100")
		updated <- err
	}()
	run(t, holder, "SELECT * FROM t", "COMMIT")
	check(t, <-updated)
	if got := run(t, waiter, "COMMIT", "SELECT n FROM t"); got != "111" {
		t.Errorf("n is %s, want 111", got)
	}
}

func TestClosingASessionRollsBackAndFreesItsLocks(t *testing.T) {
	account := open(t, engine.Options{})
	session := connect(t, account, "ADMIN")
	run(t, session, "CREATE TABLE t (n INT) AS SELECT 1", "BEGIN", "UPDATE t SET n = 2")
	session.Close()
	got := run(t, connect(t, account, "ADMIN"), "ALTER SESSION SET LOCK_TIMEOUT = 0", "UPDATE t SET n = n * 10",
		"SELECT n FROM t")
	if got != "10" {
		t.Errorf("n is %s, want 10", got)
	}
	if _, err := session.Execute(t.Context(), "query", "SELECT 1"); codeOf(err) != 604 {
		t.Errorf("a closed session answered %v, want 000604", err)
	}
}

func TestACancelledStatementChangesNothing(t *testing.T) {
	session := connect(t, open(t, engine.Options{}), "ADMIN")
	run(t, session, "CREATE TABLE t (n INT)")
	for _, sql := range []string{
		"INSERT INTO t SELECT 1 WHERE SYSTEM$WAIT(1, 'HOURS') IS NOT NULL",
		"INSERT INTO t SELECT COUNT_IF(SHA2(SEQ8()) > '8') FROM TABLE(GENERATOR(ROWCOUNT => 100000000000))",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := session.Execute(ctx, "query", sql)
		cancel()
		if codeOf(err) != 604 {
			t.Errorf("%s answered %v, want 000604", sql, err)
		}
	}
	if got := run(t, session, "SELECT COUNT(*) FROM t"); got != "0" {
		t.Errorf("the table has %s rows, want none", got)
	}
}

func TestAStatementTimesOutByTheAccountsClock(t *testing.T) {
	account := open(t, engine.Options{})
	session := connect(t, account, "ADMIN")
	run(t, session, "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 3600")
	waited := make(chan error, 1)
	go func() {
		_, err := session.Execute(t.Context(), "query", "CALL SYSTEM$WAIT(1000, 'DAYS')")
		waited <- err
	}()
	for len(waited) == 0 {
		check(t, account.Advance(t.Context(), time.Hour))
	}
	if err := <-waited; codeOf(err) != 630 {
		t.Errorf("got %v, want 000630", err)
	}
}

func TestConnectChecksWhatTheClientAsksFor(t *testing.T) {
	account := open(t, engine.Options{})
	for code, login := range map[int]engine.Login{
		390189: {User: "ADMIN", Role: "nobody"},
		390201: {User: "ADMIN", Database: `"db"`, Validate: true},
		1008:   {User: "ADMIN", Parameters: []params.Setting{{Name: params.Timezone, Value: "utc"}}},
	} {
		if _, err := account.Connect(login); codeOf(err) != code {
			t.Errorf("%+v answered %v, want %06d", login, err, code)
		}
	}
	session, err := account.Connect(engine.Login{User: "ADMIN", Warehouse: "missing", Database: "db"})
	check(t, err)
	defer session.Close()
	if info := session.Info(); info.Role != "ACCOUNTADMIN" || info.Warehouse != "" || info.Database != "DB" ||
		info.Schema != "PUBLIC" {
		t.Errorf("got %+v, want the default role, no warehouse, and DB.PUBLIC", info)
	}
}

func TestSampleHistoryEndsNowAndItsFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	t.Cleanup(func() {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("Close left %v, %v", left, err)
		}
	})
	session := connect(t, open(t, engine.Options{Days: 3, Dir: dir}), "ADMIN")
	got := run(t, session, `SELECT MAX(end_time) BETWEEN DATEADD(hour, -3, CURRENT_TIMESTAMP()) AND CURRENT_TIMESTAMP(),
		MIN(end_time) > DATEADD(hour, -73, CURRENT_TIMESTAMP()), COUNT(*) > 1000 FROM snowflake.account_usage.query_history`)
	if got != "true | true | true" {
		t.Errorf("got %s", got)
	}
}
