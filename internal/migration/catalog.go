package migration

import (
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// The comments that mark an object as histmig's own. They are a stored format.
const (
	ArchiveMark = "histmig archive"
	ReportMark  = "histmig report"
)

// IsMarked reports whether a comment says that a migration made the object. People may add to it.
func IsMarked(comment string) bool {
	return strings.HasPrefix(comment, ArchiveMark) || strings.HasPrefix(comment, ReportMark)
}

// Object is something that a migration creates and marks.
type Object struct {
	Kind Kind
	Name sqltext.Ident
}

// Catalog is what the migrations up to some version declare.
type Catalog struct {
	Archives []Archive
	Objects  []Object

	declaredBy map[sqltext.Ident]declarations
}

// Archive returns the archive of that name.
func (c Catalog) Archive(name sqltext.Ident) (Archive, bool) {
	i := c.index(name)
	if i < 0 {
		return Archive{}, false
	}
	return c.Archives[i], true
}

func (c Catalog) hasArchive(name sqltext.Ident) bool { return c.index(name) >= 0 }

// Declares reports whether the archive has that column.
func (c Catalog) Declares(archive, column sqltext.Ident) bool {
	a, _ := c.Archive(archive)
	_, ok := a.Column(column)
	return ok
}

func (c Catalog) index(name sqltext.Ident) int {
	return slices.IndexFunc(c.Archives, func(a Archive) bool { return a.Name == name })
}

// Catalog returns the archives and their columns at a version. Versions that the set lacks add nothing.
func (s *Set) Catalog(v Versions) Catalog { return catalogOf(s.Between(nil, v)) }

func catalogOf(migrations []Migration) Catalog {
	var c Catalog
	for _, m := range migrations {
		c.add(m.declares)
	}
	for i := range c.Archives {
		c.Archives[i].markExtra()
	}
	return c
}

// CreatesView returns the embedded migration that creates a view.
func (s *Set) CreatesView(name sqltext.Ident) int {
	v := Versions{Embedded: s.Latest()[Embedded]}
	for slices.Contains(s.Catalog(v).Objects, Object{Kind: View, Name: name}) {
		v[Embedded]--
	}
	return v[Embedded] + 1
}

// declarations is what one up file adds to the catalog.
type declarations struct {
	header
	track      Track
	file       string
	statements []Statement
	effects    []effect
}

func (c *Catalog) add(d declarations) {
	if d.archive != nil {
		c.addArchive(d)
	}
	for _, e := range d.effects {
		if !e.inOwnSchema() {
			continue
		}
		if e.marked && !slices.Contains(c.Objects, e.object()) {
			c.Objects = append(c.Objects, e.object())
		}
		i := c.index(e.name())
		if i >= 0 && (e.verb == create || e.verb == addColumn) {
			c.Archives[i].add(e, d.header)
		}
		if i >= 0 {
			c.Archives[i].retype(e.retyped)
		}
	}
}

// add takes in the columns that a statement creates or adds, and what its file's header says of them.
func (a *Archive) add(e effect, h header) {
	a.addColumns(e.columns, h.from)
	// Marking goes through every column, so doing it for each plain one would take quadratic time.
	if e.verb == addColumn && h.saysNothing() && !addenda(a.Source).traits.namesAny(e.columns) {
		return
	}
	a.mark(h.traits)
	a.limitPersons(h.personIf)
	a.applyKnownView()
}

// addArchive makes one archive of two declarations. It is revised if either says so.
func (c *Catalog) addArchive(d declarations) {
	if c.declaredBy == nil {
		c.declaredBy = map[sqltext.Ident]declarations{}
	}
	c.declaredBy[d.archive.Name] = d
	i := c.index(d.archive.Name)
	if i < 0 {
		c.Archives = append(c.Archives, *d.archive)
		c.Objects = append(c.Objects, Object{Kind: Task, Name: d.archive.Task()})
	} else if d.archive.Mode == Revise {
		c.Archives[i].Mode = Revise
	}
}
