package cli

import (
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/command/adopt"
)

func adoptCommand() command {
	return command{
		name: "adopt", group: groupDeploy,
		summary: "take over a hand-made archive, and keep its rows",
		description: `histmig adopt --dry-run                   print the SQL, and write nothing
histmig adopt --error-integration ALERTS  all of it; safe to run again

It saves and drops the old BACKUP_ tasks, renames each old table to NAME_BEFORE_HISTMIG, does what up does,
and adds the old rows that Snowflake no longer has. The old tables are never changed or dropped.
It takes the settings that up takes.`,
		options: slices.Concat(writingOptions(), settingOptions(), accountOptions()),
		run:     inSchema(runAdopt),
	}
}

func runAdopt(in *invocation, r *run.Runner) (output, error) {
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := adopt.Run(in.ctx, r, in.asked)
	return present(result, err, (*adopt.Result).Text)
}
