package evidence

import (
	"histmig/internal/audit/chain"
	"histmig/internal/days"
)

// Trust says how far the chain is taken at its word. The zero Trust believes every seal.
type Trust struct {
	// Pinned is the entry that a head kept elsewhere names, or 0 without a head.
	Pinned int64
	// Restored is the last restore, or 0. The entries before it may be another account's.
	Restored int64
	// ErasedUntil is the day of the last erasure. No later row can have been erased on order.
	ErasedUntil days.Date
}

// TrustIn returns the Trust for a chain, and for the entry that a head pins.
func TrustIn(c chain.Chain, pinned int64) Trust {
	trust := Trust{Pinned: pinned}
	for _, link := range c {
		switch link.Kind {
		case chain.Restore:
			trust.Restored = link.Sequence
		case chain.Erase:
			trust.ErasedUntil = max(trust.ErasedUntil, days.DateOf(link.At))
		}
	}
	return trust
}

// believes is true of a seal that accepts a change, since that is an order, which fails the audit until it is approved.
func (t Trust) believes(seal *chain.Sealed) bool {
	return t.Pinned == 0 || seal.Sequence <= t.Pinned || seal.Accepted
}
