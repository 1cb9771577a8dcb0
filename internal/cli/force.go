package cli

import (
	"fmt"
	"slices"

	"histmig/internal/command/deploy"
	"histmig/internal/terminal"
)

func forceCommand() command {
	return command{
		name: "force", group: groupRepair, arguments: "V",
		summary: "record version V as applied, running nothing",
		description: `histmig force 0                     have the next up replay every migration
histmig force 3 --local --dir DIR   accept the local files up to 3 as they are now

An interrupted migration needs no force: the next up or down replays it.`,
		options: slices.Concat(trackOptions(), lockOptions(), accountOptions()),
		run:     runForce,
	}
}

func runForce(in *invocation) (output, error) {
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	track := in.track(&t)
	version := in.argument("V", 0, len(t.Migrations.Track(track)))
	in.refuseDryRunVariable()
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	forced, err := deploy.Force(in.ctx, t, track, version)
	return present(forced, err, func(f *deploy.Forced) string {
		if t.DryRun {
			return terminal.Printable(f.SQL)
		}
		return fmt.Sprintf("The %s track is recorded at version %d; it was at %d. No table or task was changed.\n", f.Track, f.To, f.From)
	})
}
