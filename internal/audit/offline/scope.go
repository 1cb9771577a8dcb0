package offline

import (
	"fmt"
	"slices"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Scope is the part of an export to check. The zero Scope is all of it.
type Scope struct {
	Archives []sqltext.Ident `json:"archives,omitempty"`
	// From and To are included. Each is 0 if it is left open.
	From days.Date `json:"from,omitzero"`
	To   days.Date `json:"to,omitzero"`
}

// IsZero reports whether the scope is the whole export.
func (s Scope) IsZero() bool { return len(s.Archives) == 0 && s.From == 0 && s.To == 0 }

func (s Scope) String() string {
	text := "all archives"
	if len(s.Archives) > 0 {
		text = sqltext.JoinIdents(s.Archives, ", ")
	}
	if s.From != 0 {
		text += " from " + s.From.String()
	}
	if s.To != 0 {
		text += " to " + s.To.String()
	}
	return text
}

func (s Scope) hasArchive(name sqltext.Ident) bool {
	return len(s.Archives) == 0 || slices.Contains(s.Archives, name)
}

func (s Scope) hasDay(date days.Date) bool { return date >= s.From && (s.To == 0 || date <= s.To) }

func (s Scope) daysAmong(dates []days.Date) []days.Date {
	return slices.DeleteFunc(slices.Clone(dates), func(date days.Date) bool { return !s.hasDay(date) })
}

func (s Scope) touches(part *manifest.Part) bool {
	return s.hasArchive(part.Archive) && slices.ContainsFunc(part.Days.Dates(), s.hasDay)
}

// unsealed returns a fault for what was asked for and has no seal, since a check of it would pass on nothing.
func (s Scope) unsealed(seals chain.Archives) manifest.Faults {
	var faults manifest.Faults
	for _, name := range s.Archives {
		switch sealed := seals[name]; {
		case sealed == nil:
			faults.Add(manifest.Fault{
				Cause:  fmt.Sprintf("its chain has no seal of %s", name),
				Advice: "Check the archive's name",
			})
		case s.To >= sealed.End():
			faults.Add(manifest.Fault{
				Cause:  fmt.Sprintf("%s is sealed only to %s, and not to %s", name, sealed.End()-1, s.To),
				Advice: "Ask for a later export, or give an earlier --to",
			})
		}
	}
	return faults
}
