package translate

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// merge is a MERGE being translated.
//
// DuckDB works out every clause's values for every row, whichever clause the row goes to. A value that can fail, as one
// for a NOT NULL column can, must therefore be kept from the rows that it is not meant for.
type merge struct {
	*translator
	table        Relation
	both, source *scope
	using, on    string
}

// Merged is a translated MERGE.
type Merged struct {
	// SQL is a MERGE whenever there are several clauses.
	SQL string
	// Sources, unless it is "", is a far shorter query that counts 0 only when the source has no row.
	Sources string
}

// Merge translates a MERGE into table.
func (e *Env) Merge(s *dialect.Merge, table Relation) (merged Merged, err error) {
	defer result.Recover(&err)
	m := &merge{translator: e.translator(), table: table, both: &scope{}}
	merged.SQL = m.statement(s)
	if m.both.origin != "" {
		merged.Sources = "SELECT count(*)" + m.both.origin
	}
	return merged, nil
}

func (m *merge) statement(s *dialect.Merge) string {
	m.both.addTable(m.table, s.Table.Alias, "target")
	m.using = m.from(s.Using, m.both)
	m.source = &scope{fields: m.both.fields[len(m.table.Columns):]}
	m.on = m.filter(s.On, m.both, "ON")
	if len(s.Clauses) == 1 && inserts(s.Clauses[0]) {
		return m.insertOnly(s.Clauses[0])
	}
	if only := s.Clauses[0]; len(s.Clauses) == 1 { // its condition joins the ON, or each of its values would repeat it
		m.on, only.Condition = "("+m.on+") AND "+m.condition(only, m.both), nil
		return m.general([]dialect.MergeClause{only})
	}
	return m.general(s.Clauses)
}

func inserts(c dialect.MergeClause) bool { return c.Action == "INSERT" }

// onlyIf keeps a value that can fail from other rows. A NUMBER can, when it is cast to its column's Storage.
func onlyIf(condition string, v value) value {
	_, isKnown := v.known()
	if condition == "" || isKnown || v.Kind != result.Fixed && isColumn.MatchString(v.sql) {
		return v
	}
	return typed(v.Type, "(CASE WHEN %s THEN %s END)", condition, v)
}

func (m *merge) condition(c dialect.MergeClause, s *scope) string {
	if c.Condition == nil {
		return "TRUE"
	}
	return m.filter(c.Condition, s, "WHEN")
}

func (m *merge) inserted(c dialect.MergeClause) ([]Column, []value) {
	return m.newRow(m.table, targetColumns(m.table, c.Columns), m.exprs(c.Values, m.source))
}

func (m *merge) insertOnly(c dialect.MergeClause) string {
	columns, values := m.inserted(c)
	return fmt.Sprintf("INSERT INTO %[1]s (%[2]s) SELECT %[3]s FROM %[4]s ANTI JOIN %[1]s AS target ON %[5]s WHERE %[6]s",
		m.table.SQL, storedNames(columns), list(values), m.using, m.on, m.condition(c, m.source))
}

func (m *merge) general(clauses []dialect.MergeClause) string {
	using, alias := m.using, m.using[strings.LastIndexByte(m.using, ' ')+1:]
	if slices.ContainsFunc(clauses, inserts) { // an INSERT clause cannot see the target
		using = fmt.Sprintf("(SELECT *, EXISTS (SELECT 1 FROM %s AS target WHERE %s) AS found FROM %s) AS %s",
			m.table.SQL, m.on, using, alias)
	}
	sql := fmt.Sprintf("MERGE INTO %s AS target USING %s ON %s", m.table.SQL, using, m.on)
	matched, unmatched := "target.rowid IS NOT NULL", "NOT "+alias+".found"
	for _, c := range clauses {
		if inserts(c) {
			condition := m.condition(c, m.source)
			columns, values := m.inserted(c)
			values = each(values, func(v value) value { return onlyIf(unmatched+" AND "+condition, v) })
			sql += fmt.Sprintf(" WHEN NOT MATCHED AND %s THEN INSERT (%s) VALUES (%s)", condition, storedNames(columns),
				list(values))
			unmatched += " AND NOT coalesce(" + condition + ", FALSE)"
			continue
		}
		condition := m.condition(c, m.both)
		sql += " WHEN MATCHED AND " + condition + " THEN " + c.Action
		if c.Set != nil {
			sql += m.assignments(c.Set, m.table, m.both, matched+" AND "+condition)
		}
		matched += " AND NOT coalesce(" + condition + ", FALSE)"
	}
	return sql
}
