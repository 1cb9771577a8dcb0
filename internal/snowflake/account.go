// Package snowflake is the client: it signs in, lends sessions, and sends a statement again after a transient error.
package snowflake

import (
	"cmp"
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"histmig/internal/snowflake/sqltext"
)

// sideBySide bounds the sessions at work at once. A warehouse runs eight statements before it queues them.
const sideBySide = 8

// Account opens sessions, and keeps idle ones for the next caller. It is safe for concurrent use.
type Account struct {
	login    Login
	queryTag string
	trace    func(statement string)
	reached  atomic.Bool // a sign-in has succeeded

	mu      sync.Mutex
	idle    []*Session
	closing sync.WaitGroup
}

// NewAccount connects to nothing yet. trace is told of each statement before it is sent.
func NewAccount(login Login, queryTag string, trace func(statement string)) *Account {
	return &Account{login: login, queryTag: queryTag, trace: trace}
}

// Login returns what the account signs in with.
func (a *Account) Login() Login { return a.login }

// SignIn makes sure that one sign-in has succeeded. Several at once with a wrong password would lock the user out.
func (a *Account) SignIn(ctx context.Context) error {
	if a.reached.Load() {
		return nil
	}
	return a.With(ctx, func(*Session) error { return nil })
}

// With lends a session to work.
func (a *Account) With(ctx context.Context, work func(*Session) error) error {
	s, err := a.Take(ctx)
	if err != nil {
		return err
	}
	defer a.keepIdle(s)
	return work(s)
}

// Take returns a session for the caller alone, to be given to Discard in the end.
func (a *Account) Take(ctx context.Context) (*Session, error) {
	idle := a.takeIdle()
	if idle != nil {
		return idle, nil
	}
	s := &Session{account: a}
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (a *Account) keepIdle(s *Session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.idle = append(a.idle, s)
}

// takeIdle returns nil if no session is idle.
func (a *Account) takeIdle() *Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.idle) == 0 {
		return nil
	}
	last := len(a.idle) - 1
	s := a.idle[last]
	a.idle = a.idle[:last]
	return s
}

// Discard signs a session out in the background.
func (a *Account) Discard(s *Session) { a.closing.Go(s.Close) }

// Replace discards a session, and returns one that signs in at its first statement.
func (a *Account) Replace(s *Session) *Session {
	a.Discard(s)
	return &Session{account: a}
}

// Renew discards the idle sessions. An open session may miss another's commit; one opened later sees it.
func (a *Account) Renew() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.idle {
		a.Discard(s)
	}
	a.idle = nil
}

// Close signs out of every idle session.
func (a *Account) Close() {
	a.Renew()
	a.closing.Wait()
}

// Job is work for one session.
type Job func(context.Context, *Session) error

// Together runs jobs side by side, each in a session of its own, and returns the first error.
// One that fails does not cancel the others.
func (a *Account) Together(ctx context.Context, jobs ...Job) error {
	var group errgroup.Group
	group.SetLimit(sideBySide)
	if a.login.Interactive() {
		group.SetLimit(1) // each sign-in may ask a person
	}
	for _, job := range jobs {
		group.Go(func() error { return a.With(ctx, func(s *Session) error { return job(ctx, s) }) })
	}
	return group.Wait()
}

// WhileSigningIn runs a job, and meanwhile signs in until that many sessions are ready for the jobs that follow.
func (a *Account) WhileSigningIn(ctx context.Context, sessions int, job Job) error {
	return a.With(ctx, func(s *Session) error {
		if a.login.Interactive() {
			return job(ctx, s)
		}
		others := make([]*Session, sessions-1)
		var group errgroup.Group
		for i := range others {
			group.Go(func() (err error) {
				others[i], err = a.Take(ctx)
				return err
			})
		}
		err := cmp.Or(job(ctx, s), group.Wait())
		for _, other := range others {
			if other != nil {
				a.keepIdle(other)
			}
		}
		return err
	})
}

// Identity is what a session has really been given, and the time on Snowflake's clock.
type Identity struct {
	Account   string
	User      string
	Role      sqltext.Ident
	Warehouse sqltext.Ident // empty if the role has none that it may use
	Now       time.Time
}

const identityQuery = `SELECT CURRENT_ACCOUNT(), CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE(), ` +
	`CURRENT_TIMESTAMP()`

// Identity asks Snowflake who the session is.
func (s *Session) Identity(ctx context.Context) (Identity, error) {
	var id Identity
	var role, warehouse sql.NullString
	err := s.QueryRow(ctx, identityQuery, &id.Account, &id.User, &role, &warehouse, &id.Now)
	id.Role = sqltext.Ident(role.String)
	id.Warehouse = sqltext.Ident(warehouse.String)
	id.Now = id.Now.UTC()
	return id, err
}
