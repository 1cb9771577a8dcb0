package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/settings"
)

// Fit fails unless the migrations at hand describe the schema, so that a command may rely on them.
func (s *State) Fit() error { return s.FitFor(s.Declared()) }

// FitFor is Fit for a command that touches only the catalog's objects.
func (s *State) FitFor(catalog migration.Catalog) error { return cmp.Or(s.Ahead(), s.Foreign(catalog)) }

// Ahead fails if the account has migrations that this run does not know. Acting then would stop columns being copied.
func (s *State) Ahead() error {
	account, known := s.Log.Touched(), s.Migrations.Latest()
	for _, track := range account.Tracks() {
		switch {
		case account[track] <= known[track]:
		case track != migration.Local:
			return fmt.Errorf("the account is ahead of this histmig: %s is at version %s, and the binary ends at "+
				"version %s\n"+
				"Use the histmig that deployed it, or a later one", s.Schema, account.With(migration.Local, 0),
				known.With(migration.Local, 0))
		default:
			where := "the folder ends at"
			if !s.HasDir {
				where = "with no --dir this run ends at"
			}
			return fmt.Errorf("the account is ahead of --dir: %s is at local version %d, and %s local version %d\n"+
				"Point --dir or HISTMIG_DIR at the folder that holds those migrations\n"+
				"If they were removed on purpose, undo them: %s",
				s.Schema, account[track], where, known[track], s.Suggest("down --local --to %d", known[track]))
		}
	}
	return nil
}

// BeyondPin fails if the account has migrations that the settings hold back.
func (s *State) BeyondPin(chosen settings.Settings) error {
	for _, track := range s.Migrations.Tracks() {
		at := s.Log.Touched()[track]
		if pin, pinned := chosen.Pins[track]; pinned && at > pin {
			return fmt.Errorf("the %s track of %s is at version %d, beyond its pin of %d\n"+
				"Raise the pin in histmig.toml, or roll back: %s",
				track, s.Schema, at, pin, s.Suggest("down --to %d%s", pin, track.Flag()))
		}
	}
	return nil
}

// Unfinished fails if a migration was started and not finished, on one of those tracks.
func (s *State) Unfinished(tracks ...migration.Track) error {
	for _, track := range tracks {
		if at := s.Log.Position(track); at.Dirty != nil {
			return fmt.Errorf("%s was started and not finished, so the version is dirty\nTo go forward: %s\n"+
				"To go back: %s",
				at.Dirty.File, s.Suggest("up"), s.Suggest("down --to %d%s", at.Low, track.Flag()))
		}
	}
	return nil
}

// Edited returns an error for each applied migration whose file has changed since.
func (s *State) Edited() []error {
	var errs []error
	for _, edit := range s.Log.Edits(s.Migrations) {
		m := edit.Migration
		accept := s.Suggest("force %d%s", s.Log.Applied()[m.Track], m.Track.Flag())
		if edit.Was.File != m.Up.Name {
			errs = append(errs, fmt.Errorf("%s has never run: the account applied %s under that number\n"+
				"Give that file its number back, and this one the next free number. If it was only renamed and "+
				"edited: %s", m.Up.Name, edit.Was.File, accept))
			continue
		}
		errs = append(errs, fmt.Errorf("%s was edited after it was applied: its checksum was %.12s and is %.12s\n"+
			"Restore the file, and put the change in a new migration. To accept it as it is, without running it: %s",
			m.Up.Name, edit.Was.Checksum, m.Up.Checksum, accept))
	}
	return errs
}

// Foreign fails if something that histmig did not create has the name of one of the catalog's objects.
func (s *State) Foreign(catalog migration.Catalog) error {
	var found []string
	for _, object := range catalog.Objects {
		name := s.Schema.Object(object.Name)
		isTask := object.Kind == migration.Task
		if live := s.Tasks[object.Name]; isTask && live != nil && !migration.IsMarked(live.Comment) {
			found = append(found, "task "+name.String())
		}
		if live, exists := s.Relations[object.Name]; !isTask && exists && !migration.IsMarked(live.Comment) {
			found = append(found, live.Kind+" "+name.String())
		}
	}
	if len(found) == 0 {
		return nil
	}
	return fmt.Errorf("histmig did not create %s, and touches nothing that it has not marked\n"+
		"To take over a hand-made archive, run: %s\n"+
		"Else rename it, or choose another --schema. If only its comment was changed, set that back to '%s'",
		strings.Join(found, ", "), s.Suggest("adopt"), migration.ArchiveMark)
}
