package status

import (
	"context"
	"slices"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Evidence is what tells a check whether an archive has kept up.
type Evidence string

// The kinds of evidence.
const (
	ByView Evidence = "view" // the rows that wait in Snowflake's view
	ByRuns Evidence = "runs" // the last run that caught up, for a role that cannot read the view
)

// goByRuns prepares the checkers of the archives whose views are closed to this role.
func goByRuns(ctx context.Context, r *run.Runner, state *inspect.State, checkers []*checker) error {
	closed := state.ForgetClosedViews()
	if len(closed) == 0 {
		return nil
	}
	var caughtUp map[sqltext.Ident]time.Time
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
		caughtUp, err = ledger.ReadCaughtUp(ctx, s, state.Schema, state.Relations)
		return err
	})
	for _, c := range checkers {
		if slices.Contains(closed, c.copy.Name) {
			c.goByRuns(caughtUp[c.copy.Name])
		}
	}
	return err
}

// goByRuns takes all rows since the last run that caught up to be waiting. An earlier release's task records none.
func (c *checker) goByRuns(caughtUp time.Time) {
	c.evidence = ByRuns
	c.waiting = caughtUp
	if success := c.History.LastSuccess; caughtUp.IsZero() && success != nil {
		c.waiting = success.Scheduled
	}
}

// checkEmptyByRuns owns up to the one thing that the runs cannot tell: a quiet account from an emptied archive.
func (c *checker) checkEmptyByRuns() {
	if c.archive.Rows > 0 {
		return
	}
	owner, _ := c.state.OtherOwner()
	c.add(Warning, "archive_unchecked", "%s is empty, and role %s cannot read %s to see whether it should be\n"+
		"To check that too, add: --role %s", c.copy.Name, c.state.Role, c.copy.Source, owner)
}
