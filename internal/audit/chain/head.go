package chain

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/audit/digest"
)

// Head is a chain's end. Sequence and Hash pin the chain; the rest is for people.
type Head struct {
	Format   int         `json:"histmig_head"`
	Account  string      `json:"account"`
	Schema   string      `json:"schema"`
	At       time.Time   `json:"at"`
	Sequence int64       `json:"sequence"`
	Hash     digest.Hash `json:"hash"`
	// Approval is why its keeper approved the orders since the head before, if there were any.
	Approval string `json:"approval,omitempty"`
	// LastErasure is the sequence of the last erasure that a saved head covers. An export that ends before it still
	// holds what was erased.
	LastErasure int64 `json:"last_erasure,omitempty"`
}

// Head returns the chain's end. That of an empty chain is zero.
func (c Chain) Head() Head {
	if len(c) == 0 {
		return Head{}
	}
	last := c[len(c)-1]
	return Head{
		Format:   format,
		Account:  last.Account,
		Schema:   last.Schema,
		At:       last.At,
		Sequence: last.Sequence,
		Hash:     last.Hash,
	}
}

// Extends returns nil if the chain has the head's entry, and so all before it, unchanged.
func (c Chain) Extends(h Head) error {
	switch {
	case len(c) == 0:
		return fmt.Errorf("the chain is gone: the head is its entry %d, and there is no entry", h.Sequence)
	case int64(len(c)) < h.Sequence:
		return fmt.Errorf("the chain was cut short or replaced: the head is its entry %d, and it ends at entry %d",
			h.Sequence, len(c))
	case h.Sequence < 1 || c[h.Sequence-1].Hash != h.Hash:
		return fmt.Errorf("the chain was rewritten, or the head is another archive's: entry %d has another hash",
			h.Sequence)
	}
	return nil
}

// Text returns the head as a file holds it.
func (h Head) Text() []byte {
	text, err := json.MarshalIndent(h, "", "  ")
	if err != nil {
		panic(err) // only a year past 9999 would fail
	}
	return append(text, '\n')
}

// ParseHead reads the text of a head file.
func ParseHead(text string) (Head, error) {
	var h Head
	err := json.Unmarshal([]byte(text), &h)
	switch {
	case h.Format > format:
		return h, fmt.Errorf("it is in format %d: %w", h.Format, ErrNewer)
	case err != nil:
		return h, fmt.Errorf("it is not a head file: %w", err)
	case h.Format != format || h.Sequence < 1 || h.Hash == digest.Hash{}:
		return h, errors.New("it is not a head file: it lacks histmig_head, sequence or hash")
	}
	return h, nil
}

// IsOrder reports that a person ordered the entry, and gave a reason: it is an erasure, an expiry, or a seal that
// accepts a change. The chain cannot show whether they had the right to.
func (e Entry) IsOrder() bool {
	return e.Kind == Erase || e.Kind == Expire || e.Kind == Seal && e.Reason != ""
}

// Audit returns nil if the chain extends the head, and every order after the head is approved. approves may be nil.
// Whoever owns the archive can give orders, so only the keeper of the head can approve one, by saving a later head.
// The same holds for the entries in unconfirmed, which seal days again for a change that no view has confirmed.
func (c Chain) Audit(h Head, approves func(Link) bool, unconfirmed ...int64) error {
	if err := c.Extends(h); err != nil {
		return err
	}
	var unapproved []Link
	for _, link := range c[h.Sequence:] {
		needsApproval := link.IsOrder() || slices.Contains(unconfirmed, link.Sequence)
		if needsApproval && (approves == nil || !approves(link)) {
			unapproved = append(unapproved, link)
		}
	}
	if len(unapproved) > 0 {
		return UnapprovedError{unapproved}
	}
	return nil
}

// AuditAlone is Audit for whoever has no view to ask.
func (c Chain) AuditAlone(h Head, approves func(Link) bool) error {
	var reseals []int64
	for _, seals := range c.Seals() {
		for _, date := range seals.Resealed(h) {
			reseals = append(reseals, seals.Day(date).ResealSince(h.Sequence).Sequence)
		}
	}
	return c.Audit(h, approves, reseals...)
}

// UnapprovedError is the failure of an audit whose head does not cover some orders.
type UnapprovedError struct{ Orders []Link }

// Cause is the error without its advice.
func (e UnapprovedError) Cause() string {
	first := e.Orders[0]
	origin := fmt.Sprintf("role %s, %s", first.Role, first.At.UTC().Format(time.DateOnly))
	kinds := map[Kind]string{Erase: "an erasure in", Expire: "an expiry in", Seal: "an accepted change to"}
	what := fmt.Sprintf("is %s %s that is not approved (%s, reason %q)",
		kinds[first.Kind], first.Archive, origin, first.Reason)
	if !first.IsOrder() {
		what = fmt.Sprintf("seals days of %s again, and with no view to ask, a late row and a forgery look alike (%s)",
			first.Archive, origin)
	}
	text := fmt.Sprintf("entry %d, after the head, %s", first.Sequence, what)
	if len(e.Orders) > 1 {
		text += fmt.Sprintf(", the first of %d such entries", len(e.Orders))
	}
	return text
}

func (e UnapprovedError) Error() string {
	return e.Cause() + "\nUse a head that was saved after it. If you keep the head and it was " +
		"rightly ordered, approve it: histmig verify --head FILE --write-head FILE --accept TEXT"
}
