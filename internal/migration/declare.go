package migration

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// declare reads what the up file declares, checks it, and adds it to the catalog.
func (m *Migration) declare(catalog *Catalog) (err error) {
	d := &m.declares
	*d = declarations{track: m.Track, file: m.Up.Name}
	if d.header, err = m.Up.header(); err != nil {
		return err
	}
	if err := catalog.admit(*d); err != nil {
		return m.Up.errorf(0, "%w", err)
	}
	values := placeholder()
	values.CopyNewRows = func(name sqltext.Ident) (string, error) {
		if d.archive == nil || name != d.archive.Name {
			return "", fmt.Errorf("this file has no '-- histmig:archive %s' line", name)
		}
		return placeholder().CopyNewRows(name)
	}
	if d.statements, err = m.Up.render(values); err != nil {
		return err
	}
	for _, statement := range d.statements {
		if e := statement.effect(); len(e.columns) > maxColumns {
			return m.Up.errorf(statement.Line, "the statement names over 10,000 columns\nSplit the table")
		} else if e.verb != other {
			d.effects = append(d.effects, e)
		}
	}
	if err := d.checkNamed(); err != nil {
		return m.Up.errorf(0, "%w", err)
	}
	if d.archive != nil {
		var alone Catalog
		alone.add(*d)
		if err := checkArchive(alone.Archives[0], d.effects); err != nil {
			return m.Up.errorf(0, "archive %s: %w", d.archive.Name, err)
		}
	}
	catalog.add(*d)
	return nil
}

// checkNamed refuses a header line about a column that the file does not add.
func (d declarations) checkNamed() error {
	named := d.traits.lists()
	named["from"] = new(slices.Sorted(maps.Keys(d.from)))
	for _, condition := range d.personIf {
		named["person"] = new(append(slices.Clone(*named["person"]), condition.Column))
	}
	for _, word := range slices.Sorted(maps.Keys(named)) {
		for _, column := range *named[word] {
			if !slices.ContainsFunc(d.effects, func(e effect) bool { return e.touches(column) }) {
				return fmt.Errorf("histmig:%s names %s, which this file does not add", word, column)
			}
		}
	}
	return nil
}

func (e effect) touches(column sqltext.Ident) bool {
	return slices.ContainsFunc(e.columns, func(c Column) bool { return c.Name == column })
}

func checkArchive(a Archive, effects []effect) error {
	creates := func(kind Kind, name sqltext.Ident) bool {
		return slices.ContainsFunc(effects, func(e effect) bool {
			return e.verb == create && e.kind == kind && e.name() == name && e.marked && e.in(placeholder().Schema)
		})
	}
	switch {
	case strings.HasPrefix(string(a.Name), "HISTMIG_"):
		return errors.New("names that start with HISTMIG_ are histmig's own")
	case a.Source.Name == "" || a.DatedBy() == "" || len(a.Key) == 0:
		return errors.New("it needs the lines histmig:source, histmig:time and histmig:key")
	case len(a.Hash) > 0 && len(a.Key) != 1:
		return errors.New("with histmig:hash, histmig:key names the one column that holds the hash")
	case !creates(Table, a.Name):
		return fmt.Errorf("the file must create and mark its table\nWrite: CREATE TABLE IF NOT EXISTS {{.Schema}}.%s (...) COMMENT = '%s';", a.Name, ArchiveMark)
	case !creates(Task, a.Task()):
		return fmt.Errorf("the file must create its task\nWrite: CREATE TASK IF NOT EXISTS {{.Schema}}.%s {{.TaskSettings}} AS {{copyNewRows %q}};", a.Task(), a.Name.String())
	}
	return a.checkColumns()
}

func (a Archive) checkColumns() error {
	seenAt, _ := a.Column(SeenAt)
	if gone, _ := a.Column(Gone); a.Mode == Snapshot && (seenAt.Type.Name != "TIMESTAMP_LTZ" || seenAt.Type.Scale < 3 || gone.Type.Name != "BOOLEAN") {
		return fmt.Errorf("a snapshot's table needs two more columns\nAdd: %s TIMESTAMP_LTZ(6), %s BOOLEAN", SeenAt, Gone)
	}
	for _, name := range slices.Concat(a.Key, a.Hash, []sqltext.Ident{a.Time}) {
		if column, ok := a.Column(name); name != "" && (!ok || column.From != name) {
			return fmt.Errorf("the header names %s, so the table must start with that column, filled from the view's column of that name", name)
		}
	}
	if column, ok := a.Column(a.Time); ok && !column.Type.IsInstant() && column.Type.Name != "DATE" {
		return fmt.Errorf("its time column %s is a %s, and must be a TIMESTAMP_LTZ, a TIMESTAMP_TZ or a DATE", a.Time, column.Type)
	}
	for _, name := range append(slices.Clone(a.RowKey()), a.DatedBy(), Gone) {
		if slices.Contains(a.Personal, name) {
			return fmt.Errorf("%s identifies or dates a row, so erasing it would let the row be copied again\nList it in histmig:hash, and let histmig:key name a column for the hash", name)
		} else if !a.IsCompared(name) {
			return fmt.Errorf("%s identifies or dates a row, so it cannot be volatile or renamed\nChoose columns that never change", name)
		}
	}
	if len(a.Personal) > 0 && !slices.ContainsFunc(a.Columns, func(c Column) bool { return slices.Contains(a.Personal, c.Name) && c.CanBeErased() }) {
		return errors.New("no personal column could hold the mark of an erasure\nOne of them must be a VARCHAR or a VARIANT")
	}
	return nil
}
