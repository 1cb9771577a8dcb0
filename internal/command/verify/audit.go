package verify

import (
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// AuditResult is the outcome of a check against a head that was kept elsewhere.
type AuditResult struct {
	Passed bool       `json:"passed"`
	Head   chain.Head `json:"head"`
	// Fault is what is wrong with the chain, if anything.
	Fault string `json:"fault,omitempty"`
	// Since lists what was ordered after the head. Only people can tell whether it was ordered rightly.
	Since []Order `json:"since"`
}

// Order is an erasure, an expiry, a restore, or a seal of a change that the view has not confirmed.
type Order struct {
	Sequence int64         `json:"sequence"`
	Kind     chain.Kind    `json:"kind"`
	At       time.Time     `json:"at"`
	Role     sqltext.Ident `json:"role"`
	Archive  sqltext.Ident `json:"archive,omitempty"`
	Rows     int64         `json:"rows"`
	Before   days.Date     `json:"before,omitzero"`
	Reason   string        `json:"reason,omitempty"`
	// Approved is false for an order that fails the audit.
	Approved bool `json:"approved"`
}

// chainFault returns why nothing may be added to a chain, if there is a reason. head may be nil.
func chainFault(stored ledger.StoredChain, head *chain.Head) error {
	switch {
	case stored.Broken != nil:
		return fmt.Errorf("the chain is broken: %w", stored.Broken)
	case head != nil:
		return stored.Extends(*head)
	}
	return nil
}

// audit holds a result against the head. The orders that need no approval are this run's own, and those about archives
// that it does not check.
func (j *job) audit(head chain.Head, r *Result) {
	r.Audit = &AuditResult{Head: head, Since: []Order{}}
	if j.fault != nil {
		r.Audit.Fault = j.fault.Error()
		return
	}
	var unconfirmed []int64
	for _, c := range j.checks {
		unconfirmed = append(unconfirmed, c.unconfirmed...)
	}
	isApproved := func(link chain.Link) bool {
		return r.Added(link) || !j.request.covers(link.Archive) || j.request.Approves != nil && j.request.Approves(link)
	}
	r.unapproved = j.chain.Audit(head, isApproved, unconfirmed...)
	r.Audit.Passed = r.Intact && r.unapproved == nil && r.DaysChecked > 0
	for _, link := range j.chain[head.Sequence:] {
		isOrder := link.IsOrder() && j.request.covers(link.Archive) || slices.Contains(unconfirmed, link.Sequence)
		if !isOrder && link.Kind != chain.Restore {
			continue
		}
		r.Audit.Since = append(r.Audit.Since, Order{
			Sequence: link.Sequence,
			Kind:     link.Kind,
			At:       link.At,
			Role:     link.Role,
			Archive:  link.Archive,
			Rows:     link.Rows,
			Before:   link.Before,
			Reason:   link.Reason,
			Approved: !isOrder || isApproved(link),
		})
	}
}
