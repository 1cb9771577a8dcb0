package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// Usable fails unless an archive can be copied to: its view is readable, and its table has every column.
func (s *State) Usable(c archive.Copy) error {
	if err := cmp.Or(s.Archives[c.Name].ViewErr, c.Check(), s.LostTable(c.Name)); err != nil {
		return err
	}
	return s.LostColumns(c)
}

// LostTable fails if the look did not find an archive's table.
func (s *State) LostTable(name sqltext.Ident) error {
	if s.Archives[name].Table != nil {
		return nil
	}
	return fmt.Errorf("the archive %s is gone, or role %s cannot see it\n"+
		"Within its retention time, this brings it back: UNDROP TABLE %[1]s;\n"+
		"To start it afresh, replay the migrations: %[3]s", s.Schema.Object(name), s.Role, s.replayAll())
}

// LostColumns fails if the table lacks a column that is copied. It gives the statements that add it: a replayed CREATE
// TABLE IF NOT EXISTS would add nothing.
func (s *State) LostColumns(c archive.Copy) error {
	var lost []sqltext.Ident
	statements := ""
	for _, field := range c.Fields {
		if _, ok := s.Archives[c.Name].Table.Find(field.Name); !ok {
			column, _ := c.Column(field.Name)
			lost = append(lost, field.Name)
			statements += fmt.Sprintf("  ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s;\n",
				c.Table, column.Name, column.Type)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	remedy := fmt.Sprintf("Otherwise add it again:\n%s"+
		"After that, restore fills it from an export, and verify --fix from the view", statements)
	if slices.ContainsFunc(lost, c.IsEssential) { // with it empty, every row would be copied again
		remedy = "Rows are identified or dated by it, so do not add it empty. To start afresh, rename the table, " +
			"then run: " + s.replayAll()
	}
	return fmt.Errorf("the archive %s has lost its column %s\n"+
		"Within the table's retention time, a clone from before the drop has the values\n%s",
		c.Table, sqltext.JoinIdents(lost, ", "), remedy)
}

// Unadopted fails if adopt has renamed old tables aside, and has yet to carry over all of their rows.
func (s *State) Unadopted() error {
	switch ledger.AdoptionIn(s.Relations) {
	case ledger.AdoptionUnfinished:
		return fmt.Errorf("an adopt was started and not finished, so older history may be only in the "+
			"_BEFORE_HISTMIG tables\n"+
			"Keep those tables, and run: %s", s.Suggest("adopt"))
	case ledger.AdoptionWaiting:
		return fmt.Errorf("rows of the _BEFORE_HISTMIG tables may have been too new for the last adopt to carry over\n"+
			"Ten days after it, and before you drop those tables, run: %s", s.Suggest("adopt"))
	default:
		return nil
	}
}

// replayAll returns the commands that run every migration again, which creates whatever was dropped by hand.
func (s *State) replayAll() string {
	commands := ""
	for _, track := range s.Log.Touched().Tracks() {
		commands += s.Suggest("force 0%s", track.Flag()) + " && "
	}
	if s.RestoredFrom() != "" {
		return commands + s.Suggest("restore --stage STAGE")
	}
	return commands + s.Suggest("up")
}

// EditionDoubt is the warning for an archive that needs Enterprise Edition and has found no row. On Standard Edition
// the view is there and empty, and Snowflake has no function that names the edition.
func (s *State) EditionDoubt(a migration.Archive) string {
	return fmt.Sprintf("%s has no rows, which is so on Standard Edition: the view needs Enterprise Edition\n"+
		"If this account is Standard, stop that archive: %s", a.Source, s.Suggest("up --without %s", a.Name))
}

// Uncopied describes each column of a view whose values may be lost: no migration, applied or pending, takes it in,
// and the archive keeps no HISTMIG_EXTRA.
func (s *State) Uncopied(name sqltext.Ident, chosen settings.Settings) []string {
	a, _ := s.Declared().Archive(name)
	c := s.Copy(a, chosen)
	if c.KeepsExtra() {
		return nil
	}
	command := s.Suggest("new NAME --from-drift")
	if !s.HasDir {
		command += " --dir DIR"
	}
	var warnings []string
	for _, shown := range c.Unplaced() {
		warnings = append(warnings, fmt.Sprintf("%s\nTo keep its values, run: %s", c.Describe(shown), command))
	}
	return warnings
}

// Additions returns the columns that a new migration would add to take in all that the views hold, and a warning for
// each that it cannot.
func (s *State) Additions() (additions []migration.Addition, warnings []string, err error) {
	chosen, err := s.Settings()
	if err := cmp.Or(s.Ahead(), err); err != nil {
		return nil, nil, err
	}
	for _, a := range s.Declared().Archives {
		if err := s.Archives[a.Name].ViewErr; err != nil && !slices.Contains(chosen.Without, a.Name) {
			return nil, nil, err
		}
		for _, addition := range s.Copy(a, chosen).Additions() {
			if _, err := sqltext.ParseIdent(addition.Column.Name.String()); err != nil {
				warnings = append(warnings, fmt.Sprintf("a column of %s cannot be archived: %v", a.Source, err))
			} else {
				additions = append(additions, addition)
			}
		}
	}
	return additions, warnings, nil
}
