package cli

import (
	"slices"
	"time"

	"histmig/internal/account/run"
	"histmig/internal/command/forget"
	"histmig/internal/days"
)

func expireCommand() command {
	return command{
		name: "expire", group: groupCustody,
		summary: "delete the days that need no longer be kept",
		description: `histmig expire --keep 7y --reason 'retention policy' --dry-run
histmig expire --keep 7y --reason 'retention policy' --drop-data --head head.json --write-head head.json
histmig expire --before 2020-01-01 --reason 'retention policy' --drop-data --yes

It deletes whole UTC days, and none that Snowflake still has. Their seals stay.
The audit fails until the keeper of the head approves the order, as --write-head does.`,
		options: slices.Concat([]option{
			{name: "keep", value: "TIME", usage: "keep that much TIME, in years, months or days: 7y, 18mo, 400d"},
			{name: "before", value: "DAY", usage: "delete the days before that UTC DAY, as 2020-01-01"},
		}, orderOptions(), lockOptions(), accountOptions()),
		run: inSchema(runExpire),
	}
}

func runExpire(in *invocation, r *run.Runner) (output, error) {
	cut := parsed(&in.line, "keep", forget.ParseKeep)
	before := parsed(&in.line, "before", parseDay)
	if in.has("keep") == in.has("before") {
		in.failf("expire needs one of --keep TIME and --before DAY\nFor example: --keep 7y")
	}
	if in.has("before") {
		cut = func(time.Time) days.Date { return days.DateOf(before) }
	}
	return in.giveOrder(r, in.order(r.DryRun), func(order forget.Order) (*forget.Receipt, error) {
		return forget.Expire(in.ctx, r, cut, order)
	})
}
