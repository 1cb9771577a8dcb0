// Package archive copies rows from a view to its archive, and compares the two.
package archive

import (
	"slices"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

const (
	// Retention is how long Snowflake's views keep a row.
	Retention = 365 * days.Day
	// LongestWait is how long a row may stay uncopied under any schedule. It leaves a month to act in.
	LongestWait = Retention - 30*days.Day
	// Settling is how long a row may take to appear in its view: two days for loads, and a day to spare.
	Settling = 3 * days.Day
	// margin widens the archive's side of a match. A query lasts 7 days at most, and may be repeated with another end.
	margin = 31 * days.Day
)

// Field is a column of the archive, and the expression over the view that fills it.
type Field struct {
	Name  sqltext.Ident
	Value string
}

// Selected returns the field as an item of a select list.
func (f Field) Selected() string {
	if f.Value == f.Name.String() {
		return f.Value
	}
	return f.Value + " AS " + f.Name.String()
}

// Copy is how a view fills one archive. The statements that add rows find the view's columns out for themselves, so
// they follow from the migrations and the settings alone. Those that compare go by Fields.
type Copy struct {
	migration.Archive
	Table sqltext.Object
	// Fields are the columns that are filled: the declared ones, less those that are excluded or that the view lacks.
	Fields  []Field
	Overlap time.Duration
	// MixedUntil is set if the rows before it may be another account's, which the view cannot speak against.
	MixedUntil time.Time

	view     sqltext.Columns // nil if it is taken to be as declared
	excluded []settings.ColumnName
	schedule settings.Cron
}

// NewCopy takes the view's columns, or nil if they were not read.
func NewCopy(a migration.Archive, schema sqltext.Schema, view sqltext.Columns, chosen settings.Settings) Copy {
	c := Copy{
		Archive:  a,
		Table:    schema.Object(a.Name),
		Overlap:  chosen.Overlap,
		view:     view,
		excluded: chosen.Exclude,
		schedule: chosen.Schedule,
	}
	if c.Settling() > Settling {
		c.Overlap = max(c.Overlap, c.Settling())
	}
	c.Columns = c.withRescuedLengths()
	c.Fields = c.fitted()
	return c
}

// Excludes reports whether a column of the archive must not be written. Excluding a column of the view excludes every
// column that it fills. What identifies or dates a row is never excluded.
func (c Copy) Excludes(name sqltext.Ident) bool {
	column, _ := c.Column(name)
	return !c.IsEssential(name) && slices.ContainsFunc(c.excluded, func(e settings.ColumnName) bool {
		return e.Archive == c.Name && (e.Column == name || e.Column == column.From)
	})
}

// KeepsExtra reports whether values that have no column go into HISTMIG_EXTRA.
func (c Copy) KeepsExtra() bool {
	_, declared := c.Column(migration.Extra)
	return declared && !c.Excludes(migration.Extra)
}

// Settling returns how long a row of this view may take to appear.
func (c Copy) Settling() time.Duration { return max(Settling, c.Latency+days.Day) }

// Stored returns a field's value as the archive holds it once it is inserted.
func (c Copy) Stored(f Field) string {
	column, _ := c.Column(f.Name)
	return column.Type.Cast(strings.TrimSuffix(f.Value, "::"+column.Type.String()), sqltext.Type{})
}

// isFrequent reports whether the task runs several times a day.
func (c Copy) isFrequent() bool {
	first := c.schedule.Next(days.Earliest().Add(-time.Minute), time.UTC)
	second := c.schedule.Next(first, time.UTC)
	return !first.IsZero() && days.DateOf(second) == days.DateOf(first)
}
