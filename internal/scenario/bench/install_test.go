//go:build cgo && bench

package bench_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/golang-migrate/migrate/v4"
	peer "github.com/golang-migrate/migrate/v4/database/snowflake"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/snowflakedb/gosnowflake"

	"histmig/internal/scenario/rig"
	_ "histmig/internal/snowflake/preinit" // keeps the driver from probing cloud metadata addresses
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

// freshInstall counts the round trips of a whole `up` on empty views. Beside it stands golang-migrate's own driver,
// which is given the migrations' statements and runs no task. It sends a file as one statement, so each gets a file.
func freshInstall(b *testing.B) []figure {
	ours := rig.New(b, snowsim.Options{Arrow: true, Latency: roundTrip})
	trips := roundTripsOf(ours, "up")
	statements := slices.DeleteFunc(ours.Writes(0), func(sql string) bool { return !definesArchive(sql) })

	theirs := rig.New(b, snowsim.Options{Arrow: true})
	if err := migrateWithPeer(theirs, statements); err != nil {
		b.Fatal(err)
	}
	if got, want := installed(theirs), installed(ours); !slices.Equal(got, want) {
		b.Fatalf("golang-migrate installed\n%q\nand histmig\n%q", got, want)
	}
	work := fmt.Sprintf("Fresh install of %d statements, round trips", len(statements))
	peerChain := longestChain(theirs.Requests())
	return []figure{
		atMost(work+" in sequence", longestChain(trips), 60),
		{work: work + " in all", histmig: fmt.Sprint(len(trips))},
		atMost(fmt.Sprintf("In sequence, against a third of golang-migrate's %d", peerChain), longestChain(trips),
			peerChain/3),
	}
}

// definesArchive tells a migration's statement from the ledger's, and from the executing and resuming of tasks.
func definesArchive(sql string) bool {
	head, _, _ := strings.Cut(sql, "\n")
	return (strings.HasPrefix(head, "CREATE ") || strings.HasPrefix(head, "ALTER TABLE ")) &&
		!strings.Contains(head, ".HISTMIG_")
}

// installed lists the schema's columns and tasks, but for each tool's own bookkeeping.
func installed(r *rig.Rig) []string {
	columns := slices.DeleteFunc(r.Show("SHOW COLUMNS IN SCHEMA "+snowsim.Schema, "table_name", "column_name",
		"data_type"), func(column string) bool {
		return strings.HasPrefix(column, "HISTMIG_") || strings.HasPrefix(column, peer.DefaultMigrationsTable)
	})
	return append(columns, r.Show("SHOW TASKS IN SCHEMA "+snowsim.Schema, "name", "schedule", "definition")...)
}

func migrateWithPeer(r *rig.Rig, statements []string) error {
	files := fstest.MapFS{}
	for i, statement := range statements {
		files[fmt.Sprintf("%d_statement.up.sql", i+1)] = &fstest.MapFile{Data: []byte(statement)}
	}
	source, err := iofs.New(files, ".")
	if err != nil {
		return err
	}
	port, err := strconv.Atoi(variable(r, "PORT"))
	if err != nil {
		return err
	}
	connector := gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, gosnowflake.Config{
		Protocol: "http", Host: variable(r, "HOST"), Port: port, Account: snowsim.Account, User: snowsim.User,
		Password:  variable(r, "PASSWORD"),
		Warehouse: snowsim.Warehouse, Database: snowsim.Database, Schema: snowsim.Schema, DisableTelemetry: true,
	})
	database, err := peer.WithInstance(sql.OpenDB(bindless{connector}), &peer.Config{DatabaseName: snowsim.Database})
	if err != nil {
		return err
	}
	m, err := migrate.NewWithInstance("iofs", source, "snowflake", database)
	if err != nil {
		return err
	}
	err = m.Up()
	sourceErr, databaseErr := m.Close()
	return errors.Join(err, sourceErr, databaseErr)
}

func variable(r *rig.Rig, name string) string {
	for _, assignment := range r.Env() {
		if value, ok := strings.CutPrefix(assignment, "SNOWFLAKE_"+name+"="); ok {
			return value
		}
	}
	return ""
}

// bindless writes a query's one bound value into its text. The peer binds one, when it looks for its version table,
// and snowsim takes none. The round trips stay the same.
type bindless struct{ driver.Connector }

type connection interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.Pinger
	driver.QueryerContext
}

type bindlessConnection struct{ connection }

func (c bindless) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return bindlessConnection{opened.(connection)}, nil
}

func (c bindlessConnection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows,
	error) {
	if len(args) == 1 {
		query, args = strings.Replace(query, "$1", sqltext.Literal(fmt.Sprint(args[0].Value)), 1), nil
	}
	return c.connection.QueryContext(ctx, query, args)
}
