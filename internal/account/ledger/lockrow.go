package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// The lock is one row, made with its table in one statement, so that racing processes cannot make two.
const lockColumns = `
  TOKEN       VARCHAR,
  HOLDER      VARCHAR,
  ACQUIRED_AT TIMESTAMP_LTZ(3),
  EXPIRES_AT  TIMESTAMP_LTZ(3)`

const lockRowSQL = `
AS SELECT NULL::VARCHAR, NULL::VARCHAR, NULL::TIMESTAMP_LTZ(3), NULL::TIMESTAMP_LTZ(3)`

// UPDATEs on one table take turns, and each sees the last. Its own token is accepted in case a reply was lost.
const acquireSQL = `UPDATE %s
SET TOKEN = %s, HOLDER = %s, ACQUIRED_AT = CURRENT_TIMESTAMP(), EXPIRES_AT = DATEADD(SECOND, %d, CURRENT_TIMESTAMP())
WHERE TOKEN IS NULL OR TOKEN = %[2]s OR EXPIRES_AT < CURRENT_TIMESTAMP()`

const (
	renewSQL   = `UPDATE %s SET EXPIRES_AT = DATEADD(SECOND, %d, CURRENT_TIMESTAMP()) WHERE TOKEN = %s`
	releaseSQL = `UPDATE %s SET TOKEN = NULL, HOLDER = NULL, ACQUIRED_AT = NULL, EXPIRES_AT = NULL WHERE TOKEN = %s`
	holderSQL  = `SELECT TOKEN, HOLDER, ACQUIRED_AT, EXPIRES_AT FROM %s`
)

func (st Statements) createLock() string { return st.CreateTable(LockTable, lockColumns) + lockRowSQL }

func (st Statements) renewLock() string {
	return fmt.Sprintf(renewSQL, st.Schema.Object(LockTable), int(leaseLength.Seconds()), sqltext.Literal(st.token))
}

func (st Statements) releaseLock() string {
	return fmt.Sprintf(releaseSQL, st.Schema.Object(LockTable), sqltext.Literal(st.token))
}

// try takes the lock if it is free, and returns who has it.
func (l *Lease) try(ctx context.Context) (*Holder, error) {
	st := l.statements
	statement := fmt.Sprintf(acquireSQL, st.Schema.Object(LockTable), sqltext.Literal(st.token),
		sqltext.Literal(st.Actor.Holder), int(leaseLength.Seconds()))
	changed, err := l.session.Exec(ctx, statement)
	if err != nil {
		return nil, err
	}
	if changed > 0 {
		return &Holder{token: st.token}, nil
	}
	return ReadHolder(ctx, l.session, st.Schema)
}

// Holder is the process that has the lock, or had it until its lease lapsed.
type Holder struct {
	Name    string    `json:"holder"`
	Since   time.Time `json:"since"`
	Expires time.Time `json:"expires"`

	token string
}

func (h *Holder) String() string {
	return fmt.Sprintf("%s since %s UTC", terminal.Inline(h.Name), terminal.Minute(h.Since))
}

// ReadHolder returns who has the lock, or nil if it is free.
func ReadHolder(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (*Holder, error) {
	var token, name sql.NullString
	var since, expires sql.NullTime
	table := schema.Object(LockTable)
	switch err := s.QueryRow(ctx, fmt.Sprintf(holderSQL, table), &token, &name, &since, &expires); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, fmt.Errorf("%s has lost its one row\nhistmig makes it again after: DROP TABLE %[1]s;", table)
	case err != nil || !token.Valid:
		return nil, err
	}
	return &Holder{Name: name.String, Since: since.Time.UTC(), Expires: expires.Time.UTC(), token: token.String}, nil
}

// Free takes the lock from the holder, which stops when it notices. If another has taken it since, that one keeps it.
func (h *Holder) Free(ctx context.Context, s *snowflake.Session, schema sqltext.Schema) error {
	if _, err := s.Exec(ctx, Statements{Schema: schema, token: h.token}.releaseLock()); err != nil {
		return fmt.Errorf("cannot free the lock in %s: %w", schema.Object(LockTable), err)
	}
	return nil
}
