package verify

import (
	"context"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// check is the work on one archive.
type check struct {
	*evidence.Subject
	request Request
	// unsettled is the first day that may still be filling.
	unsettled   days.Date
	maySeal     bool
	lacking     evidence.Lacking
	previewsFix bool

	found         ArchiveResult
	due           dueSeals
	updated       int // days that late rows or revisions have changed
	unprovedNames []days.Date
	unconfirmed   []int64 // the entries that have sealed found.Resealed again
	err           error
}

func (j *job) newCheck(subject *evidence.Subject, copiedAt time.Time) *check {
	return &check{
		Subject:   subject,
		request:   j.request,
		unsettled: days.DateOf(copiedAt.Add(-subject.Settling())),
		found:     newArchiveResult(subject),
	}
}

// daysBefore returns the days that were asked for, up to end.
func (q Request) daysBefore(end days.Date) days.Range {
	r := days.Range{From: digest.Undated.Time(), To: end.Time()}
	if q.From.After(r.From) {
		r.From = q.From
	}
	if !q.To.IsZero() && q.To.Before(r.To) {
		r.To = q.To.Add(days.Day)
	}
	return r
}

// judge goes through every day that has settled or has a seal.
func (c *check) judge(ctx context.Context, s snowflake.Reader) error {
	end := c.Seals.End()
	if c.HasKeys() {
		end = max(end, c.unsettled)
	}
	asked := c.request.daysBefore(end)
	asksForPresent := c.request.To.IsZero() || c.request.To.After(asked.To)
	if c.HasSource() && c.Mode == migration.Snapshot && asksForPresent {
		present, err := c.Present(ctx, s)
		c.found.Present = &present
		if err != nil {
			return err
		}
	}
	if !asked.From.Before(asked.To) {
		return nil
	}
	reading := evidence.Reading{Ranges: []days.Range{asked}, ToSeal: c.request.Seal && c.maySeal}
	if err := c.Read(ctx, s, reading, c.take); err != nil {
		return err
	}
	return c.findCauses(ctx, s, asked)
}

// findCauses names the columns of the changed days, and the keys that rows share.
func (c *check) findCauses(ctx context.Context, s snowflake.Reader, asked days.Range) error {
	var dates []days.Date
	for _, change := range c.found.Changed {
		dates = append(dates, change.Day)
	}
	columns, err := c.DifferingColumns(ctx, s, dates)
	for i, date := range dates {
		c.found.Changed[i].Columns = columns[date]
	}
	if err == nil && c.found.Shared > 0 {
		c.found.SharedKeys, err = c.SharedKeys(ctx, s, asked)
	}
	return err
}

// take notes the seal that a day is due, and adds the day to the result as this run leaves it.
func (c *check) take(d evidence.Day) {
	if c.previewsFix && d.IsMendable() { // only a run can tell what its values will be
		c.found.count(d)
		return
	}
	if d.HasUnprovedNames() {
		c.unprovedNames = append(c.unprovedNames, d.Date)
	}
	if reseal := d.UnconfirmedReseal(); reseal != nil {
		c.found.Resealed = append(c.found.Resealed, d.Date)
		c.unconfirmed = append(c.unconfirmed, reseal.Sequence)
	}
	if d.IsUnvouched() && c.isReported(d) {
		c.found.Unvouched = append(c.found.Unvouched, d.Date)
	}
	if d.Standing() == evidence.Updated {
		c.updated++
	}
	accepted := c.maySeal && c.accepts(d)
	due := c.maySeal && c.isDueSeal(d)
	switch {
	case accepted:
		c.due.accepted = append(c.due.accepted, d.Record())
	case due:
		c.due.add(d.Record())
	}
	if accepted || due && c.Mode == migration.Snapshot { // no view speaks for these, so their new seal does
		d.Seal = &chain.Sealed{DayRecord: d.Record(), Kind: chain.Seal, Accepted: accepted, Was: d.Seal}
		d.KeySeal = nil
	}
	if !c.isReported(d) {
		return
	}
	c.found.add(d)
	if accepted || due {
		c.due.count++
	}
}

// isReported leaves out the blank days before the first that was asked for, or that anything is known of.
func (c *check) isReported(d evidence.Day) bool {
	hasBegun := !c.request.From.IsZero() || c.found.To > digest.Undated.String()
	return !d.IsBlank() || d.Date > digest.Undated && hasBegun
}
