package cli

import (
	"errors"
	"slices"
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
histmig erase --user jane --reason 'request 4711' --drop-data
histmig erase --query 01b2c3d4-... --reason 'held a password' --drop-data --yes

The rows stay, with [erased] in their names, addresses and query text, and the audit goes on passing.
It prints a receipt, which says where the values may still be found.`,
		options: slices.Concat([]option{
			{
				name: "user", value: "NAME",
				usage: "erase the rows of the user NAME, in any letter case; sign in as another with SNOWFLAKE_USER",
			},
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
	in.options = withoutUser(in.options) // here --user is not who signs in
	return inSchema(func(in *invocation, r *run.Runner) (output, error) { return eraseIn(in, r, whom) })(in)
}

func eraseIn(in *invocation, r *run.Runner, whom forget.Whom) (output, error) {
	if (whom.User == "") == (whom.Query == "") {
		in.failf("erase needs one of --user NAME and --query ID\nTo erase several, run it once for each")
	}
	order := in.order(r.DryRun)
	if whom.Mentions(order.Reason) {
		in.failf("--reason holds the name, and the reason is kept for good\nGive a ticket's number instead")
	}
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	receipt, err := forget.Erase(in.ctx, r, whom, order)
	return present(receipt, err, (*forget.Receipt).Text)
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
