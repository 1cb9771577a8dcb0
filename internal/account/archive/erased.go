package archive

import (
	"fmt"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// marked returns the personal columns that can show an erasure.
func (c Copy) marked() []migration.Column {
	return slices.DeleteFunc(slices.Clone(c.Columns), func(column migration.Column) bool {
		return !slices.Contains(c.Personal, column.Name) || !column.CanBeErased()
	})
}

// CanBeErased reports whether a row of the archive can show an erasure.
func (c Copy) CanBeErased() bool { return len(c.marked()) > 0 }

// IsPersonal reports whether an erasure freezes the column.
func (c Copy) IsPersonal(name sqltext.Ident) bool {
	return slices.Contains(c.Personal, name) && c.CanBeErased()
}

// IsErased returns the condition, never NULL, that a row of the archive holds the marker. The alias may be empty.
func (c Copy) IsErased(alias string) string {
	if !c.CanBeErased() {
		return "FALSE"
	}
	texts := join(c.marked(), ", ", func(column migration.Column) string {
		if column.Type.Name == "VARIANT" {
			return "TO_VARCHAR(" + qualify(alias, column.Name) + ")"
		}
		return qualify(alias, column.Name)
	})
	return fmt.Sprintf("COALESCE(%s IN (%s), FALSE)", sqltext.Literal(migration.Erased), texts)
}

// Marker returns what an erasure leaves in a personal column.
func (c Copy) Marker(name sqltext.Ident) string {
	column, _ := c.Column(name)
	switch column.Type.Name {
	case "VARCHAR":
		return sqltext.Literal(migration.Erased)
	case "VARIANT":
		return "TO_VARIANT(" + sqltext.Literal(migration.Erased) + ")"
	}
	return "NULL"
}

// UnlessErased returns the value to set a column of the row "archived" to.
func (s statement) UnlessErased(name sqltext.Ident, value string) string {
	if !s.IsPersonal(name) {
		return value
	}
	return fmt.Sprintf("IFF(%s, archived.%s, %s)", s.IsErased("archived"), name, value)
}
