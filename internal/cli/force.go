package cli

import (
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/command/deploy"
)

func forceCommand() command {
	return command{
		name: "force", group: groupRepair, arguments: "V",
		summary: "record version V as applied, running nothing",
		description: `histmig force 0                     have the next up replay every migration
histmig force 3 --local --dir DIR   accept the local files up to 3 as they are now

An interrupted migration needs no force: the next up or down replays it.`,
		options: slices.Concat(trackOptions(), lockOptions(), accountOptions()),
		run:     inSchema(runForce),
	}
}

func runForce(in *invocation, r *run.Runner) (output, error) {
	track := in.track(&r.Scope)
	version := in.argument("V", 0, len(r.Migrations.Track(track)))
	in.refuseDryRunVariable()
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	forced, err := deploy.Force(in.ctx, r, track, version)
	return present(forced, err, (*deploy.Forced).Text)
}
