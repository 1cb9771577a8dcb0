package cli

import (
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
	"histmig/migrations"
)

func newCommand() command {
	fromDrift := option{name: "from-drift", usage: "fill the files in from the account's views"}
	return command{
		name: "new", group: groupSetUp, arguments: "NAME",
		summary: "write the next pair of migration files into --dir",
		description: `histmig new add_sessions --dir migrations              an empty pair; does not connect
histmig new new_columns --dir migrations --from-drift  add the columns that the account's views have gained`,
		options: append([]option{fromDrift}, accountOptions()...),
		shows:   []string{"dir"},
		run:     runNew,
	}
}

// written is the result of new.
type written struct {
	Files   []string      `json:"files"`
	Columns []addedColumn `json:"columns"`
}

type addedColumn struct {
	Archive sqltext.Ident `json:"archive"`
	Name    sqltext.Ident `json:"name"`
	Type    string        `json:"type"`
}

func runNew(in *invocation) (output, error) {
	name, err := migration.CleanName(in.context.Args().First())
	if err != nil {
		return output{}, err
	}
	dir := in.text("dir")
	if dir == "" {
		in.failf("new needs --dir, the folder to write in")
		return output{}, in.settle()
	}
	folder, err := migration.OpenFolder(migrations.Files, dir)
	if err != nil {
		return output{}, err
	}
	result := &written{Files: []string{}, Columns: []addedColumn{}}
	var additions []migration.Addition
	if in.on("from-drift") {
		additions, err = in.drift(folder.Set)
		if err != nil {
			return output{}, err
		}
		if len(additions) == 0 {
			return present(result, nil, writtenFilesText)
		}
	}
	if err := in.settle(); err != nil {
		return output{}, err
	}
	result.Files, err = folder.Write(name, additions)
	if err != nil {
		return output{}, err
	}
	for _, a := range additions {
		column := addedColumn{Archive: a.Archive, Name: a.Column.Name, Type: a.Column.Type.String()}
		result.Columns = append(result.Columns, column)
	}
	return present(result, nil, writtenFilesText)
}

func (in *invocation) drift(set *migration.Set) ([]migration.Addition, error) {
	t, err := in.targetWith(set)
	if err != nil {
		return nil, err
	}
	if err := in.connect(&t); err != nil {
		return nil, err
	}
	seen, err := t.Look(in.ctx)
	if err != nil {
		return nil, err
	}
	additions, warnings, err := seen.Additions()
	in.progress.WarnAll(warnings)
	return additions, err
}

func writtenFilesText(w *written) string {
	if len(w.Files) == 0 {
		return "Nothing to write: the migrations cover every column of the views.\n"
	}
	text := "Wrote " + strings.Join(w.Files, "\n  and ") + "\n"
	for _, c := range w.Columns {
		text += "  adds " + c.Archive.String() + "." + c.Name.String() + " " + c.Type + "\n"
	}
	return terminal.Printable(text)
}
