package cli

import (
	"errors"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/command/forget"
	"histmig/internal/settings"
)

func orderOptions() []option {
	return append([]option{
		{
			name: "reason", value: "TEXT",
			usage: "the TEXT that the chain keeps for good, such as a ticket's number; required",
		},
		{name: "drop-data", usage: "say that data is to be destroyed; required"},
		{name: "yes", usage: "do not ask first"},
	}, keeperOptions()...)
}

// giveOrder signs in, has give carry the order out, and saves a head that approves it if the flags ask for one.
func (in *invocation) giveOrder(
	r *run.Runner, order forget.Order, give func(forget.Order) (*forget.Receipt, error),
) (output, error) {
	keeper := in.keeper()
	if keeper.head != nil && keeper.file == nil {
		in.failf("%s takes --head only with --write-head, to approve the order\nGive both, or neither", in.command)
	}
	order.Head = keeper.last()
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	receipt, err := give(order)
	if errors.As(err, new(forget.Problem)) {
		err = problem{err}
	}
	if err == nil {
		err = errors.Join(keeper.approve(in, r, order.Reason, receipt.Covers), receipt.Incompleteness())
	}
	return present(receipt, err, (*forget.Receipt).Text)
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
	order := forget.Order{Reason: reason, Asked: in.asked}
	if !yes {
		order.Confirm = in.askToDestroy
	}
	return order
}

func (in *invocation) askToDestroy(receipt *forget.Receipt) error {
	in.progress.Printf("%s", receipt.Warning())
	answer, err := in.process.Ask(in.ctx, "Type yes to go on: ", false)
	if err != nil || !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return errors.New("not confirmed, so nothing was destroyed")
	}
	return nil
}
