package snowflake

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/snowflakedb/gosnowflake"
)

const (
	attempts   = 4
	firstPause = 250 * time.Millisecond
)

// Session is one sign-in, for one goroutine at a time. It sends a statement again after a transient error,
// so every statement given to it must be safe to run twice.
type Session struct {
	account *Account
	db      *sql.DB
	pinned  bool
}

// Row is the current row of a result. Scan into typed variables: a cell is text in JSON results and typed in Arrow.
type Row = *sql.Rows

// connect waits out an outage, unless this is the first sign-in, when a wrong address is the likelier cause.
func (s *Session) connect(ctx context.Context) error {
	deadline := time.Now().Add(outageLimit)
	for {
		err := s.signIn(ctx)
		if err == nil {
			s.account.reached.Store(true)
			return nil
		}
		passing := isCutShort(err) || s.account.reached.Load() && isOutage(err)
		if !passing || time.Now().After(deadline) {
			return err
		}
		if err := Pause(ctx, time.Second); err != nil { // the driver has paused too
			return err
		}
	}
}

func (s *Session) signIn(ctx context.Context) error {
	db := sql.OpenDB(s.account.login.Connector(s.account.queryTag))
	db.SetMaxOpenConns(1)
	conn, err := db.Conn(ctx)
	if err != nil {
		_ = db.Close()
		return unlessInterrupted(ctx, err)
	}
	s.db = db
	return conn.Close()
}

// Close signs out. Snowflake ends a session that fails to on its own, so there is no error to act on.
func (s *Session) Close() {
	if s.db != nil {
		_ = s.db.Close()
		s.db = nil
	}
}

// Exec runs a statement and returns the number of rows that it changed.
func (s *Session) Exec(ctx context.Context, statement string) (int64, error) {
	var changed int64
	err := s.retry(ctx, statement, func(ctx context.Context) error {
		result, err := s.db.ExecContext(ctx, statement)
		if err == nil {
			changed, _ = result.RowsAffected() // fails only for statements that have no count
		}
		return err
	})
	return changed, err
}

// Call runs a scripting block that returns the number of rows that it changed.
func (s *Session) Call(ctx context.Context, block string) (int64, error) {
	var changed sql.NullInt64
	err := s.QueryRow(ctx, block, &changed)
	return changed.Int64, err
}

// Continue runs a statement that depends on those before it, as on their transaction or their current schema.
// If the session has ended, it fails instead of going on in a new one.
func (s *Session) Continue(ctx context.Context, statement string) error {
	if s.db == nil {
		return errors.New("the session ended, and Snowflake has rolled back any open transaction")
	}
	s.pinned = true
	defer func() { s.pinned = false }()
	_, err := s.Exec(ctx, statement)
	if isSessionGone(err) {
		s.Close()
		return fmt.Errorf("the session ended, and Snowflake has rolled back any open transaction: %w", err)
	}
	return err
}

// Query calls each for every row, holding none of them.
func (s *Session) Query(ctx context.Context, query string, each func(Row) error) error {
	ctx, chunks := watchChunks(ctx)
	defer chunks.stop()
	var rows *sql.Rows
	err := s.retry(ctx, query, func(ctx context.Context) (err error) {
		rows, err = s.db.QueryContext(ctx, query)
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	chunks.expect()
	for rows.Next() {
		if err := each(rows); err != nil {
			return unlessInterrupted(ctx, err)
		}
	}
	if err := rows.Err(); err != nil {
		return unlessInterrupted(ctx, chunks.explain(err))
	}
	return nil
}

// QueryRow scans the one row of a query. It returns sql.ErrNoRows if there is none.
func (s *Session) QueryRow(ctx context.Context, query string, into ...any) error {
	found := false
	err := s.Query(ctx, query, func(row Row) error {
		found = true
		return row.Scan(into...)
	})
	if err == nil && !found {
		return sql.ErrNoRows
	}
	return err
}

// retry sends a statement whose reply broke off again under the same id, as the driver does when no reply began.
// Snowflake then repeats its answer, and does not run the statement twice.
func (s *Session) retry(ctx context.Context, statement string, send func(context.Context) error) error {
	pause := firstPause
	requestID := gosnowflake.NewUUID()
	for attempt := 1; ; attempt++ {
		if s.db == nil {
			if err := s.connect(ctx); err != nil {
				return err
			}
		}
		s.account.trace(statement)
		err := fromDriver(send(gosnowflake.WithRequestID(ctx, requestID)))
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case isOutage(err) && !isCutShort(err):
			return outageError(err)
		case !s.maySendAgain(err):
			return err
		case attempt == attempts && isCutShort(err):
			return cutShortError(err)
		case attempt == attempts:
			return fmt.Errorf("gave up after %d attempts: %w", attempts, err)
		case isSessionGone(err):
			s.Close()
		}
		if !isCutShort(err) {
			requestID = gosnowflake.NewUUID()
		}
		if err := Pause(ctx, pause); err != nil {
			return err
		}
		pause *= 4
	}
}

// maySendAgain is false for a statement that depends on a session that has ended.
func (s *Session) maySendAgain(err error) bool {
	if s.pinned && isSessionGone(err) {
		return false
	}
	return isTransient(err)
}

// unlessInterrupted returns why ctx ended, if it has, in place of the error that this led to.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Pause waits, and returns the cause if ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
