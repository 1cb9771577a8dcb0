//go:build cgo

// Package store runs translated SQL on an embedded DuckDB, and answers with Snowflake's values and errors.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// Store is one DuckDB database. It is safe for concurrent use.
type Store struct {
	instance *instance
	database string
	db       *sql.DB
	scratch  string
	versions versions
}

// Open returns an empty database: in files under dir, or in memory when dir is "".
// A light one has one thread and hardly an optimizer, keeps the answers to queries, and can be copied.
// Any other has a thread for each core, unless oneThread is set.
func Open(dir string, light, oneThread bool) (*Store, error) {
	scratch, err := os.MkdirTemp(dir, "snowsim-")
	if err != nil {
		return nil, fmt.Errorf("make a directory for the database: %w", err)
	}
	s := &Store{scratch: scratch, versions: versions{ofTable: map[string]int64{}}}
	if light {
		s.instance, err = lightInstance()
	} else {
		settings := url.Values{"temp_directory": {filepath.Join(scratch, "spill")}}
		if oneThread {
			settings.Set("threads", "1")
		}
		s.instance, err = startInstance(settings)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	s.database = fmt.Sprint("account", s.instance.attached.Add(1))
	s.db = sql.OpenDB(attachment{s.instance.connector, s.database})
	s.db.SetMaxIdleConns(16)
	attach := "ATTACH ':memory:' AS " + s.database
	if dir != "" {
		// Nothing reopens the file, so it gets no write-ahead log, which would be half the time of a small write.
		file := translate.Quote(filepath.Join(scratch, "account.duckdb"))
		attach = "ATTACH " + file + " AS " + s.database + " (RECOVERY_MODE no_wal_writes)"
	}
	if _, err := s.instance.db.ExecContext(context.Background(), attach); err != nil {
		return nil, errors.Join(fmt.Errorf("attach a database: %w", err), s.Close())
	}
	return s, nil
}

func (s *Store) isLight() bool { return s.instance.answers != nil }

// Copy returns a database in memory with what this one has committed.
func (s *Store) Copy(ctx context.Context) (*Store, error) {
	if !s.isLight() {
		return nil, errors.New("only a light account can be copied")
	}
	c, err := Open("", true, true)
	if err != nil {
		return nil, err
	}
	s.versions.mu.RLock()
	defer s.versions.mu.RUnlock()
	maps.Copy(c.versions.ofTable, s.versions.ofTable)
	if _, err := c.db.ExecContext(ctx, "COPY FROM DATABASE "+s.database+" TO "+c.database); err != nil {
		return nil, errors.Join(fmt.Errorf("copy the database: %w", err), c.Close())
	}
	return c, nil
}

// Scratch returns a folder that Close removes.
func (s *Store) Scratch() string { return s.scratch }

// Close frees the database and removes its files.
func (s *Store) Close() error {
	err := s.db.Close()
	if s.isLight() {
		_, detached := s.instance.db.ExecContext(context.Background(), "DETACH DATABASE IF EXISTS "+s.database)
		err = errors.Join(err, detached)
	} else {
		err = errors.Join(err, s.instance.db.Close())
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}

// Apply runs statements in a transaction of their own.
func (s *Store) Apply(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	c := s.Client()
	if err := c.Begin(ctx); err != nil {
		return err
	}
	for _, statement := range statements {
		if err := c.query(ctx, statement, func(*sql.Rows) error { return nil }); err != nil {
			_ = c.End(false) // the statement's own error says more
			return explain(err)
		}
		c.changed = append(c.changed, tablesWritten(statement)...)
	}
	return c.End(true)
}

// Client runs statements one at a time. Each commits at once, unless a transaction has been begun.
type Client struct {
	store *Store
	// conn holds the open transaction, written lists its statements that wrote, and changed their tables.
	conn    *sql.Conn
	written []string
	changed []string
	began   time.Time
}

// Client returns a client with no open transaction.
func (s *Store) Client() *Client { return &Client{store: s} }

// Begin opens a transaction, unless one is open.
func (c *Client) Begin(ctx context.Context) error {
	if c.conn != nil {
		return nil
	}
	c.began = time.Now()
	conn, err := c.store.db.Conn(ctx)
	if err != nil {
		return explain(err)
	}
	if _, err := conn.ExecContext(context.WithoutCancel(ctx), "BEGIN"); err != nil {
		return explain(errors.Join(err, conn.Close()))
	}
	c.conn = conn
	return nil
}

// End commits or rolls back the open transaction, if there is one.
func (c *Client) End(commit bool) error {
	if c.conn == nil {
		return nil
	}
	statement := "ROLLBACK"
	if commit {
		statement = "COMMIT"
	}
	err := c.store.versions.commit(c.changed, func() error {
		_, err := c.conn.ExecContext(context.Background(), statement)
		return err
	})
	err = errors.Join(err, c.conn.Close())
	c.conn, c.written, c.changed = nil, nil, nil
	return explain(err)
}

// Exec runs a statement and returns the number of rows that it changed.
func (c *Client) Exec(ctx context.Context, statement string) (changed int64, err error) {
	err = c.write(ctx, statement, func(rows *sql.Rows) error { return rows.Scan(&changed) })
	return changed, err
}

// Merge runs a MERGE and counts its rows by action: INSERT, UPDATE and DELETE.
func (c *Client) Merge(ctx context.Context, statement string) (map[string]int64, error) {
	counts := map[string]int64{}
	return counts, c.write(ctx, statement+" RETURNING merge_action", func(rows *sql.Rows) error {
		var action string
		err := rows.Scan(&action)
		counts[action]++
		return err
	})
}

// Counts runs a query of one column of whole numbers.
func (c *Client) Counts(ctx context.Context, query string) ([]int64, error) {
	var count translate.Column
	count.Type = dialect.TypeOf(result.Fixed)
	rows, err := c.Rows(ctx, translate.Relation{SQL: query, Columns: []translate.Column{count}})
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(rows))
	for i, row := range rows {
		counts[i] = row[0].Fixed.Int64()
	}
	return counts, nil
}

// Rows runs a translated query.
func (c *Client) Rows(ctx context.Context, r translate.Relation) ([][]result.Value, error) {
	if !c.store.isLight() || c.conn != nil || !isRepeatable(r.SQL) {
		return c.readRows(ctx, r)
	}
	typed := r.SQL
	for _, column := range r.Columns {
		typed += " " + column.Type.String()
	}
	answers, asked := c.store.instance.answers, c.store.versions.question(typed)
	if rows, ok := answers.get(asked); ok {
		return rows, nil
	}
	rows, err := c.readRows(ctx, r)
	if err == nil && c.store.versions.question(typed) == asked { // else a commit may have come first
		answers.put(asked, rows)
	}
	return rows, err
}

func (c *Client) readRows(ctx context.Context, r translate.Relation) (all [][]result.Value, err error) {
	err = c.run(ctx, r.SQL, func(rows *sql.Rows) error {
		row, err := scan(rows, r.Columns)
		all = append(all, row)
		return err
	})
	return all, err
}

// Check reports what DuckDB finds wrong with a translated query, without running it.
func (c *Client) Check(ctx context.Context, r translate.Relation) error {
	return c.run(ctx, "DESCRIBE "+r.SQL, func(*sql.Rows) error { return nil })
}

func (c *Client) write(ctx context.Context, statement string, read func(*sql.Rows) error) error {
	if c.conn == nil {
		return c.writeAlone(ctx, statement, read)
	}
	c.changed = append(c.changed, tablesWritten(statement)...)
	err := c.run(ctx, statement, read)
	if err == nil {
		c.written = append(c.written, statement)
	}
	return err
}

// writeAlone gives a statement a transaction of its own, so that one that reports being cancelled has changed nothing.
func (c *Client) writeAlone(ctx context.Context, statement string, read func(*sql.Rows) error) error {
	if err := c.Begin(ctx); err != nil {
		return err
	}
	if err := c.query(ctx, statement, read); err != nil {
		_ = c.End(false) // the statement's own error says more
		return explain(err)
	}
	c.changed = tablesWritten(statement)
	return c.End(true)
}

func (c *Client) run(ctx context.Context, statement string, read func(*sql.Rows) error) error {
	err := c.query(ctx, statement, read)
	if err != nil && c.conn != nil {
		c.redo(context.WithoutCancel(ctx))
	}
	return explain(err)
}

// See makes an open transaction see what was committed at a time, by running its writes again if it began before.
func (c *Client) See(ctx context.Context, committed time.Time) {
	if c.conn != nil && c.began.Before(committed) {
		c.began = time.Now()
		c.redo(context.WithoutCancel(ctx))
	}
}

// redo brings the transaction back to where it was. Snowflake undoes only a failed statement; DuckDB aborts them all.
func (c *Client) redo(ctx context.Context) {
	for _, statement := range append([]string{"ROLLBACK", "BEGIN"}, c.written...) {
		if _, err := c.conn.ExecContext(ctx, statement); err != nil {
			return // the transaction stays aborted, and its next statement says so
		}
	}
}

func (c *Client) query(ctx context.Context, statement string, read func(*sql.Rows) error) error {
	query := c.store.db.QueryContext
	if c.conn != nil {
		query = c.conn.QueryContext
	}
	rows, err := query(ctx, statement)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = read(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}
