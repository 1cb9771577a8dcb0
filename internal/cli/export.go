package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/audit/manifest"
	"histmig/internal/command/export"
	"histmig/internal/terminal"
)

func stageOption(usage string) option {
	return option{name: "stage", value: "STAGE", usage: usage, variable: true}
}

func exportCommand() command {
	return command{
		name: "export", group: groupCustody,
		summary: "write the sealed days to a stage, as Parquet",
		description: `histmig export --stage AUDIT.PUBLIC.VAULT/prod    each sealed day that is not there yet, and the chain

It never overwrites or removes a file. Check a downloaded copy with: histmig verify --export DIR`,
		options: slices.Concat([]option{stageOption("the STAGE to write to, as DB.SCHEMA.STAGE[/PATH]; required")}, lockOptions(), accountOptions()),
		run: func(in *invocation) (output, error) {
			return in.onStage("Exported", func(w action.Writer, stage export.Stage) (*export.Result, error) {
				return export.Export(in.ctx, w, stage)
			})
		},
	}
}

func restoreCommand() command {
	return command{
		name: "restore", group: groupCustody,
		summary: "add the rows of an export that the archives lack",
		description: `histmig up && histmig restore --stage AUDIT.PUBLIC.VAULT/prod --head head.json

It loads only days that match their seals, and changes no row. In a new account, run it before the first verify --seal.`,
		options: slices.Concat([]option{
			stageOption("the STAGE that export wrote to, as DB.SCHEMA.STAGE[/PATH]; required"),
			{name: "head", value: "FILE", usage: "refuse an export whose chain does not have the head saved in FILE"},
		}, lockOptions(), accountOptions()),
		run: func(in *invocation) (output, error) {
			head := in.head()
			return in.onStage("Restored", func(w action.Writer, stage export.Stage) (*export.Result, error) {
				return export.Restore(in.ctx, w, stage, head)
			})
		},
	}
}

func (in *invocation) onStage(done string, run func(action.Writer, export.Stage) (*export.Result, error)) (output, error) {
	stage := parsed(&in.line, "stage", export.ParseStage)
	if !in.has("stage") {
		in.failf("%s needs a stage\nGive --stage DB.SCHEMA.STAGE[/PATH], or set stage in %s", in.command, defaultFile)
	}
	t, err := in.target()
	if err = cmp.Or(in.err, err); err == nil {
		err = in.connect(&t)
	}
	if err != nil {
		return output{}, err
	}
	result, err := run(t, stage)
	if errors.As(err, new(export.Refusal)) {
		err = problem{err}
	} else if result != nil {
		in.warnOfStrays(result.Stray)
		if err == nil && len(result.Faults) > 0 {
			err = faultsError(fmt.Sprintf("not every sealed day was %s", strings.ToLower(done)), result.Faults)
		}
	}
	return present(result, err, func(r *export.Result) string { return transferText(done, r, err == nil) })
}

func transferText(done string, r *export.Result, whole bool) string {
	if r.DryRun {
		return terminal.Printable(cmp.Or(r.SQL, "-- Nothing to write.\n"))
	}
	var rows [][]string
	for _, a := range r.Archives {
		rows = append(rows, []string{a.Name.String(), terminal.Count(int64(a.SealedDays)), terminal.Count(int64(a.Days)), terminal.Count(a.Rows), terminal.Count(int64(a.Files))})
	}
	text := terminal.Table([]string{"ARCHIVE", ">SEALED DAYS", ">DAYS " + strings.ToUpper(done), ">ROWS", ">FILES"}, rows) + "\n"
	if r.Rows > 0 {
		text += fmt.Sprintf("%s %s of %s, in %s.\n", done, terminal.Plural(r.Rows, "row"), terminal.Plural(r.Days, "day"), terminal.Plural(r.Files, "file"))
	} else if whole {
		text += done + " no row: none was missing.\n"
	}
	return text + faultsText(r.Faults) + replacedText(r.Replaced)
}

// mostNamed keeps a list of files or faults readable.
const mostNamed = 20

func someOf(items []string) string {
	text := ""
	for _, item := range items[:min(len(items), mostNamed)] {
		text += "\n  " + terminal.Inline(item)
	}
	if len(items) > mostNamed {
		text += fmt.Sprintf("\n  and %s more, which --json lists", terminal.Count(int64(len(items)-mostNamed)))
	}
	return text
}

func (in *invocation) warnOfStrays(stray []string) {
	if len(stray) > 0 {
		in.progress.Warnf("%s in no manifest, and not counted. An export that is stopped leaves such files, and they may be removed:%s",
			terminal.Plural(len(stray), "stray file"), someOf(stray))
	}
}

func replacedText(replaced []string) string {
	if len(replaced) == 0 {
		return ""
	}
	return "These files are no longer needed, and may be removed. Their days were exported again, or have expired:" + someOf(replaced) + "\n"
}

func faultsText(faults manifest.Faults) string {
	if len(faults) < 2 { // the error names the first
		return ""
	}
	var each []string
	for _, f := range faults {
		each = append(each, f.String())
	}
	return "Faults:" + someOf(each) + "\n"
}

func faultsError(summary string, faults manifest.Faults) error {
	var advice lines
	for _, f := range faults {
		advice.add(true, f.Advice)
	}
	more := ""
	if len(faults) > 1 {
		more = fmt.Sprintf("; and %d more", len(faults)-1)
	}
	return problemf("%s: %s%s\n%s", summary, terminal.Inline(faults[0].String()), more, strings.Join(advice, "\n"))
}
