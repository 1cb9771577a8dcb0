package adopt

import (
	"context"

	"histmig/internal/deploy"
	"histmig/internal/ledger"
	"histmig/internal/snowflake"
	"histmig/internal/task"
)

// preview returns the SQL of an adoption. It writes nothing.
func (a *adoption) preview(ctx context.Context, found *site, plan *deploy.Plan) (*Result, error) {
	script := a.NewScript("Adopts the hand-made archive in " + a.Schema.String())
	start := script.String()
	if err := a.writeClearing(ctx, script, found, plan); err != nil {
		return nil, err
	}
	state := found.cleared()
	if !plan.Idle() {
		if err := a.Write(ctx, script, state, plan); err != nil {
			return nil, err
		}
	}
	err := a.Account.With(ctx, func(s *snowflake.Session) error {
		for _, table := range found.tables {
			statements, err := newCarrier(a.Target, state, plan.Settings, table).statements(ctx, s)
			if err != nil {
				return err
			}
			if len(statements) > 0 {
				script.Comment("The settled rows of %s that have no twin in %s. Let a run of its task end first.", aside(table.name), table.name)
				script.Add(statements...)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !found.isCleared() || ledger.AdoptionIn(state.Relations) == ledger.AdoptionUnfinished {
		script.Comment("Rows may be too new to carry over yet. A later histmig adopt finds out.")
		script.Add(a.Statements().MarkAdoption(ledger.AdoptionWaiting))
	}
	if a.result.Changed = script.String() != start; a.result.Changed {
		a.result.SQL = script.String()
	}
	return a.result, nil
}

func (a *adoption) writeClearing(ctx context.Context, script *deploy.Script, found *site, plan *deploy.Plan) error {
	if found.needsTrial() {
		script.Comment("A trial of the settings. Stop here if it fails.")
		script.Add(found.trialSQL(plan.Settings))
	}
	if found.isCleared() {
		return nil
	}
	save, err := found.saveStatements(ctx, a.Target)
	if err != nil {
		return err
	}
	script.Comment("The old tasks are saved and suspended")
	script.Add(save...)
	for _, old := range found.tasks {
		script.Add(task.SuspendSQL(old.Name))
	}
	script.Comment("Let their runs in flight end before you go on. They are dropped, and the old tables renamed.")
	for _, old := range found.tasks {
		script.Add(dropSQL(old))
	}
	script.Add(a.Statements().MarkAdoption(ledger.AdoptionUnfinished))
	for _, table := range found.inPlace() {
		script.Add(table.renameSQL())
	}
	return nil
}
