package sqltext

import "slices"

// Column is a column of a table or a view.
type Column struct {
	Name Ident
	Type Type
}

// Columns is the columns of one table or view.
type Columns []Column

// Find returns the column of that name.
func (c Columns) Find(name Ident) (Column, bool) {
	if i := slices.IndexFunc(c, func(column Column) bool { return column.Name == name }); i >= 0 {
		return c[i], true
	}
	return Column{}, false
}
