package export

import (
	"context"
	"fmt"
	"path"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const useOtherCopy = "Put the files back from another copy, and restore again"

// load is a batch on its way in.
type load struct {
	batch
	target *target
	part   *manifest.Part
	added  int64
}

// planLoads returns a load for each part that has a day which differs. A day that cannot be had is a fault.
func (t *transfer) planLoads(r *run.Runner, a *target) []*load {
	var loads []*load
	loadOf := map[*manifest.Part]*load{}
	for _, seal := range a.differing {
		part := t.survey.Copy(a.name(), seal.Date)
		day := manifest.DaySum{Date: seal.Date, Sum: seal.Sum}
		switch {
		case a.table.Columns == nil:
			t.addFault(a.name(), day.Date, "not restored, since the archive is not installed",
				"Run up with the --with and --dir that the exported schema had, and restore again")
		case t.survey.IsWhole(part):
			if loadOf[part] == nil {
				loadOf[part] = newLoad(a, part)
				loads = append(loads, loadOf[part])
			}
			loadOf[part].days = append(loadOf[part].days, day)
		case a.lacking(day) == 0:
			// It has its rows, so it needs no file.
		case part != nil:
			t.addFault(a.name(), day.Date, "not restored, since "+t.survey.Missing(part)[0]+" is missing", useOtherCopy)
		default:
			t.addFault(a.name(), day.Date, "not restored, since the export has no copy that matches the present seal",
				"A copy from before a later seal, erasure or expiry is never used. "+
					"Restore from a later export, or from Time Travel")
		}
	}
	if len(loads) > 0 {
		t.warnOfExcluded(r, a.name())
	}
	return loads
}

func (t *transfer) warnOfExcluded(r *run.Runner, archive sqltext.Ident) {
	chosen, _ := t.state.Settings() // damaged settings exclude nothing, and do not stop a restore
	for _, excluded := range chosen.Exclude {
		if excluded.Archive == archive {
			r.Progress.Warnf("%s.%s is excluded, but any sealed values of it are restored: the seals cover them",
				excluded.Archive, excluded.Column)
		}
	}
}

// newLoad takes the files' columns at the archive's present types, so the check is of just what would be added.
func newLoad(a *target, part *manifest.Part) *load {
	table := a.table
	table.Columns = nil
	for _, c := range a.table.Columns {
		exported := slices.ContainsFunc(part.Columns, func(e manifest.Column) bool { return e.Name == c.Name })
		if exported || c.Name == table.DatedBy || slices.Contains(a.key, c.Name) {
			table.Columns = append(table.Columns, c)
		}
	}
	return &load{batch: batch{table: table}, target: a, part: part}
}

// expected returns how many rows the load should add.
func (l *load) expected() int64 {
	var rows int64
	for _, day := range l.days {
		rows += l.target.lacking(day)
	}
	return rows
}

// add loads the part's files, and adds what the archive lacks of the days that match their seals.
func (l *load) add(ctx context.Context, r *run.Runner, from Stage) (err error) {
	r.Note("Reading %s from %s", terminal.Plural(l.days.Rows(), "row"), l.part.Folder())
	files := stagedLoad{
		columns: l.table.Columns,
		values:  listOf(l.table.Columns, ",\n    ", loaded),
		folder:  from.at(l.part.Folder()),
		format:  "PARQUET USE_LOGICAL_TYPE = TRUE",
	}
	for _, file := range l.part.Files {
		files.files = append(files.files, path.Base(file.Path))
	}
	if err := r.Exec(ctx, files.statements(r.Schema)...); err != nil {
		return err
	}
	if err := l.dropMismatched(ctx, r); err != nil || len(l.days) == 0 {
		return err
	}
	l.added, err = r.ExecCount(ctx, run.Statement{SQL: addMissingSQL(l.table, l.target.key, l.days.Dates())})
	return err
}

// countLoad adds a load that has ended with err to the result. Bad files are a fault of the export. Any other failure
// is returned.
func (t *transfer) countLoad(l *load, err error) error {
	name, folder := l.part.Archive, l.part.Folder()
	fault := manifest.Fault{
		Archive: name,
		Days:    l.mismatched,
		Cause:   "not restored, since the files in " + folder + " do not match the seal",
		Advice:  useOtherCopy,
	}
	switch {
	case snowflake.IsBadData(err):
		fault.Days = append(fault.Days, l.days.Dates()...)
		fault.Cause = fmt.Sprintf("not restored, since the files in %s cannot be loaded: %v", folder, err)
	case err != nil:
		return fmt.Errorf("cannot restore %s: %w%s", name, err, t.stage.accessAdvice(err))
	case t.result.DryRun:
		t.result.count(name, Total{Days: l.shortDays(), Rows: l.expected(), Files: len(l.part.Files)})
	case l.added > 0:
		t.result.count(name, Total{Days: max(l.shortDays(), 1), Rows: l.added, Files: len(l.part.Files)})
	}
	if fault.Days == nil {
		return nil
	}
	if unlike := l.unlikeColumns(); unlike != nil {
		fault.Cause = "not restored, since the archive lacks the exported column " + sqltext.JoinIdents(unlike, ", ") +
			", or has it with another type"
		fault.Advice = "Run up with the migrations that the exported schema had, and restore again"
	}
	t.result.Faults.Add(fault)
	return nil
}

// shortDays counts the load's days of which the archive had too few rows.
func (l *load) shortDays() int {
	count := 0
	for _, day := range l.days {
		if l.target.lacking(day) > 0 {
			count++
		}
	}
	return count
}

// unlikeColumns returns the exported columns that the archive lacks, or has with another type.
func (l *load) unlikeColumns() []sqltext.Ident {
	var unlike []sqltext.Ident
	for _, exported := range l.part.Columns {
		here, _ := l.target.table.Columns.Find(exported.Name)
		if manifest.ColumnOf(here) != exported {
			unlike = append(unlike, exported.Name)
		}
	}
	return unlike
}
