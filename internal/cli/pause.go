package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/command/deploy"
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
		run: func(in *invocation) (output, error) {
			reason, length := parsed(&in.line, "reason", settings.ParseReason), in.duration("for", time.Minute, deploy.LongestPause)
			if !in.has("reason") {
				in.failf("pause needs --reason, so that whoever finds the task suspended knows why")
			}
			return in.onArchives(func(w action.Writer, names []sqltext.Ident) (*deploy.Result, error) {
				return deploy.Pause(in.ctx, w, names, reason, length)
			})
		},
	}
}

func resumeCommand() command {
	return command{
		name: "resume", group: groupDeploy, arguments: "[ARCHIVE...]",
		summary: "end a pause: catch up, and start the tasks",
		description: `histmig resume                 all of them
histmig resume query_history   one`,
		options: append(writingOptions(), accountOptions()...),
		run: func(in *invocation) (output, error) {
			return in.onArchives(func(w action.Writer, names []sqltext.Ident) (*deploy.Result, error) {
				return deploy.Resume(in.ctx, w, names)
			})
		},
	}
}

// onArchives runs a command whose arguments are archives.
func (in *invocation) onArchives(run func(action.Writer, []sqltext.Ident) (*deploy.Result, error)) (output, error) {
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	names, err := settings.ParseNames(strings.Join(in.context.Args().Slice(), ","))
	for _, name := range names {
		err = cmp.Or(err, t.Migrations.CheckArchive(name))
	}
	if in.context.Args().Present() && len(names) == 0 {
		err = cmp.Or(err, errors.New("the archive's name is empty; is a shell variable empty?"))
	}
	if err != nil {
		return output{}, err
	}
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	result, err := run(t, names)
	return present(result, err, deployText)
}
