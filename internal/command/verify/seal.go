package verify

import (
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/migration"
)

// newSeals is what is due to be sealed in one archive.
type newSeals struct {
	keys     []ledger.Seal
	empty    []chain.Span
	days     []chain.DayRecord
	accepted []chain.DayRecord
	// The days with any new seal, and those that late rows or revisions have changed.
	count, outgrown int
}

// sealing is what decides about a day, beside its evidence.
type sealing struct {
	shown bool // it is in the range that is reported
	first bool // it may get its first seal
}

// consider seals a complete day that has no seal, if asked to. It always renews a seal that the day has outgrown:
// once the source has forgotten the day, nothing else could account for the change. It reports whether the values get a seal.
func (n *newSeals) consider(d Day, r Request, how sealing) bool {
	state := d.State()
	// No view speaks for a snapshot's past, and a version that is deleted later must still fail the check.
	sealable := d.inSource() || d.mode == migration.Snapshot
	byKeys := sealable && d.complete() && (d.outgrewKeySeal() || r.Seal && how.shown && how.first && d.keySeal == nil && state != Broken)
	if byKeys {
		n.keys = append(n.keys, d.newKeySeal())
	}
	if state == Outgrown || byKeys && d.outgrewKeySeal() {
		n.outgrown++
	}
	first := state == Unsealed && r.Seal && how.first && d.complete() && d.source.Stale == 0
	byValues := true
	switch record := d.Record(); {
	case state == Broken && r.Accept != "" && d.complete() && !d.expired:
		n.accepted = append(n.accepted, record)
	case d.BreaksKeySeal() || !first && state != Outgrown:
		byValues = false
	case record.Rows > 0:
		n.days = append(n.days, record)
	default:
		n.addEmpty(record)
	}
	if how.shown && (byKeys || byValues) {
		n.count++
	}
	return byValues
}

func (n *newSeals) addEmpty(day chain.DayRecord) {
	if last := len(n.empty) - 1; last >= 0 && n.empty[last].To == day.Date-1 && n.empty[last].Complete == day.Complete {
		n.empty[last].To = day.Date
	} else {
		n.empty = append(n.empty, chain.Span{From: day.Date, To: day.Date, Complete: day.Complete})
	}
}

// entries returns what goes into the chain, made from an entry that has no days yet.
func (n *newSeals) entries(blank chain.Entry, reason string) (entries []chain.Entry) {
	if e := blank; len(n.empty)+len(n.days) > 0 {
		e.Empty, e.Days = n.empty, n.days
		entries = append(entries, e)
	}
	if e := blank; len(n.accepted) > 0 {
		e.Reason, e.Days = reason, n.accepted
		entries = append(entries, e)
	}
	return entries
}
