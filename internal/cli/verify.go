package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/command/verify"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

func verifyCommand() command {
	return command{
		name: "verify", group: groupLook, arguments: "[ARCHIVE...]",
		summary: "show whether the archives are complete and unchanged, day by day",
		description: "histmig verify                        " +
			`compare each archive with its view and its seals; exit 3 if a day differs
histmig verify login_history          only that archive
histmig verify --from 2026-03-01      only from that UTC day
histmig verify --fix                  copy what is missing, fill NULLs, and take over revised values
histmig verify --seal                 record the complete days, to check them after Snowflake forgets them
histmig verify --seal --write-head F  also save the end of the chain of seals, to keep where this role cannot write
histmig verify --head F               the audit: exit 3 unless every sealed day has its sealed values
histmig verify --export DIR --head F  the same for a downloaded export, with no account and no network

Without --fix and --seal it writes nothing and takes no lock. An erasure or an expiry after the head fails the audit
until the keeper of the head approves it: histmig verify --head F --write-head F --accept TEXT`,
		options: slices.Concat([]option{
			{name: "from", value: "DAY", usage: "the first UTC DAY to check, as 2026-03-01"},
			{name: "to", value: "DAY", usage: "the last UTC DAY to check"},
			{
				name: "loads-of", value: "DB.SCHEMA.TABLE",
				usage:   "also ask the COPY_HISTORY function for the loads of DB.SCHEMA.TABLE",
				repeats: true,
			},
			{name: "fix", usage: "copy the missing rows, and fill NULLs where the view has a value"},
			{name: "seal", usage: "record the count and digest of each complete day"},
			{name: "head", value: "FILE", usage: "audit the archives against the head saved in FILE"},
			{name: "write-head", value: "FILE", usage: "save the chain's head in FILE, unless the audit fails"},
			{name: "export", value: "DIR", usage: "check the downloaded export in DIR instead, with no account"},
			{
				name: "accept", value: "TEXT",
				usage: "the reason to seal changed or lost days as they are, or with --head to approve orders",
			},
			strictOption(),
		}, writingOptions(), accountOptions()),
		run: runVerify,
	}
}

func runVerify(in *invocation) (output, error) {
	if in.has("export") {
		return verifyExport(in)
	}
	return inSchema(verifySchema)(in)
}

func verifySchema(in *invocation, r *run.Runner) (output, error) {
	keeper := in.keeper()
	reason := parsed(&in.line, "accept", settings.ParseReason)
	request := in.verifyRequest(keeper, reason)
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	dryRun := r.DryRun
	r.DryRun = dryRun && request.Writes()
	result, err := verify.Run(in.ctx, r, request)
	if result == nil {
		return output{}, err
	}
	couldLook := err == nil
	err = errors.Join(asProblem(result.Tampering()), err)
	switch {
	case keeper.file == nil, err != nil:
	case dryRun:
		in.progress.Printf("A dry run does not write %s", keeper.file)
	case keeper.last() == nil, keeper.head != nil && request.IsWhole():
		err = keeper.file.save(in.progress, result, reason)
	default: // this check did not look at all that a new head would cover
		err = keeper.approve(in, r, reason, func(link chain.Link) bool {
			isAcceptedAgain := link.Kind == chain.Seal && link.Reason == reason
			return result.Added(link) || isAcceptedAgain || request.Approves != nil
		})
	}
	if couldLook && !result.DryRun {
		err = errors.Join(err, asProblem(result.Incompleteness()))
	}
	return present(result, err, (*verify.Result).Text)
}

func asProblem(err error) error {
	if err == nil {
		return nil
	}
	return problem{err}
}

func (l *line) verifyRequest(k keeper, reason string) verify.Request {
	request := verify.Request{
		From: parsed(l, "from", parseDay),
		To:   parsed(l, "to", parseDay),
		Fix:  l.on("fix"),
		Seal: l.on("seal"),
		Head: k.head,
	}
	if !request.To.IsZero() && request.To.Before(request.From) {
		l.failf("--to is before --from\nSwap them")
	}
	switch {
	case reason == "":
	case k.head != nil && k.file != nil:
		request.Approves = func(chain.Link) bool { return true }
	case k.head == nil && request.Seal && !request.From.IsZero() && !request.To.IsZero():
		request.Accept = reason
	default:
		l.failf("--accept needs --seal, --from and --to, and no --head, to seal changed or lost days as they are\n" +
			"To approve what was ordered since a head, give it --head FILE and --write-head FILE")
	}
	// An archive may be known from the chain alone, so its name is checked later.
	for _, text := range l.context.Args().Slice() {
		name, err := sqltext.ParseIdent(text)
		if err != nil {
			l.failf("the argument ARCHIVE: %w", err)
		}
		request.Archives = append(request.Archives, name)
	}
	tables, _ := l.given("loads-of")
	for _, text := range tables {
		table, err := sqltext.ParseObject(text)
		if err != nil {
			l.failf("--loads-of: %w", err)
		}
		request.LoadsOf = append(request.LoadsOf, table)
	}
	return request
}

func parseDay(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.Year() < 1970 {
		return day, fmt.Errorf("%q is not a day: write it as 2026-03-01", text)
	}
	return day, nil
}
