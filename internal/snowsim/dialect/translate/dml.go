package translate

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// Change is a translated UPDATE or DELETE.
type Change struct {
	SQL string
	// Matches is a query that counts the rows the statement would change.
	Matches string
	// Repeated is a query that counts the rows which join more than one source row. It is "" without a source.
	Repeated string
}

const nullMessage = "NULL result in a non-nullable column"

func mismatch(v value, c Column) error {
	return compileError(2023, "22000",
		"Expression type does not match column data type, expecting %s but got %s for column %s", c.Type, v.Type,
		c.Name)
}

// storable reports whether a column takes a value with no cast. A write allows fewer conversions than a cast does.
func storable(from, to dialect.Type) bool {
	switch {
	case from.IsNull():
		return true
	case from.Structured != to.Structured,
		to.IsSemiStructured() && !from.IsSemiStructured(),
		to.Kind == result.Text && (from.Kind == result.Object || from.Kind == result.Array),
		to.Kind == result.Fixed && from.Kind == result.Boolean,
		to.IsTimestamp() && to.Kind != result.TimestampTZ && from.Kind == result.TimestampTZ:
		return false
	}
	return convertible(from, to)
}

// store converts a value for a column, and enforces the column's size and NOT NULL. The write itself casts the value
// to the column's Storage.
func (t *translator) store(v value, table Relation, c Column) value {
	if !storable(v.Type, c.Type) {
		panic(mismatch(v, c))
	}
	blame := fmt.Sprintf("DML operation to table %s failed on column %s with error: ", table.Name, c.Name)
	v = typed(c.Type, "%s", t.cast(v, c.Type, blame))
	if cell, isKnown := v.known(); c.NotNull && (!isKnown || cell.Null) {
		return typed(c.Type, "coalesce(%s, %s)", v, raise(100072, "22000", blame+nullMessage))
	}
	return v
}

func targetColumn(table Relation, ref *dialect.ColumnRef) Column {
	i := slices.IndexFunc(table.Columns, func(c Column) bool { return c.Name == ref.Column })
	if i < 0 {
		panic(ref.Invalid())
	}
	return table.Columns[i]
}

func targetColumns(table Relation, refs []*dialect.ColumnRef) []Column {
	if refs == nil {
		return table.Columns
	}
	columns := each(refs, func(ref *dialect.ColumnRef) Column { return targetColumn(table, ref) })
	if err := CheckUnique(columns); err != nil {
		panic(err)
	}
	return columns
}

// CheckUnique refuses a list that holds two columns of one name.
func CheckUnique(columns []Column) error {
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] {
			return compileError(2025, "42S21", "duplicate column name '%s'", c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

// newRow returns the columns to write and their values: those given, then each other one that is not simply NULL.
func (t *translator) newRow(table Relation, given []Column, values []value) ([]Column, []value) {
	if len(values) != len(given) {
		panic(compileError(2020, "21S01", "Insert value list does not match column list expecting %d but got %d",
			len(given), len(values)))
	}
	columns := slices.Clone(given)
	for _, c := range table.Columns {
		if (c.Default != nil || c.NotNull) &&
			!slices.ContainsFunc(given, func(g Column) bool { return g.Name == c.Name }) {
			columns, values = append(columns, c), append(values, t.defaultOf(c))
		}
	}
	for i, c := range columns {
		values[i] = t.store(values[i], table, c)
	}
	return columns, values
}

func (t *translator) defaultOf(c Column) value {
	if c.Default == nil {
		return value{sql: "NULL"}
	}
	return t.expr(c.Default, &scope{})
}

// Default returns the SQL for what a column holds when it is given no value.
func (e *Env) Default(table Relation, c Column) (sql string, err error) {
	defer result.Recover(&err)
	t := e.translator()
	return fmt.Sprintf("CAST(%s AS %s)", t.store(t.defaultOf(c), table, c), Storage(c.Type)), nil
}

// Insert translates an INSERT into table.
func (e *Env) Insert(s *dialect.Insert, table Relation) (sql string, err error) {
	defer result.Recover(&err)
	t, given := e.translator(), targetColumns(table, s.Columns)
	values, ok := s.Query.Body.(*dialect.Values)
	if !ok {
		return t.insertFrom(table, given, t.query(s.Query, nil)), nil
	}
	var columns []Column
	rows := each(t.valueRows(values, &scope{}), func(row []value) string {
		columns, row = t.newRow(table, given, row)
		return list(row)
	})
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table.SQL, storedNames(columns), strings.Join(rows, "), (")),
		nil
}

// Fill returns the INSERT that copies the rows of source into table, by position.
func (e *Env) Fill(table, source Relation) (sql string, err error) {
	defer result.Recover(&err)
	return e.translator().insertFrom(table, table.Columns, source), nil
}

func (t *translator) insertFrom(table Relation, given []Column, source Relation) string {
	columns, values := t.newRow(table, given,
		each(source.Columns, func(c Column) value { return value{sql: c.Stored, Type: c.Type} }))
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", table.SQL, storedNames(columns), list(values),
		source.SQL)
}

// changed is the rows that an UPDATE or a DELETE works on.
type changed struct {
	scope                 *scope
	target, source, where string
}

func (t *translator) changed(table Relation, alias string, source dialect.Source, where dialect.Expr) changed {
	c := changed{scope: &scope{}, target: table.SQL + " AS target"}
	c.scope.addTable(table, alias, "target")
	if source != nil {
		c.source = t.from(source, c.scope)
	}
	if where != nil {
		c.where = " WHERE " + t.filter(where, c.scope, "WHERE")
	}
	return c
}

func (c changed) change(start, sourceKeyword string) Change {
	if c.source == "" {
		return Change{SQL: start + c.where, Matches: "SELECT count(*) FROM " + c.target + c.where}
	}
	joined := " FROM " + c.target + ", " + c.source + c.where
	return Change{
		SQL:      start + " " + sourceKeyword + " " + c.source + c.where,
		Matches:  "SELECT count(*)" + joined,
		Repeated: "SELECT count(*) FROM (SELECT 1" + joined + " GROUP BY target.rowid HAVING count(*) > 1)",
	}
}

// Update translates an UPDATE of table.
func (e *Env) Update(s *dialect.Update, table Relation) (change Change, err error) {
	defer result.Recover(&err)
	t := e.translator()
	c := t.changed(table, s.Table.Alias, s.From, s.Where)
	return c.change("UPDATE "+c.target+t.assignments(s.Set, table, c.scope, ""), "FROM"), nil
}

// Delete translates a DELETE from table.
func (e *Env) Delete(s *dialect.Delete, table Relation) (change Change, err error) {
	defer result.Recover(&err)
	c := e.translator().changed(table, s.Table.Alias, s.Using, s.Where)
	return c.change("DELETE FROM "+c.target, "USING"), nil
}

// assignments translates a SET clause. Its values are worked out only where applies holds, if that is not "".
func (t *translator) assignments(set []dialect.Assignment, table Relation, s *scope, applies string) string {
	columns := targetColumns(table, each(set, func(a dialect.Assignment) *dialect.ColumnRef {
		if findField(s.fields[:len(table.Columns)], a.Column) < 0 {
			panic(a.Column.Invalid())
		}
		return a.Column
	}))
	parts := make([]string, len(set))
	for i, c := range columns {
		parts[i] = c.Stored + " = " + onlyIf(applies, t.store(t.expr(set[i].Value, s), table, c)).sql
	}
	return " SET " + strings.Join(parts, ", ")
}
