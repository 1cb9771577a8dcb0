package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Problem is a fault that was found in the export or in the chain, as against a failure to look.
type Problem struct{ error }

func problemf(format string, args ...any) error { return Problem{fmt.Errorf(format, args...)} }

// transfer is what an export and a restore start from, and what they have done so far.
type transfer struct {
	state  *inspect.State
	stored chain.Chain // the schema's
	stage  Stage
	staged contents

	// account is the one whose history a restore brings.
	account   string
	asked     settings.Overrides
	installed migration.Catalog
	// unmade has the columns of each table that a dry run has only printed.
	unmade map[sqltext.Ident]sqltext.Columns

	// Set by begin.
	seals  chain.Archives
	survey *manifest.Survey
	result *Result
}

func newTransfer(stage Stage) *transfer {
	return &transfer{stage: stage, unmade: map[sqltext.Ident]sqltext.Columns{}}
}

func (t *transfer) isOtherAccount() bool { return t.account != t.state.Account }

// read reads the schema's chain and the export.
func (t *transfer) read(ctx context.Context, r *run.Runner, state *inspect.State) error {
	t.state = state
	t.installed = state.Installed()
	stored, err := r.ReadChain(ctx, state, true)
	if err != nil {
		return err
	}
	if stored.Broken != nil {
		return problemf("the chain of %s is broken: %w\n%s", state.Schema, stored.Broken, t.chainAdvice())
	}
	t.stored = stored.Chain
	t.staged, err = t.stage.read(ctx, r)
	return err
}

func (t *transfer) chainAdvice() string {
	return fmt.Sprintf("To go back to an export's chain, set this one aside, and then restore. "+
		"Erasures and expiries that only this one records are forgotten:\n  ALTER TABLE %s RENAME TO %s;",
		t.state.Schema.Object(ledger.ChainTable), t.state.Schema.Object("CHAIN_BEFORE_RESTORE"))
}

// begin settles which seals count, and starts the result.
func (t *transfer) begin(r *run.Runner, verb string, seals chain.Archives) {
	t.seals = seals
	t.survey = t.staged.Survey(t.staged.files, seals)
	t.result = &Result{
		Schema:    t.state.Schema.String(),
		Stage:     t.stage.String(),
		DryRun:    r.DryRun,
		Head:      t.stored.Head(),
		Archives:  []*ArchiveTotal{},
		Leftovers: manifest.NoLeftovers(),
		Faults:    manifest.Faults{},
		verb:      verb,
	}
	for _, name := range slices.Sorted(maps.Keys(seals)) {
		total := &ArchiveTotal{Name: name, SealedDays: len(seals[name].WithRows())}
		t.result.Archives = append(t.result.Archives, total)
	}
}

// finish returns the result, if there is one, and a Problem if it has faults.
func (t *transfer) finish(r *run.Runner, script string, err error) (*Result, error) {
	if t.result == nil {
		return nil, err
	}
	t.result.SQL = script
	r.Progress.WarnAll(t.result.Warnings())
	if err == nil && len(t.result.Faults) > 0 {
		err = Problem{t.result.Faults.Err("not every sealed day was " + strings.ToLower(t.result.verb))}
	}
	t.result.complete = err == nil
	return t.result, err
}

// table returns an archive as it stands. It has no columns if the schema has no such table.
func (t *transfer) table(name sqltext.Ident) digestsql.Table {
	table := digestsql.Table{Name: t.state.Schema.Object(name), DatedBy: t.seals.Of(name).DatedBy}
	columns := t.state.Archives[name].Table
	if columns == nil {
		columns = t.unmade[name]
	}
	if _, dated := columns.Find(table.DatedBy); dated {
		table.Columns = columns
	}
	return table
}

// batch is some days of one archive and month on their way through the transfer table.
type batch struct {
	table digestsql.Table
	// days start as all that are wanted. dropMismatched moves some to mismatched.
	days       manifest.DaySums
	mismatched []days.Date
}

// dropMismatched leaves out each day whose rows in the transfer table are not those that were sealed.
func (b *batch) dropMismatched(ctx context.Context, r *run.Runner) error {
	if r.DryRun {
		r.Comment("Here histmig leaves out each day that does not match its seal. This script does not.")
		return nil
	}
	return r.Read(ctx, func(s snowflake.Reader) error {
		found, err := inTransfer(b.table).Read(ctx, s, days.Runs(b.days.Dates())...)
		if err != nil {
			return err
		}
		var matching manifest.DaySums
		for _, day := range b.days {
			if found[day.Date].Sum == day.Sum {
				matching = append(matching, day)
			} else {
				b.mismatched = append(b.mismatched, day.Date)
			}
		}
		b.days = matching
		return nil
	})
}

// failures keeps the first error of each archive: its other months will have failed alike.
type failures map[sqltext.Ident]error

func (f failures) add(archive sqltext.Ident, err error) {
	if err != nil && f[archive] == nil {
		f[archive] = err
	}
}

func (f failures) join() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(f)) {
		errs = append(errs, f[name])
	}
	return errors.Join(errs...)
}

func (t *transfer) addFault(archive sqltext.Ident, date days.Date, cause, advice string) {
	t.result.Faults.Add(manifest.Fault{Archive: archive, Days: []days.Date{date}, Cause: cause, Advice: advice})
}
