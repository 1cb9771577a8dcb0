package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// unkeptFile is a file of a local migration of which the ledger has no copy yet.
type unkeptFile struct {
	slot ledger.Slot
	file migration.File
}

// unkeptFiles returns those up to the plan's end, by name.
func (p *Plan) unkeptFiles() []unkeptFile {
	if p.request.Down || p.request.Only != nil {
		return nil
	}
	var files []unkeptFile
	for _, m := range p.state.Migrations.Track(migration.Local)[:p.To[migration.Local]] {
		up, down := slotsOf(m.Version)
		files = append(files, unkeptFile{up, m.Up}, unkeptFile{down, m.Down})
	}
	files = slices.DeleteFunc(files, func(f unkeptFile) bool {
		return p.state.Files[f.slot] == ledger.StoredFile{Name: f.file.Name, Checksum: f.file.Checksum}
	})
	slices.SortFunc(files, func(a, b unkeptFile) int { return cmp.Compare(a.file.Name, b.file.Name) })
	return files
}

func slotsOf(version int) (up, down ledger.Slot) {
	return ledger.Slot{Version: version, Direction: ledger.Up}, ledger.Slot{Version: version, Direction: ledger.Down}
}

// keepFiles comes before the files run, so that one that fails halfway can be undone too.
func (p *Plan) keepFiles(ctx context.Context, r *run.Runner) error {
	files := p.unkeptFiles()
	if len(files) > 0 && !p.state.Relations.Has(ledger.FilesTable) {
		if err := r.CreateTables(ctx, r.Ledger().CreateFiles()); err != nil {
			return err
		}
	}
	for _, f := range files {
		r.Comment("A copy of %s, for a rollback after the file is gone", f.file.Name)
		for _, sql := range r.Ledger().StoreFile(f.slot, f.file) {
			store := run.Statement{SQL: sql, Guarded: true, Failure: "cannot keep a copy of " + f.file.Name}
			if err := r.Exec(ctx, store); err != nil {
				return err
			}
		}
	}
	return nil
}

// useKeptFiles gives the Runner the ledger's copy of each applied local migration that the folder lacks, or has
// another in the place of. If there is one, it returns a new look.
func useKeptFiles(ctx context.Context, r *run.Runner, state *inspect.State) (*inspect.State, error) {
	var files []migration.File
	usesLedger := false
	for version := 1; version <= state.Log.Touched()[migration.Local]; version++ {
		if m, ok := folderHas(state, version); ok {
			files = append(files, m.Up, m.Down)
			continue
		}
		kept, err := readKept(ctx, r, state, version)
		if err != nil {
			return nil, err
		}
		files = append(files, kept...)
		usesLedger = true
	}
	if !usesLedger {
		return state, nil
	}
	set, err := state.Migrations.WithLocal(files)
	if err != nil {
		return nil, err
	}
	r.Migrations = set
	return r.LookAgain(ctx)
}

// folderHas returns the folder's migration of that version, unless the ledger shows that another was applied.
func folderHas(state *inspect.State, version int) (migration.Migration, bool) {
	folder := state.Migrations.Track(migration.Local)
	if version > len(folder) {
		return migration.Migration{}, false
	}
	m := folder[version-1]
	up, _ := slotsOf(version)
	same := m.Up.Name == state.Files[up].Name || m.Up.Checksum == state.Files[up].Checksum
	return m, same || !isKept(state, version)
}

// isKept reports whether the ledger has both files of the local migration that was applied as that version.
func isKept(state *inspect.State, version int) bool {
	up, down := slotsOf(version)
	applied := state.Log.FileOf(migration.Local, version)
	return applied != "" && state.Files[up].Name == applied && state.Files[down].Name != ""
}

func readKept(ctx context.Context, r *run.Runner, state *inspect.State, version int) ([]migration.File, error) {
	applied := state.Log.FileOf(migration.Local, version)
	if !isKept(state, version) {
		return nil, fmt.Errorf("the account is ahead of --dir: it applied %s, which is neither in the folder nor "+
			"kept in the ledger\nPut its two files back, from version control, and give their folder in --dir",
			cmp.Or(applied, fmt.Sprint("local version ", version)))
	}
	var files []migration.File
	up, down := slotsOf(version)
	for _, slot := range []ledger.Slot{up, down} {
		err := r.Read(ctx, func(s snowflake.Reader) error {
			file, err := state.Files.Read(ctx, s, state.Schema, slot)
			files = append(files, file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	r.Progress.Printf("Using the ledger's copy of %s", applied)
	return files, nil
}
