package export

import (
	"context"
	"errors"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// install makes the tables and views of a schema that no up has deployed, and no task. It applies all migrations of
// the tracks that the export has, so a later restore takes in a new column or track too.
func (t *transfer) install(ctx context.Context, r *run.Runner) error {
	if t.isOtherAccount() && t.state.RestoredFrom() == "" {
		r.Note("%s is to hold the history of account %s, and gets no task", r.Schema, t.account)
		if err := r.Exec(ctx, run.Statement{SQL: r.Ledger().MarkRestored(t.account)}); err != nil {
			return err
		}
	}
	steps, declared, err := t.planInstall()
	if err != nil || len(steps) == 0 {
		return err
	}
	log := slices.Clone(t.state.Log)
	if err := r.Migrate(ctx, &log, steps); err != nil {
		return err
	}
	if r.DryRun {
		t.expect(declared)
		return nil
	}
	state, err := r.LookAgain(ctx)
	if err != nil {
		return err
	}
	t.state = state
	t.installed = state.Installed()
	return nil
}

// planInstall returns the steps, and what is declared after them.
func (t *transfer) planInstall() ([]migration.Step, migration.Catalog, error) {
	set, err := t.state.Migrations.Using(t.exportedTracks()...)
	if err != nil {
		return nil, migration.Catalog{}, err
	}
	target := t.versionsToInstall(set)
	declared := set.Catalog(target)
	if err := errors.Join(append(t.state.Edited(), t.state.Foreign(declared))...); err != nil {
		return nil, declared, err
	}
	steps, err := set.Steps(t.state.Log.Applied(), target, migration.Values{
		Schema:      t.state.Schema,
		CopyNewRows: func(sqltext.Ident) (string, error) { return "SELECT 1", nil }, // its statement is left out
	})
	return migration.WithoutTasks(steps), declared, err
}

// versionsToInstall keeps this account's own schema within the pins, or the up that follows would refuse it.
func (t *transfer) versionsToInstall(set *migration.Set) migration.Versions {
	versions := set.Latest()
	if t.isOtherAccount() {
		return versions
	}
	chosen, _ := t.asked.Resolve(t.state.Stored, t.state.Warehouse) // only its pins matter here
	for track, pin := range chosen.Pins {
		versions = versions.With(track, min(pin, versions[track]))
	}
	return versions.Max(t.state.Log.Applied())
}

// exportedTracks returns the tracks in use, and each optional one of which the export has sealed an archive.
func (t *transfer) exportedTracks() []migration.Track {
	set := t.state.Migrations
	tracks := slices.Clone(set.Tracks())
	sealed := t.staged.Chain.Seals()
	inUse := t.state.Declared()
	for _, track := range set.Optional() {
		with, err := set.Using(track)
		if err != nil { // a local archive has the name of one of its own, and stands for it
			continue
		}
		for _, archive := range with.Catalog(with.Latest()).Archives {
			if _, known := inUse.Archive(archive.Name); !known && sealed[archive.Name] != nil {
				tracks = append(tracks, track)
			}
		}
	}
	return tracks
}

// expect has a dry run go on as if the migrations had run.
func (t *transfer) expect(declared migration.Catalog) {
	t.installed = declared
	for _, archive := range declared.Archives {
		if t.state.Archives[archive.Name].Table != nil {
			continue
		}
		for _, c := range archive.Columns {
			t.unmade[archive.Name] = append(t.unmade[archive.Name], sqltext.Column{Name: c.Name, Type: c.Type})
		}
	}
}
