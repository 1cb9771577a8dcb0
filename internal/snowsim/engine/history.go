//go:build cgo

package engine

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/sample"
	"histmig/internal/snowsim/tasks"
)

const (
	copyReach = 14 * 24 * time.Hour
	// loadStampLead is how many milliseconds sooner than the view the COPY_HISTORY function was seen to date a load.
	loadStampLead = 35
)

func (x *execution) tableFunction(name dialect.Name, args []dialect.Argument) (translate.Relation, error) {
	x.needsWarehouse = true
	if slices.Equal(name, dialect.Name{"RESULT_SCAN"}) {
		return x.resultScan(args)
	}
	if earlier, ok := x.piped[name.Last()]; ok && len(name) == 1 {
		return scanned(earlier), nil
	}
	unknown := compileError(2143, "42601", "Unknown table function %s", name)
	if len(name) < 2 || name[len(name)-2] != informationSchema {
		return translate.Relation{}, unknown
	}
	if _, err := x.locate(tableNamed(name)); err != nil {
		return translate.Relation{}, err
	}
	switch sample.View(name.Last()) {
	case sample.Task:
		return x.taskHistory(args)
	case "ALERT_HISTORY":
		return x.alertHistory(args)
	case policyReferences:
		return x.policiesOn(args)
	case sample.Copy:
		return x.copyHistory(args)
	}
	return translate.Relation{}, unknown
}

// arguments evaluates named arguments, each as the kind that kinds gives it. A NULL counts as not given.
func (x *execution) arguments(function sample.View, args []dialect.Argument,
	kinds map[string]result.Type) (map[string]result.Value, error) {
	given := map[string]result.Value{}
	var names []string
	var exprs []dialect.Expr
	for _, arg := range args {
		kind, known := kinds[arg.Name]
		if !known {
			return nil, compileError(937, "42601", "invalid argument for function [%s] unexpected argument [%s]",
				function, arg.Name)
		}
		if value, ok := plainValue(arg.Value, kind); ok {
			given[arg.Name] = value
			continue
		}
		names = append(names, arg.Name)
		exprs = append(exprs, &dialect.Cast{X: arg.Value, Type: dialect.TypeOf(kind)})
	}
	inner := *x
	inner.needsWarehouse = false
	values, err := inner.evaluate(inner.env(), exprs...)
	for i, v := range values {
		if !v.Value.Null {
			given[names[i]] = v.Value
		}
	}
	return given, err
}

// plainValue reads a constant that is already of that kind, which spares a query.
func plainValue(e dialect.Expr, kind result.Type) (result.Value, bool) {
	literal, ok := e.(*dialect.Literal)
	switch {
	case ok && kind == result.Text && literal.Kind == dialect.StringLiteral:
		return result.Value{Text: literal.Text}, true
	case ok && kind == result.Fixed && literal.Kind == dialect.NumberLiteral:
		n, whole := new(big.Int).SetString(literal.Text, 10)
		return result.Value{Fixed: n}, whole && n.IsInt64()
	}
	return result.Value{}, false
}

func (x *execution) taskHistory(args []dialect.Argument) (translate.Relation, error) {
	given, err := x.arguments(sample.Task, args, map[string]result.Type{
		"SCHEDULED_TIME_RANGE_START": result.TimestampLTZ, "SCHEDULED_TIME_RANGE_END": result.TimestampLTZ,
		"RESULT_LIMIT": result.Fixed, "ERROR_ONLY": result.Boolean, "TASK_NAME": result.Text,
		"DATABASE_NAME": result.Text,
		"SCHEMA_NAME":   result.Text, "ROOT_TASK_ID": result.Text, "GRAPH_ID": result.Text,
		"GRAPH_RUN_GROUP_ID": result.Text,
	})
	if err != nil {
		return translate.Relation{}, err
	}
	filter := tasks.Filter{
		Start: given["SCHEDULED_TIME_RANGE_START"].Time, End: given["SCHEDULED_TIME_RANGE_END"].Time,
		ErrorOnly: given["ERROR_ONLY"].Bool,
		TaskName:  given["TASK_NAME"].Text, DatabaseName: given["DATABASE_NAME"].Text,
		SchemaName: given["SCHEMA_NAME"].Text,
		RootTaskID: given["ROOT_TASK_ID"].Text, GraphID: given["GRAPH_ID"].Text,
		GroupID: given["GRAPH_RUN_GROUP_ID"].Text,
	}
	if limit, ok := given["RESULT_LIMIT"]; ok {
		filter.Limit = new(limit.Fixed.Int64())
	}
	if !x.holds(x.role, access.MonitorExecution, access.Account()) {
		filter.Visible = x.seesTask
	}
	if x.light && x.session.kind == clientSession {
		briefly, cancel := context.WithTimeout(x.ctx, time.Second)
		_ = x.scheduler.Advance(briefly, 0) // a run that takes longer is listed as EXECUTING
		cancel()
	}
	staged, err := x.stagedRuns()
	if err != nil {
		return translate.Relation{}, err
	}
	runs, err := x.scheduler.History(filter, staged...)
	if err != nil {
		return translate.Relation{}, err
	}
	return x.runRows(runs)
}

func (x *execution) runRows(runs []tasks.Run) (translate.Relation, error) {
	columns, err := sampleColumns(sample.Task.FunctionColumns())
	rows := make([][]result.Value, len(runs))
	for i, run := range runs {
		if !x.isAdmin(x.role) && !x.mayEnter(x.role, taskObject(run.Task.Name)) {
			run.Task.Name.Database, run.Task.Name.Schema = "", ""
		}
		for _, c := range columns {
			rows[i] = append(rows[i], run.Value(c.Name))
		}
	}
	return translate.Rows(columns, rows), err
}

// stagedRuns returns the rows that were put in the pending table by hand.
func (x *execution) stagedRuns() ([]tasks.Run, error) {
	pending := x.catalog.get(pendingOf(sample.Task))
	if pending == nil || pending.rows == nil || pending.rows.unstaged.Load() {
		return nil, nil
	}
	var stored []string
	for _, c := range pending.columns {
		stored = append(stored, c.Stored)
	}
	r := pending.relation()
	r.SQL = "SELECT " + strings.Join(stored, ", ") + " FROM " + r.SQL
	rows, err := x.store.Client().Rows(x.ctx, r)
	if err != nil {
		return nil, err
	}
	var runs []tasks.Run
	for _, row := range rows {
		runs = append(runs, stagedRun(func(column string) result.Value {
			if i := pending.column(column); i >= 0 {
				return row[i]
			}
			return result.Null()
		}))
	}
	return slices.DeleteFunc(runs, x.arrivals.isReal), nil
}

func stagedRun(cell func(column string) result.Value) tasks.Run {
	number := func(column string) int64 {
		if n := cell(column).Fixed; n != nil {
			return n.Int64()
		}
		return 0
	}
	return tasks.Run{
		Task: tasks.Task{
			Name: tasks.Name{Database: cell("DATABASE_NAME").Text, Schema: cell("SCHEMA_NAME").Text,
				Task: cell("NAME").Text},
			Definition: tasks.Definition{Body: cell("QUERY_TEXT").Text, Condition: cell("CONDITION_TEXT").Text},
			ID:         cell("ROOT_TASK_ID").Text, Version: number("GRAPH_VERSION"),
		},
		State: tasks.State(cell("STATE").Text), From: tasks.Origin(cell("SCHEDULED_FROM").Text),
		ScheduledBy: cell("SCHEDULED_BY_USER").Text, Config: cell("CONFIG").Text,
		GroupID: cell("GRAPH_RUN_GROUP_ID").Text,
		RunID:   number("RUN_ID"), Attempt: number("ATTEMPT_NUMBER"), QueryID: cell("QUERY_ID").Text,
		ScheduledTime: cell("SCHEDULED_TIME").Time, QueryStartTime: cell("QUERY_START_TIME").Time,
		CompletedTime: cell("COMPLETED_TIME").Time,
		ReturnValue:   cell("RETURN_VALUE").Text, ErrorCode: cell("ERROR_CODE").Text,
		ErrorMessage: cell("ERROR_MESSAGE").Text,
	}
}

func (x *execution) copyHistory(args []dialect.Argument) (translate.Relation, error) {
	given, err := x.arguments(sample.Copy, args, map[string]result.Type{
		"TABLE_NAME": result.Text, "START_TIME": result.TimestampLTZ, "END_TIME": result.TimestampLTZ,
	})
	if err != nil {
		return translate.Relation{}, err
	}
	start, end := given["START_TIME"].Time, given["END_TIME"].Time
	if given["TABLE_NAME"].Text == "" || start.IsZero() {
		return translate.Relation{},
			compileError(938, "22023", "COPY_HISTORY needs the arguments TABLE_NAME and START_TIME")
	}
	name, err := dialect.ParseName(given["TABLE_NAME"].Text, parseOptions(x.settings))
	if err != nil {
		return translate.Relation{}, err
	}
	table, err := x.find(tableNamed(name))
	if err != nil {
		return translate.Relation{}, err
	}
	if oldest := x.now.Add(-copyReach); start.Before(oldest) {
		start = oldest
	}
	if end.IsZero() {
		end = x.now
	}
	return x.loadsOf(table, start, end)
}

// loadsOf returns a table's loads, those that the view does not show yet included.
func (x *execution) loadsOf(table *entry, start, end time.Time) (translate.Relation, error) {
	columns, err := sampleColumns(sample.Copy.FunctionColumns())
	if err != nil {
		return translate.Relation{}, err
	}
	var branches []string
	for _, o := range []access.Object{sourceOf(sample.Copy), pendingOf(sample.Copy)} {
		if e := x.catalog.get(o); e != nil {
			branches = append(branches,
				selectByName(columns, e)+" WHERE TABLE_CATALOG_NAME = :db AND TABLE_SCHEMA_NAME = :schema"+
					" AND TABLE_NAME = :name AND LAST_LOAD_TIME BETWEEN :earliest AND :latest")
		}
	}
	system := x.housekeeping(x.ctx)
	defer system.session.Close()
	instant := dialect.TypeOf(result.TimestampLTZ)
	system.variables = map[string]translate.Constant{
		"DB": *textConstant(table.Database), "SCHEMA": *textConstant(table.Schema), "NAME": *textConstant(table.Name),
		"EARLIEST": {Type: instant, Value: result.Timestamp(start)},
		"LATEST":   {Type: instant, Value: result.Timestamp(end)},
	}
	selected := make([]string, len(columns))
	for i, c := range columns {
		selected[i] = c.Name
		if c.Name == "LAST_LOAD_TIME" {
			selected[i] = fmt.Sprintf("DATEADD(MILLISECOND, -%d, %s)::%s AS %[2]s", loadStampLead, c.Name, c.Type)
		}
	}
	loads := strings.Join(branches, " UNION ALL ")
	return system.bindInternal("SELECT " + strings.Join(selected, ", ") + " FROM (" + loads + ")")
}
