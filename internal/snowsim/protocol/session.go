package protocol

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"

	"histmig/internal/snowsim/result"
)

const (
	tokenSeconds  = 3600
	masterSeconds = 14400
)

type session struct {
	id      int64
	master  string
	token   string // guarded by Server.mu; empty once expired
	backend Session
	ctx     context.Context // ends with the session
	cancel  context.CancelFunc
	inUse   sync.RWMutex // read-locked by each statement in the backend

	mu         sync.Mutex
	statements map[string]*statement // by requestId
	answered   []*statement          // those whose answer is still kept, oldest first
}

// A session token starts with its master token, so that an expired one can be told from one of no session.
func newToken(master string) string { return master + "." + rand.Text() }

func sessionGone() error {
	return result.Errorf(390111, "08001", "Session no longer exists.  New login required to access the service.")
}

func (s *Server) open(backend Session) (sess *session, token string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, "", sessionGone()
	}
	s.lastID++
	sess = &session{id: s.lastID, master: rand.Text(), backend: backend, statements: map[string]*statement{}}
	sess.token = newToken(sess.master)
	sess.ctx, sess.cancel = context.WithCancel(context.Background())
	s.sessions[sess.master] = sess
	return sess, sess.token, nil
}

func (s *Server) signedIn(handle func(*call, *session) reply) func(*call) reply {
	return func(c *call) reply {
		master, _, _ := strings.Cut(c.token(), ".")
		s.mu.Lock()
		sess := s.sessions[master]
		current := sess != nil && sess.token == c.token()
		s.mu.Unlock()
		if sess == nil {
			return refusal(sessionGone())
		}
		c.entry.update(func(r *Request) { r.Session = sess.id })
		if !current {
			return refusal(result.Errorf(390112, "08001", "Your session has expired. Please login again."))
		}
		return handle(c, sess)
	}
}

type renewal struct {
	SessionToken  string `json:"sessionToken"`
	TokenSeconds  int    `json:"validityInSecondsST"`
	MasterToken   string `json:"masterToken"`
	MasterSeconds int    `json:"validityInSecondsMT"`
	SessionID     int64  `json:"sessionId"`
}

func (s *Server) renew(c *call) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	sess := s.sessions[c.token()]
	if sess == nil {
		return refusal(sessionGone())
	}
	c.entry.update(func(r *Request) { r.Session = sess.id })
	sess.token = newToken(sess.master)
	return success(renewal{sess.token, tokenSeconds, sess.master, masterSeconds, sess.id})
}

func (s *Server) logout(c *call, sess *session) reply {
	if c.URL.Query().Get("delete") != "true" {
		return malformed()
	}
	s.mu.Lock()
	open := s.sessions[sess.master] != nil
	delete(s.sessions, sess.master)
	s.mu.Unlock()
	if open {
		sess.close()
	}
	return acknowledge(c, sess)
}

// ExpireTokens makes every session's token expire (390112), as an hour does in Snowflake. Drivers renew it unseen.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sess := range s.sessions {
		sess.token = ""
	}
}

// EndSessions ends every open session: its statements are cancelled, and its next request gets 390111.
func (s *Server) EndSessions() {
	s.mu.Lock()
	ended := s.sessions
	s.sessions = map[string]*session{}
	s.mu.Unlock()
	// Cancel all before waiting for any: one session's statement may be waiting for another's lock.
	for _, sess := range ended {
		sess.cancel()
	}
	for _, sess := range ended {
		sess.close()
	}
}

func (sess *session) close() {
	sess.cancel()
	sess.inUse.Lock()
	defer sess.inUse.Unlock()
	sess.backend.Close()
}
