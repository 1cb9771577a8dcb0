// Package lost says which days Snowflake forgot before an archive had copied them. It works that out from records that
// stay, so the answer is the same years later, and no command need have seen the standstill.
package lost

import (
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/days"
)

const (
	// edge is how much longer than promised a view may have kept a row.
	edge = 2 * days.Day
	// around is the time on each side of a standstill whose rows show how busy the account is.
	around = 300 * days.Day
)

// Run is a copy that began At, and after which the archive had all that the view showed up To.
type Run struct {
	At, To time.Time
	// AfterUnknown is set if there may have been runs just before this one of which no record is left.
	AfterUnknown bool
}

// Evidence is what is known of one archive.
type Evidence struct {
	// Runs are in order. The first is the making of the table, and the last is the present.
	Runs []Run
	// Rows has, in order, the times of the first and the last row of each day in Window.
	Rows    []time.Time
	Latency time.Duration
}

// standstill is a time that left the view before the next run on record.
type standstill struct {
	days.Range
	certain bool
}

func (e Evidence) standstills() []standstill {
	var found []standstill
	var copied time.Time
	for i, run := range e.Runs {
		forgotten := run.At.Add(-archive.Retention)
		if i > 0 && copied.Before(forgotten) {
			found = append(found, standstill{days.Range{From: copied, To: forgotten}, !run.AfterUnknown})
		}
		if run.To.After(copied) {
			copied = run.To
		}
	}
	return found
}

// Window returns the time whose rows Lost needs. It is false if the runs alone show that nothing is lost.
func (e Evidence) Window() (days.Range, bool) {
	all := e.standstills()
	if len(all) == 0 {
		return days.Range{}, false
	}
	return days.Range{From: all[0].From.Add(-around), To: all[len(all)-1].To.Add(around)}, true
}

// Lost is the rule. A time is lost if it left the view while the task stood still, unless the view is never used.
// Where a command or an unrecorded run may have copied meanwhile, only a hole that is no quiet spell is lost.
func (e Evidence) Lost() Times {
	var lost Times
	for _, still := range e.standstills() {
		isUsed := len(e.rowsIn(still.From.Add(-around), still.To.Add(around))) > 0
		if !isUsed {
			continue
		}
		holes := e.holes(still.Range)
		nothingCopied := still.To.Sub(holes[0].To) <= edge && holes[0].To.Sub(still.From) > still.To.Sub(holes[0].To)
		for i, hole := range holes {
			if i == 0 && still.certain && nothingCopied || e.isUnusual(hole) {
				lost = lost.with(days.Range{From: hole.From.Add(-e.Latency), To: hole.To})
			}
		}
	}
	return lost
}

// isUnusual reports that a hole is over twice as long as any in the time before it, or in the time after it.
func (e Evidence) isUnusual(hole days.Range) bool {
	if length(hole) <= 2*days.Day {
		return false
	}
	before := e.longestHole(days.Range{From: hole.From.Add(-around), To: hole.From})
	after := e.longestHole(days.Range{From: hole.To, To: hole.To.Add(around)})
	return length(hole) > 2*min(before, after) && min(before, after) < around/10
}

func (e Evidence) longestHole(within days.Range) (longest time.Duration) {
	for _, hole := range e.holes(within) {
		longest = max(longest, length(hole))
	}
	return longest
}

// holes cuts a range at each row. There is at least one.
func (e Evidence) holes(within days.Range) []days.Range {
	var holes []days.Range
	from := within.From
	for _, row := range e.rowsIn(within.From, within.To) {
		holes = append(holes, days.Range{From: from, To: row})
		from = row
	}
	return append(holes, days.Range{From: from, To: within.To})
}

// rowsIn leaves out both ends.
func (e Evidence) rowsIn(from, to time.Time) []time.Time {
	first, _ := slices.BinarySearchFunc(e.Rows, from.Add(time.Nanosecond), time.Time.Compare)
	end, _ := slices.BinarySearchFunc(e.Rows, to, time.Time.Compare)
	return e.Rows[first:max(first, end)]
}

func length(r days.Range) time.Duration { return r.To.Sub(r.From) }
