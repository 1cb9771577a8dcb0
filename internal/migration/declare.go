package migration

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/snowflake/sqltext"
)

// declareAll returns a copy of a track, with what each migration declares.
func declareAll(track []Migration) ([]Migration, error) {
	declared := slices.Clone(track)
	var catalog Catalog
	for i := range declared {
		if err := declared[i].declare(&catalog); err != nil {
			return nil, err
		}
	}
	return declared, nil
}

// declare reads what the up file declares, checks it, and adds it to the catalog.
func (m *Migration) declare(catalog *Catalog) error {
	header, err := m.Up.header()
	if err != nil {
		return err
	}
	d := declarations{header: header, track: m.Track, file: m.Up.Name}
	if err := catalog.checkShared(d); err != nil {
		return m.Up.errorf(0, "%w", err)
	}
	d.statements, err = m.Up.render(header.placeholder())
	if err != nil {
		return err
	}
	d.effects, err = m.Up.effectsOf(d.statements)
	if err != nil {
		return err
	}
	if err := errors.Join(d.checkNamed(), d.checkExtra()); err != nil {
		return m.Up.errorf(0, "%w", err)
	}
	if d.archive != nil {
		if err := d.checkArchive(); err != nil {
			return m.Up.errorf(0, "archive %s: %w", d.archive.Name, err)
		}
	}
	m.declares = d
	catalog.add(d)
	return nil
}

// placeholder returns values with which a file can copy only the archive that it declares.
func (h header) placeholder() Values {
	values := placeholder()
	values.CopyNewRows = func(name sqltext.Ident) (string, error) {
		if h.archive == nil || name != h.archive.Name {
			return "", fmt.Errorf("this file has no '-- histmig:archive %s' line", name)
		}
		return placeholder().CopyNewRows(name)
	}
	return values
}

// effectsOf leaves out the statements that histmig does not follow.
func (f File) effectsOf(statements []Statement) ([]effect, error) {
	var effects []effect
	for _, statement := range statements {
		e := statement.effect()
		if len(e.columns) > maxColumns {
			return nil, f.errorf(statement.Line, "the statement names over 10,000 columns\nSplit the table")
		}
		if e.verb != other || len(e.retyped) > 0 {
			effects = append(effects, e)
		}
	}
	return effects, nil
}

func (d declarations) checkExtra() error {
	for _, e := range d.effects {
		for _, column := range e.columns {
			if column.Name == Extra && e.verb != dropColumn && e.inOwnSchema() && column.Type.Name != "OBJECT" {
				return fmt.Errorf("%s keeps values under their columns' names, so it must be an OBJECT", Extra)
			}
		}
	}
	return nil
}

// checkNamed refuses a header line about a column that the file does not add.
func (d declarations) checkNamed() error {
	named := d.namedColumns()
	for _, word := range slices.Sorted(maps.Keys(named)) {
		for _, column := range named[word] {
			if !slices.ContainsFunc(d.effects, func(e effect) bool { return e.touches(column) }) {
				return fmt.Errorf("histmig:%s names %s, which this file does not add", word, column)
			}
		}
	}
	return nil
}

// namedColumns returns the columns that the header speaks of, by the directive that does.
func (h header) namedColumns() map[string][]sqltext.Ident {
	named := map[string][]sqltext.Ident{"from": slices.Sorted(maps.Keys(h.from))}
	for word, list := range h.traits.lists() {
		named[word] = slices.Clone(*list)
	}
	for _, condition := range h.personIf {
		named["person"] = append(named["person"], condition.Column)
	}
	return named
}

// creates reports whether the file creates and marks the object.
func (d declarations) creates(object Object) bool {
	return slices.ContainsFunc(d.effects, func(e effect) bool {
		return e.verb == create && e.object() == object && e.marked && e.inOwnSchema()
	})
}

// checkArchive refuses an archive that this file alone does not make whole.
func (d declarations) checkArchive() error {
	var alone Catalog
	alone.add(d)
	a := alone.Archives[0]
	switch {
	case isReserved(a.Name):
		return errors.New("names that start with HISTMIG_ are histmig's own")
	case a.Source.Name == "" || a.DatedBy() == "" || len(a.Key) == 0:
		return errors.New("it needs the lines histmig:source, histmig:time and histmig:key\n" +
			"A snapshot needs no time, and the mode revise no key")
	case len(a.Hash) > 0 && len(a.Key) != 1:
		return errors.New("with histmig:hash, histmig:key names the one column that holds the hash")
	case !d.creates(Object{Kind: Table, Name: a.Name}):
		return fmt.Errorf("the file must create and mark its table\n"+
			"Write: CREATE TABLE IF NOT EXISTS {{.Schema}}.%s (...) COMMENT = '%s';", a.Name, ArchiveMark)
	case !d.creates(Object{Kind: Task, Name: a.Task()}):
		return fmt.Errorf("the file must create its task\n"+
			"Write: CREATE TASK IF NOT EXISTS {{.Schema}}.%s {{.TaskSettings}} AS {{copyNewRows %q}};",
			a.Task(), a.Name.String())
	case a.Mode == Snapshot && !a.hasSnapshotColumns():
		return fmt.Errorf("a snapshot's table needs two more columns\n"+
			"Add: %s TIMESTAMP_LTZ(6), %s BOOLEAN", SeenAt, Gone)
	}
	if err := a.checkKeyAndTime(); err != nil {
		return err
	}
	return a.checkTraits()
}

func (a Archive) hasSnapshotColumns() bool {
	seenAt, _ := a.Column(SeenAt)
	gone, _ := a.Column(Gone)
	return seenAt.Type.Name == "TIMESTAMP_LTZ" && seenAt.Type.Scale >= 3 && gone.Type.Name == "BOOLEAN"
}

func (a Archive) checkKeyAndTime() error {
	for _, name := range slices.Concat(a.Key, a.Hash, []sqltext.Ident{a.Time}) {
		column, declared := a.Column(name)
		if name != "" && (!declared || column.From != name) {
			return fmt.Errorf("the header names %s, so the table must start with that column, "+
				"filled from the view's column of that name", name)
		}
	}
	column, hasTime := a.Column(a.Time)
	if hasTime && !column.Type.IsInstant() && column.Type.Name != "DATE" {
		return fmt.Errorf("its time column %s is a %s, and must be a TIMESTAMP_LTZ, a TIMESTAMP_TZ or a DATE",
			a.Time, column.Type)
	}
	return nil
}

func (a Archive) checkTraits() error {
	for _, name := range append(slices.Clone(a.RowKey()), a.DatedBy(), Gone) {
		if slices.Contains(a.Personal, name) {
			return fmt.Errorf("%s identifies or dates a row, so erasing it would let the row be copied again\n"+
				"List it in histmig:hash, and let histmig:key name a column for the hash", name)
		}
		if !a.IsCompared(name) {
			return fmt.Errorf("%s identifies or dates a row, so it cannot be volatile or renamed\n"+
				"Choose columns that never change", name)
		}
	}
	showsErasure := func(c Column) bool { return slices.Contains(a.Personal, c.Name) && c.CanBeErased() }
	if len(a.Personal) > 0 && !slices.ContainsFunc(a.Columns, showsErasure) {
		return errors.New("no personal column could hold the mark of an erasure\n" +
			"One of them must be a VARCHAR or a VARIANT")
	}
	return nil
}

func (e effect) touches(column sqltext.Ident) bool {
	return slices.ContainsFunc(e.columns, func(c Column) bool { return c.Name == column })
}
