package translate

import (
	"fmt"
	"slices"

	"histmig/internal/snowsim/dialect"
)

// reads reports whether a FROM clause names a common table.
func reads(source dialect.Source, name string) bool {
	switch source := source.(type) {
	case *dialect.Join:
		return reads(source.Left, name) || reads(source.Right, name)
	case *dialect.Table:
		return !source.Function && slices.Equal(source.Name, dialect.Name{name})
	}
	return false
}

// commonTable translates an entry of a WITH clause, which DuckDB will know as storedAs. As in Snowflake, one that
// reads itself is recursive with or without the keyword, and its columns have the types of its anchor.
func (t *translator) commonTable(table dialect.CommonTable, storedAs string, parent *scope) Relation {
	union, _ := table.Query.Body.(*dialect.SetOperation)
	var step *dialect.Select
	if union != nil {
		step, _ = union.Right.(*dialect.Select)
	}
	if step == nil || !reads(step.From, table.Name) {
		return renamed(t.query(table.Query, parent), table.Columns)
	}
	if q := table.Query; union.Op != "UNION ALL" || q.With != nil || q.OrderBy != nil || q.Limit >= 0 || q.Offset > 0 {
		panic(invalidRecursion(table, "must be an anchor, UNION ALL and a recursive clause"))
	}
	anchor := renamed(t.body(union.Left, parent), table.Columns)
	s := &scope{parent: parent, tables: map[string]Relation{
		table.Name: {Name: dialect.Name{table.Name}, SQL: storedAs, Columns: anchor.Columns},
	}}
	if !t.onlyProjects(step, s) {
		panic(invalidRecursion(table, "cannot group, aggregate or use a window or DISTINCT in its recursive clause"))
	}
	next := t.body(step, s)
	if len(table.Columns) != len(anchor.Columns) || len(next.Columns) != len(anchor.Columns) {
		panic(invalidRecursion(table, "needs a list of columns, as long as each of its clauses"))
	}
	var first, rest []output
	for i, c := range anchor.Columns {
		first = append(first, output{value: typed(c.Type, "CAST(%s AS %s)", c.Stored, Storage(c.Type))})
		rest = append(rest, output{value: t.cast(value{sql: next.Columns[i].Stored, Type: next.Columns[i].Type}, c.Type,
			"")})
	}
	anchor.SQL = fmt.Sprintf("(WITH RECURSIVE %s AS (SELECT %s FROM %s UNION ALL SELECT %s FROM %s) FROM %[1]s)",
		storedAs, selectList(first), anchor.SQL, selectList(rest), next.SQL)
	return anchor
}

func (t *translator) onlyProjects(step *dialect.Select, parent *scope) bool {
	s := &scope{parent: parent}
	t.from(step.From, s)
	t.selectItems(step.Items, s)
	return s.aggregates+s.windows == 0 && !step.Distinct && step.GroupBy == nil && !step.GroupByAll &&
		step.Having == nil && step.Qualify == nil
}

func invalidRecursion(table dialect.CommonTable, why string) error {
	return compileError(2214, "42601", "Recursive CTE '%s' %s", table.Name, why)
}
