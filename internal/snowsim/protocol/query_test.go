package protocol_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	sf "github.com/snowflakedb/gosnowflake"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/protocol"
	"histmig/internal/snowsim/result"
)

func TestErrorsCarryCodeStateAndQueryID(t *testing.T) {
	db := serve(t, protocol.Options{}, func(_ context.Context, sql string) (*result.Result, error) {
		if sql == "panic" {
			panic("bug")
		}
		return nil, fmt.Errorf("wrapped: %w", result.Errorf(2003, "42S02", "100%% gone"))
	}).open(nil)
	_, err := db.Exec("x")
	var got *sf.SnowflakeError
	if !errors.As(err, &got) || got.Number != 2003 || got.SQLState != "42S02" || got.Message != "100% gone" ||
		got.QueryID == "" {
		t.Errorf("got %#v", err)
	}
	_, err = db.Exec("panic")
	wantCode(t, err, 603)
}

func TestBindsAreRefusedUnlessTheTextHasNoPlaceholder(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	db := f.open(nil)
	for query, code := range map[string]int{"SELECT ?": 2, "SELECT :1": 2, "SELECT $1 FROM t": 0} {
		_, err := db.Exec(query, "x")
		wantCode(t, err, code)
	}
	f.wantRuns(1)
}

func TestRepeatedRequestGetsTheFirstAnswer(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	db := f.open(nil)
	same := sf.WithRequestID(t.Context(), sf.NewUUID())
	wantEcho(same, t, db, "first", "first")
	wantEcho(same, t, db, "second", "first")
	f.wantRuns(1)
}

func TestOldAnswersAreDroppedButNeverRunAgain(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	client := f.rawClient()
	for i := range 40 {
		client.query(t.Context(), strconv.Itoa(i), "x")
	}
	if got := client.query(t.Context(), "0", "x"); got.Code != "000710" {
		t.Errorf("got %+v, want an expired result", got)
	}
	f.wantRuns(40)
}

func TestStatementOutlivesItsConnection(t *testing.T) {
	connection, hangUp := context.WithCancel(t.Context())
	finish := make(chan struct{})
	f := serve(t, protocol.Options{}, func(ctx context.Context, sql string) (*result.Result, error) {
		hangUp()
		<-finish
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return echo(ctx, sql)
	})
	client := f.rawClient()
	client.query(connection, "a", "x")
	client.post(t.Context(), "/session/heartbeat", "{}")
	close(finish)
	if got := client.query(t.Context(), "a", "x"); got.Err != nil || got.Code != "" {
		t.Errorf("the retry got %+v", got)
	}
	f.wantRuns(1)
}

func TestCancellingInTheDriverAbortsTheStatement(t *testing.T) {
	caller, cancel := context.WithCancel(t.Context())
	running := make(chan context.Context, 1)
	f := serve(t, protocol.Options{}, func(ctx context.Context, _ string) (*result.Result, error) {
		running <- ctx
		cancel()
		<-ctx.Done()
		return nil, result.Errorf(604, "57014", "SQL execution canceled")
	})
	if _, err := f.open(nil).ExecContext(caller, "x"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if (<-running).Err() == nil {
		t.Error("the statement is still running")
	}
}

func TestStatementAbortedWhileInterceptedNeverRuns(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	client := f.rawClient()
	connection, hangUp := context.WithCancel(t.Context())
	woken := make(chan struct{})
	f.Intercept(func(r protocol.Request) protocol.Fault {
		hangUp()
		<-r.Done
		close(woken)
		return protocol.Fault{}
	})
	client.query(connection, "a", "x")
	<-woken
	client.abort("a")
	if got := client.query(t.Context(), "a", "x"); got.Code != "000604" {
		t.Errorf("got %+v, want 000604", got)
	}
	if got := client.abort("a"); got.Code != "000605" {
		t.Errorf("a second abort got %+v, want 000605", got)
	}
	f.wantRuns(0)
}

func TestFaultsHitTheFirstAttemptOnly(t *testing.T) {
	for name, c := range map[string]struct {
		fault            protocol.Fault
		status           int // of the first attempt; 0 for a cut
		code             string
		ranFirst, ranAll int
	}{
		"none":       {protocol.Fault{}, http.StatusOK, "", 1, 1},
		"error":      {protocol.Fault{Err: result.Errorf(630, "57014", "timeout")}, http.StatusOK, "000630", 0, 0},
		"status":     {protocol.Fault{Status: http.StatusServiceUnavailable}, http.StatusServiceUnavailable, "", 0, 1},
		"cut":        {protocol.Fault{Cut: true}, 0, "", 0, 1},
		"lost reply": {protocol.Fault{LoseReply: true}, 0, "", 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, protocol.Options{}, echo)
			client := f.rawClient()
			var asked, after atomic.Int32
			c.fault.AfterRun = func() { f.wantRuns(1); after.Add(1) }
			f.Intercept(func(protocol.Request) protocol.Fault { asked.Add(1); return c.fault })
			if got := client.query(t.Context(), "a", "x"); got.Status != c.status || got.Code != c.code {
				t.Errorf("the first attempt got %+v", got)
			}
			f.wantRuns(c.ranFirst)
			if got := client.query(t.Context(), "a", "x"); got.Err != nil || got.Code != c.code {
				t.Errorf("the retry got %+v", got)
			}
			f.wantRuns(c.ranAll)
			if asked.Load() != 1 || int(after.Load()) != c.ranFirst {
				t.Errorf("intercepted %d times, called back %d times", asked.Load(), after.Load())
			}
		})
	}
}

func TestDriverRecoversALostReplyWithoutRunningTwice(t *testing.T) {
	t.Parallel()
	f := serve(t, protocol.Options{}, echo)
	f.Intercept(func(protocol.Request) protocol.Fault { return protocol.Fault{LoseReply: true} })
	wantEcho(t.Context(), t, f.open(nil), "x", "x")
	f.wantRuns(1)
}

func TestExpiredTokenIsRenewedButAnEndedSessionIsGone(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	db, client := f.open(nil), f.rawClient()
	wantEcho(t.Context(), t, db, "a", "a")
	f.ExpireTokens()
	if got := client.query(t.Context(), "a", "x"); got.Code != "390112" {
		t.Errorf("an expired token got %+v", got)
	}
	wantEcho(t.Context(), t, db, "b", "b")
	f.EndSessions()
	_, err := db.Exec("c")
	wantCode(t, err, 390111)
	if len(f.logins) != 2 || f.closed != 2 {
		t.Errorf("%d sessions opened and %d closed, want 2 of each", len(f.logins), f.closed)
	}
}

func TestLogFollowsASessionFromLoginToLogout(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	db := f.open(func(c *sf.Config) {
		c.Role, c.Warehouse, c.Params = "r", "w", map[string]*string{"query_tag": new("audit")}
	})
	wantEcho(t.Context(), t, db, "x", "x")
	must(t, db.Close())
	var got []string
	log := slices.DeleteFunc(f.Requests(), func(r protocol.Request) bool { return r.Kind == protocol.KindOther })
	for _, r := range log {
		got = append(got, fmt.Sprintf("%s %d %s%s%s%s %t", r.Kind, r.Session, r.SQL, r.User, r.Role, r.Warehouse,
			r.End.Before(r.Start)))
	}
	if want := []string{"login 1 ANNrw false", "statement 1 x false", "logout 1  false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Contains(log[0].Parameters, params.Setting{Name: "QUERY_TAG", Value: "audit"}) ||
		!f.logins[0].Validate || f.closed != 1 {
		t.Errorf("login %+v, closed %d", f.logins[0], f.closed)
	}
}

func TestOnlyLoopbackIsListenedOn(t *testing.T) {
	for _, address := range []string{"", "8080", ":0", "0.0.0.0:0", "[::]:0", "host.invalid:0"} {
		if listener, err := protocol.Listen(address); err == nil {
			_ = listener.Close()
			t.Errorf("listened on %q", address)
		}
	}
	listener, err := protocol.Listen("localhost:0")
	must(t, err)
	must(t, listener.Close())
}
