package cli

import (
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/command/deploy"
)

func sqlCommand() command {
	return command{
		name: "sql", group: groupSetUp,
		summary: "print the SQL of a first install, without connecting",
		description: `histmig sql --database AUDIT --schema HISTORY --warehouse ARCHIVE_WH > install.sql

The script stops by itself over a deployed schema. There, use up --dry-run, which looks.
After the script has run, histmig up checks the tasks and finds nothing else to do.`,
		options: slices.Concat([]option{
			{name: "to", value: "V", usage: "stop at version V"},
			noStartOption(),
		}, trackOptions(), settingOptions(), accountOptions()),
		shows: []string{groupSettings, "database", "schema", "warehouse"},
		run:   inSchema(runSQL),
	}
}

func runSQL(in *invocation, r *run.Runner) (output, error) {
	request := in.request(r)
	warehouse := in.warehouse()
	if err := in.settle(); err != nil {
		return output{}, err
	}
	result, err := deploy.Install(in.ctx, r, request, warehouse)
	return present(result, err, (*deploy.Result).Text)
}
