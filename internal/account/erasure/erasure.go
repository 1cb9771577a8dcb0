// Package erasure holds the archives to the erasures that the chain records.
//
// An erasure is a standing order. The command erase records one and carries it out, and each command that brings rows
// or values into an archive carries out all of them again.
package erasure

import (
	"context"
	"fmt"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Archive is one archive's table, and what a Job has done to it.
type Archive struct {
	*evidence.Subject
	// Rows and Days are those that were found to erase.
	Rows int64
	Days int
	// Copied counts the rows that came with mending a day.
	Copied int64
	// Err says why they were not erased.
	Err error

	table erasuresql.Table
	plan  plan
}

// Job carries out some orders. A day's new seal goes into the chain before its rows change, so a job that was stopped
// is finished by the next.
type Job struct {
	State *inspect.State
	// Chain grows by what the job records.
	Chain chain.Chain
	// Head, if set, is one that the chain extends.
	Head     *chain.Head
	Orders   []chain.Whom
	Reason   string
	Archives []*Archive
	// New is the one of Orders that the chain still lacks, if any.
	New *chain.Whom
	// Refuse, if set, is the error for days whose seals are broken. Without it they are erased, and stay broken.
	Refuse func(archive sqltext.Ident, broken []days.Date) error
	// Mends has the job complete from the view each day that it would refuse, and that the view may yet account for.
	Mends bool
	// Foresees takes such days as mended, for a plan that is only shown.
	Foresees bool
}

// Tables returns each archive that has a table, also one that a rollback has left.
func Tables(state *inspect.State, chosen settings.Settings) []*Archive {
	var archives []*Archive
	installed := state.Installed()
	for _, declared := range state.Declared().Archives {
		columns := state.Archives[declared.Name].Table
		if columns == nil {
			continue
		}
		applied, isInstalled := installed.Archive(declared.Name)
		if !isInstalled {
			applied = declared
		}
		subject := evidence.NewSubject(state, applied, chosen)
		// All migrations count, and not only the applied ones: a rollback leaves its columns, with their values.
		table := erasuresql.NewTable(state.Copy(declared, chosen), subject.Values)
		archives = append(archives, &Archive{Subject: subject, table: table})
	}
	return archives
}

// Columns returns those that an erasure overwrites.
func (a *Archive) Columns() []sqltext.Ident { return a.table.Personal }

// Concerns reports whether the archive can have rows that an order covers.
func (a *Archive) Concerns(order chain.Whom) bool { return a.table.Concerns(order) }

// Count returns how many rows some orders have yet to erase.
func (a *Archive) Count(ctx context.Context, s snowflake.Reader, orders ...chain.Whom) (rows int64, err error) {
	e, err := a.table.Find(ctx, s, orders)
	if err != nil || e.IsEmpty() {
		return 0, err
	}
	if err := s.QueryRow(ctx, "SELECT COUNT(*) FROM "+e.Hits().From, &rows); err != nil {
		return 0, fmt.Errorf("cannot read %s: %w", a.Table, err)
	}
	return rows, nil
}

// Plan finds the rows to erase, and works out what their days will hold. It writes only if the job Mends.
func (j *Job) Plan(ctx context.Context, r *run.Runner) error { return j.plan(ctx, r, j.Archives) }

func (j *Job) plan(ctx context.Context, r *run.Runner, archives []*Archive) error {
	belief := evidence.BeliefIn(j.Chain, j.Head)
	return run.Each(ctx, r, archives, func(r *run.Runner, a *Archive) error {
		a.Believe(belief)
		plan := func(s snowflake.Reader) error { return j.planArchive(ctx, s, a) }
		err := r.Read(ctx, plan)
		if !j.Mends || len(a.plan.waiting) == 0 {
			return err
		}
		if err := a.mend(ctx, r, a.plan.waiting); err != nil {
			return err
		}
		return r.Read(ctx, plan)
	}).Join(ctx)
}

const attempts = 3

// CarryOut does what Plan found. An archive that fails keeps its error, and holds no other back.
func (j *Job) CarryOut(ctx context.Context, r *run.Runner) error {
	left, err := j.write(ctx, r, j.Archives)
	for attempt := 1; err == nil && len(left) > 0; attempt++ {
		if attempt == attempts {
			err = fmt.Errorf("rows keep arriving on sealed days of %s, so it was not erased\n"+
				"Run the same command again", left[0].Name)
			break
		}
		r.Refresh()
		if err = j.plan(ctx, r, left); err == nil {
			left, err = j.write(ctx, r, left)
		}
	}
	var errs run.Errors
	for _, a := range j.Archives {
		errs = append(errs, a.Err)
	}
	for _, a := range left {
		a.Err = err
	}
	return append(errs, err).Join(ctx)
}

// write returns the archives that are still to do. A statement changes nothing if a task has just added a row.
func (j *Job) write(ctx context.Context, r *run.Runner, archives []*Archive) (left []*Archive, err error) {
	toChange := slices.DeleteFunc(slices.Clone(archives), func(a *Archive) bool { return a.plan.statement == "" })
	longer := j.Chain.Append(j.entries(r.Origin(j.State), toChange)...)
	if err := r.AppendChain(ctx, j.State, longer[len(j.Chain):]); err != nil {
		return toChange, err
	}
	if !r.DryRun {
		j.Chain = longer
		j.New = nil
	}
	errs := run.Each(ctx, r, toChange, func(r *run.Runner, a *Archive) (err error) {
		a.plan.changed, err = r.ExecCount(ctx, run.Statement{
			SQL:     a.plan.statement + "\n  AND " + r.Ledger().ChainHas(longer.Head().Hash),
			Failure: "cannot change " + a.Table.String(),
			Advice:  Unfinished,
		})
		return err
	})
	for i, a := range toChange {
		a.Err = errs[i]
		if a.Err == nil && a.plan.changed == 0 && !r.DryRun {
			left = append(left, a)
		}
	}
	return left, nil
}

// Unfinished is the advice for an order that is in the chain, and whose statement has failed.
const Unfinished = "The chain has recorded the order, so the audit fails until it is carried out. " +
	"Run the same command again"

// entries returns what the chain needs first. A new order is recorded even if it has found no row.
func (j *Job) entries(origin chain.Origin, toChange []*Archive) []chain.Entry {
	if j.New != nil && len(toChange) == 0 {
		toChange = j.Archives[:1]
	}
	var entries []chain.Entry
	unrecorded := j.New
	for _, a := range toChange {
		if len(a.plan.beforehand) > 0 {
			reseal := a.Entry(chain.Seal, origin)
			reseal.Days = a.plan.beforehand
			entries = append(entries, reseal)
		}
		if j.New != nil || len(a.plan.afterwards) > 0 || a.plan.isPastLastOrder {
			entry := a.Entry(chain.Erase, origin)
			entry.Reason = j.Reason
			entry.Rows = a.Rows
			entry.Whom = unrecorded
			entry.Days = a.plan.afterwards
			entries = append(entries, entry)
			unrecorded = nil
		}
	}
	return entries
}
