package evidence

import (
	"slices"

	"histmig/internal/audit/chain"
	"histmig/internal/days"
)

// stoodStill reports that some of a day left the view while the task stood still. A whole such day with rows was copied
// by a command meanwhile.
func (b *Subject) stoodStill(date days.Date, rows int64) bool {
	return slices.ContainsFunc(b.Standstills, func(gap days.Range) bool {
		first, last := days.DateOf(gap.From), days.DateOf(gap.To)
		return date == first || date == last || first < date && date < last && rows == 0
	})
}

// IsLost reports that Snowflake forgot the day, or a part of it, before it was copied.
func (d Day) IsLost() bool {
	switch {
	case d.Expired, d.Seal != nil && d.Seal.Complete:
		return false
	case d.Seal != nil && d.Seal.Lost:
		return true
	}
	return d.stoodStill
}

// IsLostUnaccepted reports that nobody has yet put on record that the day is lost.
func (d Day) IsLostUnaccepted() bool {
	return d.IsLost() && d.Seal.Find(func(seal *chain.Sealed) bool { return seal.Accepted && seal.Lost }) == nil
}
