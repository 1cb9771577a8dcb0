package chain

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
)

const (
	// MaxText is the most bytes in an entry.
	MaxText = 1 << 20
	// daysInEntry keeps an entry well within the 1 MB that Snowflake advises for a statement.
	daysInEntry = 1000
)

// ErrNewer is returned for an entry or a head in a format that this binary does not know.
var ErrNewer = errors.New("it was written by a later histmig")

// Link is an entry as it is stored: one line of JSON, and the SHA-256 of just those bytes.
type Link struct {
	Entry
	Text string
	Hash digest.Hash

	shed days.Range // from the first to the last of the days that Shed has dropped
}

// Chain is links that follow one another from the first. The entry with sequence n is at n-1.
type Chain []Link

func (c Chain) last() digest.Hash {
	if len(c) == 0 {
		return digest.Hash{}
	}
	return c[len(c)-1].Hash
}

// Append returns the chain with new entries at its end, and leaves c as it is. An entry with very many days becomes
// several.
func (c Chain) Append(entries ...Entry) Chain {
	c = slices.Clip(c)
	for _, whole := range entries {
		for _, e := range whole.split() {
			e.Format = format
			e.Sequence = int64(len(c) + 1)
			e.Previous = c.last()
			e.At = e.At.UTC().Truncate(time.Second)
			text, err := json.Marshal(e)
			if err != nil {
				panic(err) // only a year past 9999 would fail
			}
			c = append(c, Link{Entry: e, Text: string(text), Hash: digest.Of(text)})
		}
	}
	return c
}

// split gives the first part all that is not in Days. A part of an expiry ends where the next part's days begin.
func (e Entry) split() []Entry {
	var parts []Entry
	for len(e.Days) > daysInEntry {
		part := e
		part.Days = e.Days[:daysInEntry]
		e.Days = e.Days[daysInEntry:]
		e.Empty = nil
		e.Rows = 0
		e.Whom = nil
		if e.Kind == Expire {
			part.Before = e.Days[0].Date
		}
		parts = append(parts, part)
	}
	return append(parts, e)
}

// Add reads a stored entry onto the chain's end. It refuses one that does not follow, and then changes nothing.
func (c *Chain) Add(text string) error {
	next := int64(len(*c) + 1)
	if len(text) > MaxText {
		return fmt.Errorf("entry %d is longer than the limit of 1 MB", next)
	}
	data := []byte(text)
	link := Link{Text: text, Hash: digest.Of(data)}
	err := json.Unmarshal(data, &link.Entry)
	switch {
	case link.Format > format:
		return fmt.Errorf("entry %d is in format %d: %w", next, link.Format, ErrNewer)
	case err != nil:
		return fmt.Errorf("entry %d cannot be read: %w", next, err)
	case link.Sequence != next:
		return fmt.Errorf("entry %d stands where entry %d belongs", link.Sequence, next)
	case link.Previous != c.last():
		return fmt.Errorf("entry %d does not hold the hash of the entry before it", next)
	case link.Format != format, !link.wellFormed():
		return fmt.Errorf("entry %d is not one that histmig writes", next)
	}
	link.Days = slices.Clone(link.Days) // without the room that decoding has left
	*c = append(*c, link)
	return nil
}

func (e Entry) wellFormed() bool {
	named := e.Archive != "" && e.DatedBy != ""
	switch e.Kind {
	case Seal:
		return named && e.Before == 0
	case Erase:
		return named && e.Before == 0 && e.Empty == nil
	case Expire:
		isLater := func(d DayRecord) bool { return d.Date >= e.Before }
		return named && e.Empty == nil && !slices.ContainsFunc(e.Days, isLater)
	case Export, Restore:
		return e.Before == 0 && e.Empty == nil && e.Days == nil
	}
	return false
}

// Shared returns how many entries two chains have in common. One extends the other if that is all of the shorter.
func (c Chain) Shared(other Chain) int {
	n := 0
	for n < len(c) && n < len(other) && c[n].Hash == other[n].Hash {
		n++
	}
	return n
}
