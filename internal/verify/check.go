package verify

import (
	"context"
	"time"

	"histmig/internal/archive"
	"histmig/internal/config"
	"histmig/internal/ledger"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// check is the work on one archive.
type check struct {
	*verifier
	copy    archive.Copy
	found   Archive
	planned []string // the statements that a dry run holds back
}

func (c *check) run(ctx context.Context, s *snowflake.Session) error {
	if err := c.Usable(c.state, c.copy); err != nil {
		return err
	}
	settled := c.settled()
	reach := settled
	if c.request.Fix { // a row may be copied, or a NULL filled, before its absence would count as a fault
		reach.To = c.bounded(c.state.Now.Truncate(config.Day).Add(config.Day))
	}
	e, err := c.gather(ctx, s, reach)
	if err != nil {
		return err
	}
	if c.request.Fix {
		if err := c.fix(ctx, s, e.days()); err != nil {
			return err
		}
	}
	if c.found.RowsCopied+c.found.RowsFilled > 0 {
		if e, err = c.gather(ctx, s, settled); err != nil {
			return err
		}
	}
	e.checked = settled
	days := e.days()
	c.sumUp(days)
	return c.seal(ctx, s, days)
}

// settled returns the whole days that had stopped filling when the task last succeeded. It goes by the task and
// not by the archive's newest row, so that an emptied archive fails.
func (c *check) settled() archive.Range {
	copied := c.state.Now
	if run := c.state.Seen(c.copy.Name).History.LastSuccess; run != nil {
		copied = run.Scheduled
	}
	r := archive.Range{From: archive.Dawn(), To: c.bounded(copied.Add(-archive.Settling).Truncate(config.Day))}
	if c.request.From.After(r.From) {
		r.From = c.request.From
	}
	return r
}

// bounded returns end, or the end of the last day asked for if that is earlier.
func (c *check) bounded(end time.Time) time.Time {
	if last := c.request.To; !last.IsZero() && last.Before(end) {
		return last.Add(config.Day)
	}
	return end
}

func (c *check) gather(ctx context.Context, s *snowflake.Session, r archive.Range) (e evidence, err error) {
	e = evidence{checked: r, asked: !c.request.From.IsZero(), now: c.state.Now}
	if e.source, err = c.copy.SourceDays(ctx, s, r); err != nil {
		return e, err
	}
	if e.archive, err = c.copy.ArchiveDays(ctx, s, r); err != nil {
		return e, err
	}
	if c.state.Relations.Has(ledger.SealsTable) {
		e.seals, err = ledger.ReadSeals(ctx, s, c.Schema, c.copy.Name)
	}
	return e, err
}

func (c *check) sumUp(days []day) {
	c.found.Spans = spans(days)
	if len(days) > 0 {
		c.found.From, c.found.To = c.found.Spans[0].From, c.found.Spans[len(c.found.Spans)-1].To
	}
	for _, d := range days {
		c.found.SourceRows += d.source.Rows
		c.found.Missing += d.source.Missing
		c.found.Doubled += d.archive.Doubled
		c.found.Unfilled += d.source.Unfilled
		if d.verdict() == Differs {
			c.found.Damaged = append(c.found.Damaged, d.damage())
		}
	}
}

// fix copies the missing rows, oldest first, and fills NULLs. It deletes nothing, so doubled rows stay.
func (c *check) fix(ctx context.Context, s *snowflake.Session, days []day) error {
	toCopy, err := c.slices(ctx, s, days, func(d day) bool { return d.source.Missing > 0 })
	if err != nil {
		return err
	}
	if toCopy, err = c.copy.Gapless(ctx, s, toCopy, c.SliceRows); err != nil {
		return err
	}
	toFill, err := c.slices(ctx, s, days, func(d day) bool { return d.source.Unfilled > 0 })
	if err != nil {
		return err
	}
	if c.request.DryRun {
		for _, slice := range toCopy {
			c.planned = append(c.planned, c.copy.MergeSQL(slice.Range))
		}
		for _, slice := range toFill {
			c.planned = append(c.planned, c.copy.FillSQL(slice.Range))
		}
		return nil
	}
	if live := c.state.Seen(c.copy.Name).Task; live != nil && len(toCopy)+len(toFill) > 0 {
		if _, err := c.AwaitIdle(ctx, s, live, c.settings); err != nil {
			return err
		}
	}
	if c.found.RowsCopied, err = c.copy.Load(ctx, s, toCopy, c.Progress); err != nil {
		return err
	}
	c.found.RowsFilled, err = c.copy.Fill(ctx, s, toFill, c.Progress)
	return err
}

// slices cuts the time from the first day that matches to the last, and keeps the slices that hold such a day.
func (c *check) slices(ctx context.Context, s *snowflake.Session, days []day, match func(day) bool) ([]archive.Slice, error) {
	damaged := ranges(days, match)
	if len(damaged) == 0 {
		return nil, nil
	}
	whole := archive.Range{From: damaged[0].From, To: damaged[len(damaged)-1].To}
	if whole.To.After(c.state.Now) {
		whole.To = c.state.Now // rows dated in the future wait
	}
	all, err := c.copy.Slices(ctx, s, whole, c.SliceRows)
	var kept []archive.Slice
	for _, slice := range all {
		for len(damaged) > 0 && !damaged[0].To.After(slice.From) {
			damaged = damaged[1:]
		}
		if len(damaged) > 0 && damaged[0].From.Before(slice.To) {
			kept = append(kept, slice)
		}
	}
	return kept, err
}

// seal seals the complete days that have no seal, if asked to. Whenever it may write, it also renews the seals
// that late rows have outgrown: once the source has forgotten the day, nothing else could vouch for those rows.
func (c *check) seal(ctx context.Context, s *snowflake.Session, days []day) error {
	var seals []ledger.Seal
	for _, d := range days {
		if d.inSource() && d.complete() && (d.outgrewSeal() || c.request.Seal && d.seal == nil) {
			seals = append(seals, d.current())
		}
	}
	switch {
	case len(seals) == 0:
	case c.request.DryRun:
		c.planned = append(c.planned, c.Statements().AddSeals(c.copy.Name, seals))
	case c.lease == nil:
		c.Progress.Warnf("late rows have reached %s of %s since sealing\nSeal again while Snowflake still has them: %s",
			terminal.Plural(len(seals), "day"), c.copy.Name, c.Suggest("verify --seal"))
	default:
		if err := c.lease.AddSeals(ctx, s, c.copy.Name, seals); err != nil {
			return err
		}
		c.found.DaysSealed = len(seals)
	}
	return nil
}
