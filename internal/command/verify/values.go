package verify

import (
	"histmig/internal/audit/chain"
	"histmig/internal/migration"
)

// State is how a day's values stand to their seal in the chain.
type State string

// The states.
const (
	Unsealed   State = "none"
	Kept       State = "kept"
	Outgrown   State = "outgrown"   // they have changed, and the source accounts for every change
	Unfinished State = "unfinished" // an erasure or an expiry is in the chain, and they are as they were before it
	Broken     State = "broken"
)

// State judges the day's values by their seal.
func (d Day) State() State {
	switch {
	case d.Seal == nil:
		return Unsealed
	case d.kept() && d.erasedUnordered():
		return Broken
	case d.kept():
		return Kept
	case d.unfinished():
		return Unfinished
	case d.accountedFor():
		return Outgrown
	}
	return Broken
}

func (d Day) kept() bool { return d.Seal != nil && d.Seal.Sum == d.Values.Sum }

func (d Day) unfinished() bool {
	for seal := d.Seal; seal != nil && seal.Kind != chain.Seal; seal = seal.Was {
		if seal.Was == nil && seal.Kind == chain.Expire || seal.Was != nil && seal.Was.Sum == d.Values.Sum {
			return true
		}
	}
	return false
}

// accountedFor reports that the source accounts for every change since the seal: what it speaks for equals it, and
// the rest is as it was sealed.
func (d Day) accountedFor() bool {
	now, then := d.compared, d.Seal.Comparison
	switch {
	case now == nil, !d.complete(), d.source.Fillable(), d.Values.Rows < d.Seal.Rows:
		return false
	case d.beforeFix != nil:
		return now.Own == d.beforeFix.Own
	case d.Seal.Rows > 0 && now.Own == d.Seal.Digest: // just the sealed rows are not in the source, as after a restore
		return true
	case now.Own != then.Own:
		return false
	}
	// A late row brings names that cannot be compared, and nothing else does but a revision, which may fill one.
	names := now.Uncompared == then.Uncompared || d.Values.Rows > d.Seal.Rows
	if d.mode == migration.Revise {
		return now.Revisable != then.Revisable && (names || d.volatile || now.Values > then.Values)
	}
	return now.Values > then.Values && names // rows that are final only ever gain values
}

// sealedBy reports whether one of the day's seals, up to an entry of the chain, passes a test.
func (d Day) sealedBy(sequence int64, test func(*chain.Sealed) bool) bool {
	for seal := d.Seal; seal != nil; seal = seal.Was {
		if seal.Sequence <= sequence && test(seal) {
			return true
		}
	}
	return false
}

// contradictions counts the rows that the source has with other values, and those that it lacks: now if the day was
// compared, and else when it was sealed.
func (d Day) contradictions() (altered, unsourced int64) {
	// The source of another account lacks the restored rows, and a view may forget a day early.
	trusted := max(d.pinned, d.restored)
	if d.Seal != nil && d.Seal.Was == nil && !d.inSource() {
		trusted = d.Seal.Sequence
	}
	switch {
	case d.compared == nil && d.kept():
		return d.Seal.Altered, d.Seal.Unsourced
	case d.compared == nil:
		return 0, 0
	}
	var then chain.Comparison
	if d.sealedBy(trusted, func(seal *chain.Sealed) bool {
		then = seal.Comparison
		return seal.Rows > 0 && seal.Digest == d.compared.Own
	}) {
		return then.Altered, then.Unsourced
	}
	return d.compared.Altered, d.compared.Unsourced
}

// isSuspect reports that the day's values are not as sealed, or that the source contradicts them.
func (d Day) isSuspect() bool {
	altered, unsourced := d.contradictions()
	return d.State() == Broken || d.State() == Unfinished || d.whole && altered+unsourced > 0
}

// failsAudit is isSuspect, but for what the source already contradicted when the head was saved.
func (d Day) failsAudit() bool {
	known := d.sealedBy(d.pinned, func(seal *chain.Sealed) bool {
		return seal.Sum == d.Values.Sum || d.compared != nil && seal.Own == d.compared.Own
	})
	return d.State() == Broken || d.State() == Unfinished || d.isSuspect() && !known
}

// replaced returns the seal that verify --seal, or someone posing as it, has replaced since the head, if any.
func (d Day) replaced() *chain.Sealed {
	if d.pinned == 0 {
		return nil
	}
	return d.Seal.ReplacedSince(d.pinned)
}

// erasedUnordered reports that a seal after the head covers more erased rows than the last order left.
func (d Day) erasedUnordered() bool {
	ordered := d.Seal
	for ordered.Kind == chain.Seal && ordered.Sequence > d.pinned && ordered.Was != nil {
		ordered = ordered.Was
	}
	return d.pinned > 0 && ordered != d.Seal && d.Values.Marked > ordered.Erased
}

// resealedUnseen reports that the day was sealed again after the head, for a change that can no longer be looked into.
func (d Day) resealedUnseen() bool { return d.State() == Kept && !d.whole && d.replaced() != nil }

// namesUnproved reports that the day has changed in a way that the source accounts for, and that this hides whether its
// names are still the sealed ones: they are not the source's, as after a rename.
func (d Day) namesUnproved() bool {
	var then *chain.Sealed
	switch d.State() {
	case Outgrown:
		then = d.Seal
	case Kept:
		then = d.replaced()
	}
	return then != nil && then.Rows > 0 && d.beforeFix == nil && d.compared != nil && d.compared.drifted > 0 && d.compared.Uncompared != then.Uncompared
}

// Record returns the day as a new seal would hold it.
func (d Day) Record() chain.DayRecord {
	record := chain.DayRecord{Date: d.Date, Sum: d.Values.Sum, Erased: d.Values.Marked}
	record.Complete = d.inSource() || d.matchesKeySeal() || d.Seal != nil && d.Seal.Complete && d.State() != Broken
	if d.compared != nil {
		record.Comparison = d.compared.Comparison
	} else if d.Seal != nil {
		record.Altered, record.Unsourced = d.Seal.Altered, d.Seal.Unsourced
	}
	return record
}
