package grant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const trialName = "HISTMIG_GRANTS_TRIAL"

// Exec sends one statement.
type Exec func(ctx context.Context, sql string) error

// Refused reports whether the role really lacks any of the privileges that Missing returned.
//
// SHOW GRANTS does not list every way to hold a privilege on an object, so Snowflake is asked: an object that takes the
// privilege is made and dropped. One on the account can only be granted outright, and a view's has been tried already.
func (in Install) Refused(ctx context.Context, exec Exec, missing []Privilege) (bool, error) {
	if slices.ContainsFunc(missing, func(p Privilege) bool { return p.On == "ACCOUNT" || p.OpensViews() }) {
		return true, nil
	}
	name := in.Schema.Object(trialName)
	for _, p := range missing {
		kind, definition := in.trial(p)
		err := exec(ctx, fmt.Sprintf("CREATE %s IF NOT EXISTS %s %s", kind, name, definition))
		if snowflake.IsHidden(err) {
			return true, nil
		}
		cleanup, cancel := ledger.Cleanup(ctx)
		dropErr := exec(cleanup, fmt.Sprintf("DROP %s IF EXISTS %s", kind, name))
		cancel()
		if err := errors.Join(err, dropErr); err != nil {
			return true, err
		}
	}
	return false, nil
}

func (in Install) trial(p Privilege) (kind, definition string) {
	chosen := in.Settings
	switch {
	case p.Privilege == "CREATE TABLE":
		return "TABLE", "(N NUMBER)"
	case p.Privilege == "CREATE VIEW":
		return "VIEW", "AS SELECT 1 AS N"
	case p.Privilege == "CREATE ALERT":
		return "ALERT", "SCHEDULE = '1440 MINUTE' IF (EXISTS (SELECT 1)) THEN SELECT 1"
	case p.On == "WAREHOUSE":
		chosen.Serverless = false
		chosen.TaskWarehouse, _ = sqltext.ParseIdent(p.Name) // it was written from one
	}
	return "TASK", task.Wanted(chosen, "").Settings() + "\nAS SELECT 1"
}
