package forget

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// ownColumn is a column of histmig's own tables that names a user.
type ownColumn struct {
	table, name sqltext.Ident
	at          sqltext.Ident // when the user did it
	with        sqltext.Ident // if set, another column that is erased with it
	only        string        // if set, the condition that a row holds a name there
}

func ownColumns() []ownColumn {
	isPausedBy := fmt.Sprintf("ENDSWITH(NAME, '.%s')", settings.PausedBy)
	return []ownColumn{
		{table: ledger.LogTable, name: "USER_NAME", at: "STARTED_AT", with: "HOLDER"},
		{table: ledger.SealsTable, name: "SEALED_BY", at: "SEALED_AT"},
		{table: ledger.SettingsTable, name: "VALUE", at: "CHANGED_AT", only: isPausedBy},
		{table: ledger.SettingsTable, name: "CHANGED_BY", at: "CHANGED_AT"},
	}
}

// ledgerChange erases a user from one such column.
type ledgerChange struct {
	run.Statement
	rows int64
}

// planLedger finds the user in histmig's own tables, which record who deployed, sealed and paused.
func (e *eraser) planLedger(ctx context.Context, r *run.Runner) error {
	if e.whom.User == "" {
		return nil
	}
	return r.Read(ctx, func(s snowflake.Reader) error {
		for _, column := range filter(ownColumns(), func(c ownColumn) bool { return e.state.Relations.Has(c.table) }) {
			change, err := e.planOwnColumn(ctx, s, column)
			if err != nil {
				return err
			}
			if change.rows > 0 {
				e.inLedger = append(e.inLedger, change)
				e.receipt.LedgerRows += change.rows
			}
		}
		return nil
	})
}

func (e *eraser) planOwnColumn(ctx context.Context, s snowflake.Reader, c ownColumn) (ledgerChange, error) {
	var change ledgerChange
	table := e.state.Schema.Object(c.table)
	names, err := erasuresql.NamesIn(ctx, s, table.String(), c.name)
	conditions := erasuresql.Named(c.name, names, e.erasure.Orders, func(_ chain.Whom, name chain.Name) string {
		return erasuresql.During(c.at.String(), name)
	})
	if err != nil || len(conditions) == 0 {
		return change, err
	}
	where := "(" + strings.Join(conditions, "\n  OR ") + ")"
	if c.only != "" {
		where += " AND " + c.only
	}
	if err := s.QueryRow(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s", table, where), &change.rows); err != nil {
		return change, fmt.Errorf("cannot read %s: %w", table, err)
	}
	marker := " = " + sqltext.Literal(migration.Erased)
	set := c.name.String() + marker
	if c.with != "" {
		set += ", " + c.with.String() + marker
	}
	change.Statement = run.Statement{
		SQL:     fmt.Sprintf("UPDATE %s SET %s\nWHERE %s", table, set, where),
		Failure: "cannot change " + table.String(),
		Advice:  "Run the same command again",
	}
	return change, nil
}

// eraseLedger leaves in the receipt only what it has done.
func (e *eraser) eraseLedger(ctx context.Context, r *run.Runner) error {
	e.receipt.LedgerRows = 0
	for _, change := range e.inLedger {
		if err := r.Exec(ctx, change.Statement); err != nil {
			return err
		}
		e.receipt.LedgerRows += change.rows
	}
	return nil
}
