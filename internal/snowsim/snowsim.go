//go:build cgo

// Package snowsim is a stand-in for a Snowflake account, on loopback. Real drivers connect to it, and its SQL runs on
// embedded DuckDB. A test can also run statements in process, move its clock, and watch and break its requests.
package snowsim

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/engine"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/protocol"
	"histmig/internal/snowsim/result"
)

// What exists when a Sim starts.
const (
	Account   = access.AccountName
	User      = "ADMIN"
	Role      = access.AccountAdmin
	Warehouse = "COMPUTE_WH"
	Database  = "AUDIT"
	Schema    = "HISTORY"
)

// Options says how to start a Sim. The zero value is an account with no history, on a free port.
type Options struct {
	Account       string        // the account's name, if it is not Account
	Listen        string        // a loopback host and port
	Dir           string        // keep DuckDB's files here, rather than in memory
	Stages        string        // keep the files of each stage in a folder here, which accounts may share
	Start         time.Time     // what the clock shows at first; zero for the real time
	Days          int           // span of sample history, ending now
	QueriesPerDay int           // 0 for the sample's default
	Standard      bool          // Standard Edition, rather than Enterprise
	Arrow         bool          // answer queries in Arrow, as Snowflake does, rather than JSON
	Light         bool          // answer small queries sooner, and large ones far later
	OneThread     bool          // run each statement on one thread, so that its CPU time can be compared
	Latency       time.Duration // delays every request
}

// Sim is a running account. It is safe for concurrent use.
type Sim struct {
	options  Options
	address  string
	password string
	clock    *clock.Clock
	access   *access.Directory
	account  *engine.Account
	server   *protocol.Server
	close    func() error
}

// Start creates an account and serves it until Close.
func Start(options Options) (*Sim, error) {
	listener, err := protocol.Listen(cmp.Or(options.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Sim{options: options, address: listener.Addr().String(), password: rand.Text()}
	s.clock = clock.At(cmp.Or(options.Start, time.Now()))
	s.access = access.New(s.clock.Now)
	s.access.Account = strings.ToUpper(cmp.Or(options.Account, Account))
	s.account, err = engine.Open(engine.Options{
		Clock: s.clock, Access: s.access, Dir: options.Dir, Days: options.Days, QueriesPerDay: options.QueriesPerDay,
		Standard: options.Standard, Light: options.Light, OneThread: options.OneThread, Stages: options.Stages,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot create the account: %w", err), listener.Close())
	}
	if err := s.furnish(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot set up the account: %w", err), s.account.Close(), listener.Close())
	}
	s.serve(listener)
	return s, nil
}

func (s *Sim) serve(listener net.Listener) {
	options := s.options
	s.server = protocol.Serve(listener, protocol.Options{
		Access: s.access, Connect: s.connect, Arrow: options.Arrow, Latency: options.Latency,
	})
	s.close = sync.OnceValue(func() error { return errors.Join(s.server.Close(), s.account.Close()) })
}

func (s *Sim) furnish() error {
	admin := access.User{Name: User, Type: access.Person, Password: s.password, DefaultRole: Role}
	if err := errors.Join(s.access.CreateUser(admin, Role), s.access.GrantToUser(Role, User, Role)); err != nil {
		return err
	}
	for _, sql := range []string{
		"CREATE WAREHOUSE " + Warehouse,
		"CREATE DATABASE IF NOT EXISTS " + Database,
		"CREATE SCHEMA IF NOT EXISTS " + Database + "." + Schema,
	} {
		if _, err := s.Exec(context.Background(), sql); err != nil {
			return err
		}
	}
	return s.createLoadedTables(context.Background())
}

// createLoadedTables creates, empty, each table that the sample's loads name: COPY_HISTORY() wants one that exists.
func (s *Sim) createLoadedTables(ctx context.Context) error {
	tables, err := s.Exec(ctx,
		"SELECT DISTINCT TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY")
	if err != nil {
		return err
	}
	for _, row := range tables.Rows {
		name := dialect.Name{row[0].Text, row[1].Text, row[2].Text}
		if _, err := s.Exec(ctx, fmt.Sprintf("BEGIN CREATE DATABASE IF NOT EXISTS %s; CREATE SCHEMA IF NOT EXISTS %s; "+
			"CREATE TABLE %s (ID NUMBER NOT NULL); END", name[:1], name[:2], name)); err != nil {
			return err
		}
	}
	return nil
}

type session struct{ *engine.Session }

func (s session) Info() protocol.Info { return protocol.Info(s.Session.Info()) }

func (s *Sim) connect(login protocol.Login) (protocol.Session, error) {
	opened, err := s.account.Connect(engine.Login(login))
	if err != nil {
		return nil, err
	}
	return session{opened}, nil
}

// Close stops serving, cancels what is running and discards the account. A second call does nothing.
func (s *Sim) Close() error { return s.close() }

// Env returns the NAME=value variables that connect a client as the administrator.
func (s *Sim) Env() []string {
	_, port, _ := net.SplitHostPort(s.address)
	return []string{
		"SNOWFLAKE_HOST=" + strings.TrimSuffix(s.address, ":"+port), // drivers want an IPv6 address in its brackets
		"SNOWFLAKE_PORT=" + port,
		"SNOWFLAKE_PROTOCOL=http",
		"SNOWFLAKE_ACCOUNT=" + s.access.Account,
		"SNOWFLAKE_USER=" + User,
		"SNOWFLAKE_PASSWORD=" + s.password,
		"SNOWFLAKE_ROLE=" + Role,
		"SNOWFLAKE_WAREHOUSE=" + Warehouse,
		"SNOWFLAKE_DATABASE=" + Database,
		"SNOWFLAKE_SCHEMA=" + Schema,
	}
}

// Exec runs one statement in process, unseen by Intercept and Requests. Each call has a session of its own: the
// administrator's, in Database and Schema, in UTC, with AUTOCOMMIT on.
func (s *Sim) Exec(ctx context.Context, sql string) (*result.Result, error) {
	opened, err := s.connectAdmin()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return opened.Execute(ctx, uuid.NewString(), sql)
}

// ExecPastErrors runs statements in one such session, as a client does that goes on after an error.
func (s *Sim) ExecPastErrors(ctx context.Context, statements []string) []error {
	opened, err := s.connectAdmin()
	if err != nil {
		return []error{err}
	}
	defer opened.Close()
	var errs []error
	for _, sql := range statements {
		if _, err := opened.Execute(ctx, uuid.NewString(), sql); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func (s *Sim) connectAdmin() (*engine.Session, error) {
	return s.account.Connect(engine.Login{
		User: User, Role: Role, Warehouse: Warehouse, Database: Database, Schema: Schema,
		Parameters: []params.Setting{{Name: params.Timezone, Value: "UTC"}, {Name: params.Autocommit, Value: "true"}},
	})
}
