package sqltext

// Column is a column of a table or a view.
type Column struct {
	Name Ident
	Type Type
}

// Columns is the columns of one table or view.
type Columns []Column

// Find returns the column of that name.
func (c Columns) Find(name Ident) (Column, bool) {
	for _, column := range c {
		if column.Name == name {
			return column, true
		}
	}
	return Column{}, false
}
