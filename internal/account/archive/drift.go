package archive

import (
	"fmt"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// Check fails if the view's columns were read, and it lacks one that rows are identified or dated by.
func (c Copy) Check() error {
	for _, column := range c.declared() {
		if c.view == nil || !c.IsEssential(column.Name) {
			continue
		}
		if _, ok := c.view.Find(column.From); !ok {
			return fmt.Errorf("%s has no column %s, and %s identifies or dates its rows by it\n"+
				"No row can be copied safely: look for a later histmig, "+
				"or correct the migration that declares the archive", c.Source, column.From, c.Name)
		}
	}
	return nil
}

// Unplaced returns the view's columns that no column of the archive is made for: new ones, and those of a new type.
func (c Copy) Unplaced() sqltext.Columns {
	return slices.DeleteFunc(slices.Clone(c.view), func(shown sqltext.Column) bool {
		return c.Excludes(shown.Name) || slices.ContainsFunc(c.Columns, func(column migration.Column) bool {
			return column.From == shown.Name &&
				(column.Type.Converts(shown.Type) || ruleFor(column, shown).Exact == always)
		})
	})
}

// Describe says why a column of the view is unplaced.
func (c Copy) Describe(shown sqltext.Column) string {
	for _, column := range c.Columns {
		if column.From == shown.Name {
			return fmt.Sprintf("%s.%s is now a %s, and the archive's column is a %s",
				c.Source, shown.Name, shown.Type, column.Type)
		}
	}
	return fmt.Sprintf("%s has a new column, %s %s, which is not archived", c.Source, shown.Name, shown.Type)
}

// Additions returns the columns that would take in all that the view holds. A column of a new type gets a sibling,
// since Snowflake cannot change a column's family and the old values must stay.
func (c Copy) Additions() []migration.Addition {
	var additions []migration.Addition
	for _, shown := range c.Unplaced() {
		column := migration.Column{Name: shown.Name, From: shown.Name, Type: shown.Type}
		for c.has(column.Name) {
			column.Name += sqltext.Ident("_" + shown.Type.Name)
		}
		additions = append(additions, migration.Addition{Archive: c.Name, Column: column})
	}
	return additions
}

func (c Copy) has(name sqltext.Ident) bool {
	_, ok := c.Column(name)
	return ok
}
