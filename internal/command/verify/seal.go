package verify

import (
	"context"

	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
)

// isDueSeal reports that a day gets a plain seal. One that has followed the source always does: once the source has
// forgotten the day, nothing else could account for the change.
func (c *check) isDueSeal(d evidence.Day) bool {
	switch {
	case d.IsChanged(), d.BreaksKeySeal():
		return false
	case d.Standing() == evidence.Unsealed:
		isKnown := c.HasSource() || d.Values.Rows > 0
		return c.request.Seal && d.Date < c.unsettled && isKnown && d.IsComplete() && d.Source.Stale == 0
	}
	return d.Standing() == evidence.Updated || d.ViewMovedSinceSeal()
}

// accepts reports that the request seals a day as it is, with a reason.
func (c *check) accepts(d evidence.Day) bool {
	if c.request.Accept == "" || !d.IsComplete() || d.Expired || d.Standing() == evidence.Unfinished {
		return false
	}
	return d.IsChanged() || d.BreaksKeySeal() || d.DiffersFromView() || d.IsLostUnaccepted()
}

// dueSeals is what is to be sealed in one archive.
type dueSeals struct {
	empty    []chain.Span
	days     []chain.DayRecord
	accepted []chain.DayRecord
	count    int // of the days that the result reports
}

func (n *dueSeals) add(record chain.DayRecord) {
	last := len(n.empty) - 1
	switch {
	case record.Rows > 0:
		n.days = append(n.days, record)
	case last >= 0 && n.empty[last].To == record.Date-1 && n.empty[last].Complete == record.Complete:
		n.empty[last].To = record.Date
	default:
		n.empty = append(n.empty, chain.Span{From: record.Date, To: record.Date, Complete: record.Complete})
	}
}

// entries returns what goes into the chain, made from an entry that has no days yet.
func (n *dueSeals) entries(blank chain.Entry, reason string) []chain.Entry {
	var entries []chain.Entry
	if len(n.empty)+len(n.days) > 0 {
		entry := blank
		entry.Empty = n.empty
		entry.Days = n.days
		entries = append(entries, entry)
	}
	if len(n.accepted) > 0 {
		entry := blank
		entry.Reason = reason
		entry.Days = n.accepted
		entries = append(entries, entry)
	}
	return entries
}

// seal records the seals that are due.
func (j *job) seal(ctx context.Context, r *run.Runner) error {
	longer := j.chain
	for _, c := range j.checks {
		longer = longer.Append(c.due.entries(c.Entry(chain.Seal, r.Origin(j.state)), j.request.Accept)...)
	}
	if err := r.AppendChain(ctx, j.state, longer[len(j.chain):]); err != nil || r.DryRun {
		return err
	}
	j.chain = longer
	for _, c := range j.checks {
		c.found.DaysSealed = c.due.count
	}
	return nil
}
