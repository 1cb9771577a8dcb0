package protocol

import (
	"slices"
	"sync"
	"time"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// Kind says what a request asks for.
type Kind string

// The kinds of request.
const (
	KindLogin     Kind = "login"
	KindStatement Kind = "statement"
	KindAbort     Kind = "abort"
	KindLogout    Kind = "logout"
	KindChunk     Kind = "chunk"
	KindOther     Kind = "other"
)

// Request is one HTTP request, as the log and an interceptor see it. It holds no credential that a client signed in
// with.
type Request struct {
	Kind       Kind
	Session    int64     // numbered from 1; 0 when the request has none, as a refused login
	Start, End time.Time // real time; End is zero while the request is in flight

	// Of a statement.
	SQL   string
	Retry bool            // its requestId had been seen before
	Done  <-chan struct{} // for an interceptor: closed when the statement is aborted or its client goes away

	// Of a login: what the session got, or if it was refused, what the client asked for.
	User, Role, Warehouse string
	Authenticator         string
	Parameters            []params.Setting // those that the client sent, by name
}

// Fault says what becomes of a statement. The zero value runs it. Set at most one field, beside AfterRun.
//
// A driver retries Cut, LoseReply and a Status of 408, 429 or 5xx by itself, after a pause of a second or more. The
// retry runs the statement if it never ran, and otherwise gets the first answer.
type Fault struct {
	Err       *result.Error // answer with this error instead of running
	Status    int           // answer with this HTTP status instead of running
	Cut       bool          // cut the connection instead of running
	LoseReply bool          // run, then cut the connection
	HalfReply bool          // run, then cut the connection halfway through the reply, which no driver retries
	AfterRun  func()        // called once the statement has run, before the reply or the cut
}

// Intercept has decide choose the fate of each new statement; nil removes it. It is not called for a retry. It is
// called outside any lock, for several statements at once, and may block.
//
// A statement that is aborted meanwhile answers 000604 and never runs. One whose client has merely gone away still
// runs, as in Snowflake, unless the Fault says otherwise.
func (s *Server) Intercept(decide func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = decide
}

// Requests returns every request so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return slices.Clone(s.log.requests)
}

type requestLog struct {
	mu       sync.Mutex
	requests []Request
}

type logEntry struct {
	log   *requestLog
	index int
}

func (l *requestLog) begin(kind Kind) logEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, Request{Kind: kind, Start: time.Now()})
	return logEntry{l, len(l.requests) - 1}
}

func (e logEntry) update(change func(*Request)) Request {
	e.log.mu.Lock()
	defer e.log.mu.Unlock()
	change(&e.log.requests[e.index])
	return e.log.requests[e.index]
}
