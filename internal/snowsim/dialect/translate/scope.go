package translate

import (
	"slices"

	"histmig/internal/snowsim/dialect"
)

// field is a column that a FROM clause offers.
type field struct {
	table dialect.Name // the alias, or the table's full name
	name  string
	value
	// shadowed is set on each side's copy of a USING column, which only a qualified name reaches.
	shadowed bool
}

// scope is the names that an expression can use.
type scope struct {
	parent *scope
	tables map[string]Relation // common table expressions
	fields []field
	// aliases are the select list so far. A column of the same name wins.
	aliases  []output
	sequence string   // the row number of a GENERATOR
	keys     []string // of GROUP BY
	origin   string   // of the subquery in FROM: see Relation
	// selecting is set while the select list is translated.
	selecting bool
	// inner and outer count references to this scope's columns, and from within it to an enclosing query's.
	inner, outer int
	aggregates   int
	windows      int
}

// output is an item of a select list.
type output struct {
	name string
	value
	unnamed bool
}

func (f field) in(table dialect.Name) bool {
	if len(table) == 0 {
		return !f.shadowed
	}
	return len(table) <= len(f.table) && slices.Equal(f.table[len(f.table)-len(table):], table)
}

func (s *scope) add(r Relation, table dialect.Name, storedAs string) {
	for _, c := range r.Columns {
		v := typed(c.Type, "%s.%s", storedAs, c.Stored)
		if c.members != nil {
			v.member = func(key string) value {
				if m, ok := c.members[key]; ok {
					return m.of(storedAs + ".")
				}
				return nullOf(c.Type)
			}
		}
		s.fields = append(s.fields, field{table: table, name: c.Name, value: v})
	}
}

// findField returns the index of the field that ref names, or -1.
func findField(fields []field, ref *dialect.ColumnRef) int {
	found, position := -1, 0
	for i, f := range fields {
		if !f.in(ref.Table) {
			continue
		}
		position++
		if position != ref.Position && f.name != ref.Column {
			continue
		}
		if found >= 0 {
			panic(ambiguous(ref.Column))
		}
		found = i
	}
	return found
}

func ambiguous(name string) error {
	return compileError(2028, "42601", "ambiguous column name '%s'", name)
}

func (s *scope) alias(ref *dialect.ColumnRef) (value, bool) {
	i := slices.IndexFunc(s.aliases, func(o output) bool { return len(ref.Table) == 0 && o.name == ref.Column })
	if i < 0 {
		return value{}, false
	}
	if s.aliases[i].aggregate {
		s.aggregates++
	}
	return s.aliases[i].value, true
}

func (s *scope) column(ref *dialect.ColumnRef) (value, bool) {
	if s == nil {
		return value{}, false
	}
	if i := findField(s.fields, ref); i >= 0 {
		s.inner++
		return s.fields[i].value, true
	}
	if v, ok := s.alias(ref); ok {
		s.inner++
		return v, true
	}
	v, ok := s.parent.column(ref)
	if ok {
		s.outer++
	}
	return v, ok
}

func (s *scope) commonTable(name dialect.Name) (Relation, bool) {
	for ; s != nil && len(name) == 1; s = s.parent {
		if r, ok := s.tables[name[0]]; ok {
			return r, true
		}
	}
	return Relation{}, false
}
