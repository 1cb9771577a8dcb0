package translate

import (
	"fmt"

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
	using        string
	on           joinCondition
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
	m.on = m.joinCondition(s.On, m.both, "target")
	if len(s.Clauses) == 1 && inserts(s.Clauses[0]) {
		return m.insertOnly(s.Clauses[0])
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
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s %s AND %s", m.table.SQL, storedNames(columns), list(values),
		unmatched(m.using, m.target(), m.on), m.condition(c, m.source))
}

func (m *merge) target() string { return m.table.SQL + " AS target" }

// general first gives each row of the source the number of its clause, and the row of the table that it matches.
func (m *merge) general(clauses []dialect.MergeClause) string {
	alias := aliasOf(m.using)
	var choices, actions string
	for i, c := range clauses {
		chosen := fmt.Sprintf("%s.clause = %d", alias, i)
		if inserts(c) {
			choices += fmt.Sprintf(" WHEN target.rowid IS NULL AND (%s) THEN %d", m.condition(c, m.source), i)
			columns, values := m.inserted(c)
			values = each(values, func(v value) value { return onlyIf(chosen, v) })
			actions += fmt.Sprintf(" WHEN NOT MATCHED AND %s THEN INSERT (%s) VALUES (%s)",
				chosen, storedNames(columns), list(values))
			continue
		}
		choices += fmt.Sprintf(" WHEN target.rowid IS NOT NULL AND (%s) THEN %d", m.condition(c, m.both), i)
		actions += " WHEN MATCHED AND " + chosen + " THEN " + c.Action
		if c.Set != nil {
			actions += m.assignments(c.Set, m.table, m.both, chosen)
		}
	}
	paired := fmt.Sprintf("SELECT %s.*, target.rowid AS hit, CASE%s END AS clause FROM %s",
		alias, choices, leftJoin(m.using, m.target(), "*, rowid", m.on))
	twice := raise(100090, "42P18", "Duplicate row detected during DML action")
	checked := fmt.Sprintf("SELECT * FROM (%s) WHERE clause IS NOT NULL "+
		"QUALIFY CASE WHEN count(hit) OVER (PARTITION BY hit) > 1 THEN %s ELSE TRUE END", paired, twice)
	return fmt.Sprintf("MERGE INTO %s AS target USING (%s) AS %s ON target.rowid = %[3]s.hit%s",
		m.table.SQL, checked, alias, actions)
}
