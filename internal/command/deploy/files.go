package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// unkeptFiles returns the files of the local migrations up to the plan's end that the ledger does not keep yet.
func (p *Plan) unkeptFiles() map[ledger.Slot]migration.File {
	files := map[ledger.Slot]migration.File{}
	if p.request.Down || p.request.Only != nil {
		return files
	}
	for _, m := range p.seen.Migrations.Track(migration.Local)[:p.To[migration.Local]] {
		for direction, file := range map[ledger.Action]migration.File{ledger.Up: m.Up, ledger.Down: m.Down} {
			if slot := (ledger.Slot{Version: m.Version, Direction: direction}); p.seen.Files[slot] != (ledger.StoredFile{Name: file.Name, Checksum: file.Checksum}) {
				files[slot] = file
			}
		}
	}
	return files
}

// keepFiles comes before the files run, so that one that fails halfway can be undone too.
func (p *Plan) keepFiles(st ledger.Statements) []action.Action {
	files := p.unkeptFiles()
	var actions []action.Action
	if len(files) > 0 && !p.seen.Relations.Has(ledger.FilesTable) {
		actions = append(actions, action.Create{st.CreateFiles()})
	}
	for _, slot := range slices.SortedFunc(maps.Keys(files), func(a, b ledger.Slot) int { return cmp.Compare(files[a].Name, files[b].Name) }) {
		actions = append(actions, action.Comment("A copy of "+files[slot].Name+", for a rollback after the file is gone"))
		for _, statement := range st.StoreFile(slot, files[slot]) {
			actions = append(actions, action.SQL{Text: statement, Guarded: true, Failure: "cannot keep a copy of " + files[slot].Name})
		}
	}
	return actions
}

// withKeptFiles returns the migrations with the ledger's copy of each applied local one that the folder lacks, or has
// another in the place of. It returns nil if there is no such migration.
func withKeptFiles(ctx context.Context, w action.Writer, s *inspect.State) (*migration.Set, error) {
	var files []migration.File
	folder, restored := s.Migrations.Track(migration.Local), false
	err := w.Account.With(ctx, func(session *snowflake.Session) error {
		for version := 1; version <= s.Log.Touched()[migration.Local]; version++ {
			up, down := ledger.Slot{Version: version, Direction: ledger.Up}, ledger.Slot{Version: version, Direction: ledger.Down}
			applied := s.Log.FileOf(migration.Local, version)
			kept := applied != "" && s.Files[up].Name == applied && s.Files[down].Name != ""
			switch {
			case version <= len(folder) && (!kept || folder[version-1].Up.Name == applied || folder[version-1].Up.Checksum == s.Files[up].Checksum):
				files = append(files, folder[version-1].Up, folder[version-1].Down)
				continue
			case !kept:
				return fmt.Errorf("the account is ahead of --dir: it applied %s, which is neither in the folder nor kept in the ledger\n"+
					"Put its two files back, from version control, and give their folder in --dir", cmp.Or(applied, fmt.Sprint("local version ", version)))
			}
			for _, slot := range []ledger.Slot{up, down} {
				file, err := s.Files.Read(ctx, session, s.Schema, slot)
				if err != nil {
					return err
				}
				files, restored = append(files, file), true
			}
			w.Progress.Printf("Using the ledger's copy of %s", applied)
		}
		return nil
	})
	if err != nil || !restored {
		return nil, err
	}
	return s.Migrations.WithLocal(files)
}
