package export

import (
	"context"
	"path"
	"strconv"

	"histmig/internal/account/run"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// unload is a batch on its way out.
type unload struct {
	batch
	folder string
	prefix string // of its files' names
	files  []manifest.File
}

// planUnloads writes all of a part again once any of it is outdated. Then its files are needed no more, and whoever
// must remove erased values from the bucket can.
func (t *transfer) planUnloads(name sqltext.Ident) []*unload {
	table := t.table(name)
	prefix := manifest.FilePrefix(t.stored.Head().Hash)
	var unloads []*unload
	for _, seal := range t.seals[name].WithRows() {
		part := t.survey.Copy(name, seal.Date)
		exported := t.survey.IsWhole(part)
		switch {
		case exported && (table.Columns == nil || !t.survey.IsOutdated(part)):
			continue
		case table.Columns == nil:
			t.addFault(name, seal.Date, "not exported, since its table is gone or has no migration here",
				"Give the --dir that made it. To see if it was dropped on purpose, run: "+t.state.Suggest("verify"))
			continue
		}
		folder := manifest.FolderOf(name, seal.Date)
		if len(unloads) == 0 || unloads[len(unloads)-1].folder != folder {
			unloads = append(unloads, &unload{batch: batch{table: table}, folder: folder, prefix: prefix})
		}
		last := unloads[len(unloads)-1]
		last.days = append(last.days, manifest.DaySum{Date: seal.Date, Sum: seal.Sum})
	}
	return unloads
}

// write sets the days' rows aside, and has Snowflake write those that match their seals.
func (u *unload) write(ctx context.Context, r *run.Runner, to Stage) error {
	if err := digest.Check(u.table.Name, u.table.Columns); err != nil {
		return err
	}
	r.Note("Writing %s to %s", terminal.Plural(u.days.Rows(), "row"), u.folder)
	if err := r.Exec(ctx, run.Statement{SQL: setAsideSQL(u.table, u.days.Dates())}); err != nil {
		return err
	}
	if err := u.dropMismatched(ctx, r); err != nil || len(u.days) == 0 {
		return err
	}
	copyOut := unloadSQL(u.table, u.days.Dates(), to.at(u.folder+u.prefix))
	err := r.ExecRows(ctx, run.Statement{SQL: copyOut}, u.addFile)
	if err != nil || r.DryRun {
		return err
	}
	return u.part().Check()
}

func (u *unload) addFile(written snowflake.Record) error {
	rows, err := strconv.ParseInt(written.Text("ROW_COUNT"), 10, 64)
	u.files = append(u.files, manifest.File{Path: u.folder + path.Base(written.Text("FILE_NAME")), Rows: rows})
	return err
}

func (u *unload) part() *manifest.Part {
	part := &manifest.Part{Archive: u.table.Name.Name, Days: u.days, Files: u.files}
	for _, c := range u.table.Columns {
		part.Columns = append(part.Columns, manifest.ColumnOf(c))
	}
	return part
}
