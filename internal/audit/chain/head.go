package chain

import (
	"encoding/json"
	"errors"
	"fmt"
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
