package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// migrate runs the files, and returns the account as they left it.
func (d *deployment) migrate(ctx context.Context, r *run.Runner) (*inspect.State, error) {
	if len(d.steps) == 0 {
		return d.state, nil
	}
	if err := d.lostTable(); err != nil {
		return nil, err
	}
	err := d.stopTasksBeforeDrop(ctx, r)
	if err == nil {
		err = r.Migrate(ctx, &d.log, d.steps)
	}
	d.result.record(d.steps, d.log)
	if err != nil {
		return nil, d.withAdvice(err)
	}
	if r.DryRun {
		return d.expected(d.log), nil
	}
	state, err := r.LookAgain(ctx)
	if err != nil {
		return nil, err
	}
	// As when a block in a file has turned AUTOCOMMIT off.
	if committed := state.Log.Applied(); !committed.Equal(d.log.Applied()) {
		d.result.To = committed
		d.result.Migrations = []Applied{}
		return nil, fmt.Errorf("the files ran, but the log ends at version %s: their work was not committed\n"+
			"See that none leaves a transaction open or AUTOCOMMIT off", committed)
	}
	return state, nil
}

// lostTable fails for an up of an installed archive whose table is gone. Its migration would fail halfway.
func (p *Plan) lostTable() error {
	if p.request.Down {
		return nil
	}
	before := p.state.Migrations.Catalog(p.From)
	for _, j := range p.jobs {
		if _, installed := before.Archive(j.copy.Name); installed && j.Table == nil && j.err != nil {
			return j.err
		}
	}
	return nil
}

func (p *Plan) withAdvice(err error) error {
	const replay = "Put the cause right; the file will run again from its start"
	inFile := errors.As(err, new(*ledger.StepError))
	switch {
	case snowflake.IsOthersObject(err):
		return fmt.Errorf("%w\nAnother role owns it. If it is part of a hand-made archive, run this in place of up: %s",
			err, p.state.Suggest("adopt"))
	case inFile && snowflake.IsHidden(err):
		return fmt.Errorf("%w\n%s. If a privilege is missing, histmig grants prints them all", err, replay)
	case inFile:
		return fmt.Errorf("%w\n%s", err, replay)
	}
	return err
}

// stopTasksBeforeDrop stops each task whose table, or a column that it writes, is to be dropped.
func (p *Plan) stopTasksBeforeDrop(ctx context.Context, r *run.Runner) error {
	if !p.request.DropData {
		return nil
	}
	var stops []run.Step
	remaining := p.state.Migrations.Catalog(p.To)
	for _, a := range p.state.Migrations.Catalog(p.From).Archives {
		live := p.state.Archives[a.Name].Task
		kept, _ := remaining.Archive(a.Name)
		if live != nil && len(kept.Columns) != len(a.Columns) {
			stops = append(stops, func(ctx context.Context, r *run.Runner) error {
				return stopTask(ctx, r, live, p.Settings.For(a).TaskTimeout)
			})
		}
	}
	return r.Together(ctx, stops...).Join(ctx)
}

// expected returns the account as the migrations should leave it, for a dry run to go on from.
func (p *Plan) expected(log ledger.Log) *inspect.State {
	state := p.state.Clone()
	state.Log = log
	before := state.Migrations.Catalog(p.From)
	for _, a := range state.Migrations.Catalog(p.To).Archives {
		state.Archives[a.Name] = p.expectedArchive(a, before)
	}
	oldViews := state.Migrations.Views(p.From, state.Schema)
	for _, view := range state.Migrations.Views(p.To, state.Schema) {
		if !state.Relations.Has(view.Name) && !slices.Contains(oldViews, view) {
			state.Relations[view.Name] = snowflake.Relation{Name: view.Name}
		}
	}
	return state
}

func (p *Plan) expectedArchive(a migration.Archive, before migration.Catalog) inspect.ArchiveState {
	found := p.state.Archives[a.Name]
	found.Table = slices.Clone(found.Table)
	for _, column := range a.Columns {
		if _, exists := found.Table.Find(column.Name); !exists && !before.Declares(a.Name, column.Name) {
			found.Table = append(found.Table, sqltext.Column{Name: column.Name, Type: column.Type})
		}
	}
	_, installed := before.Archive(a.Name)
	switch {
	case !installed && found.Task == nil:
		definition := task.Wanted(p.Settings, p.state.Copy(a, p.Settings).TaskBody())
		found.Task = &task.Task{Name: p.state.Schema.Object(a.Task()), Definition: definition}
	case p.request.DropData && found.Task != nil && len(found.Table) > len(a.Columns):
		found.Task = new(*found.Task)
		found.Task.Started = false
	}
	return found
}
