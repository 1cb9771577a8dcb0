package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Result is what an export or a restore did. In a dry run, the counts are what it expects to do.
type Result struct {
	Schema   string    `json:"schema"`
	Stage    string    `json:"stage"`
	DryRun   bool      `json:"dry_run"`
	SQL      string    `json:"sql,omitempty"`
	Archives []*Counts `json:"archives"`
	Total
	// Manifests are those that an export wrote.
	Manifests []string        `json:"manifests,omitempty"`
	Stray     []string        `json:"stray"`
	Replaced  []string        `json:"replaced"`
	Faults    manifest.Faults `json:"faults"`
	// Head is the end of the schema's chain afterwards.
	Head chain.Head `json:"head,omitzero"`
}

// Total is how much was written or loaded.
type Total struct {
	Days  int   `json:"days"`
	Rows  int64 `json:"rows"`
	Files int   `json:"files"`
}

// Counts is one archive's share.
type Counts struct {
	Name sqltext.Ident `json:"name"`
	// SealedDays counts those that have rows.
	SealedDays int `json:"sealed_days"`
	Total
}

func (r *Result) count(archive sqltext.Ident, t Total) {
	i := slices.IndexFunc(r.Archives, func(c *Counts) bool { return c.Name == archive })
	for _, sum := range []*Total{&r.Total, &r.Archives[i].Total} {
		sum.Days, sum.Rows, sum.Files = sum.Days+t.Days, sum.Rows+t.Rows, sum.Files+t.Files
	}
}

// transfer is what an export and a restore start from.
type transfer struct {
	action.Writer
	*Result
	stage Stage
	doer  action.Doer
	state *inspect.State

	stored chain.Chain
	set    *manifest.Set
	files  []string
	seals  chain.Archives
	survey *manifest.Survey
}

// run takes the lock, reads the schema's chain and the export, and then does the work.
func run(ctx context.Context, w action.Writer, stage Stage, title string, work func(context.Context, *transfer) error) (*Result, error) {
	seen, err := w.Look(ctx)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(seen.Ahead(), seen.Foreign(seen.Declared())); err != nil {
		return nil, err
	} else if len(seen.Installed().Archives) == 0 {
		return nil, fmt.Errorf("%s has no archive\nInstall them: %s", w.Schema, seen.Suggest("up"))
	}
	t := &transfer{Writer: w, stage: stage}
	script, err := w.Write(ctx, seen, title, func(ctx context.Context, doer action.Doer, state *inspect.State) error {
		t.doer, t.state = doer, state
		if err := t.read(ctx); err != nil {
			return err
		}
		return work(ctx, t)
	})
	if t.Result != nil {
		t.SQL = script
	}
	return t.Result, err
}

func (t *transfer) read(ctx context.Context) error {
	stored, err := t.ReadChain(ctx, t.state, true)
	if err != nil {
		return err
	} else if stored.Broken != nil {
		return refusef("the chain of %s is broken: %w\n%s", t.state.Schema, stored.Broken, t.chainAdvice())
	}
	t.stored = stored.Chain
	return t.Account.With(ctx, func(s *snowflake.Session) (err error) {
		t.set, t.files, err = t.stage.read(ctx, s, t.state.Schema)
		return err
	})
}

func (t *transfer) chainAdvice() string {
	return fmt.Sprintf("To go back to an export's chain, set this one aside, and then restore. Erasures and expiries that only this one records are forgotten:\n"+
		"  ALTER TABLE %s RENAME TO %s;", t.state.Schema.Object(ledger.ChainTable), t.state.Schema.Object("CHAIN_BEFORE_RESTORE"))
}

// begin settles which seals count, and starts the result.
func (t *transfer) begin(seals chain.Archives) {
	t.seals, t.survey = seals, t.set.Survey(t.files, seals)
	t.Result = &Result{Schema: t.state.Schema.String(), Stage: t.stage.String(), DryRun: t.Writer.DryRun, Head: t.stored.Head(),
		Archives: []*Counts{}, Stray: t.survey.Stray, Replaced: t.survey.Replaced, Faults: manifest.Faults{}}
	for _, name := range slices.Sorted(maps.Keys(seals)) {
		t.Archives = append(t.Archives, &Counts{Name: name, SealedDays: len(seals[name].WithRows())})
	}
}

// table returns an archive as it stands. It has no columns if it is not installed.
func (t *transfer) table(name sqltext.Ident) digest.Table {
	table := digest.Table{Name: t.state.Schema.Object(name), DatedBy: t.seals.Of(name).DatedBy}
	if _, dated := t.state.Archives[name].Table.Find(table.DatedBy); dated {
		table.Columns = t.state.Archives[name].Table
	}
	return table
}

// batch is some days of one archive and month on their way through the transfer table.
type batch struct {
	action.Lane
	table digest.Table
	// days start as all that are wanted. The check moves those that do not match their seals to differing.
	days      []manifest.Day
	differing []days.Date
}

func (b *batch) dates() []days.Date { return (&manifest.Part{Days: b.days}).Dates() }

func (b *batch) rows() (rows int64) {
	for _, day := range b.days {
		rows += day.Rows
	}
	return rows
}

// checked returns the actions that check the transfer table, and then go on if any day is left.
func (b *batch) checked(then func() action.Action) []action.Action {
	check := func(ctx context.Context, s *snowflake.Session) error {
		found, err := inTransfer(b.table).Read(ctx, s, days.Runs(b.dates())...)
		b.days = slices.DeleteFunc(b.days, func(day manifest.Day) bool {
			differs := err == nil && found[day.Date].Sum != day.Sum
			if differs {
				b.differing = append(b.differing, day.Date)
			}
			return differs
		})
		return err
	}
	return []action.Action{
		action.Check{Comment: "Here histmig leaves out each day that does not match its seal. This script does not.", Read: check},
		action.Later(func() []action.Action {
			if len(b.days) == 0 {
				return nil
			}
			return []action.Action{then()}
		}),
	}
}

// together runs the lanes. It fails only if it was stopped: each lane keeps its own error.
func (t *transfer) together(ctx context.Context, lanes action.Together) error {
	err := t.doer.Do(ctx, lanes)
	for _, lane := range lanes {
		if !lane.Done && !t.Writer.DryRun {
			lane.Err = cmp.Or(lane.Err, err, errors.New("it was not started"))
		}
	}
	return context.Cause(ctx)
}

// failures keeps the first error of each archive: its other months will have failed alike.
type failures map[sqltext.Ident]error

func (f failures) add(archive sqltext.Ident, err error) { f[archive] = cmp.Or(f[archive], err) }

func (f failures) join() (err error) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		err = errors.Join(err, f[name])
	}
	return err
}
