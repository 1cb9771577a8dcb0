package verify

import (
	"context"

	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
	"histmig/internal/migration"
)

// sealing is which seals one day is due.
type sealing struct{ keys, values bool }

// sealsDue seals a complete day that has no seal, if asked to. It always renews the seal of a day that has followed
// the source: once the source has forgotten the day, nothing else could account for the change.
func (c *check) sealsDue(d evidence.Day, reported bool) sealing {
	standing := d.Standing()
	mayGetFirst := c.request.Seal && d.Date < c.unsettled && (c.HasSource() || d.Values.Rows > 0)
	var due sealing
	// No view speaks for a snapshot's past, and a version that is deleted later must still fail the check.
	if d.IsComplete() && (d.InSource() || c.Mode == migration.Snapshot) {
		isFirst := mayGetFirst && reported && d.KeySeal == nil && standing != evidence.Broken
		due.keys = isFirst || d.GainedKeys()
	}
	switch {
	case standing == evidence.Broken:
		due.values = c.request.Accept != "" && d.IsComplete() && !d.Expired
	case d.BreaksKeySeal():
		due.values = false
	case standing == evidence.Updated:
		due.values = true
	case standing == evidence.Unsealed:
		due.values = mayGetFirst && d.IsComplete() && d.Source.Stale == 0
	}
	return due
}

// dueSeals is what is to be sealed in one archive.
type dueSeals struct {
	keys     []ledger.Seal
	empty    []chain.Span
	days     []chain.DayRecord
	accepted []chain.DayRecord
	// The days with any new seal, and those that late rows or revisions have changed.
	count, updated int
}

func (n *dueSeals) add(d evidence.Day, due sealing, reported bool) {
	if due.keys {
		n.keys = append(n.keys, d.NewKeySeal())
	}
	if due.values {
		n.addValues(d)
	}
	if d.Standing() == evidence.Updated || due.keys && d.GainedKeys() {
		n.updated++
	}
	if reported && (due.keys || due.values) {
		n.count++
	}
}

func (n *dueSeals) addValues(d evidence.Day) {
	record := d.Record()
	last := len(n.empty) - 1
	switch {
	case d.Standing() == evidence.Broken:
		n.accepted = append(n.accepted, record)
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

// seal records the seals that are due: those over keys, and those over values unless the chain is at fault.
func (j *job) seal(ctx context.Context, r *run.Runner) error {
	var withKeys []*check
	longer := j.custody.Chain
	for _, c := range j.checks {
		if len(c.due.keys) > 0 {
			withKeys = append(withKeys, c)
		}
		if j.custody.fault == nil {
			longer = longer.Append(c.due.entries(c.Entry(chain.Seal, r.Origin(j.state)), j.request.Accept)...)
		}
	}
	links := longer[len(j.custody.Chain):]
	if len(withKeys)+len(links) == 0 {
		return nil
	}
	if err := j.sealKeys(ctx, r, withKeys); err != nil {
		return err
	}
	if err := r.AppendChain(ctx, j.state, links); err != nil || r.DryRun {
		return err
	}
	j.custody.Chain = longer
	for _, c := range j.checks {
		c.found.DaysSealed = c.due.count
		if j.custody.fault != nil {
			c.found.DaysSealed = len(c.due.keys)
		}
	}
	return nil
}

func (j *job) sealKeys(ctx context.Context, r *run.Runner, checks []*check) error {
	if !j.state.Relations.Has(ledger.SealsTable) {
		if err := r.CreateTables(ctx, r.Ledger().CreateSeals()); err != nil {
			return err
		}
	}
	return run.Each(ctx, r, checks, func(r *run.Runner, c *check) error {
		sql := r.Ledger().AddSeals(c.Name, c.due.keys)
		return r.Exec(ctx, run.Statement{SQL: sql, Guarded: true, Failure: "cannot seal " + c.Name.String()})
	}).Join(ctx)
}
