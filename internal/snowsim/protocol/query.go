package protocol

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"histmig/internal/snowsim/result"
)

const (
	// keptAnswers is how many of a session's latest answers a retry can still get.
	keptAnswers = 16
	// abortGrace is how long an intercepted statement whose client has gone waits for an abort. A driver that cancels
	// hangs up first and sends the abort second.
	abortGrace = time.Second
)

type queryRequest struct {
	SQL          string                     `json:"sqlText"`
	Async        bool                       `json:"asyncExec"`
	DescribeOnly bool                       `json:"describeOnly"`
	Bindings     map[string]json.RawMessage `json:"bindings"`
	BindStage    string                     `json:"bindStage"`
}

// statement is the state that a request and its retries share.
type statement struct {
	queryID  string
	ctx      context.Context // ends at an abort or with the session, but not with the connection
	cancel   context.CancelFunc
	admitted chan struct{} // closed once the interceptor has had its say
	once     sync.Once
	answer   *reply // guarded by session.mu; nil before the answer and once it is no longer kept
}

func (s *Server) query(c *call, sess *session) reply {
	var q queryRequest
	requestID := c.URL.Query().Get("requestId")
	if json.Unmarshal(c.body, &q) != nil || requestID == "" {
		return malformed()
	}
	st, retry := sess.statement(requestID)
	request := c.entry.update(func(r *Request) { r.SQL, r.Retry = q.SQL, retry })
	var fault Fault
	if !retry {
		fault = s.admit(c, sess, st, request)
	}
	<-st.admitted
	if st.ctx.Err() == nil && (fault.Cut || fault.Status != 0) {
		return reply{cut: fault.Cut, status: fault.Status}
	}
	answer := sess.answer(st, func() reply { return s.run(sess, st, q) })
	if fault.AfterRun != nil {
		fault.AfterRun()
	}
	answer.cut, answer.halved = fault.LoseReply, fault.HalfReply
	return answer
}

func (s *Server) admit(c *call, sess *session, st *statement, request Request) Fault {
	defer close(st.admitted)
	s.mu.Lock()
	decide := s.intercept
	s.mu.Unlock()
	if decide == nil {
		return Fault{}
	}
	held, release := context.WithCancel(st.ctx)
	defer release()
	defer context.AfterFunc(c.Context(), release)()
	request.Done = held.Done()
	fault := decide(request)
	if c.Context().Err() != nil {
		select {
		case <-st.ctx.Done():
		case <-time.After(abortGrace + s.options.Latency):
		}
	}
	if st.ctx.Err() != nil {
		return Fault{}
	}
	if fault.Err != nil {
		sess.answer(st, func() reply { return failure(fault.Err, st.queryID) })
		return Fault{}
	}
	return fault
}

func (s *Server) run(sess *session, st *statement, q queryRequest) (answer reply) {
	// net/http would turn a panic into a cut connection, which drivers retry for minutes.
	defer func() {
		if cause := recover(); cause != nil {
			answer = failure(fmt.Errorf("snowsim panicked: %v", cause), st.queryID)
		}
	}()
	sess.inUse.RLock()
	defer sess.inUse.RUnlock()
	if st.ctx.Err() != nil {
		return failure(result.Errorf(604, "57014", "SQL execution canceled"), st.queryID)
	}
	if feature := q.unsupported(); feature != "" {
		return failure(result.Errorf(2, "0A000", "Unsupported feature '%s': snowsim does not have it.", feature),
			st.queryID)
	}
	res, err := sess.backend.Execute(st.ctx, st.queryID, q.SQL)
	if err != nil {
		return failure(err, st.queryID)
	}
	data, err := s.queryData(sess, st.queryID, res)
	if err != nil {
		return failure(err, st.queryID)
	}
	return success(data)
}

func (q queryRequest) unsupported() string {
	switch {
	case q.Async:
		return "asynchronous queries"
	case q.DescribeOnly:
		return "describing a query"
	// Values sent with a text that has no placeholder bind nothing. golang-migrate's driver sends one beside $1,
	// which in Snowflake names a column.
	case q.BindStage != "", len(q.Bindings) > 0 && strings.ContainsAny(q.SQL, "?:"):
		return "client-side bind variables"
	}
	return ""
}

func (sess *session) statement(requestID string) (st *statement, seen bool) {
	sess.mu.Lock()
	defer sess.mu.Unlock()
	st, seen = sess.statements[requestID]
	if !seen {
		st = &statement{queryID: "01" + uuid.NewString()[2:], admitted: make(chan struct{})}
		st.ctx, st.cancel = context.WithCancel(sess.ctx)
		sess.statements[requestID] = st
	}
	return st, seen
}

// answer returns a statement's one answer. The first caller works it out, and the others wait for that.
func (sess *session) answer(st *statement, work func() reply) reply {
	var first *reply
	st.once.Do(func() {
		defer st.cancel()
		first = new(work())
		sess.mu.Lock()
		defer sess.mu.Unlock()
		st.answer = first
		sess.answered = append(sess.answered, st)
		if len(sess.answered) > keptAnswers {
			sess.answered[0].answer = nil
			sess.answered = sess.answered[1:]
		}
	})
	sess.mu.Lock()
	defer sess.mu.Unlock()
	switch {
	case first != nil:
		return *first
	case st.answer != nil:
		return *st.answer
	}
	return failure(result.Errorf(710, "02000", "Result for query %s has expired", st.queryID), st.queryID)
}

func abort(c *call, sess *session) reply {
	var target struct {
		RequestID string `json:"requestId"`
	}
	if json.Unmarshal(c.body, &target) != nil {
		return malformed()
	}
	sess.mu.Lock()
	st := sess.statements[target.RequestID]
	sess.mu.Unlock()
	if st == nil || st.ctx.Err() != nil {
		return refusal(result.Errorf(605, "01000", "Identified SQL statement is not currently executing."))
	}
	st.cancel()
	return acknowledge(c, sess)
}
