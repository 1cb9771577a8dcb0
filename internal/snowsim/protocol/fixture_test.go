package protocol_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"testing"

	sf "github.com/snowflakedb/gosnowflake"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/protocol"
	"histmig/internal/snowsim/result"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"); err != nil {
		panic(err)
	}
	sf.GetLogger().SetOutput(io.Discard)
	m.Run()
}

type executor func(ctx context.Context, sql string) (*result.Result, error)

// fixture is a server with one user, ANN, over a backend that records what it is asked to run.
type fixture struct {
	*protocol.Server
	t       *testing.T
	port    int
	clock   *clock.Clock
	access  *access.Directory
	execute executor

	mu     sync.Mutex
	ran    []string
	logins []protocol.Login
	closed int
}

func echo(_ context.Context, sql string) (*result.Result, error) {
	return &result.Result{
		Kind:    result.Select,
		Columns: []result.Column{{Name: "SQL", Type: result.Text}},
		Rows:    [][]result.Value{{{Text: sql}}},
	}, nil
}

func serve(t *testing.T, options protocol.Options, execute executor) *fixture {
	t.Helper()
	listener, err := protocol.Listen("127.0.0.1:0")
	must(t, err)
	f := &fixture{t: t, port: listener.Addr().(*net.TCPAddr).Port, clock: clock.New(), execute: execute}
	f.access = access.New(f.clock.Now)
	must(t, f.access.CreateUser(access.User{Name: "ANN", Password: "open sesame"}, ""))
	options.Access, options.Connect = f.access, f.connect
	f.Server = protocol.Serve(listener, options)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func (f *fixture) connect(login protocol.Login) (protocol.Session, error) {
	if login.Role == "missing" {
		return nil, result.Errorf(390189, "08004", "no such role")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.logins = append(f.logins, login)
	layer, err := params.NewLayer(params.Session).Set(login.Parameters...)
	info := protocol.Info{User: login.User, Role: login.Role, Warehouse: login.Warehouse,
		Parameters: params.Stack{layer}.Settings()}
	return fakeSession{f, info}, err
}

type fakeSession struct {
	f    *fixture
	info protocol.Info
}

func (s fakeSession) Info() protocol.Info { return s.info }

func (s fakeSession) Execute(ctx context.Context, _, sql string) (*result.Result, error) {
	s.f.mu.Lock()
	s.f.ran = append(s.f.ran, sql)
	s.f.mu.Unlock()
	return s.f.execute(ctx, sql)
}

func (s fakeSession) Close() {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	s.f.closed++
}

func (f *fixture) wantRuns(want int) {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.ran) != want {
		f.t.Errorf("ran %q, want %d statements", f.ran, want)
	}
}

func (f *fixture) open(change func(*sf.Config)) *sql.DB {
	config := sf.Config{Account: "snowsim", Protocol: "http", Host: "127.0.0.1", Port: f.port, User: "ann",
		Password: "open sesame"}
	if change != nil {
		change(&config)
	}
	db := sql.OpenDB(sf.NewConnector(sf.SnowflakeDriver{}, config))
	f.t.Cleanup(func() { _ = db.Close() })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantCode checks an error's Snowflake code; 0 wants no error.
func wantCode(t *testing.T, err error, want int) {
	t.Helper()
	var got *sf.SnowflakeError
	if (err != nil || want != 0) && (!errors.As(err, &got) || got.Number != want) {
		t.Errorf("got %v, want code %06d", err, want)
	}
}

func wantEcho(ctx context.Context, t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRowContext(ctx, query).Scan(&got); err != nil || got != want {
		t.Errorf("%s answered %q, %v; want %q", query, got, err, want)
	}
}
