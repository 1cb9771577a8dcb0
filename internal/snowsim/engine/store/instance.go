//go:build cgo

package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"
)

// instance is a running DuckDB. Each Store is a database attached to one.
type instance struct {
	db        *sql.DB
	connector *duckdb.Connector
	attached  atomic.Int64
	// answers is nil unless the instance is the light one.
	answers *answers
}

// lightInstance serves every light Store, until the process ends.
var lightInstance = sync.OnceValues(func() (*instance, error) {
	started, err := startInstance(url.Values{"threads": {"1"}, "temp_directory": {""}})
	if err != nil {
		return nil, err
	}
	started.answers = newAnswers()
	return started, started.keepOnlyOptimizer("filter_pushdown")
})

// keepOnlyOptimizer turns the others off. On small tables they take more time than they save.
func (i *instance) keepOnlyOptimizer(name string) error {
	const list = "SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name <> ?"
	var others string
	if err := i.db.QueryRowContext(context.Background(), list, name).Scan(&others); err != nil {
		return err
	}
	_, err := i.db.ExecContext(context.Background(), "SET disabled_optimizers = '"+others+"'")
	return err
}

func startInstance(settings url.Values) (*instance, error) {
	settings.Set("autoinstall_known_extensions", "false")
	settings.Set("autoload_known_extensions", "false")
	settings.Set("checkpoint_threshold", "1TB")
	connector, err := duckdb.NewConnector(":memory:?"+settings.Encode(), nil)
	if err != nil {
		return nil, fmt.Errorf("open DuckDB: %w", err)
	}
	i := &instance{db: sql.OpenDB(connector), connector: connector}
	if err := i.prepare(context.Background()); err != nil {
		return nil, errors.Join(fmt.Errorf("set up DuckDB: %w", err), i.db.Close())
	}
	return i, nil
}

func (i *instance) prepare(ctx context.Context) error {
	conn, err := i.db.Conn(ctx)
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "SET GLOBAL TimeZone = 'UTC'")
	return errors.Join(err, defineFunctions(conn), conn.Close())
}

// attachment opens connections that work in one attached database.
type attachment struct {
	driver.Connector
	database string
}

// Connect implements driver.Connector.
func (a attachment) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := a.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "USE "+a.database, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
