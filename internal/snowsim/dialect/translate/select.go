package translate

import (
	"slices"
	"strconv"
	"strings"

	"histmig/internal/snowsim/dialect"
)

// selection translates one SELECT. Its SQL has no parentheses around it.
func (t *translator) selection(sel *dialect.Select, order []dialect.OrderItem, parent *scope) Relation {
	if sel.Into != nil {
		panic(compileError(1003, "42000", "INTO clause is not allowed in this context"))
	}
	s := &scope{parent: parent}
	var clauses string
	if sel.From != nil {
		clauses = " FROM " + t.from(sel.From, s)
	}
	t.selectItems(sel.Items, s)
	if s.outer > 0 {
		panic(unsupportedSubquery())
	}
	if sel.Where != nil {
		clauses += " WHERE " + t.filter(sel.Where, s, "WHERE")
	}
	correlated, filtered := s.outer, clauses
	t.groupBy(sel, s)
	if len(s.keys) > 0 {
		clauses += " GROUP BY " + strings.Join(s.keys, ", ")
	}
	if sel.Having != nil {
		clauses += " HAVING " + t.boolean(t.expr(sel.Having, s)).sql
	}
	if sel.Qualify != nil {
		clauses += " QUALIFY " + t.boolean(t.expr(sel.Qualify, s)).sql
		if s.windows == 0 {
			panic(compileError(2079, "42601", "found QUALIFY clause but no window function."))
		}
	}
	clauses += t.orderBy(order, s, sel.Distinct)
	if s.outer > correlated {
		panic(unsupportedSubquery())
	}
	r := Relation{SQL: "SELECT "}
	if sel.Distinct {
		r.SQL += "DISTINCT "
	}
	if passesAllOn(sel) {
		r.SQL += "*" + clauses
	} else {
		r.SQL += selectList(s.aliases) + clauses
	}
	if clauses == "" {
		r.Answer = knownRow(each(s.aliases, func(o output) value { return o.value }))
	}
	r.origin = origin(sel, s, filtered)
	for i, item := range s.aliases {
		r.Columns = append(r.Columns, outputColumn(i, item.name, item.Type))
		r.Columns[i].Unnamed = item.unnamed
	}
	return r
}

// passesAllOn reports whether a SELECT's columns are just those of one subquery.
func passesAllOn(sel *dialect.Select) bool {
	table, ok := sel.From.(*dialect.Table)
	only := sel.Items[0]
	return ok && table.Query != nil && len(sel.Items) == 1 && only.Expr == nil && only.Exclude == nil
}

// origin returns that of a SELECT's Relation, given its FROM and WHERE.
func origin(sel *dialect.Select, s *scope, filtered string) string {
	table, ok := sel.From.(*dialect.Table)
	switch {
	case !ok || s.aggregates > 0 || len(s.keys) > 0 || sel.Having != nil:
		return ""
	case table.Query != nil:
		return s.origin
	case table.Function || sel.Where == nil:
		return ""
	}
	return filtered
}

func (t *translator) selectItems(items []dialect.SelectItem, s *scope) {
	s.aliases, s.selecting = nil, true
	defer func() { s.selecting = false }()
	for _, item := range items {
		if item.Expr == nil {
			s.aliases = append(s.aliases, s.star(item)...)
			continue
		}
		before := s.aggregates + s.windows
		o := output{name: item.Alias, value: t.expr(item.Expr, s)}
		o.aggregate = s.aggregates+s.windows > before
		if ref, ok := item.Expr.(*dialect.ColumnRef); ok && o.name == "" {
			o.name = ref.Column
		} else if o.name == "" {
			o.name, o.unnamed = strings.ToUpper(item.Text), true
		}
		s.aliases = append(s.aliases, o)
	}
}

func (s *scope) star(item dialect.SelectItem) []output {
	var items []output
	for _, f := range s.fields {
		if f.in(item.Table) {
			items = append(items, output{name: f.name, value: f.value})
		}
	}
	if items == nil && item.Table != nil {
		panic(compileError(2003, "42S02", "Object '%s' does not exist or not authorized.", item.Table))
	}
	for _, name := range item.Exclude {
		before := len(items)
		if items = slices.DeleteFunc(items, func(o output) bool { return o.name == name }); len(items) == before {
			panic(compileError(904, "42000", "column '%s' does not exist", name))
		}
	}
	if len(items) == 0 {
		panic(compileError(2036, "42601", "SELECT with no columns"))
	}
	return items
}

// position returns the index in the select list that a number in GROUP BY or ORDER BY stands for, or -1.
func (s *scope) position(x dialect.Expr, clause string) int {
	literal, ok := x.(*dialect.Literal)
	if !ok || literal.Kind != dialect.NumberLiteral {
		return -1
	}
	n, err := strconv.Atoi(literal.Text)
	if err != nil || n < 1 || n > len(s.aliases) {
		panic(compileError(2024, "42601", "[%s] is not a valid %s expression", literal.Text, clause))
	}
	return n - 1
}

func (t *translator) groupBy(sel *dialect.Select, s *scope) {
	var keys []string
	for _, x := range sel.GroupBy {
		if i := s.position(x, "group by"); i >= 0 {
			keys = append(keys, s.aliases[i].sql)
		} else {
			keys = append(keys, t.expr(x, s).sql)
		}
	}
	for _, item := range s.aliases {
		if sel.GroupByAll && !item.aggregate {
			keys = append(keys, item.sql)
		}
	}
	s.keys = each(keys, asKey)
	if keys != nil {
		t.selectItems(sel.Items, s) // again, now that the keys are known: see translator.expr
	}
}

// asKey keeps DuckDB from refusing a bare constant in GROUP BY or ORDER BY.
func asKey(sql string) string {
	if sql == "NULL" || sql == "TRUE" || sql == "FALSE" || sql[0] == '\'' {
		return "CAST(" + sql + " AS VARCHAR)"
	}
	return sql
}

// orderBy translates a query's ORDER BY, where the select list's names win over columns.
func (t *translator) orderBy(items []dialect.OrderItem, s *scope, distinct bool) string {
	return sortKeys(items, func(x dialect.Expr) string {
		if i := s.position(x, "order by"); i >= 0 {
			return strconv.Itoa(i + 1)
		}
		var v value
		if ref, ok := x.(*dialect.ColumnRef); ok {
			v, _ = s.alias(ref)
		}
		if v.sql == "" {
			v = t.expr(x, s)
		}
		if i := slices.IndexFunc(s.aliases, func(o output) bool { return o.sql == v.sql }); i >= 0 {
			return strconv.Itoa(i + 1)
		}
		if distinct {
			panic(compileError(2024, "42601",
				"a key that SELECT DISTINCT does not select is not a valid order by expression"))
		}
		return asKey(v.sql)
	})
}

func sortKeys(items []dialect.OrderItem, key func(dialect.Expr) string) string {
	if items == nil {
		return ""
	}
	return " ORDER BY " + strings.Join(each(items, func(item dialect.OrderItem) string {
		sql := key(item.Expr)
		if item.Descending {
			sql += " DESC"
		}
		if item.NullsFirst {
			return sql + " NULLS FIRST"
		}
		return sql + " NULLS LAST"
	}), ", ")
}

// filter translates a WHERE or ON clause. It may tie a subquery to the enclosing query only by equalities.
func (t *translator) filter(x dialect.Expr, s *scope, clause string) string {
	if and, ok := x.(*dialect.Binary); ok && and.Op == "AND" {
		return t.filter(and.Left, s, clause) + " AND " + t.filter(and.Right, s, clause)
	}
	before := s.aggregates
	v, mixed := t.mixesScopes(x, s)
	if s.aggregates > before {
		panic(compileError(2036, "42601", "Invalid aggregate function in %s clause", strings.ToLower(clause)))
	}
	if mixed {
		for _, side := range equalitySides(x) {
			_, mixed = t.mixesScopes(side, s)
			if mixed {
				break
			}
		}
	}
	if mixed {
		panic(unsupportedSubquery())
	}
	return t.boolean(v).sql
}

// mixesScopes translates x, and reports whether it reads both this query's columns and an enclosing one's.
func (t *translator) mixesScopes(x dialect.Expr, s *scope) (value, bool) {
	inner, outer := s.inner, s.outer
	v := t.expr(x, s)
	return v, s.inner > inner && s.outer > outer
}

func equalitySides(x dialect.Expr) []dialect.Expr {
	if b, ok := x.(*dialect.Binary); ok && b.Op == "=" {
		return []dialect.Expr{b.Left, b.Right}
	}
	if c, ok := x.(*dialect.Call); ok && c.Name == "EQUAL_NULL" {
		return c.Args
	}
	return nil
}
