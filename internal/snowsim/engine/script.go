//go:build cgo

package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// nested returns the execution of a statement inside this one, which sees the time and the session as they are by then.
func (x *execution) nested(variables map[string]translate.Constant) *execution {
	inner := x.session.newExecution(x.ctx, x.queryID)
	inner.variables, inner.depth = variables, x.depth
	inner.exceptions = x.exceptions
	return inner
}

// scriptEnv is env for a block's own expressions.
func (x *execution) scriptEnv() *translate.Env {
	env := x.env()
	env.BareVariables = true
	return env
}

func (x *execution) executeImmediate(s *dialect.ExecuteImmediate) (*result.Result, error) {
	if x.depth >= maxDepth {
		return nil, compileError(2, "0A000", "EXECUTE IMMEDIATE is nested too deeply.")
	}
	sql, isPlain := x.plainText(s.SQL)
	if !isPlain {
		values, err := x.evaluate(x.scriptEnv(), s.SQL)
		if err != nil {
			return nil, err
		}
		sql = values[0].Value.Text
	}
	statement, err := dialect.Parse(sql, parseOptions(x.settings))
	if err != nil {
		return nil, err
	}
	inner := x.nested(nil)
	inner.exceptions = nil
	inner.depth++
	return inner.execute(statement)
}

func (x *execution) block(b *dialect.Block) (*result.Result, error) {
	if x.exceptions == nil {
		x.exceptions = map[string]*dialect.Exception{}
	}
	returned, err := x.steps(b, map[string]translate.Constant{rowCountVariable: rowCountOf(nil)})
	if err != nil {
		return nil, err
	}
	if returned == nil {
		returned = &translate.Constant{Value: result.Null()}
	}
	columns := resultColumns([]translate.Column{newColumn("anonymous block", returned.Type)})
	return &result.Result{Kind: result.Select, Columns: columns, Rows: [][]result.Value{{returned.Value}}}, nil
}

// steps runs a block and returns what it RETURNs, or nil. What it declares lasts until its end.
func (x *execution) steps(b *dialect.Block, outer map[string]translate.Constant) (*translate.Constant, error) {
	variables, declared := maps.Clone(outer), map[string]bool{}
	for _, step := range b.Steps {
		if let, ok := step.Statement.(*dialect.Let); ok {
			declared[let.Name] = true
		}
		if returned, err := x.nested(variables).step(step); returned != nil || err != nil {
			return returned, err
		}
		for name := range outer {
			if !declared[name] {
				outer[name] = variables[name]
			}
		}
	}
	return nil, nil
}

func (x *execution) step(step dialect.Step) (returned *translate.Constant, err error) {
	exception := "EXPRESSION_ERROR"
	switch s := step.Statement.(type) {
	case *dialect.Block:
		return x.steps(s, x.variables)
	case *dialect.Guard:
		return x.guarded(s)
	case *dialect.While:
		return x.while(s, step.Pos)
	case *dialect.If:
		return x.ifThen(s, step.Pos)
	case *dialect.Exception:
		err = x.declareException(s)
	case *dialect.Raise:
		return nil, x.raise(s.Name, step.Pos)
	case *dialect.Let:
		err = x.set(s.Name, s.Type, s.Value)
	case *dialect.Assign:
		err = x.assign(s.Name, s.Value, step.Pos)
	case *dialect.Return:
		var values []translate.Constant
		values, err = x.evaluate(x.scriptEnv(), s.Value)
		if err == nil {
			returned = &values[0]
		}
	default:
		exception, err = "STATEMENT_ERROR", x.scriptStatement(step)
	}
	if err == nil {
		return returned, nil
	}
	return nil, uncaught(exception, step.Pos, err)
}

// guarded does not catch a cancellation or a timeout.
func (x *execution) guarded(guard *dialect.Guard) (*translate.Constant, error) {
	returned, err := x.steps(guard.Body, x.variables)
	if err == nil || x.ctx.Err() != nil {
		return returned, err
	}
	_, message, _ := strings.Cut(asResultError(err).Message, " : ") // without what uncaught has put before it
	x.variables["SQLERRM"] = translate.Constant{Type: dialect.TypeOf(result.Text), Value: result.String(message)}
	return x.steps(guard.Handler, x.variables)
}

func uncaught(exception string, pos dialect.Pos, err error) error {
	cause := asResultError(err)
	return result.Errorf(cause.Code, cause.State, "Uncaught exception of type '%s' on line %d at position %d : %s",
		exception, pos.Line, pos.Column, cause.Message)
}

// isTrue takes a NULL condition for FALSE.
func (x *execution) isTrue(condition dialect.Expr, pos dialect.Pos) (bool, error) {
	values, err := x.evaluate(x.scriptEnv(), &dialect.Cast{X: condition, Type: dialect.TypeOf(result.Boolean)})
	if err != nil {
		return false, uncaught("EXPRESSION_ERROR", pos, err)
	}
	return values[0].Value.Bool, nil
}

func (x *execution) while(loop *dialect.While, pos dialect.Pos) (*translate.Constant, error) {
	for {
		turn := x.nested(x.variables)
		if holds, err := turn.isTrue(loop.Condition, pos); !holds {
			return nil, err
		}
		returned, err := turn.steps(loop.Body, x.variables)
		if returned != nil || err != nil {
			return returned, err
		}
	}
}

func (x *execution) ifThen(branch *dialect.If, pos dialect.Pos) (*translate.Constant, error) {
	if holds, err := x.isTrue(branch.Condition, pos); !holds {
		return nil, err
	}
	return x.steps(branch.Body, x.variables)
}

func (x *execution) declareException(e *dialect.Exception) error {
	if e.Code < -20999 || e.Code > -20000 {
		return unsupported("an exception's number outside -20999 to -20000")
	}
	x.exceptions[e.Name] = e
	return nil
}

func (x *execution) raise(name string, pos dialect.Pos) error {
	e := x.exceptions[name]
	if e == nil {
		return (&dialect.ColumnRef{Column: name, Pos: pos}).Invalid()
	}
	return uncaught(name, pos, result.Errorf(e.Code, "P0001", "%s", e.Message))
}

const rowCountVariable = "SQLROWCOUNT"

// rowCountOf returns the rows that a statement changed. It is NULL after any statement but DML.
func rowCountOf(answer *result.Result) translate.Constant {
	count := translate.Constant{Type: dialect.TypeOf(result.Fixed), Value: result.Null()}
	changing := []result.Kind{result.Insert, result.Update, result.Delete, result.Merge}
	if answer == nil || !slices.Contains(changing, answer.Kind) {
		return count
	}
	var rows int64
	for i, column := range answer.Columns {
		if strings.HasPrefix(column.Name, "number of rows") {
			rows += answer.Rows[0][i].Fixed.Int64()
		}
	}
	count.Value = result.Int(rows)
	return count
}

// set gives a variable a value, which is nil for NULL, as a type, which is zero for the value's own.
func (x *execution) set(name string, t dialect.Type, value dialect.Expr) error {
	if value == nil {
		x.variables[name] = translate.Constant{Type: t, Value: result.Null()}
		return nil
	}
	if known, ok := x.plainAssignment(value, t); ok {
		x.variables[name] = known
		return nil
	}
	if !t.IsNull() {
		value = &dialect.Cast{X: value, Type: t}
	}
	values, err := x.evaluate(x.scriptEnv(), value)
	if err != nil {
		return err
	}
	v := values[0]
	if t.IsNull() { // an inferred type has room for later values
		scale := v.Type.Scale
		v.Type = dialect.TypeOf(v.Type.Kind)
		v.Type.Scale = scale
	}
	x.variables[name] = v
	return nil
}

func (x *execution) assign(name string, value dialect.Expr, pos dialect.Pos) error {
	old, declared := x.variables[name]
	if !declared {
		return (&dialect.ColumnRef{Column: name, Pos: pos}).Invalid()
	}
	return x.set(name, old.Type, value)
}

func (x *execution) scriptStatement(step dialect.Step) error {
	if q, ok := step.Statement.(*dialect.Query); ok {
		if selection, ok := q.Body.(*dialect.Select); ok && selection.Into != nil {
			x.variables[rowCountVariable] = rowCountOf(nil)
			err := x.selectInto(*q, *selection, step.Pos)
			x.session.last = nil
			return err
		}
	}
	answer, err := x.execute(step.Statement)
	x.variables[rowCountVariable] = rowCountOf(answer)
	x.session.keepResult(fmt.Sprintf("%s-%d", x.queryID, x.ids.Add(1)), answer)
	return err
}

func (x *execution) selectInto(q dialect.Query, selection dialect.Select, pos dialect.Pos) error {
	names := selection.Into
	selection.Into, q.Body = nil, &selection
	columns, rows, err := x.fetch(x.env(), &q)
	switch {
	case err != nil:
		return err
	case len(columns) != len(names):
		return compileError(2020, "21S01", "The INTO clause names %d variables for %d columns.", len(names),
			len(columns))
	case len(rows) != 1:
		return result.Errorf(92228, "P0000", "A SELECT INTO statement expects exactly 1 returned row, but got %d.",
			len(rows))
	}
	for i, value := range constants(columns, rows[0]) {
		const selected = " selected" // no script can spell this name
		x.variables[selected] = value
		if err := x.assign(names[i], &dialect.Variable{Name: selected}, pos); err != nil {
			return err
		}
	}
	return nil
}
