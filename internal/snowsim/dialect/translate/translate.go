// Package translate binds a parsed statement to tables and writes it as DuckDB SQL.
//
// It resolves every name and works out every type itself, and spells out each conversion, so DuckDB's own rules for
// case, coercion and time zones never apply. Storage says how each type is held.
package translate

import (
	"fmt"
	"strings"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// Column is a column of a table or of a query's result.
type Column struct {
	dialect.ColumnDefinition
	// Stored is the column's name in DuckDB.
	Stored string
	// Unnamed is set for an expression without an alias, whose Name is only its text.
	Unnamed bool

	members map[string]member // of the $1 of a Parquet file
}

// Relation is something with rows. SQL is a table's name in DuckDB, or a query in parentheses.
type Relation struct {
	Name    dialect.Name
	SQL     string
	Columns []Column
	// Answer, if set, is the only row of a query that needs no running.
	Answer []result.Value

	// origin, if set, is a FROM and a WHERE. The query has no row when they find none.
	origin string
}

// Constant is a value and its type.
type Constant struct {
	Type  dialect.Type
	Value result.Value
}

// Env is what a statement can see. Errors, of its callbacks and its methods, are *result.Error.
type Env struct {
	Now  time.Time
	Zone *time.Location
	// Parameter returns the value of a session parameter.
	Parameter func(name string) string
	// Variables are the scripting variables. With BareVariables they need no colon, as in a block's own expressions.
	Variables     map[string]Constant
	BareVariables bool
	// Table returns a table or view to read.
	Table func(dialect.Name) (Relation, error)
	// TableFunction returns the rows of a table function other than GENERATOR.
	TableFunction func(dialect.Name, []dialect.Argument) (Relation, error)
	// Function answers a call of a function that reads or changes the account, such as CURRENT_ROLE or SYSTEM$WAIT.
	// It returns nil for a name that it does not know.
	Function func(*dialect.Call) (*Constant, error)

	only []string // if set, the functions that may be called
}

// translator holds the state of one statement. Its methods panic with a *result.Error, which Env's methods recover.
type translator struct {
	*Env
	names    int
	answered map[*dialect.Call]*Constant // an expression may be bound twice, but SYSTEM$WAIT must wait once
	depth    int
}

func (e *Env) translator() *translator {
	return &translator{Env: e, answered: map[*dialect.Call]*Constant{}}
}

// Query translates a query.
func (e *Env) Query(q *dialect.Query) (r Relation, err error) {
	defer result.Recover(&err)
	return e.translator().query(q, nil), nil
}

// newName returns a name that nothing else in the statement has.
func (t *translator) newName() string {
	t.names++
	return fmt.Sprintf("r%d", t.names)
}

// value is a translated expression.
type value struct {
	sql string
	dialect.Type
	// literal is set for a string or number that is known at translation.
	literal *string
	// instant and wall, when set, are cheaper ways to the two halves of a TIMESTAMP_TZ.
	instant, wall string
	aggregate     bool
	// member and plain, when set, are cheaper ways to a field of a VARIANT, and to its text.
	member func(key string) value
	plain  string
}

func typed(t dialect.Type, format string, args ...any) value {
	return value{sql: fmt.Sprintf(format, args...), Type: t}
}

func of(kind result.Type, format string, args ...any) value {
	return typed(dialect.TypeOf(kind), format, args...)
}

// String returns the SQL, so that a value can be an argument of a format.
func (v value) String() string { return v.sql }

func list(values []value) string { return join(values, ", ") }

func join(values []value, separator string) string {
	return strings.Join(each(values, value.String), separator)
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func compileError(code int, state, format string, args ...any) *result.Error {
	return result.Errorf(code, state, "SQL compilation error:\n"+format, args...)
}

func unsupported(format string, args ...any) *result.Error {
	return result.Errorf(2, "0A000", "Unsupported feature '%s'.", fmt.Sprintf(format, args...))
}
