package deploy

import (
	"context"
	"fmt"

	"histmig/internal/account/run"
	"histmig/internal/snowflake"
)

// Every schema of a transient database is transient, and so is every table of such a schema.
const transientQuery = `SELECT COUNT(*) FROM %s.INFORMATION_SCHEMA.SCHEMATA
WHERE SCHEMA_NAME = %s AND IS_TRANSIENT = 'YES'`

// CheckFailSafe refuses a first install in a transient schema. One that is there already goes on, with a warning: to
// stop it would lose more.
func (p *Plan) CheckFailSafe(ctx context.Context, r *run.Runner) error {
	if !r.Connected() || p.request.Down || p.request.Only != nil {
		return nil
	}
	var transient int64
	query := fmt.Sprintf(transientQuery, r.Schema.Database, r.Schema.Name.Literal())
	err := r.Read(ctx, func(s snowflake.Reader) error { return s.QueryRow(ctx, query, &transient) })
	if err != nil {
		return fmt.Errorf("cannot tell whether %s is transient: %w", r.Schema, err)
	}
	if transient == 0 {
		return nil
	}
	cause := fmt.Sprintf("%s or its database is TRANSIENT, so archives there have no Fail-safe, "+
		"and at most a day of Time Travel", r.Schema)
	if p.state.Deployed() {
		r.Progress.Warnf("%s\nSeal and export them, and restore them in a permanent schema: see docs/move.md", cause)
		return nil
	}
	return fmt.Errorf("%s\nGive --database and --schema a permanent one, which the script of histmig grants creates",
		cause)
}
