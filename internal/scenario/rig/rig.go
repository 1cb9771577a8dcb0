//go:build cgo

package rig

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"histmig/internal/migration"
	"histmig/internal/snowsim"
	"histmig/internal/snowsim/result"
)

// T is the part of a test that the rig reports to. A testing.TB is one.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Rig is an account, and a folder to run histmig in.
type Rig struct {
	*snowsim.Sim
	// Dir is the working folder, and the home folder.
	Dir string
	// Vars is all of histmig's environment. A later NAME=value wins.
	Vars []string
	// Program, if set, runs in place of the histmig that Main built.
	Program string

	t T
}

// collectLate spares a short run most of its garbage collection.
const collectLate = "GOGC=800"

// start is what an account's clock shows at first: a Wednesday, far from any hour at which a day or a schedule turns.
var start = time.Date(2027, time.January, 13, 14, 20, 0, 0, time.UTC)

func init() {
	flag.TextVar(&start, "start", start, "start each account's clock at this time, in RFC 3339")
}

// New starts an account that lasts until the test ends. Unless the options say when, its clock starts at -start.
func New(t T, options snowsim.Options) *Rig {
	t.Helper()
	_, measuring := t.(*testing.B)
	isSmall := options.Days*cmp.Or(options.QueriesPerDay, 1000) <= 50_000
	options.Light = options.Light || isSmall && !measuring
	options.OneThread = measuring
	options.Start = cmp.Or(options.Start, start)
	sim, err := snowsim.Start(options)
	if err != nil {
		t.Fatalf("cannot start snowsim: %v", err)
	}
	t.Cleanup(func() { _ = sim.Close() })
	dir := t.TempDir()
	r := &Rig{Sim: sim, Dir: dir, t: t,
		Vars: append(sim.Env(), "HOME="+dir, "SNOWFLAKE_DISABLE_PLATFORM_DETECTION=true", "GORACE=atexit_sleep_ms=0")}
	if !measuring {
		r.Vars = append(r.Vars, collectLate)
	}
	return r
}

// Rows runs a statement as the administrator, and returns each row as its cells joined by "|".
func (r *Rig) Rows(sql string, args ...any) []string {
	r.t.Helper()
	var rows []string
	for _, cells := range r.cells(sql, args...) {
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

// Show runs a SHOW or DESCRIBE command, and returns the named columns of each row joined by "|".
func (r *Rig) Show(command string, columns ...string) []string {
	r.t.Helper()
	answer := r.run(command)
	var rows []string
	for _, row := range answer.Rows {
		var cells []string
		for _, name := range columns {
			i := slices.IndexFunc(answer.Columns, func(c result.Column) bool { return c.Name == name })
			cells = append(cells, CellText(answer.Columns[i], row[i]))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

// Count runs a query that gives one number.
func (r *Rig) Count(sql string, args ...any) int {
	r.t.Helper()
	rows := r.Rows(sql, args...)
	n, err := strconv.Atoi(strings.Join(rows, "\n"))
	if err != nil {
		r.t.Fatalf("%s gave %q, not one number", sql, rows)
	}
	return n
}

// Script runs statements as the administrator.
func (r *Rig) Script(sql string) {
	r.t.Helper()
	statements, err := migration.Split(sql)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	for _, statement := range statements {
		r.run(statement.SQL)
	}
}

func (r *Rig) run(sql string) *result.Result {
	r.t.Helper()
	answer, err := r.Exec(context.Background(), sql)
	if err != nil {
		r.t.Fatalf("%.2000s\n%v", sql, err)
	}
	return answer
}

func (r *Rig) cells(sql string, args ...any) [][]string {
	r.t.Helper()
	if len(args) > 0 {
		sql = fmt.Sprintf(sql, args...)
	}
	answer := r.run(sql)
	rows := make([][]string, len(answer.Rows))
	for i, row := range answer.Rows {
		for j, value := range row {
			rows[i] = append(rows[i], CellText(answer.Columns[j], value))
		}
	}
	return rows
}

// CellText is a value as Rows and Show give it.
func CellText(column result.Column, value result.Value) string {
	if value.Null {
		return "NULL"
	}
	switch column.Type {
	case result.Fixed:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(column.Scale)), nil)
		return new(big.Rat).SetFrac(value.Fixed, unit).FloatString(column.Scale)
	case result.Real:
		return strconv.FormatFloat(value.Real, 'g', -1, 64)
	case result.Boolean:
		return strconv.FormatBool(value.Bool)
	case result.Date:
		return value.Time.Format(time.DateOnly)
	case result.TimestampLTZ, result.TimestampNTZ, result.TimestampTZ:
		return value.Time.UTC().Format("2006-01-02 15:04:05.999999")
	}
	return value.Text
}

// Pass moves the account's clock forward, running the tasks that fall due.
func (r *Rig) Pass(d time.Duration) {
	r.t.Helper()
	if err := r.Advance(context.Background(), d); err != nil {
		r.t.Fatalf("cannot advance the clock: %v", err)
	}
}

// RunTask executes a task of the default schema, and returns the state in which the run ended.
func (r *Rig) RunTask(name string) string {
	r.t.Helper()
	r.run("EXECUTE TASK " + name)
	r.Pass(0)
	return r.Rows(`SELECT STATE FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(TASK_NAME => '%s'))
		WHERE SCHEMA_NAME = '%s' AND SCHEDULED_FROM <> 'SCHEDULE' ORDER BY SCHEDULED_TIME DESC LIMIT 1`, name,
		snowsim.Schema)[0]
}
