package manifest

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Fault is what is wrong with some days of an archive or, without an archive, with the whole export.
type Fault struct {
	Archive sqltext.Ident `json:"archive,omitempty"`
	Days    []days.Date   `json:"days,omitempty"`
	Cause   string        `json:"cause"`
	Advice  string        `json:"advice"`
}

func (f Fault) String() string {
	if f.Archive == "" {
		return f.Cause
	}
	const mostShown = 4
	var spans []string
	runs := days.Runs(slices.Sorted(slices.Values(f.Days)))
	for _, run := range runs[:min(len(runs), mostShown)] {
		spans = append(spans, spanText(run))
	}
	if len(runs) > mostShown {
		spans = append(spans, fmt.Sprintf("%d days in all", len(f.Days)))
	}
	return fmt.Sprintf("%s, %s: %s", f.Archive, strings.Join(spans, ", "), f.Cause)
}

func spanText(run days.Range) string {
	first, last := days.DateOf(run.From), days.DateOf(run.To)-1
	if first == last {
		return first.String()
	}
	return first.String() + " to " + last.String()
}

// Faults is a list of them.
type Faults []Fault

// Add adds the days to a fault that has the same archive and cause, if there is one.
func (f *Faults) Add(fault Fault) {
	for i, known := range *f {
		if known.Archive == fault.Archive && known.Cause == fault.Cause {
			(*f)[i].Days = slices.Concat(known.Days, fault.Days)
			return
		}
	}
	*f = append(*f, fault)
}

// Cover reports whether some fault is of that day.
func (f Faults) Cover(archive sqltext.Ident, date days.Date) bool {
	return slices.ContainsFunc(f, func(fault Fault) bool {
		return fault.Archive == archive && slices.Contains(fault.Days, date)
	})
}

// Err names the first fault after the summary, and gives the advice of all. It is nil if there is none.
func (f Faults) Err(summary string) error {
	if len(f) == 0 {
		return nil
	}
	var advice []string
	for _, fault := range f {
		if !slices.Contains(advice, fault.Advice) {
			advice = append(advice, fault.Advice)
		}
	}
	cause := terminal.Inline(f[0].String())
	if len(f) > 1 {
		cause += fmt.Sprintf("; and %d more", len(f)-1)
	}
	return fmt.Errorf("%s: %s\n%s", summary, cause, strings.Join(advice, "\n"))
}
