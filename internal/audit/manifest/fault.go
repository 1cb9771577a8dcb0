package manifest

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Fault is what is wrong with some days of an archive or, without an archive, with the whole export.
type Fault struct {
	Archive sqltext.Ident `json:"archive,omitempty"`
	Days    []days.Date   `json:"days,omitempty"`
	Cause   string        `json:"cause"`
	Advice  string        `json:"advice"`
}

// Faults is a list of them.
type Faults []Fault

// Add adds the days to a fault that has the same archive and cause, if there is one.
func (f *Faults) Add(fault Fault) {
	i := slices.IndexFunc(*f, func(other Fault) bool { return other.Archive == fault.Archive && other.Cause == fault.Cause })
	if i < 0 {
		*f = append(*f, fault)
	} else {
		(*f)[i].Days = append(slices.Clip((*f)[i].Days), fault.Days...)
	}
}

func (f Fault) String() string {
	if f.Archive == "" {
		return f.Cause
	}
	const mostShown = 4
	var spans []string
	runs := days.Runs(slices.Sorted(slices.Values(f.Days)))
	for _, r := range runs[:min(len(runs), mostShown)] {
		first, last := days.DateOf(r.From), days.DateOf(r.To)-1
		if spans = append(spans, first.String()); last > first {
			spans[len(spans)-1] += " to " + last.String()
		}
	}
	if len(runs) > mostShown {
		spans = append(spans, fmt.Sprintf("%d days in all", len(f.Days)))
	}
	return fmt.Sprintf("%s, %s: %s", f.Archive, strings.Join(spans, ", "), f.Cause)
}
