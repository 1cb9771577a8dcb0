package cli

import (
	"path/filepath"

	"histmig/internal/account/run"
	"histmig/internal/settings"
	"histmig/internal/terminal"
)

func settingsCommand() command {
	return command{
		name: "settings", group: groupLook,
		summary: "print the account's stored settings as a histmig.toml",
		description: `histmig settings > histmig.toml   start a file; up with it changes nothing
It writes nothing to the account and takes no lock.`,
		options: accountOptions(),
		run:     inSchema(runSettings),
	}
}

// storedSettings is the result of settings.
type storedSettings struct {
	Settings []settings.Setting `json:"settings"`
	File     string             `json:"file"`
}

func runSettings(in *invocation, r *run.Runner) (output, error) {
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	state, err := r.Look(in.ctx)
	if err != nil {
		return output{}, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return output{}, err
	}
	if !state.Deployed() {
		in.progress.Warnf("nothing is deployed in %s, so these are the defaults", r.Schema)
	}
	filed := chosen
	if err := state.Ahead(); err != nil {
		in.progress.Warnf("up will refuse this file, because %v", err)
	} else {
		filed = chosen.Within(r.Migrations)
	}
	result := &storedSettings{Settings: chosen.List(), File: filed.AsFile(filepath.ToSlash(in.text("dir")))}
	return present(result, nil, func(s *storedSettings) string { return terminal.Printable(s.File) })
}
