package verify

import (
	"context"
	"math"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// check is the work on one archive.
type check struct {
	*Subject
	request Request
	// settled is where the days begin that may still be filling.
	settled      days.Date
	writes       bool // new days may be sealed
	chainIsWhole bool
	beforeFix    map[days.Date]*comparison

	found  Archive
	seals  newSeals
	unseen int // days that are resealedUnseen
	// unproved are the days whose namesUnproved.
	unproved []days.Date
	err      error
}

// settledBy goes by the task's last success and not by the archive's newest row, so that an emptied archive fails.
func (c *check) settledBy(copied time.Time) { c.settled = days.DateOf(copied.Add(-c.Settling())) }

// reach returns the days asked for, up to end.
func (c *check) reach(end days.Date) days.Range {
	r := days.Range{From: digest.Undated.Time(), To: end.Time()}
	if c.request.From.After(r.From) {
		r.From = c.request.From
	}
	if last := c.request.To; !last.IsZero() && last.Before(r.To) {
		r.To = last.Add(days.Day)
	}
	return r
}

// judge goes through every day that has settled or has a seal.
func (c *check) judge(ctx context.Context, s *snowflake.Session) (err error) {
	end := c.Seals.End()
	if c.keyed {
		end = max(end, c.settled)
	}
	r := c.reach(end)
	if c.HasSource() && c.Mode == migration.Snapshot && (c.request.To.IsZero() || c.request.To.After(r.To)) {
		present, err := c.Present(ctx, s)
		if c.found.Present = &present; err != nil {
			return err
		}
	}
	if !r.From.Before(r.To) {
		return nil
	}
	if err := c.Read(ctx, s, Reading{Ranges: []days.Range{r}, ToSeal: c.request.Seal && c.writes}, c.take); err != nil {
		return err
	}
	if c.found.Shared > 0 {
		c.found.SharedKeys, err = c.SharedKeys(ctx, s, r)
	}
	return err
}

// take counts the days from the first that was asked for or that anything is known of.
func (c *check) take(d Day) {
	if d.beforeFix = c.beforeFix[d.Date]; d.namesUnproved() {
		c.unproved = append(c.unproved, d.Date)
	}
	shown := !d.isBlank() || d.Date > digest.Undated && (!c.request.From.IsZero() || c.found.To > digest.Undated.String())
	how := sealing{shown: shown, first: d.Date < c.settled && (c.HasSource() || d.Values.Rows > 0)}
	// A day for which the source cannot speak is reported as this run leaves it.
	if c.writes && c.seals.consider(d, c.request, how) && c.chainIsWhole && (d.State() == Broken || c.Mode == migration.Snapshot) {
		d.Seal = &chain.Sealed{DayRecord: d.Record(), Sequence: math.MaxInt64, Kind: chain.Seal, Was: d.Seal}
	}
	if shown {
		c.found.add(d)
	}
	if d.resealedUnseen() {
		c.unseen++
	}
}
