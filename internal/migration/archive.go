package migration

import (
	"maps"
	"slices"
	"time"

	"histmig/internal/snowflake/sqltext"
)

// Mode says how a view behaves, and so how its archive is filled.
type Mode string

// The modes.
const (
	Append   Mode = "append"   // rows are final
	Revise   Mode = "revise"   // rows settle later
	Snapshot Mode = "snapshot" // the view shows the present state
)

// The columns that a snapshot's table has beside the view's.
const (
	SeenAt sqltext.Ident = "HISTMIG_SEEN_AT"
	Gone   sqltext.Ident = "HISTMIG_GONE"
)

// Extra is the column, an OBJECT, that keeps the view's values which have no place in another. An archive may lack it.
const Extra sqltext.Ident = "HISTMIG_EXTRA"

// Erased is written over personal values. It is a stored format.
const Erased = "[erased]"

// Column is a column of an archive, and the view's column that fills it.
type Column struct {
	Name sqltext.Ident
	From sqltext.Ident
	Type sqltext.Type
	// Length is the most characters that a column of text takes. It is 0 if none was declared.
	Length int
}

// Archive is a table that a task fills from a view.
type Archive struct {
	Name    sqltext.Ident
	Source  sqltext.Object
	Mode    Mode
	Time    sqltext.Ident // a snapshot may have none
	Key     []sqltext.Ident
	Hash    []sqltext.Ident // if any, the key is one column that holds their hash
	Keyless bool            // the header names no key, so Key holds just the time
	Columns []Column

	Role       sqltext.Ident // the database role of SNOWFLAKE that opens the view; empty if unknown
	Latency    time.Duration // how long after its time a row may appear or change; 0 if unknown
	Enterprise bool          // the view needs that edition

	Repeats      bool // the view may show a row again with other values
	MayBeEmpty   bool // a snapshot's view may rightly lose its last row
	MayBeUndated bool // the view may show a row before the row has its time

	// In a catalog, these name only columns that the archive has at that version.
	Volatile []sqltext.Ident // change by themselves, which alone is no change of the row
	Renamed  []sqltext.Ident // follow a rename in the view, and are not compared
	Personal []sqltext.Ident // are overwritten by an erasure
	Person   []sqltext.Ident // those of Personal that name whose row it is
	Mentions []sqltext.Ident // those of Personal that are overwritten only where they hold the name
	// PersonIf holds the columns of Person that name a person only in some rows.
	PersonIf map[sqltext.Ident]Condition
}

// Condition is true of a row whose column has the value.
type Condition struct {
	Column sqltext.Ident
	Value  string
}

func (c Condition) String() string { return c.Column.String() + " = " + sqltext.Literal(c.Value) }

const taskPrefix = "BACKUP_"

// Task returns the name of the task that fills the archive.
func (a Archive) Task() sqltext.Ident { return taskPrefix + a.Name }

// DatedBy returns the column that puts a row of the archive on a day.
func (a Archive) DatedBy() sqltext.Ident {
	if a.Mode == Snapshot {
		return SeenAt
	}
	return a.Time
}

// Identity returns the view's columns that tell one row from another.
func (a Archive) Identity() []sqltext.Ident {
	if len(a.Hash) > 0 {
		return a.Hash
	}
	return a.Key
}

// RowKey returns the archive's columns that tell one of its rows from another. A snapshot has a row for each version.
func (a Archive) RowKey() []sqltext.Ident {
	if a.Mode == Snapshot {
		return append(slices.Clone(a.Key), SeenAt)
	}
	return a.Key
}

// IsOwn reports whether histmig makes up the column's values, so that the view has no such column.
func (a Archive) IsOwn(column sqltext.Ident) bool {
	holdsHash := len(a.Hash) > 0 && column == a.Key[0]
	tracksVersions := a.Mode == Snapshot && (column == SeenAt || column == Gone)
	return holdsHash || tracksVersions
}

// IsEssential reports whether the copy cannot do without the column.
func (a Archive) IsEssential(column sqltext.Ident) bool {
	dates := a.Time != "" && column == a.Time
	identifies := slices.Contains(a.Key, column) || slices.Contains(a.Hash, column)
	return dates || identifies || a.IsOwn(column)
}

// IsCompared reports whether another value in the column makes the row differ.
func (a Archive) IsCompared(column sqltext.Ident) bool {
	return column != Extra && !slices.Contains(a.Volatile, column) && !slices.Contains(a.Renamed, column)
}

// Column returns the declared column of that name.
func (a Archive) Column(name sqltext.Ident) (Column, bool) {
	i := a.columnIndex(name)
	if i < 0 {
		return Column{}, false
	}
	return a.Columns[i], true
}

func (a Archive) columnIndex(name sqltext.Ident) int {
	for i := range a.Columns {
		if a.Columns[i].Name == name {
			return i
		}
	}
	return -1
}

// addColumns lets the later declaration of a column win: a local one was written from the account's own view.
func (a *Archive) addColumns(columns []Column, from map[sqltext.Ident]sqltext.Ident) {
	for _, column := range columns {
		if source, ok := from[column.Name]; ok {
			column.From = source
		}
		i := a.columnIndex(column.Name)
		if i >= 0 {
			a.Columns[i] = column
		} else {
			a.Columns = append(a.Columns, column)
		}
	}
}

// retype gives the columns that the archive has their new types.
func (a *Archive) retype(columns []Column) {
	for _, column := range columns {
		if i := a.columnIndex(column.Name); i >= 0 {
			a.Columns[i].Type = column.Type
			a.Columns[i].Length = column.Length
		}
	}
}

// mark adds traits to the columns that have them.
func (a *Archive) mark(t traits) {
	// A column that any line calls personal is always overwritten, whichever line comes first.
	alwaysErased := a.columnsNamed(without(a.Personal, a.Mentions), t.Personal, t.Person)
	a.Volatile = a.columnsNamed(a.Volatile, t.Volatile)
	a.Renamed = a.columnsNamed(a.Renamed, t.Renamed)
	a.Personal = a.columnsNamed(a.Personal, t.Personal, t.Person, t.Mentions)
	a.Person = a.columnsNamed(a.Person, t.Person)
	a.Mentions = without(a.columnsNamed(a.Mentions, t.Mentions), alwaysErased)
}

// columnsNamed returns the columns that any list names, by their own name or that of the view's column that fills them.
func (a Archive) columnsNamed(lists ...[]sqltext.Ident) []sqltext.Ident {
	names := slices.Concat(lists...)
	var found []sqltext.Ident
	for _, c := range a.Columns {
		if slices.Contains(names, c.Name) || slices.Contains(names, c.From) {
			found = append(found, c.Name)
		}
	}
	return found
}

func without(names, unwanted []sqltext.Ident) []sqltext.Ident {
	return slices.DeleteFunc(slices.Clone(names), func(n sqltext.Ident) bool { return slices.Contains(unwanted, n) })
}

// markExtra makes Extra personal in an archive that has personal columns: nobody knows what Snowflake will add.
func (a *Archive) markExtra() {
	if _, ok := a.Column(Extra); ok && len(a.Personal) > 0 && !slices.Contains(a.Personal, Extra) {
		a.Personal = append(slices.Clip(a.Personal), Extra)
	}
}

// CanBeErased reports whether the column's type can hold Erased. A personal column of another type is erased to NULL.
func (c Column) CanBeErased() bool { return c.Type.Name == "VARCHAR" || c.Type.Name == "VARIANT" }

func (a *Archive) limitPersons(more map[sqltext.Ident]Condition) {
	if len(more) > 0 {
		all := maps.Clone(more)
		maps.Copy(all, a.PersonIf)
		a.PersonIf = all
	}
}
