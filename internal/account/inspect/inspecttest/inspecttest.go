// Package inspecttest makes states for the tests of planners, with no account.
package inspecttest

import (
	"errors"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

// Empty returns a schema in which nothing is installed, at noon on a Wednesday.
func Empty(tracks ...migration.Track) *inspect.State {
	set, err := migration.Read(migrations.Files, nil)
	s := (&inspect.State{
		Scope: inspect.Scope{
			Schema:     sqltext.Schema{Database: "AUDIT", Name: "HISTORY"},
			Migrations: set,
			Tracks:     tracks,
		},
		Identity: snowflake.Identity{
			Role:      "DEPLOYER",
			Warehouse: "WH",
			Now:       time.Date(2026, time.March, 4, 12, 0, 0, 0, time.UTC),
		},
	}).Clone()
	if err := errors.Join(err, s.UseTracks()); err != nil {
		panic(err)
	}
	return s
}

// Deployed returns a schema as a successful up with those settings left it an hour ago.
func Deployed(given ...settings.Setting) *inspect.State {
	var tracks []migration.Track
	for _, name := range settings.Tracks(given) {
		tracks = append(tracks, migration.Track(name))
	}
	s := Empty(tracks...)
	chosen, err := settings.Overrides{}.Resolve(given, s.Warehouse)
	if err != nil {
		panic(err)
	}
	s.Stored = chosen.List()
	for _, m := range s.Migrations.Between(nil, s.Goal(chosen)) {
		s.Log.Start(migration.Step{Track: m.Track, From: m.Version - 1, To: m.Version, File: m.Up}).Finished = true
	}
	for _, name := range []sqltext.Ident{ledger.LockTable, ledger.LogTable, ledger.SettingsTable, ledger.SpansTable} {
		s.Relations[name] = snowflake.Relation{Name: name, Owner: s.Role}
	}
	stored := s.Relations[ledger.SettingsTable]
	stored.Comment = "histmig ledger, format 3"
	s.Relations[ledger.SettingsTable] = stored
	for _, object := range s.Installed().Objects {
		if object.Kind != migration.Task {
			s.Relations[object.Name] = snowflake.Relation{
				Name:    object.Name,
				Kind:    string(object.Kind),
				Comment: migration.ArchiveMark,
			}
		}
	}
	ran := &task.Run{State: "SUCCEEDED", Scheduled: s.Now.Add(-time.Hour), Completed: s.Now.Add(-time.Hour)}
	for _, a := range s.Installed().Archives {
		live := &task.Task{
			Name:       s.Schema.Object(a.Task()),
			Comment:    migration.ArchiveMark,
			Started:    !chosen.Stops(a.Name, s.Now),
			Definition: s.WantedTask(a, chosen),
		}
		seen := inspect.ArchiveState{Task: live, History: task.History{Last: ran, LastSuccess: ran}}
		for _, column := range a.Columns {
			seen.Table = append(seen.Table, sqltext.Column{Name: column.Name, Type: column.Type})
		}
		s.Tasks[a.Task()], s.Archives[a.Name] = live, seen
	}
	return s
}

// Change edits what was seen of one archive.
func Change(s *inspect.State, archive sqltext.Ident, edit func(*inspect.ArchiveState)) *inspect.State {
	seen := s.Archives[archive]
	edit(&seen)
	s.Archives[archive] = seen
	return s
}
