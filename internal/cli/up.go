package cli

import (
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/command/deploy"
	"histmig/internal/migration"
)

// mostSteps bounds a count of migrations. No track is that long.
const mostSteps = 100_000

func upCommand() command {
	return command{
		name: "up", group: groupDeploy, arguments: "[N]",
		summary: "apply the migrations, load the history, and start the tasks",
		description: `histmig up                          all of it; safe to run again, or twice at once
histmig up --dry-run                print the SQL instead
histmig up --schedule '0 3 * * *'   change a setting, which is then stored in the account
Each setting is also a key of histmig.toml, and a variable such as HISTMIG_TASK_TIMEOUT.

It succeeds only when each task is started and its latest run has succeeded.`,
		options: slices.Concat([]option{
			{name: "to", value: "V", usage: "stop at version V"},
			noStartOption(),
			{name: "from-env", value: "NAME", usage: "move an account that was deployed as [env.NAME] to --env"},
		}, trackOptions(), writingOptions(), settingOptions(), accountOptions()),
		shows: []string{groupSettings},
		run:   inSchema(runUp),
	}
}

func noStartOption() option {
	return option{
		name:     "no-start",
		usage:    "define the tasks, but load, execute and resume nothing",
		variable: true,
		oneRun:   true,
	}
}

func runUp(in *invocation, r *run.Runner) (output, error) {
	request := in.request(r)
	if request.Track != migration.Embedded && request.To == nil {
		in.failf("up applies every track that is on, so --local or --track only goes with --to\n" +
			"To turn a track on, give: --with NAME")
	}
	if in.has("from-env") && !in.has("env") {
		in.failf("--from-env moves the account to another environment\nName that one with --env")
	}
	in.warnOfPassingFlags()
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := deploy.Run(in.ctx, r, request)
	return present(result, err, (*deploy.Result).Text)
}

// request reads what up, down and sql have in common.
func (in *invocation) request(r *run.Runner) deploy.Request {
	request := deploy.Request{
		Track:     in.track(&r.Scope),
		Count:     in.argument("N", 1, mostSteps),
		NoStart:   in.on("no-start"),
		Overrides: in.asked,
	}
	last := len(r.Migrations.Track(request.Track))
	if in.undoesLocal() {
		last = mostSteps // the ledger may have files that the folder has lost
	}
	if in.has("to") {
		request.To = new(in.number("to", 0, last))
	}
	if request.To != nil && request.Count > 0 {
		in.failf("N and --to contradict each other\nGive one of them")
	}
	return request
}
