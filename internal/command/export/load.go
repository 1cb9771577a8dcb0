package export

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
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
	// erased are the days that were loaded with more rows erased than their seals have.
	erased map[days.Date]digestsql.Tally
}

// planLoads returns a load for each part that has a day which differs. A day that cannot be had is a fault.
func (t *transfer) planLoads(r *run.Runner, a *target) []*load {
	var loads []*load
	loadOf := map[*manifest.Part]*load{}
	for _, seal := range a.differing {
		part := t.survey.Copy(a.name(), seal.Date)
		day := manifest.DaySum{Date: seal.Date, Sum: seal.Sum}
		switch {
		case a.lost != nil:
			cause, advice, _ := strings.Cut(a.lost.Error(), "\n")
			t.addFault(a.name(), day.Date, "not restored, since "+cause, advice)
		case a.table.Columns == nil:
			t.addFault(a.name(), day.Date, "not restored, since the archive is not installed",
				t.installAdvice())
		case t.survey.IsWhole(part):
			if loadOf[part] == nil {
				loadOf[part] = &load{batch: batch{table: a.table}, target: a, part: part}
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
	if len(loads) > 0 && !a.mirrors {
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

func (t *transfer) installAdvice() string {
	if t.isOtherAccount() || !t.state.Deployed() {
		return "Restore again with the --dir that the exported schema had, and with a histmig that is as new"
	}
	return "Run up with the --with and --dir that the exported schema had, and restore again"
}

// expected returns how many rows the load should add.
func (l *load) expected() int64 {
	var rows int64
	for _, day := range l.days {
		rows += l.target.lacking(day)
	}
	return rows
}

// add loads the part's files, and brings in the days that match their seals. They are loaded with all columns of the
// archive, at its present types, so the check is of just what would be added.
func (l *load) add(ctx context.Context, r *run.Runner, from Stage) error {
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
	if l.target.mirrors {
		return l.replaceDays(ctx, r)
	}
	return l.addMissing(ctx, r)
}

// addMissing first erases what the export has erased: an up before the restore copies such rows from the view anew,
// and the erasures of earlier releases do not say whom they were of.
func (l *load) addMissing(ctx context.Context, r *run.Runner) (err error) {
	a := l.target
	dates := l.days.Dates()
	if l.hasErasedRows() && !a.held {
		erase := run.Statement{SQL: copyErasuresSQL(l.table, a.declared, dates)}
		if err := r.Exec(ctx, erase); err != nil {
			return err
		}
	}
	if err := l.putBackValues(ctx, r); err != nil {
		return err
	}
	l.added, err = r.ExecCount(ctx, run.Statement{SQL: addMissingSQL(l.table, a.declared, dates)})
	return err
}

// putBackValues leaves out the days of a mixed schema, where a row's twin may be another account's.
func (l *load) putBackValues(ctx context.Context, r *run.Runner) error {
	a := l.target
	dates := slices.DeleteFunc(l.days.Dates(), func(date days.Date) bool {
		return a.found[date].Rows == 0 || date.Time().Before(a.declared.MixedUntil)
	})
	if len(dates) == 0 {
		return nil
	}
	rows, err := r.ExecCount(ctx, run.Statement{SQL: putBackValuesSQL(l.table, a.declared, dates)})
	if rows > 0 {
		r.Note("%s: put back the sealed values of %s", a.name(), terminal.Plural(rows, "row"))
	}
	return err
}

func (l *load) replaceDays(ctx context.Context, r *run.Runner) error {
	erased, err := l.eraseLoaded(ctx, r)
	if err != nil {
		return err
	}
	if err := r.Exec(ctx, run.Statement{SQL: replaceDaysSQL(l.table, l.days.Dates())}); err != nil {
		return err
	}
	l.erased = erased
	l.added = l.expected()
	return nil
}

// eraseLoaded holds the transfer table to the chain's erasures, so that an erased value never reaches the archive. It
// returns the days that this has changed.
func (l *load) eraseLoaded(ctx context.Context, r *run.Runner) (map[days.Date]digestsql.Tally, error) {
	a := l.target
	if len(a.erasures) == 0 || !a.declared.CanBeErased() {
		return nil, nil
	}
	if r.DryRun {
		r.Comment("Here histmig repeats the chain's erasures on the loaded rows. This script does not.")
		return nil, nil
	}
	var erase erasuresql.Erasure
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
		erase, err = erasuresql.NewTable(a.declared, inTransfer(l.table)).Find(ctx, s, a.erasures)
		return err
	})
	if err != nil || erase.IsEmpty() {
		return nil, err
	}
	if err := r.Exec(ctx, run.Statement{SQL: erase.Statement()}); err != nil {
		return nil, err
	}
	return l.changedDays(ctx, r)
}

// hasErasedRows reports whether some day was sealed with erased rows, and a key tells them from others of their time.
func (l *load) hasErasedRows() bool {
	a := l.target
	hasKey := !a.declared.Keyless
	isErased := func(day manifest.DaySum) bool { return a.seals.Day(day.Date).Erased > 0 }
	return hasKey && a.declared.CanBeErased() && slices.ContainsFunc(l.days, isErased)
}

// changedDays returns the days of the transfer table that no longer match their seals.
func (l *load) changedDays(ctx context.Context, r *run.Runner) (found map[days.Date]digestsql.Tally, err error) {
	err = r.Read(ctx, func(s snowflake.Reader) (err error) {
		found, err = inTransfer(l.table).Read(ctx, s, days.Runs(l.days.Dates())...)
		return err
	})
	for _, day := range l.days {
		if found[day.Date].Sum == day.Sum {
			delete(found, day.Date)
		}
	}
	return found, err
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
		fault.Advice = t.installAdvice()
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
