package cli

import (
	"histmig/internal/account/run"
	"histmig/internal/command/status"
)

func settingsCommand() command {
	return command{
		name: "settings", group: groupLook,
		summary: "print the account's stored settings as a histmig.toml",
		description: `histmig settings > histmig.toml   start a file; up with it changes no setting
It writes nothing to the account and takes no lock.`,
		options: accountOptions(),
		run:     inSchema(runSettings),
	}
}

func runSettings(in *invocation, r *run.Runner) (output, error) {
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := status.ReadSettings(in.ctx, r, in.text("dir"))
	return present(result, err, (*status.StoredSettings).Text)
}
