package verify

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
	Expired       Verdict = "expired"
	Unchecked     Verdict = "cannot_be_checked"
)

// Day is all the evidence on one UTC day. Its methods here judge which rows it has, and those in values.go what they hold.
type Day struct {
	Date   days.Date
	Values digestsql.Tally
	Seal   *chain.Sealed

	source  archive.SourceDay
	stored  archive.StoredDay
	keySeal *ledger.Seal
	mode    migration.Mode
	whole   bool // the source can be read, and still has all of the day
	expired bool
	// volatile is set if a revision also rewrites columns that are not compared.
	volatile bool

	compared *comparison // nil if it was not
	// beforeFix is set if the day had its sealed values just before this run filled or revised its rows.
	beforeFix        *comparison
	pinned, restored int64 // as in Subject
}

const emptyDigest = "0"

func (d Day) newKeySeal() ledger.Seal {
	if d.stored.Rows == 0 {
		return ledger.Seal{Day: d.Date.Time(), Digest: emptyDigest}
	}
	return ledger.Seal{Day: d.Date.Time(), Rows: d.stored.Rows, OwnRows: d.stored.Rows - d.source.Vouched, Digest: d.stored.Digest}
}

func (d Day) matchesKeySeal() bool {
	return d.keySeal != nil && d.keySeal.Rows == d.stored.Rows && d.keySeal.Digest == d.newKeySeal().Digest
}

// inSource reports that the source can speak for the day. A view that shows none of its rows vouches for nothing.
func (d Day) inSource() bool {
	return d.whole && (d.stored.Rows == 0 || d.source.Rows+d.source.Vouched > 0)
}

// complete reports whether the archive has every row of the day, once.
func (d Day) complete() bool { return d.source.Missing == 0 && d.stored.Doubled == 0 }

// outgrewKeySeal reports that rows came late to a sealed day, and that the source vouches for each of them.
func (d Day) outgrewKeySeal() bool {
	return d.keySeal != nil && d.whole && d.stored.Rows > d.keySeal.Rows && d.newKeySeal().OwnRows == d.keySeal.OwnRows
}

// BreaksKeySeal reports that rows were deleted, or added from elsewhere than the source, since the day was sealed.
func (d Day) BreaksKeySeal() bool {
	return d.keySeal != nil && !d.matchesKeySeal() && !d.outgrewKeySeal()
}

func (d Day) differs() bool {
	return !d.complete() || d.source.Unfilled+d.source.Stale+d.source.Shared > 0 || d.BreaksKeySeal()
}

// isBlank reports that nothing is known to have happened on the day.
func (d Day) isBlank() bool {
	for seal := d.Seal; seal != nil; seal = seal.Was {
		if seal.Rows > 0 {
			return false
		}
	}
	return d.source.Rows+d.stored.Rows+d.Values.Rows == 0 && d.keySeal == nil
}

func (d Day) verdict() Verdict {
	switch altered, unsourced := d.contradictions(); {
	case d.differs():
		return Differs
	case d.State() == Broken, d.State() == Unfinished, altered+unsourced > 0 && d.inSource():
		return Changed
	case d.expired:
		return Expired
	case d.inSource():
		return MatchesSource
	case d.matchesKeySeal(), d.kept() && (d.Seal.Complete || d.mode == migration.Snapshot):
		return MatchesSeal
	}
	return Unchecked
}
