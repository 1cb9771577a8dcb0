package cli

import (
	"histmig/internal/account/run"
	"histmig/internal/command/scaffold"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

func newCommand() command {
	return command{
		name: "new", group: groupSetUp, arguments: "NAME",
		summary: "write the next pair of migration files into --dir",
		description: `histmig new credentials --dir local --from-view CREDENTIALS  archive one more view
histmig new new_columns --dir local --from-drift             add the columns that the views have gained
histmig new my_change --dir local                            an empty pair; does not connect

--from-view tries the key and the time on the view's rows, and writes nothing if a row would be lost.`,
		options: append([]option{
			{name: "from-view", value: "VIEW", usage: "archive the VIEW of ACCOUNT_USAGE, or any DB.SCHEMA.VIEW"},
			{name: "mode", value: "MODE", usage: "with --from-view, the MODE: append, revise or snapshot"},
			{name: "key", value: "COLUMNS", usage: "with --from-view, the COLUMNS that tell rows apart", repeats: true},
			{name: "time", value: "COLUMN", usage: "with --from-view, the COLUMN that dates a row"},
			{name: "from-drift", usage: "fill the files in from the account's views"},
		}, accountOptions()...),
		shows: []string{"dir"},
		run:   runNew,
	}
}

func runNew(in *invocation) (output, error) {
	to, err := in.newPair()
	if err != nil {
		return output{}, err
	}
	request := in.viewRequest()
	fromDrift := in.on("from-drift")
	if in.err != nil || !fromDrift && !in.has("from-view") {
		if err := in.settle(); err != nil {
			return output{}, err
		}
		result, err := scaffold.Blank(to)
		return present(result, err, (*scaffold.Result).Text)
	}
	r, err := in.logInWith(to.Folder.Set)
	if err != nil {
		return output{}, err
	}
	if fromDrift {
		result, err := scaffold.FromDrift(in.ctx, r, to)
		return present(result, err, (*scaffold.Result).Text)
	}
	result, err := scaffold.FromView(in.ctx, r, to, request)
	return present(result, err, (*scaffold.Result).Text)
}

func (in *invocation) newPair() (to scaffold.Target, err error) {
	to.Name, err = migration.CleanName(in.context.Args().First())
	if err != nil {
		return to, err
	}
	dir := in.text("dir")
	if dir == "" {
		in.failf("new needs --dir, the folder to write in")
		return to, in.settle()
	}
	to.Folder, err = migration.OpenFolder(migrations.Files, dir)
	return to, err
}

func (in *invocation) viewRequest() scaffold.Request {
	request := scaffold.Request{
		View: parsed(&in.line, "from-view", scaffold.ParseView),
		Mode: parsed(&in.line, "mode", migration.ParseMode),
		Key:  parsed(&in.line, "key", migration.ParseNames),
		Time: parsed(&in.line, "time", sqltext.ParseIdent),
	}
	switch {
	case !in.has("from-view") && (in.has("mode") || in.has("key") || in.has("time")):
		in.failf("--mode, --key and --time describe a new archive\nName its view with --from-view")
	case in.has("from-view") && in.on("from-drift"):
		in.failf("--from-view and --from-drift each write a pair\nRun new once for each")
	case request.Mode == migration.Snapshot && request.Time != "":
		in.failf("a snapshot's rows are dated by the run that sees them\nLeave out --time, or choose another mode")
	}
	return request
}

// logInWith is the prologue of new, whose folder need not exist yet.
func (in *invocation) logInWith(set *migration.Set) (*run.Runner, error) {
	r, err := in.newRunner(set)
	if err != nil {
		return nil, err
	}
	return r, in.logIn(r)
}
