// Package inspect takes the one look at an account, as a plain value, and says what follows from it.
package inspect

import (
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Scope is what a command is pointed at.
type Scope struct {
	Schema     sqltext.Schema
	Migrations *migration.Set
	// Tracks are the optional ones that the command names. A look adds those that the account uses.
	Tracks []migration.Track
	// Flags holds those that chose the schema, each with a leading space. A suggested command without them might act
	// on another.
	Flags          string
	HasDir         bool
	AskedWarehouse sqltext.Ident // the one that the connection names, if any
	// Environment is the settings file's, if one is chosen. FormerEnvironment is one to move the account from.
	Environment, FormerEnvironment string

	sources map[sqltext.Object]sqltext.Columns // nil until WantSources
}

// Suggest returns a command line that will work on this schema.
func (s Scope) Suggest(format string, args ...any) string {
	return "histmig " + fmt.Sprintf(format, args...) + s.Flags
}

// State is what the account held at one look. Its Migrations have the tracks in use turned on.
type State struct {
	Scope
	snowflake.Identity
	Relations snowflake.Relations
	Views     map[sqltext.Ident]string // the statement that made each
	Tasks     task.Tasks
	Alert     *task.Alert // nil if the role sees none
	Log       ledger.Log
	Stored    []settings.Setting
	Files     ledger.Files
	Chain     ledger.ChainSummary
	Archives  map[sqltext.Ident]ArchiveState
}

// ArchiveState is what a look found of one archive.
type ArchiveState struct {
	View    sqltext.Columns // nil if it cannot be read, or was not asked for: see WantSources
	ViewErr error
	Table   sqltext.Columns // nil unless histmig's table is there
	Task    *task.Task      // nil unless histmig's task is there
	History task.History
	// Emptied is set if the table has no row, and the view has one that the last successful run must have copied.
	Emptied bool
}

// Clone returns a copy whose maps may be changed.
func (s *State) Clone() *State {
	c := *s
	c.Relations = snowflake.Relations{}
	c.Views = map[sqltext.Ident]string{}
	c.Tasks = task.Tasks{}
	c.Archives = map[sqltext.Ident]ArchiveState{}
	maps.Copy(c.Relations, s.Relations)
	maps.Copy(c.Views, s.Views)
	maps.Copy(c.Tasks, s.Tasks)
	maps.Copy(c.Archives, s.Archives)
	return &c
}

// Installed returns what the applied migrations declare.
func (s *State) Installed() migration.Catalog { return s.Migrations.Catalog(s.Log.Applied()) }

// Declared returns what all migrations of the tracks in use declare, applied or not.
func (s *State) Declared() migration.Catalog { return s.Migrations.Catalog(s.Migrations.Latest()) }

// Goal returns where up leads: to the end of each track that is on, or to its pin.
func (s *State) Goal(chosen settings.Settings) migration.Versions {
	goal := s.Migrations.Latest()
	for track := range goal {
		if pin, pinned := chosen.Pins[track]; pinned {
			goal[track] = min(goal[track], pin)
		}
		if track.IsOptional() && !slices.Contains(chosen.With, string(track)) {
			goal[track] = min(goal[track], s.Log.Touched()[track])
		}
	}
	return goal
}

// IsOwner reports whether the session's role deployed the schema, and so is the one that the tasks run as.
func (s *State) IsOwner() bool { return s.Relations[ledger.LogTable].Owner == s.Role }

// ForgetClosedViews clears ViewErr of each archive, and returns those that had one, unless the tasks run as this role.
// That another role cannot read a view says nothing about the archive.
func (s *State) ForgetClosedViews() []sqltext.Ident {
	var closed []sqltext.Ident
	for name, found := range s.Archives {
		if snowflake.IsHidden(found.ViewErr) && !s.IsOwner() {
			found.ViewErr = nil
			s.Archives[name] = found
			closed = append(closed, name)
		}
	}
	return closed
}

// OtherOwner returns the role that deployed the schema, if there is one and it is not the session's.
func (s *State) OtherOwner() (sqltext.Ident, bool) {
	owner := s.Relations[ledger.LogTable].Owner
	return owner, owner != "" && owner != s.Role
}

// Copy returns how this account's view fills an archive.
func (s *State) Copy(a migration.Archive, chosen settings.Settings) archive.Copy {
	found := s.Archives[a.Name]
	a.Columns = slices.Clone(a.Columns)
	for i, declared := range a.Columns {
		if live, ok := found.Table.Find(declared.Name); ok {
			a.Columns[i].Type = live.Type // ADD COLUMN IF NOT EXISTS leaves a column of another type as it is
		}
	}
	c := archive.NewCopy(a, s.Schema, found.View, chosen.For(a))
	c.MixedUntil = s.Chain.MixedUntil
	return c
}

// WantedTask returns the definition that an archive's task should have.
func (s *State) WantedTask(a migration.Archive, chosen settings.Settings) task.Definition {
	return task.Wanted(chosen.For(a), s.Copy(a, chosen).TaskBody())
}

// UseTracks turns on the optional tracks that are named, stored or in the log.
func (s *State) UseTracks() (err error) {
	tracks := slices.AppendSeq(slices.Clone(s.Tracks), maps.Keys(s.Log.Touched()))
	for _, name := range settings.Tracks(s.Stored) {
		tracks = append(tracks, migration.Track(name))
	}
	s.Migrations, err = s.Migrations.Using(tracks...)
	return err
}

// UseDeployRole returns the advice for a role that may not write here. It never widens the role.
func (s *State) UseDeployRole() string {
	if owner, ok := s.OtherOwner(); ok {
		return fmt.Sprintf("Use the deploy role: --role %s", owner)
	}
	return "Use the deploy role from: histmig grants"
}

// HeldError is the refusal to destroy anything under a legal hold.
func (s *State) HeldError(hold string) error {
	return fmt.Errorf("%s is under a legal hold, so nothing may be destroyed: %s\nWhen the hold has ended, lift it: %s",
		s.Schema, terminal.Inline(hold), s.Suggest("up --hold none"))
}
