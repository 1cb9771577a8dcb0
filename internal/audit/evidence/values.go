package evidence

import (
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/migration"
)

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

// lastOrdered returns the day's seal without the plain ones since the head, which the archive's owner could have
// written.
func (d Day) lastOrdered() *chain.Sealed {
	return d.Seal.Find(func(seal *chain.Sealed) bool {
		return seal.Kind != chain.Seal || d.trust.believes(seal) || seal.Was == nil
	})
}

// hidesAnErasure reports that a plain seal after the head covers more erased rows than the last order left.
func (d Day) hidesAnErasure() bool {
	ordered := d.lastOrdered()
	return ordered != d.Seal && d.Values.Marked > ordered.Erased
}

// isResealedForNothing reports that a plain seal after the head covers other values in final rows, though the day has
// gained neither a row nor a value. That shows a forgery even where the view cannot, as in a name.
func (d Day) isResealedForNothing() bool {
	ordered := d.lastOrdered()
	if d.mode != migration.Append || d.compared == nil || !d.EqualsSeal() || ordered.Sum == d.Values.Sum {
		return false
	}
	return d.Values.Rows == ordered.Rows && d.compared.Values <= ordered.Values
}

// IsChanged is the rule of the audit. A day fails if it breaks its seal, or if the view contradicts it and no believed
// seal shows that the view is what has changed.
func (d Day) IsChanged() bool {
	standing := d.Standing()
	breaksSeal := standing == Broken || standing == Unfinished || d.isResealedForNothing()
	return breaksSeal || d.isContradicted() && !d.isAsBelieved()
}

// DiffersFromView reports that the day is intact, and that the view shows something else which nobody has accepted.
func (d Day) DiffersFromView() bool {
	isAccepted := func(seal *chain.Sealed) bool { return seal.Accepted && seal.Own == d.compared.Own }
	return d.isContradicted() && !d.IsChanged() && d.Seal.Find(isAccepted) == nil
}

// HasAgedOut reports that the view only lacks rows that have no time. Nobody can tell when it should forget those.
func (d Day) HasAgedOut() bool {
	altered, _ := d.Contradictions()
	return d.Date == digest.Undated && altered == 0
}

// ViewMovedSinceSeal reports that the seal does not yet record what the view can no longer confirm: a value that it has
// rewritten, or a column that it has dropped. Until a new one does, a late row or a revision would look like a forgery.
func (d Day) ViewMovedSinceSeal() bool {
	if d.DiffersFromView() && d.compared.Own != d.Seal.Own {
		return true
	}
	wasDigested := d.compared != nil && d.compared.Uncompared != digest.Hash{}
	return d.mode == migration.Revise && d.EqualsSeal() && wasDigested && d.compared.Uncompared != d.Seal.Uncompared
}

func (d Day) isContradicted() bool {
	altered, unsourced := d.Contradictions()
	return d.compared != nil && (altered > 0 || unsourced > 0 && !d.hasOlderOrigin())
}

// hasOlderOrigin reports that rows which the view lacks are accounted for by the first release's seal, or were carried
// over by adopt. No head pins either, so under a head they count only once a believed seal has the day.
func (d Day) hasOlderOrigin() bool {
	if d.trust.Pinned > 0 && (d.Seal == nil || !d.trust.believes(d.Seal)) {
		return false
	}
	return d.adopted || d.KeySeal != nil && !d.BreaksKeySeal()
}

// isAsBelieved reports that what the view contradicts is covered by a seal which needs no proof.
func (d Day) isAsBelieved() bool {
	return nil != d.Seal.Find(func(seal *chain.Sealed) bool {
		sameValues := seal.Sum == d.Values.Sum || d.BeforeFix != nil && seal.Sum == d.Seal.Sum
		sameDifferences := seal.Own == d.compared.Own || seal.Rows > 0 && seal.Digest == d.compared.Own
		return d.trust.believes(seal) && (sameValues || sameDifferences)
	})
}

// Contradictions counts the rows that the source has with other values, and those that it lacks: now if the day was
// compared, and else when it was sealed.
func (d Day) Contradictions() (altered, unsourced int64) {
	switch {
	case d.compared == nil && d.EqualsSeal():
		return d.Seal.Altered, d.Seal.Unsourced
	case d.compared == nil, d.holdsRestoredRows():
		return 0, 0
	case d.Date > d.trust.ErasedUntil: // no erasure was ordered, so the markers were written by hand
		return max(d.compared.Altered, d.Values.Marked), d.compared.Unsourced
	}
	return d.compared.Altered, d.compared.Unsourced
}

// holdsRestoredRows reports that the rows which the view lacks are just those that another account had sealed.
func (d Day) holdsRestoredRows() bool {
	return nil != d.Seal.Find(func(seal *chain.Sealed) bool {
		return seal.Sequence <= d.trust.Restored && seal.Rows > 0 && seal.Digest == d.compared.Own
	})
}

// reseal returns the seal by which verify --seal, or someone posing as it, has changed the day since the head, if any.
func (d Day) reseal() *chain.Sealed {
	if d.Seal == nil || d.trust.believes(d.Seal) {
		return nil
	}
	return d.Seal.ResealSince(d.trust.Pinned)
}

// UnconfirmedReseal returns that seal if the view cannot be asked about it. Like an order, it then needs the approval
// of the head's keeper.
func (d Day) UnconfirmedReseal() *chain.Sealed {
	if !d.IsUnvouched() {
		return nil
	}
	return d.reseal()
}

// IsUnvouched reports that only a seal from after the head speaks for the day, which the archive's owner could have
// written.
func (d Day) IsUnvouched() bool {
	isAfterHead := d.trust.Pinned > 0 && d.Standing() == Kept && !d.trust.believes(d.Seal)
	return isAfterHead && !d.Expired && !d.retained && d.compared == nil
}

// HasUnprovedNames reports that the day has changed in a way that the source accounts for, and that this hides whether
// its names are still the sealed ones: they are not the source's, as after a rename.
func (d Day) HasUnprovedNames() bool {
	var earlier *chain.Sealed
	switch standing := d.Standing(); {
	case standing == Updated:
		earlier = d.Seal
	case standing == Kept && d.reseal() != nil:
		earlier = d.Seal.AsOf(d.trust.Pinned)
	}
	if earlier == nil || earlier.Rows == 0 || d.BeforeFix != nil || d.compared == nil {
		return false
	}
	now := d.compared
	return now.drifted > 0 && now.Uncompared != earlier.Uncompared || now.foreignExtra > 0 && now.Extra != earlier.Extra
}

// Record returns the day as a new seal would hold it.
func (d Day) Record() chain.DayRecord {
	record := chain.DayRecord{Date: d.Date, Sum: d.Values.Sum, Lost: d.IsLost(), Erased: d.Values.Marked}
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
