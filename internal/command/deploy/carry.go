package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// carrying is one carrying out of a plan, or one printing of it.
type carrying struct {
	*Plan
	w      action.Writer
	doer   action.Doer
	log    ledger.Log
	stored stores
	result *Result
	lanes  map[sqltext.Ident]*action.Lane
}

// CarryOut hands the plan's actions to the doer. The result is never nil, and says what was done before a failure.
//
// A failure leaves the finished migrations applied and the failed one dirty, to be replayed. Each task that was
// started is put back as it was, and resumed.
func (p *Plan) CarryOut(ctx context.Context, w action.Writer, doer action.Doer) (*Result, error) {
	c := &carrying{Plan: p, w: w, doer: doer, log: slices.Clone(p.seen.Log), stored: p.stores(doer.Ledger()), result: p.result(w.DryRun),
		lanes: map[sqltext.Ident]*action.Lane{}}
	if p.Idle() {
		return c.result, nil
	}
	c.result.Changed, c.result.To = true, p.From
	err := c.run(ctx)
	for _, change := range p.changes {
		if w.DryRun || slices.ContainsFunc(c.stored.all(), func(s *store) bool { return s.Done && slices.Contains(s.changes, change) }) {
			c.result.Settings = append(c.result.Settings, change)
		}
	}
	if err == nil || w.DryRun {
		return c.result, err
	}
	if action.Interrupted(ctx, err) {
		err = cmp.Or(context.Cause(ctx), ledger.ErrLockLost) // every archive would say the same
	}
	if p.seen.Deployed() && slices.ContainsFunc(p.changes, func(c settings.Change) bool { return c.Name == settings.Exclude }) {
		w.Progress.Warnf("a task may go on copying the columns just excluded until a deploy succeeds\nTo see which: %s", w.Suggest("status --check"))
	}
	return c.result, fmt.Errorf("%w\n%s", errors.Join(err, c.putBack(ctx, err)), p.Retry())
}

func (c *carrying) run(ctx context.Context) error {
	if err := c.doer.Do(ctx, c.prepare(c.doer.Ledger(), c.stored)...); err != nil {
		return err
	}
	for _, l := range c.leftovers {
		c.result.Dropped = append(c.result.Dropped, l.drop+";")
	}
	now, err := c.migrate(ctx)
	if err != nil {
		return err
	}
	jobs := c.jobsIn(now)
	if err := c.readBacklogs(ctx, jobs); err != nil {
		return err
	}
	for _, j := range jobs {
		empty := c.seen.Archives[j.copy.Name].Table == nil || now.Relations[j.copy.Name].Empty
		if j.copy.Enterprise && empty && j.err == nil && j.mustRun() && len(j.backlog) == 0 {
			c.w.Progress.Warnf("%s", now.EditionDoubt(j.copy.Archive))
		}
	}
	lanes := action.Together{c.acceptFirst(jobs, c.stored), c.mendViews(now)}
	c.result.Archives = make([]Outcome, len(jobs))
	for i, j := range jobs {
		c.result.Archives[i] = j.outcome()
		c.lanes[j.copy.Name] = c.converge(j, c.stored, &c.result.Archives[i])
		lanes = append(lanes, c.lanes[j.copy.Name])
	}
	err = c.doer.Do(ctx, lanes)
	for i, j := range jobs {
		c.result.Archives[i].note(j, c.lanes[j.copy.Name])
	}
	if err != nil {
		return errors.Join(err, c.watchTheRest(ctx, err))
	}
	if err := c.convergeAlert(ctx, c.Settings); err != nil {
		return err
	}
	var last []action.Action
	for _, rest := range c.stored.all() {
		last = append(last, &rest.Once)
	}
	if kept := c.result.Kept; len(kept) > 0 {
		last = append(last, action.Comment("The data is kept. These would drop it:\n  "+strings.Join(kept, "\n  ")))
	}
	return c.doer.Do(ctx, last...)
}

// migrate runs the files, and returns the account as they left it.
func (c *carrying) migrate(ctx context.Context) (*inspect.State, error) {
	if len(c.steps) == 0 {
		return c.seen, nil
	}
	for _, j := range c.jobs { // a migration of an archive whose table is gone would fail halfway
		if _, installed := c.seen.Migrations.Catalog(c.From).Archive(j.copy.Name); installed && j.Table == nil && j.err != nil && !c.request.Down {
			return nil, j.err
		}
	}
	err := c.doer.Do(ctx, c.quiesce(), action.Migrate{Steps: c.steps, Log: &c.log})
	c.result.record(c.steps, c.log)
	switch {
	case snowflake.IsOthersObject(err):
		return nil, fmt.Errorf("%w\nAnother role owns it. If it is part of a hand-made archive, run this in place of up: %s", err, c.w.Suggest("adopt"))
	case errors.As(err, new(*ledger.StepError)) && snowflake.IsHidden(err):
		return nil, fmt.Errorf("%w\nPut the cause right; the file will run again from its start. If a privilege is missing, histmig grants prints them all", err)
	case errors.As(err, new(*ledger.StepError)):
		return nil, fmt.Errorf("%w\nPut the cause right; the file will run again from its start", err)
	case err != nil:
		return nil, err
	}
	now, err := c.doer.Look(ctx, c.expected(c.log))
	if err == nil && !now.Log.Applied().Equal(c.log.Applied()) { // as when a block in a file has turned AUTOCOMMIT off
		c.result.To, c.result.Migrations = now.Log.Applied(), []Applied{}
		err = fmt.Errorf("the files ran, but the log ends at version %s: their work was not committed\n"+
			"See that none leaves a transaction open or AUTOCOMMIT off", now.Log.Applied())
	}
	return now, err
}

// readBacklogs asks, for each task that is to run, what is more than its run should carry.
func (c *carrying) readBacklogs(ctx context.Context, jobs []job) error {
	var reads []snowflake.Job
	for i := range jobs {
		switch j := &jobs[i]; {
		case j.err != nil || !j.mustRun():
		case c.w.Account == nil: // histmig sql
			j.backlog = []archive.Slice{{Range: days.Range{From: days.Earliest()}}}
		default:
			reads = append(reads, func(ctx context.Context, s *snowflake.Session) error {
				if c.seen.Archives[j.copy.Name].Table == nil {
					j.backlog, j.err = j.copy.Slices(ctx, s, days.Range{From: days.Earliest(), To: c.seen.Now}, c.w.SliceRows)
				} else {
					j.backlog, j.err = j.copy.Backlog(ctx, s, c.w.SliceRows)
				}
				return context.Cause(ctx)
			})
		}
	}
	if len(reads) == 0 {
		return nil
	}
	return c.w.Account.Together(ctx, reads...)
}
