package forget

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// planLedger returns what erases the user from histmig's own tables, which record who deployed, sealed and paused.
func (j *job) planLedger(ctx context.Context, r *run.Runner, m matcher) ([]run.Statement, error) {
	if m.User == "" {
		return nil, nil
	}
	var statements []run.Statement
	for _, name := range slices.Sorted(maps.Keys(j.state.Relations)) {
		comment := j.state.Relations[name].Comment
		if !strings.HasPrefix(string(name), "HISTMIG_") || !strings.HasPrefix(comment, "histmig ") {
			continue
		}
		table := r.Schema.Object(name)
		err := r.Read(ctx, func(s snowflake.Reader) error {
			planned, rows, err := m.planOwnTable(ctx, s, table)
			statements = append(statements, planned...)
			j.receipt.LedgerRows += rows
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", table, err)
		}
	}
	return statements, nil
}

func (m matcher) planOwnTable(
	ctx context.Context, s snowflake.Reader, table sqltext.Object,
) (statements []run.Statement, total int64, err error) {
	columns, err := s.TableColumns(ctx, table)
	if err != nil {
		return nil, 0, err
	}
	for _, column := range columns {
		set, where := m.inOwnColumn(table.Name, column.Name)
		if set == "" {
			continue
		}
		var rows int64
		if err := s.QueryRow(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s", table, where), &rows); err != nil {
			return nil, 0, err
		}
		if rows == 0 {
			continue
		}
		total += rows
		statements = append(statements, run.Statement{
			SQL:     fmt.Sprintf("UPDATE %s SET %s\nWHERE %s", table, set, where),
			Failure: "cannot change " + table.String(),
			Advice:  "Run the same command again",
		})
	}
	return statements, total, nil
}

// inOwnColumn returns the two clauses of an UPDATE, which are empty for a column that names nobody.
func (m matcher) inOwnColumn(table, column sqltext.Ident) (set, where string) {
	marker := sqltext.Literal(migration.Erased)
	set, where = column.String()+" = "+marker, m.names(column.String())
	switch {
	case table == ledger.LogTable && column == "USER_NAME":
		return set + ", HOLDER = " + marker, where
	case table == ledger.SettingsTable && column == "VALUE":
		return set, fmt.Sprintf("ENDSWITH(NAME, '.%s') AND %s", settings.PausedBy, where)
	case strings.HasSuffix(string(column), "_BY"):
		return set, where
	}
	return "", ""
}
