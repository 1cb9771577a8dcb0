package evidence

import (
	"histmig/internal/audit/chain"
	"histmig/internal/days"
)

// Belief is what a chain says, as far as it is taken at its word.
type Belief struct {
	Seals    chain.Archives
	trust    trust
	erasures []chain.Whom
}

// trust says how far that is. The zero trust believes every seal.
type trust struct {
	// Pinned is the entry that a head kept elsewhere names, or 0 without a head.
	Pinned int64
	// Restored is the last restore, or 0. The entries before it may be another account's.
	Restored int64
	// ErasedUntil is the day of the last erasure. No later row can have been erased on order.
	ErasedUntil days.Date
}

// BeliefIn does not take the entries after a head at their word. head may be nil, and counts only if the chain has it.
func BeliefIn(c chain.Chain, head *chain.Head) Belief {
	belief := Belief{erasures: c.Erased()}
	believed := c.Head()
	if head != nil && c.Extends(*head) == nil {
		believed = *head
		belief.trust.Pinned = head.Sequence
	}
	belief.Seals = c.SealsUnder(believed)
	for _, link := range c {
		switch link.Kind {
		case chain.Restore:
			belief.trust.Restored = link.Sequence
		case chain.Erase:
			belief.trust.ErasedUntil = max(belief.trust.ErasedUntil, days.DateOf(link.At))
		}
	}
	return belief
}

// Believe gives the archive its seals.
func (b *Subject) Believe(belief Belief) {
	b.Seals = belief.Seals.Of(b.Name)
	b.trust = belief.trust
	b.erasures = belief.erasures
}

// ErasedUntil returns the day of the last erasure. The audit believes no marker on a later one.
func (b *Subject) ErasedUntil() days.Date { return b.trust.ErasedUntil }

// believes is true of a seal that accepts a change, since that is an order, which fails the audit until it is approved.
func (t trust) believes(seal *chain.Sealed) bool {
	return t.Pinned == 0 || seal.Sequence <= t.Pinned || seal.Accepted
}
