package translate

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

const maxDepth = 2000

func (t *translator) expr(x dialect.Expr, s *scope) value {
	t.depth++
	if t.depth > maxDepth {
		panic(unsupported("expressions over %d levels deep", maxDepth))
	}
	v := t.bind(x, s)
	t.depth--
	if slices.Contains(s.keys, v.sql) {
		v.instant, v.wall = "", "" // DuckDB must find a key of GROUP BY whole in whatever is made from it
	}
	return v
}

func (t *translator) exprs(xs []dialect.Expr, s *scope) []value {
	return each(xs, func(x dialect.Expr) value { return t.expr(x, s) })
}

func (t *translator) bind(x dialect.Expr, s *scope) value {
	switch x := x.(type) {
	case *dialect.Literal:
		return literal(x)
	case *dialect.ColumnRef:
		if v, ok := s.column(x); ok {
			return v
		}
		if c, ok := t.Variables[x.Column]; ok && t.BareVariables && x.Table == nil {
			return c.value()
		}
		panic(x.Invalid())
	case *dialect.Variable:
		if c, ok := t.Variables[x.Name]; ok {
			return c.value()
		}
		panic(result.Errorf(2049, "42601",
			"SQL compilation error: error line %d at position %d\nBind variable :%s not set.",
			x.Pos.Line, x.Pos.Column, x.Name))
	case *dialect.Unary:
		return t.unary(x.Op, t.expr(x.X, s))
	case *dialect.Binary:
		return t.binary(x, s)
	case *dialect.Call:
		return t.call(x, s)
	case *dialect.Case:
		return t.choose(t.exprs(x.When, s), t.exprs(x.Then, s), t.expr(x.Else, s))
	case *dialect.Cast:
		return t.explicitCast(t.expr(x.X, s), x.Type, x.Try)
	case *dialect.In:
		return t.in(x, s)
	case *dialect.Subquery:
		return t.subquery(x, s)
	}
	panic(unsupported("INTERVAL other than added to or subtracted from a time"))
}

func literal(x *dialect.Literal) value {
	switch x.Kind {
	case dialect.StringLiteral:
		return stringValue(x.Text)
	case dialect.BooleanLiteral:
		return of(result.Boolean, "%s", x.Text)
	case dialect.NumberLiteral:
		if v, ok := numberValue(x.Text); ok {
			return v
		}
		panic(result.Errorf(100038, "22018", "Numeric value '%s' is not recognized", x.Text))
	}
	return nullOf(dialect.Type{})
}

func (t *translator) unary(op string, v value) value {
	if folded, ok := foldUnary(op, v); ok {
		return folded
	}
	switch op {
	case "NOT":
		return of(result.Boolean, "(NOT %s)", t.boolean(v))
	case "IS NULL":
		return of(result.Boolean, "(%s IS NULL)", v)
	}
	v = t.number(v)
	if op == "+" {
		return v
	}
	if v.literal != nil && !strings.HasPrefix(*v.literal, "-") {
		v, _ = numberValue("-" + *v.literal)
		return v
	}
	return typed(v.Type, "(- %s)", v)
}

func (t *translator) binary(x *dialect.Binary, s *scope) value {
	left := t.expr(x.Left, s)
	if interval, ok := x.Right.(*dialect.Interval); ok && (x.Op == "+" || x.Op == "-") {
		return t.addInterval(left, x.Op, interval.Text)
	}
	right := t.expr(x.Right, s)
	switch x.Op {
	case "AND", "OR":
		return of(result.Boolean, "(%s %s %s)", t.boolean(left), x.Op, t.boolean(right))
	case "+", "-", "*", "/", "%":
		return t.arithmetic(x.Op, left, right)
	}
	return t.compare(x.Op, left, right)
}

func (t *translator) compare(op string, a, b value) value {
	pair := t.comparable(a, b)
	if folded, ok := foldComparison(op, pair[0], pair[1]); ok {
		return folded
	}
	return of(result.Boolean, "(%s %s %s)", pair[0], op, pair[1])
}

// comparable unifies values, with each TIMESTAMP_TZ reduced to its instant.
func (t *translator) comparable(values ...value) []value {
	return t.unify(each(values, func(v value) value {
		if v.Kind == result.TimestampTZ {
			return t.convert(v, result.TimestampLTZ)
		}
		return v
	})...)
}

func (t *translator) choose(when, then []value, otherwise value) value {
	results := t.unify(append(slices.Clone(then), otherwise)...)
	var sql strings.Builder
	for i, condition := range when {
		fmt.Fprintf(&sql, " WHEN %s THEN %s", t.boolean(condition), results[i])
	}
	return typed(results[0].Type, "(CASE%s ELSE %s END)", &sql, results[len(when)])
}

func (t *translator) in(x *dialect.In, s *scope) value {
	left := t.exprs(x.X, s)
	if x.Query == nil {
		values := t.comparable(append(left, t.exprs(x.List, s)...)...)
		return of(result.Boolean, "(%s IN (%s))", values[0], list(values[1:]))
	}
	if s != nil && s.selecting {
		panic(unsupportedSubquery())
	}
	r := t.query(x.Query, s)
	if len(r.Columns) != len(left) {
		panic(compileError(1044, "42P13", "Invalid argument types for function '=': %d values and %d columns",
			len(left), len(r.Columns)))
	}
	right := make([]value, len(left))
	for i, c := range r.Columns {
		pair := t.comparable(left[i], value{sql: c.Stored, Type: c.Type})
		left[i], right[i] = pair[0], pair[1]
	}
	return of(result.Boolean, "((%s) IN (SELECT %s FROM %s))", list(left), list(right), r.SQL)
}

func (t *translator) subquery(x *dialect.Subquery, parent *scope) value {
	s := &scope{parent: parent}
	r := t.query(x.Query, s)
	if x.Exists {
		return of(result.Boolean, "(EXISTS %s)", r.SQL)
	}
	if len(r.Columns) != 1 {
		panic(compileError(2031, "42601", "Unsupported: Scalar subquery with multi-column SELECT clause."))
	}
	if s.outer > 0 && !isAggregate(x.Query) {
		panic(unsupportedSubquery())
	}
	return value{sql: r.SQL, Type: r.Columns[0].Type}
}

// isAggregate reports whether a query plainly has one row, which Snowflake asks of a correlated scalar subquery.
func isAggregate(q *dialect.Query) bool {
	sel, ok := q.Body.(*dialect.Select)
	if !ok || sel.GroupBy != nil || sel.GroupByAll {
		return false
	}
	call, ok := sel.Items[0].Expr.(*dialect.Call)
	return ok && call.Over == nil && aggregateFunction(call.Name).translate != nil
}
