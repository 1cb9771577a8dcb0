package export

import (
	"fmt"
	"path"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const otherCopy = "Put the files back from another copy, and restore again"

// load is a batch on its way in.
type load struct {
	batch
	*target
	part  *manifest.Part
	added int64
}

func (t *transfer) planLoads(a *target) (loads []*load) {
	for _, seal := range a.differing {
		p, day := t.survey.Copy(a.Name.Name, seal.Date), manifest.Day{Date: seal.Date, Sum: seal.Sum}
		fault := manifest.Fault{Archive: a.Name.Name, Days: []days.Date{seal.Date}}
		switch {
		case a.Columns == nil:
			fault.Cause = "not restored, since the archive is not installed"
			fault.Advice = "Run up with the --with and --dir that the exported schema had, and restore again"
		case p != nil && p.Lacks == nil:
			i := slices.IndexFunc(loads, func(l *load) bool { return l.part == p })
			if i < 0 {
				i, loads = len(loads), append(loads, newLoad(a, p))
			}
			loads[i].days = append(loads[i].days, day)
		case a.lacking(day) == 0:
		case p != nil:
			fault.Cause, fault.Advice = "not restored, since "+p.Lacks[0]+" is missing", otherCopy
		default:
			fault.Cause = "not restored, since the export has no copy that matches the present seal"
			fault.Advice = "A copy from before a later seal, erasure or expiry is never used. Restore from a later export, or from Time Travel"
		}
		if fault.Cause != "" {
			t.Faults.Add(fault)
		}
	}
	if chosen, err := t.state.Settings(); err == nil && len(loads) > 0 {
		for _, excluded := range chosen.Exclude {
			if excluded.Archive == a.Name.Name {
				t.Progress.Warnf("%s.%s is excluded, but any sealed values of it are restored: the seals cover them", excluded.Archive, excluded.Column)
			}
		}
	}
	return loads
}

// newLoad takes the files' columns at the types that the archive has now, so the check is of just what would be added.
func newLoad(a *target, p *manifest.Part) *load {
	l := &load{batch: batch{table: a.Table}, target: a, part: p}
	l.table.Columns = slices.DeleteFunc(slices.Clone(a.Columns), func(c sqltext.Column) bool {
		return !slices.Contains(a.key, c.Name) && c.Name != a.DatedBy &&
			!slices.ContainsFunc(p.Columns, func(exported manifest.Column) bool { return exported.Name == c.Name })
	})
	return l
}

func (l *load) expected() (rows int64) {
	for _, day := range l.days {
		rows += l.lacking(day)
	}
	return rows
}

func (l *load) plan(from Stage) {
	var names []string
	for _, f := range l.part.Files {
		names = append(names, path.Base(f.Path))
	}
	l.Actions = []action.Action{action.Notef("Reading %s from %s", terminal.Plural(l.rows(), "row"), l.part.Folder())}
	values := listOf(l.table.Columns, ",\n    ", loaded)
	for _, statement := range loadSQL(l.Name.Schema, l.table.Columns, values, from.at(l.part.Folder()), "PARQUET USE_LOGICAL_TYPE = TRUE", names) {
		l.Actions = append(l.Actions, action.SQL{Text: statement})
	}
	l.Actions = append(l.Actions, l.checked(func() action.Action {
		return action.SQL{Text: addMissingSQL(l.table, l.key, l.dates()), Changed: &l.added}
	})...)
}

// conclude counts a load that has run. Bad files are a fault of the export, and anything else an error.
func (t *transfer) conclude(l *load) error {
	fault := manifest.Fault{Archive: l.Name.Name, Days: l.batch.differing, Advice: otherCopy,
		Cause: "not restored, since the files in " + l.part.Folder() + " do not match the seal"}
	short := slices.DeleteFunc(slices.Clone(l.days), func(day manifest.Day) bool { return l.lacking(day) == 0 })
	switch {
	case snowflake.IsBadData(l.Err):
		fault.Days, fault.Cause = append(fault.Days, l.dates()...), fmt.Sprintf("not restored, since the files in %s cannot be loaded: %v", l.part.Folder(), l.Err)
	case l.Err != nil:
		return fmt.Errorf("cannot restore %s: %w%s", l.Name.Name, l.Err, t.stage.accessAdvice(l.Err))
	case t.Writer.DryRun:
		t.count(l.Name.Name, Total{Days: len(short), Rows: l.expected(), Files: len(l.part.Files)})
	case l.added > 0:
		t.count(l.Name.Name, Total{Days: max(len(short), 1), Rows: l.added, Files: len(l.part.Files)})
	}
	if fault.Days == nil {
		return nil
	}
	var unlike []sqltext.Ident
	for _, c := range l.part.Columns {
		if here, _ := l.Columns.Find(c.Name); here.Type.Name != c.Type || c.Type == "NUMBER" && here.Type.Scale != c.Scale {
			unlike = append(unlike, c.Name)
		}
	}
	if unlike != nil {
		fault.Cause = "not restored, since the archive lacks the exported column " + sqltext.JoinIdents(unlike, ", ") + ", or has it with another type"
		fault.Advice = "Run up with the migrations that the exported schema had, and restore again"
	}
	t.Faults.Add(fault)
	return nil
}
