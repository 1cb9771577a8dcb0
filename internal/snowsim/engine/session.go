//go:build cgo

package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/engine/store"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// Login is what a client asks for. User is a stored name; the others are as typed.
type Login struct {
	User, Role, Warehouse, Database, Schema string
	Parameters                              []params.Setting
	// Validate refuses a warehouse, database or schema that cannot be used, instead of leaving it unset.
	Validate bool
}

// Info is a session's state. An empty name is not set.
type Info struct {
	User, Role, Warehouse, Database, Schema string
	Parameters                              []params.Setting
}

// state is what USE and ALTER SESSION change.
type state struct {
	user, role, warehouse, database, schema string
	layer                                   params.Layer
}

type sessionKind int

const (
	clientSession sessionKind = iota
	taskSession
	// systemSession does the account's own housekeeping. It needs no warehouse and takes no lock.
	systemSession
)

// Session is a connection to the account. Its statements run one at a time.
type Session struct {
	account *Account
	id      int64
	kind    sessionKind
	// inherited are the parameters of a task, which stand in for the account's.
	inherited params.Stack
	// condition is set while the session runs the action of an alert.
	condition *keptResult
	// last is the result of the last statement, if that succeeded.
	last *keptResult

	mu    sync.Mutex
	state state

	open context.Context
	stop context.CancelFunc
	// turn is held by the running statement, and guards what follows it.
	turn        chan struct{}
	client      *store.Client
	begun       bool // by BEGIN, or by DML without AUTOCOMMIT
	locks       map[*tableLock]bool
	temporaries catalog
}

func (a *Account) newSession(kind sessionKind, initial state) *Session {
	s := &Session{
		account: a, id: a.ids.Add(1), kind: kind, state: initial,
		turn: make(chan struct{}, 1), client: a.store.Client(), locks: map[*tableLock]bool{},
	}
	s.state.layer = params.NewLayer(params.Session)
	s.open, s.stop = context.WithCancel(a.open)
	return s
}

// Connect opens a session for a user who has been authenticated.
func (a *Account) Connect(login Login) (*Session, error) {
	layer, err := params.NewLayer(params.Session).Set(login.Parameters...)
	if err != nil {
		return nil, err
	}
	user, _ := a.access.User(login.User)
	options := parseOptions(params.Stack{*a.parameters.Load(), layer})
	st := state{user: login.User, role: cmp.Or(storedName(login.Role, options), user.DefaultRole)}
	if !a.access.MayUse(st.user, st.role) {
		if login.Role != "" {
			return nil, result.Errorf(390189, "08004",
				"Role '%s' specified in the connect string does not exist or not "+
					"authorized. Contact your local system administrator, or attempt to login with another role, e.g. PUBLIC.", st.role)
		}
		st.role = access.Public
	}
	refused := false
	usable := func(typed string, o access.Object) string {
		if a.mayUse(st.role, o) {
			return o.Name
		}
		refused = refused || typed != ""
		return ""
	}
	st.warehouse = usable(login.Warehouse,
		access.Warehouse(cmp.Or(storedName(login.Warehouse, options), user.DefaultWarehouse)))
	st.database = usable(login.Database, access.Database(storedName(login.Database, options)))
	st.schema = usable(login.Schema,
		access.Schema(st.database, cmp.Or(storedName(login.Schema, options), publicSchema)))
	if refused && login.Validate {
		return nil, result.Errorf(390201, "08004",
			"The requested database, schema or warehouse does not exist or not authorized.")
	}
	s := a.newSession(clientSession, st)
	s.state.layer = layer
	return s, nil
}

// storedName resolves one identifier held in a string. Text that is no identifier is taken as it is.
func storedName(typed string, options dialect.Options) string {
	if name, err := dialect.ParseName(typed, options); err == nil && len(name) == 1 {
		return name[0]
	}
	return typed
}

func parseOptions(parameters params.Stack) dialect.Options {
	return dialect.Options{IgnoreQuotedCase: parameters.Bool(params.QuotedIdentifiersIgnoreCase)}
}

// Info returns the session's current state.
func (s *Session) Info() Info {
	st := s.current()
	return Info{st.user, st.role, st.warehouse, st.database, st.schema, s.parameters().Settings()}
}

func (s *Session) current() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *Session) change(apply func(*state)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply(&s.state)
}

func (s *Session) parameters() params.Stack {
	if s.inherited != nil {
		return append(append(params.Stack{}, s.inherited...), s.current().layer)
	}
	return params.Stack{*s.account.parameters.Load(), s.current().layer}
}

// Execute runs one statement. Its errors are *result.Error; when ctx ends, that is 000604.
func (s *Session) Execute(ctx context.Context, queryID, sql string) (*result.Result, error) {
	s.account.running.RLock()
	defer s.account.running.RUnlock()
	ctx, cancel := s.account.clock.WithTimeout(ctx, s.parameters().StatementTimeout())
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil || s.open.Err() != nil {
		return nil, stopped(ctx, s.parameters())
	}
	answer, err := s.run(ctx, queryID, sql)
	switch {
	case err == nil:
		if most := int(s.parameters().Int(params.RowsPerResultSet)); most > 0 && most < len(answer.Rows) {
			answer.Rows = answer.Rows[:most]
		}
		return answer, nil
	case ctx.Err() != nil:
		return nil, stopped(ctx, s.parameters())
	}
	return nil, asResultError(err)
}

// run executes a statement for whoever has the session to itself. A fault of the engine's fails the statement only.
func (s *Session) run(ctx context.Context, queryID, sql string) (answer *result.Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = asResultError(fmt.Errorf("%v", fault))
		}
	}()
	statement, err := dialect.Parse(sql, parseOptions(s.parameters()))
	if err != nil {
		return nil, err
	}
	answer, err = s.newExecution(ctx, queryID).execute(statement)
	s.keepResult(queryID, answer)
	return answer, err
}

// Close cancels the running statement and rolls back the open transaction and drops the temporary tables.
func (s *Session) Close() {
	s.stop()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	_ = s.endTransaction(false) // nobody is left to tell
	for _, e := range s.temporaries.list(access.Account(), access.KindTable) {
		s.account.defining.Lock()
		s.discardTemporary(e)
		s.account.defining.Unlock()
	}
}

func (s *Session) endTransaction(commit bool) error {
	err := s.client.End(commit)
	for lock := range s.locks {
		lock.release(s)
	}
	clear(s.locks)
	s.begun = false
	return err
}
