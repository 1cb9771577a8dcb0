package archive

import (
	"fmt"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// DriftKind says how a view differs from what the migrations declare.
type DriftKind string

// The kinds of drift.
const (
	Added   DriftKind = "added"   // the view has a column that nothing archives
	Absent  DriftKind = "absent"  // the view lacks a declared column
	Retyped DriftKind = "retyped" // the view's column is of another type family
)

// Drift is one difference between a view and its archive.
type Drift struct {
	Kind     DriftKind
	Column   sqltext.Ident // in the view
	Archived sqltext.Ident // in the archive
	Declared sqltext.Type
	Found    sqltext.Type
	// Uncopied is set if the view holds values that go to no column.
	Uncopied bool
}

// valueOf returns what fills a column, or "" if the view has nothing that it can hold.
func (c *Copy) valueOf(column migration.Column, view sqltext.Columns) string {
	found, ok := view.Find(column.From)
	switch {
	case c.Mode != migration.Append && column.Type.IsAmount() && (view == nil || ok && column.Type.Converts(found.Type)):
		return column.Type.Cast(column.From.String(), sqltext.Type{}) // whatever the view's type, so that a script need not know it
	case view == nil:
		return column.From.String()
	case ok && c.Mode != migration.Append && column.Type.Converts(found.Type):
		return column.Type.Cast(column.From.String(), found.Type) // or a value that the column rounds would always differ
	case ok && column.Type.Holds(found.Type):
		return column.Type.Taking(column.From.String(), found.Type)
	}
	drift := Drift{Kind: Retyped, Column: column.From, Archived: column.Name, Declared: column.Type, Found: found.Type}
	value := ""
	switch {
	case !ok:
		drift.Kind = Absent
	case column.Type.Name == "VARCHAR" && (found.Type.Name == "NUMBER" || found.Type.Name == "BOOLEAN"):
		value = "TO_VARCHAR(" + column.From.String() + ")"
	case column.Type.Name == "FLOAT" && found.Type.Name == "NUMBER":
		value = column.From.String() + "::FLOAT"
	default:
		drift.Uncopied = !slices.ContainsFunc(c.Columns, func(other migration.Column) bool {
			return other.From == column.From && other.Type.Holds(found.Type)
		})
	}
	c.Drift = append(c.Drift, drift)
	return value
}

func (c *Copy) noteNewColumns(view sqltext.Columns) {
	for _, found := range view {
		if !slices.ContainsFunc(c.Columns, func(column migration.Column) bool { return column.From == found.Name }) {
			c.Drift = append(c.Drift, Drift{Kind: Added, Column: found.Name, Found: found.Type, Uncopied: true})
		}
	}
}

// Check fails if the view lacks a column that rows are identified or dated by.
func (c Copy) Check() error {
	for _, d := range c.Drift {
		if c.IsEssential(d.Archived) && !slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Name == d.Archived }) {
			return fmt.Errorf("%s, and %s identifies or dates its rows by it\nNo row can be copied safely: look for a later histmig, "+
				"or correct the migration that declares the archive", c.Describe(d), c.Name)
		}
	}
	return nil
}

// Describe puts a drift in words.
func (c Copy) Describe(d Drift) string {
	switch d.Kind {
	case Added:
		return fmt.Sprintf("%s has a new column, %s %s, which is not archived", c.Source, d.Column, d.Found)
	case Absent:
		return fmt.Sprintf("%s has no column %s", c.Source, d.Column)
	default:
		return fmt.Sprintf("%s.%s is now a %s, and the archive's column is a %s", c.Source, d.Column, d.Found, d.Declared)
	}
}

// Additions returns the columns that would take in all that the view holds. A column of a new type gets a sibling,
// since Snowflake cannot change a column's family and the old values must stay.
func (c Copy) Additions() []migration.Addition {
	var additions []migration.Addition
	for _, d := range c.Drift {
		column := migration.Column{Name: d.Column, From: d.Column, Type: d.Found}
		for _, taken := c.Column(column.Name); taken; _, taken = c.Column(column.Name) {
			column.Name += sqltext.Ident("_" + d.Found.Name)
		}
		if addition := (migration.Addition{Archive: c.Name, Column: column}); d.Uncopied && !slices.Contains(additions, addition) {
			additions = append(additions, addition)
		}
	}
	return additions
}
