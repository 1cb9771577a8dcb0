package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// isColumn matches the SQL of a column of a subquery.
var isColumn = regexp.MustCompile(`^r\d+\.o\d+$`)

func outputName(i int) string { return "o" + strconv.Itoa(i) }

func outputColumn(i int, name string, t dialect.Type) Column {
	return Column{ColumnDefinition: dialect.ColumnDefinition{Name: name, Type: t}, Stored: outputName(i)}
}

func (t *translator) query(q *dialect.Query, parent *scope) Relation {
	s := &scope{parent: parent, tables: map[string]Relation{}}
	var with []string
	for _, table := range q.With {
		r, name := t.commonTable(table, t.newName(), s), t.newName()
		with = append(with, name+" AS "+r.SQL)
		s.tables[table.Name] = Relation{Name: dialect.Name{table.Name}, SQL: name, Columns: r.Columns}
	}
	var r Relation
	if body, ok := q.Body.(*dialect.Select); ok {
		r = t.selection(body, q.OrderBy, s)
	} else {
		r = t.ordered(t.body(q.Body, s), q.OrderBy, s)
	}
	if with != nil {
		r.SQL = "WITH " + strings.Join(with, ", ") + " " + r.SQL
		r.origin = ""
	}
	if with != nil || q.Limit >= 0 || q.Offset > 0 {
		r.Answer = nil
	}
	if q.Limit >= 0 {
		if s.outer > 0 {
			panic(unsupportedSubquery())
		}
		r.SQL += fmt.Sprintf(" LIMIT %d", q.Limit)
	}
	if q.Offset > 0 {
		r.SQL += fmt.Sprintf(" OFFSET %d", q.Offset)
	}
	r.SQL = "(" + r.SQL + ")"
	return r
}

func (t *translator) body(body dialect.QueryBody, s *scope) Relation {
	switch body := body.(type) {
	case *dialect.SetOperation:
		return t.setOperation(body, s)
	case *dialect.Values:
		return t.values(body, s)
	case *dialect.Query:
		return t.query(body, s)
	}
	return t.query(&dialect.Query{Body: body, Limit: -1}, s)
}

// ordered selects all of r, in an order that can name only its columns.
func (t *translator) ordered(r Relation, order []dialect.OrderItem, parent *scope) Relation {
	s, name := &scope{parent: parent}, t.newName()
	s.add(r, nil, name)
	s.aliases = s.star(dialect.SelectItem{})
	return Relation{SQL: fmt.Sprintf("SELECT * FROM %s AS %s%s", r.SQL, name, t.orderBy(order, s, false)),
		Columns: r.Columns}
}

func renamed(r Relation, names []string) Relation {
	if len(names) > len(r.Columns) {
		panic(compileError(2026, "42601", "Invalid column definition list"))
	}
	r.Columns = slices.Clone(r.Columns)
	for i, name := range names {
		r.Columns[i].Name = name
	}
	return r
}

func (t *translator) setOperation(op *dialect.SetOperation, parent *scope) Relation {
	s := &scope{parent: parent}
	left, right := t.body(op.Left, s), t.body(op.Right, s)
	if s.outer > 0 {
		panic(unsupportedSubquery())
	}
	if len(left.Columns) != len(right.Columns) {
		panic(compileError(1789, "42601", "invalid number of result columns for set operator input branches, "+
			"expected %d, got %d in branch 2", len(left.Columns), len(right.Columns)))
	}
	var r Relation
	var leftItems, rightItems []output
	for i, c := range left.Columns {
		pair := t.unify(value{sql: c.Stored, Type: c.Type},
			value{sql: right.Columns[i].Stored, Type: right.Columns[i].Type})
		leftItems, rightItems = append(leftItems, output{value: pair[0]}), append(rightItems, output{value: pair[1]})
		r.Columns = append(r.Columns, outputColumn(i, c.Name, pair[0].Type))
	}
	r.SQL = fmt.Sprintf("(%s %s %s)", selectFrom(leftItems, left), op.Op, selectFrom(rightItems, right))
	return r
}

// selectFrom has an item for each column of a query. It is the query itself if no item changes its column.
func selectFrom(items []output, query Relation) string {
	for i, item := range items {
		if item.sql != outputName(i) {
			return "SELECT " + selectList(items) + " FROM " + query.SQL
		}
	}
	return query.SQL
}

func selectList(items []output) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = item.sql + " AS " + outputName(i)
		if isColumn.MatchString(item.sql) && strings.HasSuffix(item.sql, "."+outputName(i)) {
			parts[i] = item.sql
		}
	}
	return strings.Join(parts, ", ")
}

func (t *translator) values(v *dialect.Values, s *scope) Relation {
	rows := t.valueRows(v, s)
	var r Relation
	for i := range rows[0] {
		column := t.unify(each(rows, func(row []value) value { return row[i] })...)
		for j := range rows {
			rows[j][i] = column[j]
		}
		r.Columns = append(r.Columns, outputColumn(i, "COLUMN"+strconv.Itoa(i+1), column[0].Type))
	}
	r.SQL = fmt.Sprintf("(SELECT * FROM (VALUES (%s)) AS v(%s))", strings.Join(each(rows, list), "), ("),
		storedNames(r.Columns))
	return r
}

func (t *translator) valueRows(v *dialect.Values, s *scope) [][]value {
	return each(v.Rows, func(row []dialect.Expr) []value {
		if len(row) != len(v.Rows[0]) {
			panic(compileError(2020, "21S01", "Values list rows must all have %d columns, not %d", len(v.Rows[0]),
				len(row)))
		}
		return each(row, func(x dialect.Expr) value {
			if call, ok := x.(*dialect.Call); ok && slices.Contains(notInValues(), call.Name) {
				panic(compileError(2014, "22000", "Invalid expression [%s(...)] in VALUES clause", call.Name))
			}
			return t.expr(x, s)
		})
	})
}

func notInValues() []string {
	return []string{"PARSE_JSON", "TO_VARIANT", "OBJECT_CONSTRUCT", "ARRAY_CONSTRUCT", "UUID_STRING"}
}

func storedNames(columns []Column) string {
	return strings.Join(each(columns, func(c Column) string { return c.Stored }), ", ")
}

// from adds a source's columns to the scope and returns its SQL.
func (t *translator) from(source dialect.Source, s *scope) string {
	if j, ok := source.(*dialect.Join); ok {
		return t.join(j, s)
	}
	table, name := source.(*dialect.Table), t.newName()
	r, isCommon := s.commonTable(table.Name)
	switch {
	case table.Query != nil:
		r = t.query(table.Query, s.parent)
		s.origin = r.origin
	case table.Function && slices.Equal(table.Name, dialect.Name{"GENERATOR"}):
		s.sequence = name + ".range"
		return fmt.Sprintf("range(%s) AS %s", t.rowCount(table.Args), name)
	case table.Function && slices.Equal(table.Name, dialect.Name{"FLATTEN"}):
		r = t.flatten(table.Args, s)
	case table.Function:
		r = must(t.TableFunction(table.Name, table.Args))
	case !isCommon:
		r = must(t.Table(table.Name))
	}
	s.addTable(renamed(r, table.Columns), table.Alias, name)
	return r.SQL + " AS " + name
}

func (s *scope) addTable(r Relation, alias, storedAs string) {
	name := r.Name
	if alias != "" {
		name = dialect.Name{alias}
	}
	if name != nil && slices.ContainsFunc(s.fields, func(f field) bool { return slices.Equal(f.table, name) }) {
		panic(compileError(2027, "42601", "duplicate alias '%s'", name))
	}
	s.add(r, name, storedAs)
}

func (t *translator) rowCount(args []dialect.Argument) string {
	if len(args) != 1 || args[0].Name != "ROWCOUNT" {
		panic(unsupported("GENERATOR with other arguments than ROWCOUNT"))
	}
	return "CAST(" + t.integer(t.expr(args[0].Value, &scope{})).sql + " AS BIGINT)"
}

func unsupportedSubquery() *result.Error {
	return compileError(2031, "42601", "Unsupported subquery type cannot be evaluated")
}
