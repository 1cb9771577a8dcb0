package migration

import (
	"fmt"
	"slices"

	"histmig/internal/snowflake/sqltext"
)

// An archive that an optional track and a local migration both declare is one archive. Either may be applied first,
// and either may be rolled back alone.

// admit lets a local migration declare the archive of an optional track again, if both mean the same rows.
func (c Catalog) admit(d declarations) error {
	if d.archive == nil || c.index(d.archive.Name) < 0 {
		return nil
	}
	mine := *d.archive
	theirs, _ := c.Archive(mine.Name)
	first := c.declaredBy[mine.Name]
	if d.track != Local || !first.track.IsOptional() {
		return fmt.Errorf("an earlier migration already declares the archive %s\nAdd columns to it with ALTER TABLE, or choose another name", mine.Name)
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
		"One table cannot hold both. Leave out --with %[1]s, or install that track in another schema", first.track, first.file, mine.Name, differs)
}

// keeps reports that a down file would drop what another track still declares: a column, or the table or task of the
// archive that its up file declared.
func (c Catalog) keeps(e effect, schema sqltext.Schema, declared *Archive) bool {
	switch {
	case !e.in(schema):
		return false
	case e.verb == dropColumn:
		return c.Declares(e.name(), e.columns[0].Name)
	case declared == nil || c.index(declared.Name) < 0:
		return false
	}
	return e.kind == Task && e.verb == drop && e.name() == declared.Task() || e.kind == Table && e.destroys() && e.name() == declared.Name
}

// widen follows the CREATE TABLE of a shared archive with the columns that the other declaration lacks, since
// IF NOT EXISTS leaves the other's table as it is.
func (s *Set) widen(m Migration, statements []Statement, schema sqltext.Schema) []Statement {
	for _, twin := range s.Between(nil, s.Latest()) {
		mine, theirs := m.declares.archive, twin.declares.archive
		if mine == nil || theirs == nil || twin.Track == m.Track || theirs.Name != mine.Name {
			continue
		}
		creates := func(e effect) bool { return e.verb == create && e.kind == Table && e.name() == mine.Name }
		at := slices.IndexFunc(statements, func(s Statement) bool { return creates(s.effect()) })
		created := twin.declares.effects[slices.IndexFunc(twin.declares.effects, creates)]
		if at < 0 { // the file's template chose by the schema
			break
		}
		var added []Statement
		for _, column := range statements[at].effect().columns {
			if !created.touches(column.Name) {
				sql := fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s", schema.Object(mine.Name), column.Name, column.Type)
				added = append(added, Statement{SQL: sql, Line: statements[at].Line})
			}
		}
		return slices.Insert(statements, at+1, added...)
	}
	return statements
}
