package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/command/forget"
	"histmig/internal/days"
)

func expireCommand() command {
	return command{
		name: "expire", group: groupCustody,
		summary: "delete the days that need no longer be kept",
		description: `histmig expire --keep 7y --reason 'retention policy' --dry-run
histmig expire --keep 7y --reason 'retention policy' --drop-data
histmig expire --before 2020-01-01 --reason 'retention policy' --drop-data --yes

It deletes whole UTC days, and none that Snowflake still has. Their seals stay, and the audit goes on passing.`,
		options: slices.Concat([]option{
			{name: "keep", value: "TIME", usage: "keep that much TIME, in years, months or days: 7y, 18mo, 400d"},
			{name: "before", value: "DAY", usage: "delete the days before that UTC DAY, as 2020-01-01"},
		}, orderOptions(), lockOptions(), accountOptions()),
		run: runExpire,
	}
}

func runExpire(in *invocation) (output, error) {
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	cut, before := parsed(&in.line, "keep", parseKeep), parsed(&in.line, "before", parseDay)
	if in.has("keep") == in.has("before") {
		in.failf("expire needs one of --keep TIME and --before DAY\nFor example: --keep 7y")
	} else if in.has("before") {
		cut = func(time.Time) days.Date { return days.DateOf(before) }
	}
	order := in.order(t.DryRun)
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	receipt, err := forget.Expire(in.ctx, t, cut, order)
	return present(receipt, err, receiptText)
}

var keptTime = regexp.MustCompile(`^([0-9]{1,5})(y|mo|d)$`)

// parseKeep counts by the calendar. Where the earlier month lacks the day, it keeps more and never less.
func parseKeep(text string) (func(now time.Time) days.Date, error) {
	match := keptTime.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return nil, fmt.Errorf("%q is not a time to keep: write a whole number and y, mo or d, as in 7y, 18mo or 400d", text)
	}
	n, _ := strconv.Atoi(match[1])
	return func(now time.Time) days.Date {
		if match[2] == "d" {
			return days.DateOf(now) - days.Date(n)
		}
		then := now.AddDate(0, -n*map[string]int{"y": 12, "mo": 1}[match[2]], 0)
		if then.Day() != now.Day() {
			then = then.AddDate(0, 0, -then.Day())
		}
		return max(days.DateOf(then), 1)
	}, nil
}
