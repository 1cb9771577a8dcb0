package forget

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// planLedger returns what erases the user from histmig's own tables, which record who deployed, sealed and paused.
func (j *job) planLedger(ctx context.Context, m matcher) (actions []action.Action, err error) {
	if m.User == "" {
		return nil, nil
	}
	marker := sqltext.Literal(migration.Erased)
	err = j.Account.With(ctx, func(s *snowflake.Session) error {
		plan := func(table sqltext.Object, set, where string) error {
			var rows int64
			if err := s.QueryRow(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s", table, where), &rows); err != nil || rows == 0 {
				return err
			}
			j.receipt.LedgerRows += rows
			actions = append(actions, action.SQL{Text: fmt.Sprintf("UPDATE %s SET %s\nWHERE %s", table, set, where),
				Failure: "cannot change " + table.String(), Advice: "Run the same command again"})
			return nil
		}
		for _, name := range slices.Sorted(maps.Keys(j.state.Relations)) {
			if !strings.HasPrefix(string(name), "HISTMIG_") || !strings.HasPrefix(j.state.Relations[name].Comment, "histmig ") {
				continue
			}
			table := j.Schema.Object(name)
			columns, err := s.TableColumns(ctx, table)
			for _, c := range columns {
				set := c.Name.String() + " = " + marker
				switch {
				case err != nil:
				case name == ledger.LogTable && c.Name == "USER_NAME":
					err = plan(table, set+", HOLDER = "+marker, m.names(c.Name.String()))
				case name == ledger.SettingsTable && c.Name == "VALUE":
					err = plan(table, set, fmt.Sprintf("ENDSWITH(NAME, '.%s') AND %s", settings.PausedBy, m.names("VALUE")))
				case strings.HasSuffix(string(c.Name), "_BY"):
					err = plan(table, set, m.names(c.Name.String()))
				}
			}
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", table, err)
			}
		}
		return nil
	})
	return actions, err
}
