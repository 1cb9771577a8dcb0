package cli

import (
	"errors"
	"strings"

	"histmig/internal/command/forget"
	"histmig/internal/settings"
)

func orderOptions() []option {
	return []option{
		{
			name: "reason", value: "TEXT",
			usage: "the TEXT that the chain keeps for good, such as a ticket's number; required",
		},
		{name: "drop-data", usage: "say that data is to be destroyed; required"},
		{name: "yes", usage: "do not ask first"},
	}
}

// order reads the flags that erase and expire share.
func (in *invocation) order(dryRun bool) forget.Order {
	const preview = "See what it would do with --dry-run"
	reason := parsed(&in.line, "reason", settings.ParseReason)
	yes := in.on("yes")
	dropData := in.on("drop-data")
	switch {
	case !in.has("reason"):
		in.failf("%s needs --reason, which the chain keeps for an auditor\nAdd --reason TEXT", in.command)
	case dryRun:
	case !dropData:
		in.failf("%s destroys data that cannot be had again, so it needs --drop-data\n%s", in.command, preview)
	case !yes && in.process.Ask == nil:
		in.failf("%s asks first, and there is no terminal\n%s, then add --yes", in.command, preview)
	}
	confirm := func(receipt *forget.Receipt) error {
		if dryRun || !yes {
			in.progress.Printf("%s", receipt.Warning())
		}
		if dryRun || yes {
			return nil
		}
		return in.askToDestroy()
	}
	return forget.Order{Reason: reason, Asked: in.asked, Confirm: confirm}
}

func (in *invocation) askToDestroy() error {
	answer, err := in.process.Ask(in.ctx, "Type yes to go on: ", false)
	if err != nil || !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return errors.New("not confirmed, so nothing was destroyed")
	}
	return nil
}
