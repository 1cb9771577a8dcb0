//go:build cgo

package engine

import (
	"sync"
	"time"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

type lockMode int

const (
	// appending is INSERT, which waits for nobody but a change of columns.
	appending lockMode = iota
	// changing is UPDATE, DELETE, MERGE and TRUNCATE, which wait for every other writer's transaction.
	changing
	// altering is ADD or ALTER COLUMN: DuckDB cannot commit to a table that was altered meanwhile.
	altering
)

type holder struct {
	mode    lockMode
	queryID string
	session int64
}

// tableLock is held by each session that has written to a table, until its transaction ends.
type tableLock struct {
	mu       sync.Mutex
	holders  map[*Session]holder
	released chan struct{}
}

// try takes the lock. When it cannot, it returns a holder in the way and a channel that closes at the next release.
func (l *tableLock) try(s *Session, wanted holder) (holder, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders == nil {
		l.holders, l.released = map[*Session]holder{}, make(chan struct{})
	}
	own, held := l.holders[s]
	if held && own.mode >= wanted.mode {
		return holder{}, nil
	}
	for other, h := range l.holders {
		if other != s && (wanted.mode != appending || h.mode == altering) {
			return h, l.released
		}
	}
	l.holders[s] = wanted
	s.locks[l] = true
	return holder{}, nil
}

func (l *tableLock) release(s *Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, held := l.holders[s]; held {
		delete(l.holders, s)
		delete(s.locks, l)
		close(l.released)
		l.released = make(chan struct{})
	}
}

// tryLock takes a table's lock if that needs no waiting.
func (x *execution) tryLock(e *entry, mode lockMode) bool {
	if x.session.kind == systemSession {
		return true
	}
	_, wait := e.rows.lock.try(x.session, holder{mode, x.queryID, x.session.id})
	return wait == nil
}

// lock takes a table's lock, waiting up to LOCK_TIMEOUT.
func (x *execution) lock(e *entry, mode lockMode) error {
	if x.tryLock(e, mode) {
		return nil
	}
	seconds := x.settings.Int(params.LockTimeout)
	ctx, cancel := x.clock.WithTimeout(x.ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	for {
		h, wait := e.rows.lock.try(x.session, holder{mode, x.queryID, x.session.id})
		if wait == nil {
			return nil
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return result.Errorf(625, "57014",
				"Statement '%s' has locked table '%s' in transaction %d and this lock has not yet "+
					"been released.\nYour statement '%s' was aborted because waiting for this lock is limited to %d seconds.",
				h.queryID, e.Name, h.session, x.queryID, seconds)
		}
	}
}
