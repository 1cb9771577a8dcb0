// Package digest sums up every value of a day's rows in one SHA-256 hash, in SQL and in Go alike. It is a stored
// format, described in docs/format.md:
//
//	row   = SHA-256("row:"   + each field that is not NULL, in the order of the columns' names)
//	group = SHA-256("group:" + the sorted hashes of the rows whose hashes start with the same byte)
//	day   = SHA-256("day:"   + the hashes of the groups, in the order of that byte)
//
// It sorts because a sum of hashes can be forged (Wagner, "A Generalized Birthday Problem", 2002).
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"histmig/internal/days"
)

const (
	rowLabel   = "row:"
	groupLabel = "group:"
	dayLabel   = "day:"
)

// Hash is a SHA-256 hash. As text it is lower-case hexadecimal.
type Hash [sha256.Size]byte

// Of returns the hash of some bytes.
func Of(data []byte) Hash { return sha256.Sum256(data) }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes the hash in hexadecimal.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads the hash in hexadecimal.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) == hex.EncodedLen(len(h)) {
		if _, err := hex.Decode(h[:], text); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%.80q is not a SHA-256 hash of 64 hexadecimal digits", text)
}

// Scan reads the hash from a cell of a result. NULL is the zero hash.
func (h *Hash) Scan(cell any) error {
	if cell == nil {
		*h = Hash{}
		return nil
	}
	return h.UnmarshalText(fmt.Appendf(nil, "%s", cell))
}

// Sum is a day's rows in short. A day with no row has the zero Sum.
type Sum struct {
	Rows   int64 `json:"rows"`
	Digest Hash  `json:"digest,omitzero"`
}

// Undated is the day of every row that has no time, or one before 2000, so that no row escapes the sums.
const Undated days.Date = 10956 // 1999-12-31

// DayOf returns the day of a row that has a time.
func DayOf(t time.Time) days.Date { return max(days.DateOf(t), Undated) }
