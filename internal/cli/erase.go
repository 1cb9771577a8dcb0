package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"histmig/internal/account/run"
	"histmig/internal/command/forget"
	"histmig/internal/migration"
)

func eraseCommand() command {
	return command{
		name: "erase", group: groupCustody,
		summary: "overwrite a person's or a query's personal values, in every archive",
		description: `histmig erase --user jane --reason 'request 4711' --dry-run
histmig erase --user jane --reason 'request 4711' --drop-data --head head.json --write-head head.json
histmig erase --query 01b2c3d4-... --reason 'held a password' --drop-data --yes

The rows stay, with [erased] in their names, addresses and query text. The order also holds for rows that come
later. It prints a receipt, which says where the values may still be found.
The audit fails until the keeper of the head approves the order, as --write-head does.`,
		options: slices.Concat([]option{
			{
				name: "user", value: "NAME",
				usage: "erase the rows of the user NAME, in any letter case; SNOWFLAKE_USER says who signs in",
			},
			{name: "user-id", value: "N", usage: "if several people have had the name, choose the one with USER_ID N"},
			{name: "query", value: "ID", usage: "erase the rows of the query with that ID"},
		}, orderOptions(), writingOptions(), withoutUser(accountOptions())),
		run: runErase,
	}
}

func withoutUser(options []option) []option {
	return slices.DeleteFunc(options, func(o option) bool { return o.name == "user" })
}

func runErase(in *invocation) (output, error) {
	whom := forget.Whom{
		User:  parsed(&in.line, "user", parseErased),
		Query: parsed(&in.line, "query", parseErased),
	}
	whom.UserID = parsed(&in.line, "user-id", parseUserID)
	// Here --user is not who signs in. The key in the settings file still is.
	signsIn, _ := optionNamed(accountOptions(), "user")
	signsIn.noFlag = true
	in.options = append(withoutUser(in.options), signsIn)
	return inSchema(func(in *invocation, r *run.Runner) (output, error) { return eraseIn(in, r, whom) })(in)
}

func eraseIn(in *invocation, r *run.Runner, whom forget.Whom) (output, error) {
	if (whom.User == "") == (whom.Query == "") {
		in.failf("erase needs one of --user NAME and --query ID\nTo erase several, run it once for each")
	}
	if whom.UserID != nil && whom.User == "" {
		in.failf("--user-id chooses among the people who have had a name\nGive that name with --user")
	}
	order := in.order(r.DryRun)
	if whom.Mentions(order.Reason) {
		in.failf("--reason holds the name, and the reason is kept for good\nGive a ticket's number instead")
	}
	return in.giveOrder(r, order, func(order forget.Order) (*forget.Receipt, error) {
		return forget.Erase(in.ctx, r, whom, order)
	})
}

func parseUserID(text string) (*int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 0 {
		return nil, fmt.Errorf("%q is not a USER_ID: give the number that erase or USERS shows", text)
	}
	return &id, nil
}

func parseErased(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case strings.Trim(text, `"`) == "":
		return "", errors.New("it is empty; is a shell variable empty?")
	case !utf8.ValidString(text) || utf8.RuneCountInString(text) > 255:
		return "", errors.New("give at most 255 characters of UTF-8 text")
	case strings.EqualFold(strings.Trim(text, `"`), migration.Erased):
		return "", errors.New("that is the marker of rows that are erased already")
	}
	return text, nil
}
