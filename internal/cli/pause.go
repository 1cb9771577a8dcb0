package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/run"
	"histmig/internal/command/deploy"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

func pauseCommand() command {
	return command{
		name: "pause", group: groupDeploy, arguments: "[ARCHIVE...]",
		summary: "suspend archives for a while, and record why",
		description: `histmig pause --reason 'moving warehouses'              all of them, for 7 days
histmig pause query_history --reason 'cost' --for 30d   one
Until then up leaves them suspended. Afterwards status --check fails, and up starts them. No row is lost.`,
		options: slices.Concat([]option{
			{name: "reason", value: "TEXT", usage: "the TEXT that status and up will show; required"},
			{name: "for", value: "TIME", usage: "the TIME until the pause runs out, 300d at most", fallback: "7d"},
		}, writingOptions(), accountOptions()),
		run: inSchema(runPause),
	}
}

func resumeCommand() command {
	return command{
		name: "resume", group: groupDeploy, arguments: "[ARCHIVE...]",
		summary: "end a pause: catch up, and start the tasks",
		description: `histmig resume                 all of them
histmig resume query_history   one`,
		options: append(writingOptions(), accountOptions()...),
		run:     inSchema(runResume),
	}
}

func runPause(in *invocation, r *run.Runner) (output, error) {
	reason := parsed(&in.line, "reason", settings.ParseReason)
	length := in.duration("for", time.Minute, deploy.LongestPause)
	if !in.has("reason") {
		in.failf("pause needs --reason, so that whoever finds the task suspended knows why")
	}
	names, err := in.archiveArguments(r.Migrations)
	if err != nil {
		return output{}, err
	}
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := deploy.Pause(in.ctx, r, deploy.PauseRequest{Archives: names, Reason: reason, Length: length})
	return present(result, err, (*deploy.Result).Text)
}

func runResume(in *invocation, r *run.Runner) (output, error) {
	names, err := in.archiveArguments(r.Migrations)
	if err != nil {
		return output{}, err
	}
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := deploy.Resume(in.ctx, r, names)
	return present(result, err, (*deploy.Result).Text)
}

// archiveArguments reads the arguments of a command that takes archives.
func (in *invocation) archiveArguments(set *migration.Set) ([]sqltext.Ident, error) {
	names, err := settings.ParseNames(strings.Join(in.context.Args().Slice(), ","))
	if err != nil {
		return nil, err
	}
	if in.context.Args().Present() && len(names) == 0 {
		return nil, errors.New("the archive's name is empty; is a shell variable empty?")
	}
	for _, name := range names {
		if err := set.CheckArchive(name); err != nil {
			return nil, err
		}
	}
	return names, nil
}
