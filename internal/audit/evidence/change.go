package evidence

import (
	"histmig/internal/audit/digest"
	"histmig/internal/migration"
)

// change is what has happened to a day that no longer equals its seal.
type change string

// The source accounts for these changes.
const (
	lateRows       change = "rows came late"
	filledValues   change = "NULLs were filled"
	revisedValues  change = "the source revised values"
	mendedByRun    change = "this run mended it"
	besideRestored change = "rows came beside restored ones"
)

// It does not account for these.
const (
	notCompared   change = "the source cannot be asked"
	behindSource  change = "it lacks what the source has"
	lostRows      change = "rows are gone"
	lostValues    change = "values are gone"
	foreignValues change = "it holds what the source does not"
	changedNames  change = "values changed that cannot be compared"
	unexplained   change = "nothing explains it"
)

func (c change) isHonest() bool {
	switch c {
	case lateRows, filledValues, revisedValues, mendedByRun, besideRestored:
		return true
	}
	return false
}

// change is honest only if all that the source speaks for equals it, and the rest is as it was sealed. The first case
// that applies decides.
func (d Day) change() change {
	now, sealed := d.compared, d.Seal
	switch {
	case now == nil:
		return notCompared
	case !d.IsComplete(), d.Source.Fillable():
		return behindSource
	case d.Values.Rows < sealed.Rows && !d.followsWithdrawals():
		return lostRows
	case d.hasLostValues():
		return lostValues
	case d.BeforeFix != nil && (now.Own == d.BeforeFix.Own || d.followsWithdrawals() && d.ownsNothingNew()):
		return mendedByRun
	case d.BeforeFix != nil:
		return foreignValues
	case sealed.Rows > 0 && now.Own == sealed.Digest:
		return besideRestored
	case !d.ownsNothingNew():
		return foreignValues
	case d.hasChangedNames():
		return changedNames
	case !d.hasMovedWithSource():
		return unexplained
	case d.Values.Rows > sealed.Rows:
		return lateRows
	case d.mode == migration.Revise:
		return revisedValues
	}
	return filledValues
}

// hasOtherRows reports that rows have come or gone since the seal. Such rows bring and take their own values. A seal of
// an earlier release does not say which lines it had.
func (d Day) hasOtherRows() bool {
	hasOtherLines := d.Seal.Lines != digest.Hash{} && d.compared.Lines != d.Seal.Lines
	return d.Values.Rows != d.Seal.Rows || hasOtherLines
}

// hasLostValues reports that the same rows have fewer values, and that the source would not miss them.
func (d Day) hasLostValues() bool {
	return d.partial && d.BeforeFix == nil && !d.hasOtherRows() && d.compared.Values < d.Seal.Values
}

// hasRevisedExtra reports that HISTMIG_EXTRA has changed to what the source has, and that no value is gone.
func (d Day) hasRevisedExtra() bool {
	now, sealed := d.compared, d.Seal
	hadNone := sealed.Values > 0 && sealed.Extra == digest.Hash{}
	hasFilledColumn := now.Values > sealed.Values && now.Revisable != sealed.Revisable
	isTheViews := now.driftedExtra == 0 || now.foreignExtra == 0 && (hadNone || hasFilledColumn)
	return d.mode == migration.Revise && now.Extra != sealed.Extra && isTheViews && now.Values >= sealed.Values
}

// followsWithdrawals reports that the day loses the lines which the source withdraws.
func (d Day) followsWithdrawals() bool { return d.mode == migration.Revise && d.InSource() && !d.mixed }

// ownsOnlyOrderedMarkers reports that erased lines have come or gone with the view, and that the day owns nothing but
// the others. A marker that is left could have been moved to another line by hand, so it needs a proof.
func (d Day) ownsOnlyOrderedMarkers() bool {
	now, sealed := d.compared, d.Seal
	ownsOnlyMarkers := now.Altered+now.Unsourced == 0 && now.ownOtherwise == d.Values.Marked
	allWentWithLines := d.Values.Marked == 0 && sealed.Rows-d.Values.Rows >= sealed.Erased
	wentWithLines := d.Values.Marked < sealed.Erased && (d.BeforeFix != nil || allWentWithLines)
	return d.followsWithdrawals() && ownsOnlyMarkers && (now.erasedAsOrdered || wentWithLines)
}

// ownsNothingNew reports that the day holds nothing beyond the source but what it did when it was sealed.
func (d Day) ownsNothingNew() bool {
	return d.compared.Own == d.Seal.Own || d.holdsOnlyTheViews() || d.ownsOnlyOrderedMarkers()
}

// holdsOnlyTheViews stands in for Own where the seal's cannot be had again: the view has gone back to the archive's
// values, or an erasure sealed the day while the view could not be asked.
func (d Day) holdsOnlyTheViews() bool {
	now, sealed := d.compared, d.Seal
	pinsErasedRows := sealed.Erased > 0 && sealed.Values > 0
	lostOwnRows := sealed.Unsourced > 0 && !d.followsWithdrawals()
	contradicted := now.Altered+now.Unsourced > 0 || lostOwnRows || now.ownOtherwise > sealed.Erased
	return !contradicted && !pinsErasedRows && d.Values.Marked == sealed.Erased
}

// hasChangedNames reports that the values which the source cannot speak for are not the sealed ones, with no cause.
func (d Day) hasChangedNames() bool {
	now, sealed := d.compared, d.Seal
	switch {
	case now.Uncompared == sealed.Uncompared && (now.Extra == sealed.Extra || d.hasRevisedExtra()):
		return false
	case d.hasOtherRows():
		return false
	case d.mode == migration.Revise && now.drifted == 0 && now.Revisable != sealed.Revisable:
		return false // a line has taken another's place, and all names are the source's
	case d.mode == migration.Revise && d.volatile:
		return false // a revision may rewrite one
	case d.mode == migration.Revise && sealed.Values == 0:
		return false // the day was sealed without its view, so the seal has no digest of them
	}
	return true
}

// hasMovedWithSource reports that something changed which the source speaks for. Final rows only ever gain values.
func (d Day) hasMovedWithSource() bool {
	if d.mode == migration.Revise {
		return d.compared.Revisable != d.Seal.Revisable || d.hasRevisedExtra()
	}
	return d.compared.Values > d.Seal.Values
}
