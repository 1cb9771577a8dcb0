package verify

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Audit is the outcome of a check against a head that was kept elsewhere.
type Audit struct {
	Passed bool       `json:"passed"`
	Head   chain.Head `json:"head"`
	// Fault is what is wrong with the chain, if anything.
	Fault string `json:"fault,omitempty"`
	// Since lists what was ordered after the head. Only people can tell whether it was ordered rightly.
	Since []Order `json:"since"`
}

// Order is an erasure, an expiry, a restore, or a seal that accepted a change.
type Order struct {
	Sequence int64         `json:"sequence"`
	Kind     chain.Kind    `json:"kind"`
	At       time.Time     `json:"at"`
	Role     sqltext.Ident `json:"role"`
	Archive  sqltext.Ident `json:"archive,omitempty"`
	Rows     int64         `json:"rows"`
	Before   days.Date     `json:"before,omitzero"`
	Reason   string        `json:"reason,omitempty"`
}

// custody is the chain, and how far it can be relied on.
type custody struct {
	chain.Chain
	seals chain.Archives
	// fault is why nothing may be added to it, if there is a reason.
	fault            error
	pinned, restored int64
	// sealedHere is set if an earlier verify --seal ran in this schema, and not only in one that it was restored from.
	sealedHere bool
}

func judgeChain(stored ledger.StoredChain, head *chain.Head) custody {
	c := custody{Chain: stored.Chain}
	if stored.Broken != nil {
		c.fault = fmt.Errorf("the chain is broken: %w", stored.Broken)
	}
	if head == nil {
		c.seals = c.Seals()
	} else if err := c.Extends(*head); err != nil {
		c.seals, c.fault = c.Seals(), cmp.Or(c.fault, err)
	} else {
		c.seals, c.pinned = c.SealsUnder(*head), head.Sequence
	}
	for _, link := range c.Chain {
		if link.Kind == chain.Restore {
			c.restored, c.sealedHere = link.Sequence, false
		}
		c.sealedHere = c.sealedHere || link.Kind == chain.Seal
	}
	return c
}

func (c custody) audit(head chain.Head, r *Result) *Audit {
	a := &Audit{Head: head, Passed: c.fault == nil && r.DaysChecked > 0, Since: []Order{}}
	if c.fault != nil {
		a.Fault = c.fault.Error()
		return a
	}
	for _, found := range r.Archives {
		a.Passed = a.Passed && found.Error == "" && !slices.ContainsFunc(found.Changed, func(c Change) bool { return !c.Known })
	}
	for _, l := range c.Chain[head.Sequence:] {
		if l.Kind != chain.Export && (l.Kind != chain.Seal || l.Reason != "") {
			a.Since = append(a.Since, Order{Sequence: l.Sequence, Kind: l.Kind, At: l.At, Role: l.Role, Archive: l.Archive, Rows: l.Rows,
				Before: l.Before, Reason: l.Reason})
		}
	}
	return a
}
