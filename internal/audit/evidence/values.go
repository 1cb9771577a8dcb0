package evidence

import "histmig/internal/audit/chain"

// Standing is how a day's values stand to their seal in the chain.
type Standing string

// The standings.
const (
	Unsealed Standing = "none"
	Kept     Standing = "kept"
	// Updated values have changed, and the source accounts for every change.
	Updated Standing = "outgrown"
	// Unfinished values are as they were before an erasure or an expiry that the chain records.
	Unfinished Standing = "unfinished"
	Broken     Standing = "broken"
)

// Standing judges the day's values by their seal.
func (d Day) Standing() Standing {
	switch {
	case d.Seal == nil:
		return Unsealed
	case d.EqualsSeal() && d.hidesAnErasure():
		return Broken
	case d.EqualsSeal():
		return Kept
	case d.awaitsOrder():
		return Unfinished
	case d.change().isHonest():
		return Updated
	}
	return Broken
}

// EqualsSeal reports that the day has exactly the rows and values of its latest seal.
func (d Day) EqualsSeal() bool { return d.Seal != nil && d.Seal.Sum == d.Values.Sum }

func (d Day) breaksSeal() bool { return d.Standing() == Broken || d.Standing() == Unfinished }

// awaitsOrder reports that the day is as it was before one of the orders that end its seals.
func (d Day) awaitsOrder() bool {
	for order := d.Seal; order != nil && order.Kind != chain.Seal; order = order.Was {
		if order.Was == nil {
			return order.Kind == chain.Expire // it takes unsealed days too
		}
		if order.Was.Sum == d.Values.Sum {
			return true
		}
	}
	return false
}

// hidesAnErasure reports that a plain seal after the head covers more erased rows than the last order left.
func (d Day) hidesAnErasure() bool {
	ordered := d.Seal
	for ordered.Kind == chain.Seal && ordered.Sequence > d.trust.Pinned && ordered.Was != nil {
		ordered = ordered.Was
	}
	return d.trust.Pinned > 0 && ordered != d.Seal && d.Values.Marked > ordered.Erased
}

// Contradictions counts the rows that the source has with other values, and those that it lacks: now if the day was
// compared, and else when it was sealed.
func (d Day) Contradictions() (altered, unsourced int64) {
	if d.compared == nil {
		if d.EqualsSeal() {
			return d.Seal.Altered, d.Seal.Unsourced
		}
		return 0, 0
	}
	if seal := d.sealOfUnsourcedRows(); seal != nil {
		return seal.Altered, seal.Unsourced
	}
	return d.compared.Altered, d.compared.Unsourced
}

// sealOfUnsourcedRows returns the trusted seal that covers just the rows which the source lacks, if there is one. The
// source of another account lacks the restored rows, and a view may forget a day early.
func (d Day) sealOfUnsourcedRows() *chain.Sealed {
	trusted := max(d.trust.Pinned, d.trust.Restored)
	if d.Seal != nil && d.Seal.Was == nil && !d.InSource() {
		trusted = d.Seal.Sequence
	}
	for seal := d.Seal; seal != nil; seal = seal.Was {
		if seal.Sequence <= trusted && seal.Rows > 0 && seal.Digest == d.compared.Own {
			return seal
		}
	}
	return nil
}

func (d Day) isContradicted() bool {
	altered, unsourced := d.Contradictions()
	return altered+unsourced > 0
}

// IsSuspect reports that the day's values are not as sealed, or that the source contradicts them.
func (d Day) IsSuspect() bool { return d.breaksSeal() || d.retained && d.isContradicted() }

// FailsAudit is IsSuspect, but for what the source already contradicted when the head was saved.
func (d Day) FailsAudit() bool { return d.breaksSeal() || d.IsSuspect() && !d.wasSoUnderHead() }

func (d Day) wasSoUnderHead() bool {
	for seal := d.Seal; seal != nil; seal = seal.Was {
		sameValues := seal.Sum == d.Values.Sum
		sameDifferences := d.compared != nil && seal.Own == d.compared.Own
		if seal.Sequence <= d.trust.Pinned && (sameValues || sameDifferences) {
			return true
		}
	}
	return false
}

// replacedSeal returns the seal that verify --seal, or someone posing as it, has replaced since the head, if any.
func (d Day) replacedSeal() *chain.Sealed {
	if d.trust.Pinned == 0 {
		return nil
	}
	return d.Seal.ReplacedSince(d.trust.Pinned)
}

// IsResealedUnseen reports that the day was sealed again after the head, for a change that can no longer be looked
// into.
func (d Day) IsResealedUnseen() bool {
	return d.Standing() == Kept && !d.retained && d.replacedSeal() != nil
}

// HasUnprovedNames reports that the day has changed in a way that the source accounts for, and that this hides whether
// its names are still the sealed ones: they are not the source's, as after a rename.
func (d Day) HasUnprovedNames() bool {
	var earlier *chain.Sealed
	switch d.Standing() {
	case Updated:
		earlier = d.Seal
	case Kept:
		earlier = d.replacedSeal()
	}
	if earlier == nil || earlier.Rows == 0 || d.BeforeFix != nil || d.compared == nil {
		return false
	}
	return d.compared.drifted > 0 && d.compared.Uncompared != earlier.Uncompared
}

// Record returns the day as a new seal would hold it.
func (d Day) Record() chain.DayRecord {
	record := chain.DayRecord{Date: d.Date, Sum: d.Values.Sum, Erased: d.Values.Marked}
	wasComplete := d.Seal != nil && d.Seal.Complete && d.Standing() != Broken
	record.Complete = d.InSource() || d.matchesKeySeal() || wasComplete
	switch {
	case d.compared != nil:
		record.Comparison = d.compared.Comparison
	case d.Seal != nil:
		record.Altered = d.Seal.Altered
		record.Unsourced = d.Seal.Unsourced
	}
	return record
}
