package export

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"histmig/internal/account/archive"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// target is an archive to restore.
type target struct {
	table    digestsql.Table // it counts the erased rows as marked
	declared archive.Copy
	seals    *chain.Seals
	erasures []chain.Whom
	held     bool  // under a legal hold
	lost     error // set if the archive is installed, and its table or a column is gone
	// mirrors is set if each day is to hold just what was sealed, and unmade in a dry run that has not made the table.
	mirrors, unmade bool

	// differing are the days sealed with rows that the table does not have as sealed, and found is what it has.
	differing []*chain.Sealed
	found     map[days.Date]digestsql.Tally
}

func (t *transfer) targets(whole chain.Chain) []*target {
	chosen, _ := t.state.Settings() // a hold cannot be damaged
	var targets []*target
	for _, total := range t.result.Archives {
		declared, installed := t.installed.Archive(total.Name)
		a := &target{
			table:     t.table(total.Name),
			declared:  t.state.Copy(declared, settings.Settings{}),
			seals:     t.seals[total.Name],
			erasures:  whole.Erased(),
			held:      chosen.Hold != "",
			mirrors:   t.isOtherAccount(),
			unmade:    t.unmade[total.Name] != nil,
			differing: t.seals[total.Name].WithRows(),
		}
		a.table.Marked = a.declared.IsErased("")
		if !installed {
			a.table.Columns = nil
		} else if !a.unmade {
			a.lost = cmp.Or(t.state.LostTable(total.Name), t.state.LostColumns(a.declared))
		}
		targets = append(targets, a)
	}
	return targets
}

func (a *target) name() sqltext.Ident { return a.table.Name.Name }

// lacking returns how many rows it takes to restore a day that differs.
func (a *target) lacking(day manifest.DaySum) int64 {
	if a.mirrors {
		return day.Rows
	}
	return max(day.Rows-a.found[day.Date].Rows, 0)
}

// settle takes a day off those that differ.
func (a *target) settle(date days.Date) {
	a.differing = slices.DeleteFunc(a.differing, func(seal *chain.Sealed) bool { return seal.Date == date })
}

// compare reads all sealed days the first time, and then again those that differed.
func (a *target) compare(ctx context.Context, s snowflake.Reader) (err error) {
	if a.table.Columns == nil || a.unmade || a.lost != nil {
		return nil
	}
	var span days.Range
	switch {
	case a.found == nil:
		span = days.Between(digest.Undated, max(a.seals.End()-1, digest.Undated))
	case len(a.differing) > 0:
		span = days.Between(a.differing[0].Date, a.differing[len(a.differing)-1].Date)
	default:
		return nil
	}
	a.found, err = a.table.Read(ctx, s, span)
	a.differing = slices.DeleteFunc(a.differing, func(seal *chain.Sealed) bool {
		return a.found[seal.Date].Sum == seal.Sum
	})
	return err
}

// compareAll fails only if it was stopped. An archive that cannot be read goes into failed, and is not restored.
func compareAll(ctx context.Context, r *run.Runner, targets []*target, failed failures) error {
	errs := run.Each(ctx, r, targets, func(r *run.Runner, a *target) error {
		return r.Read(ctx, func(s snowflake.Reader) error { return a.compare(ctx, s) })
	})
	for i, target := range targets {
		if errs[i] != nil {
			failed.add(target.name(), errs[i])
			target.differing = nil
		}
	}
	return context.Cause(ctx)
}

// removeEmptied deletes, from another account's history, the days that have been sealed with no row since they were
// restored. That is how an expiry in that account reaches it.
func (a *target) removeEmptied(ctx context.Context, r *run.Runner) error {
	var emptied []days.Date
	for _, date := range slices.Sorted(maps.Keys(a.found)) {
		seal := a.seals.Day(date)
		if seal != nil && seal.Rows == 0 && seal.Was != nil {
			emptied = append(emptied, date)
		}
	}
	if !a.mirrors || emptied == nil {
		return nil
	}
	r.Note("%s: removing %s that the chain has given up", a.name(), terminal.Plural(len(emptied), "day"))
	return r.Exec(ctx, run.Statement{
		SQL:     deleteDaysSQL(a.table, emptied),
		Failure: "cannot remove expired rows from " + a.table.Name.String(),
	})
}

// judgeRest names the days that still differ though no fault of the export's keeps rows from them. One that lacks
// rows is a fault, and any other a warning.
func (t *transfer) judgeRest(r *run.Runner, a *target) {
	var warnings manifest.Faults
	for _, seal := range a.differing {
		if t.result.Faults.Cover(a.name(), seal.Date) {
			continue
		}
		fault := manifest.Fault{
			Archive: a.name(),
			Days:    []days.Date{seal.Date},
			Cause:   "the archive has other values than were sealed, as after a fill or a revision",
			Advice:  "To have the exported rows instead, delete those days' rows and restore again",
		}
		switch rows := a.found[seal.Date].Rows; {
		case rows < seal.Rows:
			fault.Cause = "not restored whole, since the archive's other rows there are not the exported ones"
			t.result.Faults.Add(fault)
		case rows > seal.Rows:
			fault.Cause = "the archive has more rows than were sealed"
			fault.Advice = "If they came late, this seals them: " + t.state.Suggest("verify --seal")
			warnings.Add(fault)
		default:
			warnings.Add(fault)
		}
	}
	for _, warning := range warnings {
		r.Progress.Warnf("%s\n%s", warning, warning.Advice)
	}
}
