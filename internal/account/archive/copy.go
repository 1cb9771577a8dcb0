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

// Copy is how one account's view fills one archive.
type Copy struct {
	migration.Archive
	Table   sqltext.Object
	Fields  []Field
	Overlap time.Duration
	Drift   []Drift
	// Deployed is the body of the archive's task in the account, if there is one.
	Deployed string

	excluded []settings.ColumnName
	frequent bool
}

// NewCopy picks the declared columns that the view really has, less the excluded ones.
// With a nil view, it takes the view to be as declared.
func NewCopy(a migration.Archive, schema sqltext.Schema, view sqltext.Columns, chosen settings.Settings) Copy {
	c := Copy{Archive: a, Table: schema.Object(a.Name), Overlap: chosen.Overlap, excluded: chosen.Exclude, frequent: isFrequent(chosen.Schedule)}
	if c.Settling() > Settling {
		c.Overlap = max(c.Overlap, c.Settling())
	}
	for _, column := range a.Columns {
		if len(a.Hash) > 0 && column.Name == a.Key[0] {
			c.Fields = append(c.Fields, Field{column.Name, Hash(a, a.Hash)})
		} else if a.IsOwn(column.Name) || c.Excludes(column.Name) {
			continue
		} else if value := c.valueOf(column, view); value != "" {
			c.Fields = append(c.Fields, Field{column.Name, value})
		}
	}
	c.noteNewColumns(view)
	return c
}

func isFrequent(schedule settings.Cron) bool {
	first := schedule.Next(days.Earliest().Add(-time.Minute), time.UTC)
	return !first.IsZero() && schedule.Next(first, time.UTC).Truncate(days.Day).Equal(first.Truncate(days.Day))
}

// Excludes reports whether a column of the archive must not be written. Excluding a column of the view excludes every
// column that it fills. What identifies or dates a row is never excluded.
func (c Copy) Excludes(name sqltext.Ident) bool {
	column, _ := c.Column(name)
	return !c.IsEssential(name) && slices.ContainsFunc(c.excluded, func(e settings.ColumnName) bool {
		return e.Archive == c.Name && (e.Column == name || e.Column == column.From)
	})
}

// Settling returns how long a row of this view may take to appear.
func (c Copy) Settling() time.Duration { return max(Settling, c.Latency+days.Day) }

// Stored returns a field's value as the archive holds it once it is inserted.
func (c Copy) Stored(f Field) string {
	column, _ := c.Column(f.Name)
	return column.Type.Cast(strings.TrimSuffix(f.Value, "::"+column.Type.String()), sqltext.Type{})
}
