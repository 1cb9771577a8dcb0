package migration

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// placeholder returns values to render with when there is no account: enough to see what a file does.
func placeholder() Values {
	return Values{
		Schema:       sqltext.Schema{Database: "HISTMIG_DATABASE", Name: "HISTMIG_SCHEMA"},
		TaskSettings: "COMMENT = '" + ArchiveMark + "'",
		CopyNewRows:  func(sqltext.Ident) (string, error) { return "SELECT 1", nil },
	}
}

// check reads what each migration declares, and refuses a local file that would fail a rerun or destroy history.
// A test holds the binary's own files to the same rules.
func (s *Set) check() (err error) {
	for _, track := range s.tracks {
		if declared, isBuiltIn := s.declared[track]; isBuiltIn {
			s.all[track], err = declared()
			if err != nil {
				return err
			}
		}
	}
	if len(s.all[Local]) == 0 {
		return nil
	}
	catalog := s.Catalog(s.Latest().With(Local, 0))
	s.all[Local] = slices.Clone(s.all[Local])
	return checkAll(s.all[Local], &catalog)
}

// checkAll sets what each migration declares, and adds that to the catalog.
func checkAll(migrations []Migration, catalog *Catalog) error {
	for i := range migrations {
		if err := migrations[i].declare(catalog); err != nil {
			return err
		}
		if err := migrations[i].checkStatements(*catalog); err != nil {
			return err
		}
	}
	return nil
}

func (m *Migration) checkStatements(catalog Catalog) error {
	if err := m.Up.check(m.declares.statements, catalog, false); err != nil {
		return err
	}
	for _, dropData := range []bool{false, true} {
		values := placeholder()
		values.DropData = dropData
		statements, err := m.Down.render(values)
		if err != nil {
			return err
		}
		if err := m.Down.check(statements, catalog, dropData); err != nil {
			return err
		}
	}
	return nil
}

// check applies every rule to the statements that the file was rendered to.
func (f File) check(statements []Statement, catalog Catalog, dropData bool) error {
	if err := f.checkSession(statements); err != nil {
		return err
	}
	for _, statement := range statements {
		if err := statement.check(catalog, dropData); err != nil {
			return f.errorf(statement.Line, "%w", err)
		}
	}
	return nil
}

// check lets a scripting block see to its own rerunning, but not destroy history.
func (s Statement) check(catalog Catalog, dropData bool) error {
	for _, e := range s.innerDamage() {
		e.repeatable = true
		if err := e.check(catalog, dropData); err != nil {
			return err
		}
	}
	return s.effect().check(catalog, dropData)
}

// check applies the rules for histmig's own objects. Others are the author's own business.
func (e effect) check(catalog Catalog, dropData bool) error {
	holdsTables := e.kind == "schema" || e.kind == "database"
	if holdsTables && e.destroys() && !dropData {
		return fmt.Errorf("dropping or replacing a %s could destroy history\n"+
			"It belongs in a down file, inside {{if .DropData}} ... {{end}}", e.kind)
	}
	if e.partner != nil {
		swapped := effect{verb: rename, kind: Table, path: e.partner}
		if err := swapped.check(catalog, dropData); err != nil {
			return err
		}
	}
	onOwnRecord := e.kind == Table && e.inOwnSchema() && isReserved(e.name())
	if onOwnRecord && (e.destroys() || e.verb == rename) && !dropData {
		return fmt.Errorf("%s is one of histmig's own records\n"+
			"Change it by hand if you must, and not in a migration", e.name())
	}
	onArchive := e.kind == Table && catalog.hasArchive(e.name())
	onTask := e.kind == Task && slices.Contains(catalog.Objects, e.object())
	if onArchive || onTask {
		return e.checkOnArchive(dropData)
	}
	return nil
}

func isReserved(name sqltext.Ident) bool { return strings.HasPrefix(string(name), "HISTMIG_") }

// checkOnArchive applies the rules for a statement that names an archive or its task.
func (e effect) checkOnArchive(dropData bool) error {
	switch {
	case !e.inOwnSchema() && e.verb == create && !e.replaces:
		return nil // a namesake elsewhere, such as a clone
	case !e.inOwnSchema():
		return fmt.Errorf("%s is histmig's, so its schema cannot be fixed in the file\n"+
			"Write {{.Schema}}.%[1]s", e.name())
	case e.verb == rename:
		return fmt.Errorf("histmig cannot follow a rename in the archive %s\n"+
			"Add a new column; '-- histmig:from NEW, VIEW_COLUMN' says what fills it", e.name())
	case e.destroys() && !dropData:
		return fmt.Errorf("this would destroy or overwrite history in %s\n"+
			"It belongs in a down file, inside {{if .DropData}} ... {{end}}", e.name())
	case (e.verb == addColumn || e.verb == dropColumn) && len(e.columns) > 1:
		return errors.New("IF [NOT] EXISTS covers one column only\nWrite one statement for each column")
	case !e.repeatable && (e.verb == create || e.verb == addColumn):
		return errors.New("an interrupted migration is run again, and this statement would then fail\n" +
			"Add IF NOT EXISTS")
	case !e.repeatable && (e.verb == drop || e.verb == dropColumn):
		return errors.New("an interrupted migration is run again, and this statement would then fail\nAdd IF EXISTS")
	}
	return nil
}
