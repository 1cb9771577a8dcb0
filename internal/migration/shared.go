package migration

import (
	"fmt"
	"slices"

	"histmig/internal/snowflake/sqltext"
)

// An archive that an optional track and a local migration both declare is one archive. Either may be applied first,
// and either may be rolled back alone.

// checkShared lets a local migration declare the archive of an optional track again, if both mean the same rows.
func (c Catalog) checkShared(d declarations) error {
	if d.archive == nil || !c.hasArchive(d.archive.Name) {
		return nil
	}
	mine := *d.archive
	theirs, _ := c.Archive(mine.Name)
	first := c.declaredBy[mine.Name]
	if d.track != Local || !first.track.IsOptional() {
		return fmt.Errorf("an earlier migration already declares the archive %s\n"+
			"Add columns to it with ALTER TABLE, or choose another name", mine.Name)
	}
	sameSet := func(a, b []sqltext.Ident) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	}
	var differs string
	switch {
	case mine.Source != theirs.Source:
		differs = "source"
	case mine.Time != theirs.Time:
		differs = "time column"
	case !sameSet(mine.Key, theirs.Key) || !slices.Equal(mine.Hash, theirs.Hash):
		differs = "key"
	case (mine.Mode == Snapshot) != (theirs.Mode == Snapshot):
		differs = "mode"
	default:
		return nil
	}
	return fmt.Errorf("this file and %s/%s both declare the archive %s, with another %s\n"+
		"One table cannot hold both. Leave out --with %[1]s, or install that track in another schema",
		first.track, first.file, mine.Name, differs)
}

// keeps reports that a down file would drop what another track still declares: a column, or the table or task of the
// archive that its up file declared.
func (c Catalog) keeps(e effect, schema sqltext.Schema, declared *Archive) bool {
	switch {
	case !e.in(schema):
		return false
	case e.verb == dropColumn:
		return c.Declares(e.name(), e.columns[0].Name)
	case declared == nil || !c.hasArchive(declared.Name):
		return false
	}
	dropsTask := e.kind == Task && e.verb == drop && e.name() == declared.Task()
	destroysTable := e.kind == Table && e.destroys() && e.name() == declared.Name
	return dropsTask || destroysTable
}

// widen follows the CREATE TABLE of a shared archive with the columns that the other declaration lacks, since
// IF NOT EXISTS leaves the other's table as it is.
func (s *Set) widen(m Migration, statements []Statement, schema sqltext.Schema) []Statement {
	other, shared := s.otherDeclaration(m)
	if !shared {
		return statements
	}
	name := m.declares.archive.Name
	createsTable := func(e effect) bool { return e.verb == create && e.kind == Table && e.name() == name }
	at := slices.IndexFunc(statements, func(s Statement) bool { return createsTable(s.effect()) })
	if at < 0 { // the file's template chose by the schema
		return statements
	}
	theirs := other.effects[slices.IndexFunc(other.effects, createsTable)]
	var added []Statement
	for _, column := range statements[at].effect().columns {
		if !theirs.touches(column.Name) {
			sql := fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s",
				schema.Object(name), column.Name, column.Type)
			added = append(added, Statement{SQL: sql, Line: statements[at].Line})
		}
	}
	return slices.Insert(statements, at+1, added...)
}

// otherDeclaration returns the file of another track that declares the same archive as m.
func (s *Set) otherDeclaration(m Migration) (declarations, bool) {
	mine := m.declares.archive
	if mine == nil {
		return declarations{}, false
	}
	for _, other := range s.Between(nil, s.Latest()) {
		theirs := other.declares.archive
		if theirs != nil && theirs.Name == mine.Name && other.Track != m.Track {
			return other.declares, true
		}
	}
	return declarations{}, false
}
