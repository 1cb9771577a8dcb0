package evidence

import (
	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
)

// Verdict is what can be said of one UTC day of an archive.
type Verdict string

// The verdicts.
const (
	MatchesSource Verdict = "matches_source"
	MatchesSeal   Verdict = "matches_seal"
	Differs       Verdict = "differs" // it is not complete
	Changed       Verdict = "changed" // it has other values than were sealed, or than the source has
	Lost          Verdict = "lost"    // Snowflake forgot it before it was copied
	Expired       Verdict = "expired"
	Unchecked     Verdict = "cannot_be_checked"
)

// Day is all the evidence on one UTC day. The methods here judge which rows it has, and those in values.go what they
// hold.
type Day struct {
	Date    days.Date
	Values  digestsql.Tally
	Source  archive.SourceDay
	Stored  archive.StoredDay
	Seal    *chain.Sealed
	KeySeal *ledger.Seal // of the first release; nil where the chain has the day
	Expired bool
	// BeforeFix is set if the day had its sealed values just before this run filled or revised its rows.
	BeforeFix *Comparison

	mode       migration.Mode
	retained   bool // the source can be read, and still has all of the day
	partial    bool // the table has columns that are no longer copied
	volatile   bool // a revision also rewrites columns that are not compared
	adopted    bool // the day is no later than an adopt
	compared   *Comparison
	trust      trust
	stoodStill bool
	mixed      bool // some rows may be another account's
}

// Verdict sums the day up.
func (d Day) Verdict() Verdict {
	switch {
	case d.differs():
		return Differs
	case d.IsChanged():
		return Changed
	case d.Expired:
		return Expired
	case d.IsLost():
		return Lost
	case d.InSource() && !d.isContradicted():
		return MatchesSource
	case d.matchesKeySeal():
		return MatchesSeal
	case d.EqualsSeal() && (d.Seal.Complete || d.mode == migration.Snapshot):
		return MatchesSeal
	case d.InSource(): // late rows, beside sealed ones that the view has changed
		return MatchesSeal
	}
	return Unchecked
}

// InSource reports that the source can speak for the day. A view that shows none of its rows vouches for nothing.
func (d Day) InSource() bool {
	return d.retained && (d.Stored.Rows == 0 || d.Source.Rows+d.Source.Vouched > 0)
}

// IsComplete reports whether the archive has every row of the day, once.
func (d Day) IsComplete() bool { return d.Source.Missing == 0 && d.Stored.Doubled == 0 }

func (d Day) differs() bool {
	lacksValues := d.Source.Unfilled+d.Source.Stale+d.Source.Shared > 0
	return !d.IsComplete() || lacksValues || d.SealedRows() != nil
}

// SealedRows returns how many rows the day was sealed with, if some were deleted or added since that the source does
// not account for.
func (d Day) SealedRows() *int64 {
	switch {
	case d.BreaksKeySeal():
		return &d.KeySeal.Rows
	case d.Standing() == Broken && d.Values.Rows != d.Seal.Rows:
		return &d.Seal.Rows
	}
	return nil
}

// IsMendable reports that the day lacks rows or values that the view has, and holds nothing that the view contradicts.
func (d Day) IsMendable() bool {
	return (d.Source.Missing > 0 || d.Source.Fillable()) && !d.isContradicted()
}

// IsBlank reports that nothing is known to have happened on the day.
func (d Day) IsBlank() bool {
	for seal := d.Seal; seal != nil; seal = seal.Was {
		if seal.Rows > 0 {
			return false
		}
	}
	return d.Source.Rows+d.Stored.Rows+d.Values.Rows == 0 && d.KeySeal == nil && !d.IsLost()
}

func (d Day) matchesKeySeal() bool {
	if d.KeySeal == nil || d.KeySeal.Rows != d.Stored.Rows {
		return false
	}
	return d.Stored.Rows == 0 || d.KeySeal.Digest == d.Stored.Digest
}

// BreaksKeySeal reports that rows were deleted, or added from elsewhere than the source, since the first release sealed
// the day.
func (d Day) BreaksKeySeal() bool {
	if d.KeySeal == nil || d.matchesKeySeal() {
		return false
	}
	hasLateRows := d.retained && d.Stored.Rows > d.KeySeal.Rows
	return !hasLateRows || d.Stored.Rows-d.Source.Vouched != d.KeySeal.OwnRows
}
