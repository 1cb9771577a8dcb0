package adopt

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const policiesSQL = `SELECT DISTINCT POLICY_NAME
FROM TABLE(%s.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'TABLE'))
ORDER BY 1`

const policiesAdvice = "Revoke the readers' grants and future grants, take the policies off, and run adopt again. " +
	"Then put the policies on the new tables and on the old ones, and give the grants back"

// checkPolicies refuses an old table that has a policy. The new table would show in clear what that hides, and the rows
// that are carried over would be the masked or filtered ones.
func (h *handMade) checkPolicies(ctx context.Context, r *run.Runner) error {
	var errs []error
	for _, table := range h.inPlace() {
		names, err := policiesOn(ctx, r, table.at)
		switch {
		case run.Interrupted(ctx, err):
			return err
		case err != nil: // which is Snowflake's answer to an owner who may not see the table's policy
			errs = append(errs, fmt.Errorf("cannot list the policies on %s, so nothing was changed: %w\n"+
				"It may have one that role %s may not see. %s", table.at, err, h.state.Role, policiesAdvice))
		case len(names) > 0:
			errs = append(errs, fmt.Errorf(
				"%s has a policy that the new table would lack, so nothing was changed: %s\n%s",
				table.at, terminal.Inline(strings.Join(names, ", ")), policiesAdvice))
		}
	}
	return errors.Join(errs...)
}

func policiesOn(ctx context.Context, r *run.Runner, table sqltext.Object) (names []string, err error) {
	query := fmt.Sprintf(policiesSQL, table.Schema.Database, sqltext.Literal(table.String()))
	err = r.Read(ctx, func(s snowflake.Reader) error {
		return s.Query(ctx, query, func(row snowflake.Row) error {
			names = append(names, "")
			return row.Scan(&names[len(names)-1])
		})
	})
	return names, err
}
