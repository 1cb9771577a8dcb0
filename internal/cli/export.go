package cli

import (
	"errors"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/command/export"
)

func stageOption(usage string) option {
	return option{name: "stage", value: "STAGE", usage: usage, variable: true}
}

func exportCommand() command {
	return command{
		name: "export", group: groupCustody,
		summary: "write the sealed days to a stage, as Parquet",
		description: `histmig export --stage AUDIT.PUBLIC.VAULT/prod    each sealed day that it lacks, and the chain

It never overwrites or removes a file. Check a downloaded copy with: histmig verify --export DIR`,
		options: slices.Concat([]option{
			stageOption("the STAGE to write to, as DB.SCHEMA.STAGE[/PATH]; required"),
		}, lockOptions(), accountOptions()),
		run: inSchema(runExport),
	}
}

func restoreCommand() command {
	return command{
		name: "restore", group: groupCustody,
		summary: "bring an export into a schema",
		description: `histmig restore --stage AUDIT.PUBLIC.VAULT/prod --head head.json   add what the archives lack
histmig restore --stage AUDIT.PUBLIC.VAULT/eu --schema EU           another account's, in a schema of its own

It loads only days that match their seals, and can be repeated as the export grows.
In an empty schema it creates the tables, and starts no task.`,
		options: slices.Concat([]option{
			stageOption("the STAGE that export wrote to, as DB.SCHEMA.STAGE[/PATH]; required"),
			{name: "head", value: "FILE", usage: "refuse an export whose chain does not have the head saved in FILE"},
		}, lockOptions(), accountOptions()),
		run: inSchema(runRestore),
	}
}

func runExport(in *invocation, r *run.Runner) (output, error) {
	stage := in.stage()
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	return presentTransfer(export.Export(in.ctx, r, stage))
}

func runRestore(in *invocation, r *run.Runner) (output, error) {
	head := in.head()
	stage := in.stage()
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	return presentTransfer(export.Restore(in.ctx, r, stage, head, in.asked))
}

func (in *invocation) stage() export.Stage {
	if !in.has("stage") {
		in.failf("%s needs a stage\nGive --stage DB.SCHEMA.STAGE[/PATH], or set stage in %s", in.command, defaultFile)
	}
	return parsed(&in.line, "stage", export.ParseStage)
}

func presentTransfer(result *export.Result, err error) (output, error) {
	if errors.As(err, new(export.Problem)) {
		err = problem{err}
	}
	return present(result, err, (*export.Result).Text)
}
