package cli

import (
	"errors"
	"slices"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/command/deploy"
	"histmig/internal/migration"
)

func downCommand() command {
	return command{
		name: "down", group: groupDeploy, arguments: "[N]",
		summary: "roll migrations back, keeping what was copied",
		description: `histmig down                             the migration that was applied last
histmig down --local                     the last local one
histmig down --to 4                      back to version 4; safe to run again
histmig down --all                       drop the tasks and keep the tables
histmig down --all --drop-data --yes     destroy the archives too

Without --drop-data it stops the copying, and prints the statements that would drop what it kept.
It takes the settings that up takes.`,
		options: slices.Concat([]option{
			{name: "to", value: "V", usage: "stop at version V"},
			{name: "all", usage: "roll back every track in the binary, or all of the one that is named"},
			{name: "drop-data", usage: "also drop tables and columns; what is over a year old cannot be had again"},
			{name: "yes", usage: "do not ask before dropping data; needs --to or --all"},
			noStartOption(),
		}, trackOptions(), writingOptions(), settingOptions(), accountOptions()),
		run: inSchema(runDown),
	}
}

func runDown(in *invocation, r *run.Runner) (output, error) {
	request := in.request(r)
	request.Down = true
	request.All = in.on("all")
	request.DropData = in.on("drop-data")
	request.Yes = in.on("yes")
	request.Confirm = in.confirmDrop
	switch {
	case request.All && (request.To != nil || request.Count > 0):
		in.failf("--all contradicts N and --to\nGive one of them")
	case request.All:
		request.To = new(0)
	case request.To == nil:
		request.Count = max(request.Count, 1)
		request.AnyTrack = in.takesAnyTrack()
	}
	if request.Yes && request.To == nil {
		in.failf("--yes needs --to or --all, because a retried job would roll back further each time\n" +
			"See the version with: histmig status")
	}
	if request.DropData && !r.DryRun && !request.Yes && in.process.Ask == nil {
		in.failf("--drop-data asks first, and there is no terminal\n" +
			"See what it drops with --dry-run, then add --yes, with --to V or --all")
	}
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := deploy.Run(in.ctx, r, request)
	return present(result, err, (*deploy.Result).Text)
}

// undoesLocal reports whether the command is a down that may come to a local migration.
func (in *invocation) undoesLocal() bool {
	isLocal := in.on("local") || strings.EqualFold(in.text("track"), string(migration.Local))
	return in.command == "down" && (isLocal || in.takesAnyTrack())
}

func (l *line) takesAnyTrack() bool {
	return !l.has("to") && !l.on("all") && !l.has("track") && !l.on("local")
}

func (in *invocation) confirmDrop(statements []string) error {
	in.progress.Printf("This destroys history. What Snowflake has forgotten cannot be copied again.\n  %s",
		strings.Join(statements, "\n  "))
	if in.on("yes") {
		return nil
	}
	answer, err := in.process.Ask(in.ctx, "Type yes to go on: ", false)
	if err != nil || !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return errors.New("not confirmed, so nothing was changed\n" +
			"To roll back and keep the data, leave out --drop-data")
	}
	return nil
}
