package verify

import (
	"context"
	"math"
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
	unsettled    days.Date
	maySeal      bool
	chainIsWhole bool
	lacking      evidence.Lacking
	beforeFix    evidence.Comparisons

	found          ArchiveResult
	due            dueSeals
	resealedUnseen int
	unprovedNames  []days.Date
	err            error
}

func (j *job) newCheck(subject *evidence.Subject, copiedAt time.Time) *check {
	subject.Trust = j.custody.trust
	return &check{
		Subject:      subject,
		request:      j.request,
		unsettled:    days.DateOf(copiedAt.Add(-subject.Settling())),
		chainIsWhole: j.custody.fault == nil,
		found:        newArchiveResult(subject),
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
	err := c.Read(ctx, s, reading, c.take)
	if err == nil && c.found.Shared > 0 {
		c.found.SharedKeys, err = c.SharedKeys(ctx, s, asked)
	}
	return err
}

// take notes the seals that a day is due, and adds it to the result.
func (c *check) take(d evidence.Day) {
	d.BeforeFix = c.beforeFix[d.Date]
	if d.HasUnprovedNames() {
		c.unprovedNames = append(c.unprovedNames, d.Date)
	}
	reported := c.isReported(d)
	if c.maySeal {
		due := c.sealsDue(d, reported)
		c.due.add(d, due, reported)
		// A day for which the source cannot speak is reported as this run leaves it.
		sourceIsSilent := d.Standing() == evidence.Broken || c.Mode == migration.Snapshot
		if due.values && c.chainIsWhole && sourceIsSilent {
			d.Seal = &chain.Sealed{DayRecord: d.Record(), Sequence: math.MaxInt64, Kind: chain.Seal, Was: d.Seal}
		}
	}
	if reported {
		c.found.add(d)
	}
	if d.IsResealedUnseen() {
		c.resealedUnseen++
	}
}

// isReported leaves out the blank days before the first that was asked for, or that anything is known of.
func (c *check) isReported(d evidence.Day) bool {
	hasBegun := !c.request.From.IsZero() || c.found.To > digest.Undated.String()
	return !d.IsBlank() || d.Date > digest.Undated && hasBegun
}
