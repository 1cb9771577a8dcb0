package status

import (
	"context"
	"path/filepath"

	"histmig/internal/account/run"
	"histmig/internal/settings"
	"histmig/internal/terminal"
)

// StoredSettings is the account's settings, as a list and as a file that asks for them.
type StoredSettings struct {
	Settings []settings.Setting `json:"settings"`
	File     string             `json:"file"`
}

// ReadSettings writes nothing. dir is the folder of local migrations, or empty.
func ReadSettings(ctx context.Context, r *run.Runner, dir string) (*StoredSettings, error) {
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	if !state.Deployed() {
		r.Progress.Warnf("nothing is deployed in %s, so these are the defaults", r.Schema)
	}
	filed := chosen
	if err := state.Ahead(); err != nil {
		r.Progress.Warnf("up will refuse this file, because %v", err)
	} else {
		filed = chosen.Within(r.Migrations)
	}
	return &StoredSettings{Settings: chosen.List(), File: filed.AsFile(filepath.ToSlash(dir))}, nil
}

// Text is the file.
func (s *StoredSettings) Text() string { return terminal.Printable(s.File) }
