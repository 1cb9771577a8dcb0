package verify

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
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
	trust evidence.Trust
	// fault is why nothing may be added to it, if there is a reason.
	fault error
	// sealedHere is set if an earlier verify --seal ran in this schema, and not only in one that it was restored from.
	sealedHere bool
}

func judgeChain(stored ledger.StoredChain, head *chain.Head) custody {
	c := custody{Chain: stored.Chain}
	if stored.Broken != nil {
		c.fault = fmt.Errorf("the chain is broken: %w", stored.Broken)
	}
	believed := c.Head()
	if head != nil {
		err := c.Extends(*head)
		c.fault = cmp.Or(c.fault, err)
		if err == nil {
			believed = *head
			c.trust.Pinned = head.Sequence
		}
	}
	c.seals = c.SealsUnder(believed)
	for _, link := range c.Chain {
		switch link.Kind {
		case chain.Restore:
			c.trust.Restored = link.Sequence
			c.sealedHere = false
		case chain.Seal:
			c.sealedHere = true
		}
	}
	return c
}

func (c custody) audit(head chain.Head, r *Result) *Audit {
	a := &Audit{Head: head, Since: []Order{}}
	if c.fault != nil {
		a.Fault = c.fault.Error()
		return a
	}
	a.Passed = r.DaysChecked > 0 && !slices.ContainsFunc(r.Archives, ArchiveResult.failsAudit)
	for _, link := range c.Chain[head.Sequence:] {
		isRoutine := link.Kind == chain.Export || link.Kind == chain.Seal && link.Reason == ""
		if !isRoutine {
			a.Since = append(a.Since, orderOf(link))
		}
	}
	return a
}

func (a ArchiveResult) failsAudit() bool {
	return a.Error != "" || slices.ContainsFunc(a.Changed, func(c Change) bool { return !c.Known })
}

func orderOf(link chain.Link) Order {
	return Order{
		Sequence: link.Sequence,
		Kind:     link.Kind,
		At:       link.At,
		Role:     link.Role,
		Archive:  link.Archive,
		Rows:     link.Rows,
		Before:   link.Before,
		Reason:   link.Reason,
	}
}
