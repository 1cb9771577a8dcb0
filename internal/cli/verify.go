package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/command/verify"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

func verifyCommand() command {
	return command{
		name: "verify", group: groupLook,
		summary: "show whether the archives are complete and unchanged, day by day",
		description: `histmig verify                        compare each archive with its view and its seals; exit 3 if a day differs
histmig verify --from 2026-03-01      only from that UTC day
histmig verify --fix                  copy what is missing, fill NULLs, and take over revised values
histmig verify --seal                 record the complete days, to check them after Snowflake forgets them
histmig verify --seal --write-head F  also save the end of the chain of seals, to keep where this role cannot write
histmig verify --head F               the audit: exit 3 unless every sealed day has its sealed values
histmig verify --export DIR --head F  the same for a downloaded export, with no account and no network

Without --fix and --seal it writes nothing and takes no lock.`,
		options: slices.Concat([]option{
			{name: "from", value: "DAY", usage: "the first UTC DAY to check, as 2026-03-01"},
			{name: "to", value: "DAY", usage: "the last UTC DAY to check"},
			{name: "loads-of", value: "DB.SCHEMA.TABLE", usage: "also ask the COPY_HISTORY function for the loads of DB.SCHEMA.TABLE", repeats: true},
			{name: "fix", usage: "copy the missing rows, and fill NULLs where the view has a value"},
			{name: "seal", usage: "record the count and digest of each complete day"},
			{name: "head", value: "FILE", usage: "audit the archives against the head saved in FILE"},
			{name: "write-head", value: "FILE", usage: "save the chain's head in FILE, unless the audit fails"},
			{name: "export", value: "DIR", usage: "check the downloaded export in DIR instead, with no account"},
			{name: "accept", value: "TEXT", usage: "with --seal, --from and --to: seal changed days as they are, with TEXT as the reason"},
			strictOption(),
		}, writingOptions(), accountOptions()),
		run: runVerify,
	}
}

func runVerify(in *invocation) (output, error) {
	if in.has("export") {
		return verifyExport(in)
	}
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	r := verify.Request{From: parsed(&in.line, "from", parseDay), To: parsed(&in.line, "to", parseDay), Fix: in.on("fix"), Seal: in.on("seal")}
	saves := !t.DryRun
	t.DryRun = t.DryRun && (r.Fix || r.Seal)
	if !r.To.IsZero() && r.To.Before(r.From) {
		in.failf("--to is before --from\nSwap them")
	}
	r.Head, r.Accept = in.head(), parsed(&in.line, "accept", settings.ParseReason)
	if r.Accept != "" && (!r.Seal || r.From.IsZero() || r.To.IsZero() || r.Head != nil) {
		in.failf("--accept needs --seal, --from and --to, and no --head: no earlier head passes afterwards\nName the days that verify shows as changed")
	}
	headFile := parsed(&in.line, "write-head", parseHeadFile)
	tables, _ := in.given("loads-of")
	for _, text := range tables {
		table, err := sqltext.ParseObject(text)
		if r.LoadsOf = append(r.LoadsOf, table); err != nil {
			in.failf("--loads-of: %w", err)
		}
	}
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	result, err := verify.Run(in.ctx, t, r)
	if result == nil || t.DryRun {
		return present(result, err, verifyText)
	}
	passed := result.Audit == nil || result.Audit.Passed
	if !passed {
		err = errors.Join(auditFailure(result, t.Suggest), err)
	}
	if headFile != nil && !saves {
		t.Progress.Printf("A dry run does not write %s", shellWord(headFile.path))
	} else if headFile != nil && passed && err == nil {
		if err = headFile.write(result); err == nil {
			t.Progress.Printf("Saved the head, entry %d, in %s. Keep it where the deploy role cannot write.", result.Head.Sequence, shellWord(headFile.path))
		}
	}
	if err == nil && !result.Complete {
		err = problemf("%s is not complete\n%s", t.Schema, verifyRemedy(result, t.Suggest("verify --fix")))
	}
	return present(result, err, verifyText)
}

func parseDay(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.Year() < 1970 {
		return day, fmt.Errorf("%q is not a day: write it as 2026-03-01", text)
	}
	return day, nil
}
