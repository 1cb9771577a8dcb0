//go:build live

package live_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/connect"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

const (
	queryTag = "histmig test-live"
	dropTime = 3 * time.Minute

	schemaComment = "Scratch schema of histmig's make test-live. Safe to drop."
)

// scratch is the schema that the run works in, and the test that its failures go to.
type scratch struct {
	t       *testing.T
	ctx     context.Context
	login   snowflake.Login
	account *snowflake.Account
	schema  sqltext.Schema
	set     *migration.Set
	// identity holds the account's time at the start of the run.
	identity snowflake.Identity
	// failure is what the step in hand comes to if it fails the test.
	failure *finding
}

// newScratch reads the connection as histmig does, with a random name in place of its schema. It sends nothing.
func newScratch(ctx context.Context, t *testing.T) *scratch {
	s := &scratch{t: t, ctx: ctx, failure: &finding{}}
	s.schema.Name = sqltext.Ident("HISTMIG_LIVE_" + rand.Text()[:12])
	machine := connect.Machine{
		Context: t.Context(),
		Getenv:  os.Getenv,
		GOOS:    runtime.GOOS,
		Warn:    func(text string) { t.Log(text) },
	}
	connection, err := connect.ReadConnection(func(flag string) string { return map[string]string{"schema": s.schema.Name.String()}[flag] }, machine)
	if err == nil {
		s.login, err = connection.Login(machine)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // the advice names histmig's flags, which make does not take
		t.Fatalf("there is no account to test: %s\nName one with the SNOWFLAKE_* variables or a connection file (docs/setup.md), "+
			"with a sign-in that needs no prompt.\nTo try the suite on the stand-in: make build && bin/snowsim --days 30 -- make test-live", cause)
	}
	s.schema.Database, err = sqltext.ParseIdent(connection.Database)
	if err != nil {
		t.Fatalf("there is no database for the scratch schema: %v\nSet SNOWFLAKE_DATABASE, or database in the connection's file", err)
	}
	s.set, err = migration.Read(migrations.Files, nil)
	s.must(err)
	s.account = s.newAccount()
	return s
}

// newAccount returns sessions that nothing else uses, as another process would have.
func (s *scratch) newAccount() *snowflake.Account {
	account := snowflake.NewAccount(s.login, queryTag, func(string) {})
	s.t.Cleanup(account.Close)
	return account
}

func (s *scratch) create() {
	s.with(func(session *snowflake.Session) (err error) {
		s.identity, err = session.Identity(s.ctx)
		return err
	})
	if s.identity.Warehouse == "" {
		s.t.Fatalf("role %s has no warehouse that it may use\nSet SNOWFLAKE_WAREHOUSE, or warehouse in the connection's file", s.identity.Role)
	}
	s.t.Cleanup(s.drop) // first, since an interrupted CREATE may have gone through
	err := s.try("CREATE SCHEMA IF NOT EXISTS %s COMMENT = %s", s.schema, sqltext.Literal(schemaComment))
	if err != nil {
		s.t.Fatalf("cannot create %s: %v\nAsk an administrator to run: GRANT CREATE SCHEMA ON DATABASE %s TO ROLE %s;",
			s.schema, err, s.schema.Database, s.identity.Role)
	}
}

// empty replaces the schema, so that an install finds nothing of the probes' there.
func (s *scratch) empty() {
	if s.ctx.Err() == nil {
		s.exec("CREATE OR REPLACE SCHEMA %s COMMENT = %s", s.schema, sqltext.Literal(schemaComment))
		s.account.Renew()
	}
}

func (s *scratch) drop() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), dropTime)
	defer cancel()
	s.account.Renew()
	s.ctx = ctx
	statement := fmt.Sprintf("DROP SCHEMA IF EXISTS %s CASCADE", s.schema)
	if err := s.try("%s", statement); err != nil {
		s.t.Fatalf("cannot drop the scratch schema, whose tasks may still be started: %v\nRun: %s;", err, statement)
	}
	if slices.Contains(s.show("SHOW SCHEMAS IN DATABASE "+s.schema.Database.String(), "name"), string(s.schema.Name)) {
		s.t.Fatalf("the scratch schema is still there\nRun: %s;", statement)
	}
	fmt.Printf("Nothing is left of %s.\n", s.schema)
}

func (s *scratch) must(err error) {
	s.t.Helper()
	if err != nil {
		*s.failure = failed.because("a statement failed: %v", err)
		s.t.Fatal(s.login.Redact(err.Error()))
	}
}

func (s *scratch) with(work func(*snowflake.Session) error) {
	s.t.Helper()
	s.must(s.account.With(s.ctx, work))
}

// session returns a new session for the step alone, which may change its parameters or open a transaction.
func (s *scratch) session() *snowflake.Session {
	s.t.Helper()
	session, err := s.newAccount().Take(s.ctx)
	s.must(err)
	s.t.Cleanup(session.Close)
	return session
}

func (s *scratch) try(format string, args ...any) error {
	return s.account.With(s.ctx, func(session *snowflake.Session) error {
		_, err := session.Exec(s.ctx, fmt.Sprintf(format, args...))
		return err
	})
}

func (s *scratch) exec(format string, args ...any) {
	s.t.Helper()
	s.must(s.try(format, args...))
}

func (s *scratch) execIn(session *snowflake.Session, statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		_, err := session.Exec(s.ctx, statement)
		s.must(err)
	}
}

// ask scans the one row of a query.
func (s *scratch) ask(query string, into ...any) error {
	return s.account.With(s.ctx,
		func(session *snowflake.Session) error { return session.QueryRow(s.ctx, query, into...) })
}

func (s *scratch) count(format string, args ...any) (n int64) {
	s.t.Helper()
	s.must(s.ask(fmt.Sprintf(format, args...), &n))
	return n
}

// column runs a query that gives one column of text.
func (s *scratch) column(format string, args ...any) (cells []string) {
	s.t.Helper()
	s.with(func(session *snowflake.Session) error {
		return session.Query(s.ctx, fmt.Sprintf(format, args...), func(row snowflake.Row) error {
			cells = append(cells, "")
			return row.Scan(&cells[len(cells)-1])
		})
	})
	return cells
}

// show runs a SHOW command, and returns the named columns of each row joined by "|".
func (s *scratch) show(command string, columns ...string) (rows []string) {
	s.t.Helper()
	s.with(func(session *snowflake.Session) error {
		return session.Show(s.ctx, command, func(r snowflake.Record) error {
			var cells []string
			for _, name := range columns {
				cells = append(cells, r.Text(name))
			}
			rows = append(rows, strings.Join(cells, "|"))
			return nil
		})
	})
	return rows
}

func (s *scratch) archives() []migration.Archive { return s.set.Catalog(s.set.Latest()).Archives }

// schedule returns a monthly cron line whose next tick is weeks away, so that every run is one that a test asked for.
func (s *scratch) schedule(minute int) string {
	return fmt.Sprintf("%d 0 %d * *", minute, (s.identity.Now.Day()+13)%28+1)
}

func (s *scratch) settings() settings.Settings {
	settings, err := settings.Overrides{Layers: []settings.Layer{{Set: []settings.Setting{{Name: settings.Schedule,
		Value: s.schedule(0)}}}}}.Resolve(nil, s.identity.Warehouse)
	s.must(err)
	return settings
}

// ago returns the time that many days before the start of the run.
func (s *scratch) ago(days int) time.Time {
	return s.identity.Now.Truncate(time.Microsecond).AddDate(0, 0, -days)
}
