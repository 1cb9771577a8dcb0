//go:build cgo

package ledger

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	conformance "github.com/golang-migrate/migrate/v4/database/testing"

	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
	"histmig/internal/terminal"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newLock(t *testing.T) (Lock, *snowsim.Sim) {
	t.Helper()
	sim, err := snowsim.Start(snowsim.Options{Arrow: true})
	check(t, err)
	env := map[string]string{}
	for _, variable := range sim.Env() {
		name, value, _ := strings.Cut(strings.TrimPrefix(variable, "SNOWFLAKE_"), "=")
		env[name] = value
	}
	port, _ := strconv.Atoi(env["PORT"])
	account := snowflake.NewAccount(snowflake.Login{
		Account: snowsim.Account, User: snowsim.User, Host: env["HOST"], Port: port, Protocol: "http",
		Warehouse: snowsim.Warehouse,
		Method:    snowflake.MethodPassword, Secret: snowflake.NewSecret(env["PASSWORD"]),
	}, "test", func(string) {})
	t.Cleanup(func() {
		account.Close()
		check(t, sim.Close())
	})
	schema := sqltext.Schema{Database: snowsim.Database, Name: snowsim.Schema}
	for _, statement := range (Statements{Schema: schema}).Create(nil) {
		_, err := sim.Exec(t.Context(), statement)
		check(t, err)
	}
	progress := terminal.NewProgress(io.Discard, false, func(text string) string { return text })
	return Lock{Account: account, Schema: schema, Progress: progress, renewEvery: 10 * time.Millisecond}, sim
}

type sender struct{ *snowflake.Session }

func (sender) Start(migration.Step) {}
func (sender) Reset()               {}

func (s sender) Record(ctx context.Context, statement string) error {
	return Write(ctx, s.Session, statement)
}

func (s sender) Send(ctx context.Context, statement string, _ bool) error {
	return s.Continue(ctx, statement)
}

func TestDriverPassesGolangMigratesOwnSuite(t *testing.T) {
	lock, _ := newLock(t)
	check(t, lock.Hold(t.Context(), nil, func(ctx context.Context, lease *Lease) error {
		return lock.Account.With(ctx, func(s *snowflake.Session) error {
			d := &driver{
				ctx:        ctx,
				sender:     sender{s},
				statements: lease.Statements(),
				log:        &Log{},
				track:      migration.Local,
			}
			conformance.TestNilVersion(t, d)
			conformance.TestLockAndUnlock(t, d)
			conformance.TestRun(t, d, strings.NewReader("SELECT 1; SELECT ';'"))
			conformance.TestSetVersion(t, d)

			for _, dirty := range []bool{true, false} { // what it remembers is also what the account has
				check(t, errors.Join(d.SetVersion(1, dirty), d.Close()))
				log, err := ReadLog(ctx, s, lock.Schema)
				check(t, err)
				if at := log.Position(migration.Local); at.High != 1 || (at.Dirty != nil) != dirty {
					t.Errorf("with dirty %v the account stands at %+v", dirty, at)
				}
			}
			return nil
		})
	}))
}

func TestALeaseIsRenewedWhileItsHolderWorks(t *testing.T) {
	lock, sim := newLock(t)
	check(t, lock.Hold(t.Context(), nil, func(ctx context.Context, _ *Lease) error {
		check(t, sim.Advance(ctx, time.Hour))
		for holder := new(Holder); holder.Expires.Before(sim.Now()); {
			check(t, lock.Account.With(ctx, func(s *snowflake.Session) (err error) {
				holder, err = ReadHolder(ctx, s, lock.Schema)
				return err
			}))
		}
		err := lock.Hold(ctx, nil, func(context.Context, *Lease) error { return nil })
		if err == nil || !strings.Contains(err.Error(), "is locked by") {
			t.Errorf("a second process got %v", err)
		}
		return nil
	}))
}

func TestLosingTheLeaseCancelsTheStatementInFlight(t *testing.T) {
	lock, sim := newLock(t)
	err := lock.Hold(t.Context(), nil, func(ctx context.Context, _ *Lease) error {
		_, err := sim.Exec(ctx, "UPDATE HISTMIG_LOCK SET TOKEN = 'another'")
		check(t, err)
		return lock.Account.With(ctx, func(s *snowflake.Session) error {
			_, err := s.Exec(ctx, "SELECT SYSTEM$WAIT(120)")
			return err
		})
	})
	if !errors.Is(err, ErrLockLost) {
		t.Errorf("the work ended with %v", err)
	}
	answer, err := sim.Exec(t.Context(), "SELECT TOKEN FROM HISTMIG_LOCK")
	check(t, err)
	if answer.Rows[0][0].Text != "another" {
		t.Error("the loser freed the winner's lock")
	}
}
