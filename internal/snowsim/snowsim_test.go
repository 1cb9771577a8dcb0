//go:build cgo

package snowsim_test

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	sf "github.com/snowflakedb/gosnowflake"

	"histmig/internal/snowsim"
	"histmig/internal/snowsim/result"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"); err != nil {
		panic(err)
	}
	sf.GetLogger().SetOutput(io.Discard)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, options snowsim.Options, statements ...string) *snowsim.Sim {
	t.Helper()
	options.Start = time.Date(2027, time.January, 13, 14, 20, 0, 0, time.UTC)
	sim, err := snowsim.Start(options)
	must(t, err)
	t.Cleanup(func() { must(t, sim.Close()) })
	for _, statement := range statements {
		_, err := sim.Exec(t.Context(), statement)
		must(t, err)
	}
	return sim
}

func config(sim *snowsim.Sim) sf.Config {
	env := map[string]string{}
	for _, variable := range sim.Env() {
		name, value, _ := strings.Cut(strings.TrimPrefix(variable, "SNOWFLAKE_"), "=")
		env[name] = value
	}
	port, _ := strconv.Atoi(env["PORT"])
	return sf.Config{
		Host: env["HOST"], Port: port, Protocol: env["PROTOCOL"], Account: env["ACCOUNT"], User: env["USER"],
		Password: env["PASSWORD"], Role: env["ROLE"], Warehouse: env["WAREHOUSE"], Database: env["DATABASE"],
		Schema: env["SCHEMA"],
	}
}

func open(t *testing.T, config sf.Config) *sql.DB {
	db := sql.OpenDB(sf.NewConnector(sf.SnowflakeDriver{}, config))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func wantValue(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRow(query).Scan(&got); err != nil || got != want {
		t.Errorf("%s\ngot %q, %v; want %q", query, got, err, want)
	}
}

func wantCode(t *testing.T, err error, want int) {
	t.Helper()
	if got, ok := errors.AsType[*sf.SnowflakeError](err); !ok || got.Number != want {
		t.Errorf("got %v, want code %06d", err, want)
	}
}

func TestEnvironmentConnectsTheDriverToTheAccount(t *testing.T) {
	for _, arrow := range []bool{false, true} {
		t.Run(fmt.Sprint("arrow=", arrow), func(t *testing.T) {
			db := open(t, config(start(t, snowsim.Options{Days: 2, Arrow: arrow},
				"CREATE TABLE t (n NUMBER(10,2), seen TIMESTAMP_LTZ(6))",
				"INSERT INTO t VALUES (1.5, '2026-01-02 03:04:05.678')")))
			wantValue(t, db, "SELECT CONCAT_WS(' ', CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE(), CURRENT_DATABASE(), CURRENT_SCHEMA())",
				"ADMIN ACCOUNTADMIN COMPUTE_WH AUDIT HISTORY")
			wantValue(t, db, "SELECT n FROM t", "1.50")
			wantValue(t, db, "SELECT seen FROM t", "2026-01-01T19:04:05.678-08:00")
			wantValue(t, db, "SELECT LEAST(COUNT(*), 1) FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY", "1")
			updated, err := db.Exec("UPDATE t SET n = 2")
			must(t, err)
			if n, err := updated.RowsAffected(); n != 1 {
				t.Errorf("rows affected: %d, %v", n, err)
			}
		})
	}
}

func TestExecIsUnseenByFaultsAndTheLog(t *testing.T) {
	sim := start(t, snowsim.Options{})
	sim.Intercept(func(snowsim.Request) snowsim.Fault {
		return snowsim.Fault{Err: result.Errorf(630, "57014",
			"timeout")}
	})
	_, err := sim.Exec(t.Context(), "SELECT 1")
	if err != nil || len(sim.Requests()) != 0 {
		t.Errorf("got %v and requests %v", err, sim.Requests())
	}
	db := open(t, config(sim))
	wantCode(t, db.Ping(), 630)
	sim.Intercept(nil)
	must(t, db.Ping())
	sim.EndSessions()
	wantCode(t, db.Ping(), 390111)
}

func TestAdvanceRunsTasksAndExpiresTokens(t *testing.T) {
	sim := start(t, snowsim.Options{},
		"CREATE TABLE ticks (n INT)",
		"CREATE TASK tick WAREHOUSE = compute_wh SCHEDULE = '60 MINUTES' AS INSERT INTO audit.history.ticks VALUES (1)",
		"ALTER TASK tick RESUME")
	withToken := config(sim)
	var err error
	withToken.Password, err = sim.IssuePAT(snowsim.User, time.Hour)
	must(t, err)
	db := open(t, withToken)
	must(t, db.Ping())

	must(t, sim.Advance(t.Context(), 210*time.Minute))
	wantValue(t, db, "SELECT COUNT(*) FROM ticks", "3")
	wantCode(t, open(t, withToken).Ping(), 394400)
}

func TestUserMadeInSQLSignsInWithItsOwnRoleOnly(t *testing.T) {
	reader := config(start(t, snowsim.Options{},
		"CREATE ROLE reader",
		"CREATE USER ann PASSWORD = 'Open sesame 123' DEFAULT_ROLE = reader",
		"GRANT ROLE reader TO USER ann",
		"GRANT USAGE ON WAREHOUSE compute_wh TO ROLE reader",
		"GRANT DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER TO ROLE reader"))
	reader.User, reader.Password = "ann", "Open sesame 123"
	wantCode(t, open(t, reader).Ping(), 390189)
	reader.Role = ""
	wantCode(t, open(t, reader).Ping(), 390201)
	reader.Database, reader.Schema = "", ""
	db := open(t, reader)
	wantValue(t, db, "SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY", "0")
	_, err := db.Exec("SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY")
	wantCode(t, err, 2003)
}

func TestEndingSessionsCancelsAStatementInFlight(t *testing.T) {
	sim := start(t, snowsim.Options{})
	sim.Intercept(func(snowsim.Request) snowsim.Fault {
		go sim.EndSessions()
		return snowsim.Fault{}
	})
	_, err := open(t, config(sim)).Exec("SELECT SYSTEM$WAIT(3600)")
	wantCode(t, err, 604)
}
