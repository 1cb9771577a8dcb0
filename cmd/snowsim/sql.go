//go:build cgo

package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"

	sf "github.com/snowflakedb/gosnowflake"
	"golang.org/x/term"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/protocol"
)

const startHint = `Start one with: snowsim -- "$SHELL"`

// runSQL runs the statements in one session, and stops at the first that fails.
func runSQL(args []string) error {
	statements, err := readStatements(args)
	if err != nil {
		return err
	}
	db, err := openFromEnvironment()
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	conn, err := db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("cannot sign in: %w", err)
	}
	defer func() { _ = conn.Close() }()
	for i, statement := range statements {
		cells, err := query(ctx, conn, statement)
		if err != nil {
			return withCoverageHint(err)
		}
		if _, err := fmt.Print(strings.Repeat("\n", min(i, 1)), table(cells)); err != nil {
			return err
		}
	}
	return nil
}

// withCoverageHint adds a line to the errors that SQL which Snowflake accepts may get here.
func withCoverageHint(err error) error {
	const unsupported, syntax, unknownType, unknownFunction = 2, 1003, 2040, 2140
	if refusal, ok := errors.AsType[*sf.SnowflakeError](err); ok {
		switch refusal.Number {
		case unsupported, syntax, unknownType, unknownFunction:
			return fmt.Errorf("%w\nsnowsim knows only part of Snowflake's SQL; docs/contributing/snowsim.md lists it",
				err)
		}
	}
	return err
}

func readStatements(args []string) ([]string, error) {
	if len(args) > 0 && (args[0] == "-h" || args[0] == "--help") {
		return nil, flag.ErrHelp
	}
	if len(args) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return nil, err
		}
		args = []string{strings.TrimPrefix(string(text), "\uFEFF")}
	}
	var statements []string
	for _, script := range args {
		statements = append(statements, dialect.Split(script)...)
	}
	if len(statements) == 0 {
		return nil, usageError{errors.New("sql needs a statement, as an argument or on standard input")}
	}
	return statements, nil
}

func openFromEnvironment() (*sql.DB, error) {
	variable := func(name string) string { return os.Getenv("SNOWFLAKE_" + name) }
	host := variable("HOST")
	port, err := strconv.Atoi(variable("PORT"))
	if err != nil || !protocol.IsLoopback(strings.Trim(host, "[]")) {
		return nil, usageError{errors.New("SNOWFLAKE_HOST and SNOWFLAKE_PORT do not name a snowsim on loopback\n" +
			startHint)}
	}
	// The driver would retry a closed port for minutes.
	address := host + ":" + strconv.Itoa(port)
	probe, err := net.Dial("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("no snowsim is listening on %s\n%s", address, startHint)
	}
	if err := errors.Join(probe.Close(), os.Setenv(noProbing, "true")); err != nil {
		return nil, err
	}
	sf.GetLogger().SetOutput(io.Discard)
	return sql.OpenDB(sf.NewConnector(sf.SnowflakeDriver{}, sf.Config{
		Protocol: "http", Host: host, Port: port, Transporter: &http.Transport{}, MaxRetryCount: 1,
		Account: variable("ACCOUNT"), User: variable("USER"), Password: variable("PASSWORD"), Role: variable("ROLE"),
		Warehouse: variable("WAREHOUSE"), Database: variable("DATABASE"), Schema: variable("SCHEMA"),
		ValidateDefaultParameters: sf.ConfigBoolFalse,
	})), nil
}

// query returns a statement's result as text, column names first.
func query(ctx context.Context, conn *sql.Conn, statement string) ([][]string, error) {
	rows, err := conn.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	names, values, targets := make([]string, len(columns)), make([]sql.NullString, len(columns)),
		make([]any, len(columns))
	for i, column := range columns {
		names[i], targets[i] = column.Name(), &values[i]
	}
	cells := [][]string{names}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make([]string, len(columns))
		for i, value := range values {
			row[i] = display(value, columns[i].DatabaseTypeName())
		}
		cells = append(cells, row)
	}
	return cells, rows.Err()
}

func display(value sql.NullString, columnType string) string {
	switch {
	case !value.Valid:
		return "NULL"
	case columnType == "BOOLEAN":
		return strconv.FormatBool(value.String == "1" || value.String == "true")
	case columnType == "DATE":
		return strings.TrimSuffix(value.String, "T00:00:00Z")
	case columnType == "TIMESTAMP_NTZ":
		return strings.TrimSuffix(value.String, "Z")
	}
	return value.String
}
