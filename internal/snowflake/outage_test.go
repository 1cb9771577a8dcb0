package snowflake

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// wire stands in for the network under the real driver, so that its pauses pass on synctest's clock.
type wire struct {
	mu     sync.Mutex
	status int // of the outage; 0 for a connection that is refused
	until  time.Time
	gone   bool // the next statement finds its session ended

	signIns    []signInRequest
	requestIDs []string // of statements, without repeats
	ran        int
	// signIn returns more of a sign-in's data, or that it is refused.
	signIn func(signInRequest) (data string, ok bool)
}

func (w *wire) RoundTrip(r *http.Request) (*http.Response, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	id := r.URL.Query().Get("requestId")
	if r.URL.Path == "/queries/v1/query-request" && !slices.Contains(w.requestIDs, id) {
		w.requestIDs = append(w.requestIDs, id)
	}
	down, reply := time.Now().Before(w.until), httptest.NewRecorder()
	if down && w.status == 0 {
		return nil, errors.New("connection refused")
	}
	if trace := httptrace.ContextClientTrace(r.Context()); trace != nil {
		trace.ConnectDone("", "", nil)
	}
	switch {
	case down:
		reply.WriteHeader(w.status)
	case r.URL.Path == "/session/v1/login-request":
		var body struct{ Data signInRequest }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			return nil, err
		}
		w.signIns = append(w.signIns, body.Data)
		data, ok := w.signIn(body.Data)
		fmt.Fprintf(
			reply,
			`{"success":%t,"code":"390100","data":{%s"token":"t","masterToken":"m","sessionId":1}}`,
			ok,
			data,
		)
	case r.URL.Path == "/queries/v1/query-request" && w.gone:
		w.gone = false
		fmt.Fprint(reply, `{"success":false,"code":"390111","message":"Session no longer exists."}`)
	case r.URL.Path == "/queries/v1/query-request":
		w.ran++
		fallthrough
	default:
		fmt.Fprint(reply, `{"success":true,"data":{"statementTypeId":24576}}`)
	}
	return reply.Result(), nil
}

func (w *wire) fail(status int, length time.Duration) {
	w.status, w.until = status, time.Now().Add(length)
}

func onWire(t *testing.T, name string, test func(*testing.T, *wire, *Account)) {
	t.Run(name, func(t *testing.T) {
		login, signIn := acceptingLogin(t)
		signIn(login) // the driver's first sign-in starts what must outlive a bubble
		synctest.Test(t, func(t *testing.T) {
			w := &wire{signIn: func(signInRequest) (string, bool) { return "", true }}
			login.transport, login.Secret = w, NewSecret(awkwardPassword)
			account := NewAccount(login, "", func(string) {})
			test(t, w, account)
		})
	})
}

func take(t *testing.T, account *Account) *Session {
	t.Helper()
	s, err := account.Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestAMinuteOfOutageIsWaitedOut(t *testing.T) {
	for _, status := range []int{503, 500, 429, 408, 0} {
		onWire(t, fmt.Sprint(status), func(t *testing.T, w *wire, account *Account) {
			s := take(t, account)
			for range 20 { // the driver's pauses are random
				w.fail(status, time.Minute)
				if err := s.Continue(t.Context(), "INSERT"); err != nil {
					t.Fatal(err)
				}
				w.fail(status, time.Minute)
				take(t, account)
			}
			if w.ran != 20 || len(w.requestIDs) != 20 || len(w.signIns) != 21 {
				t.Errorf("%d statements ran under %d ids, with %d sign-ins", w.ran, len(w.requestIDs), len(w.signIns))
			}
		})
	}
}

func TestWhatCannotBeWaitedOutFailsInTimeAndSaysWhy(t *testing.T) {
	statement := func(t *testing.T, s *Session) error { return s.Continue(t.Context(), "INSERT") }
	signIn := func(t *testing.T, s *Session) error { return (&Session{account: s.account}).connect(t.Context()) }
	firstSignIn := func(t *testing.T, s *Session) error {
		return (&Session{account: NewAccount(s.account.login, "", nil)}).connect(t.Context())
	}
	for name, c := range map[string]struct {
		act    func(*testing.T, *Session) error
		status int
		within time.Duration
		says   string
	}{
		"statement, 403":     {statement, 403, 0, "refused with HTTP 403 (error 261000)\nCheck"},
		"statement, 404":     {statement, 404, 0, "refused with HTTP 404"},
		"statement, 503":     {statement, 503, outageLimit, "unavailable for over a minute: HTTP 503\n"},
		"statement, refused": {statement, 0, outageLimit, "unavailable for over a minute: connection refused\n"},
		"sign-in, 403":       {signIn, 403, 0, "answered HTTP 403"},
		"sign-in, 503":       {signIn, 503, outageLimit + 10*time.Second, "answered HTTP 503\n"},
		"first sign-in, 503": {firstSignIn, 503, loginRetryPauses, "answered HTTP 503\n"},
	} {
		onWire(t, name, func(t *testing.T, w *wire, account *Account) {
			s, start := take(t, account), time.Now()
			w.fail(c.status, time.Hour)
			err := c.act(t, s)
			if err == nil || !strings.Contains(err.Error(), c.says) || time.Since(start) > c.within {
				t.Errorf("after %s: %v", time.Since(start), err)
			}
		})
	}
}

func TestAFileNeverGoesOnInAnotherSession(t *testing.T) {
	onWire(t, "after an outage", func(t *testing.T, w *wire, account *Account) {
		s := take(t, account)
		w.fail(503, time.Minute)
		w.gone = true
		for range 2 {
			err := s.Continue(t.Context(), "COMMIT")
			if err == nil || !strings.Contains(err.Error(), "the session ended") {
				t.Error(err)
			}
		}
		if w.ran != 0 || len(w.signIns) != 1 {
			t.Errorf("%d statements ran, with %d sign-ins", w.ran, len(w.signIns))
		}
	})
}
