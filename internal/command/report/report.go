// Package report sums the monthly error views, compares them with an objective, and presents the result.
// What counts as a failure is the views' business: no state or status is named here.
package report

import (
	"encoding/json"
	"slices"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/lost"
)

// Request says what to report.
type Request struct {
	Range
	// Top is how many of the worst tables and tasks to rank. With 0 there is no ranking.
	Top int
	// Match keeps the objects whose full name holds it, in any case. A star stands for any text.
	Match string
	Goals
}

// Report is the errors of loads and of tasks.
type Report struct {
	Account  string    `json:"account"`
	Schema   string    `json:"schema"`
	Timezone string    `json:"timezone"`
	Now      time.Time `json:"now"`
	Match    string    `json:"match,omitempty"`
	Goals
	Verdict Verdict `json:"verdict,omitempty"`
	Loads   Section `json:"loads"`
	Tasks   Section `json:"tasks"`

	zone    *time.Location
	request Request
	scope   inspect.Scope
}

// Section is one archive's part of a report.
type Section struct {
	Oldest      time.Time  `json:"oldest,omitzero"`
	LastSuccess time.Time  `json:"last_success,omitzero"`
	Lost        lost.Times `json:"lost,omitempty"`
	Verdict     Verdict    `json:"verdict,omitempty"`
	Months      []Period   `json:"months"`
	Ranking     *Ranking   `json:"ranking,omitempty"`

	kind    kind
	goal    Goal
	stalled bool
	stopped bool      // by --without
	created time.Time // when histmig made the archive
}

// Period is one month of a section.
type Period struct {
	Month    Month `json:"month"`
	Complete bool  `json:"complete"`
	// Unchecked is set for a complete month that Snowflake no longer had whole when histmig made the archive.
	Unchecked bool `json:"unchecked"`
	// Lost is set for a month that has a lost day. It is never complete.
	Lost bool `json:"lost"`
	Counts
	// Change is the failure rate less that of the month before, in percentage points. It is nil if either has none.
	Change *float64 `json:"change"`
	Budget *Budget  `json:"budget,omitempty"`
}

// Ranking is the objects with the most failures in a section's months.
type Ranking struct {
	// Failing counts all the objects that had a failure, listed or not.
	Failing int64    `json:"failing"`
	Objects []Object `json:"objects"`
}

// Object is a table or a task. A part of its name is empty if Snowflake did not record it.
type Object struct {
	Database string `json:"database"`
	Schema   string `json:"schema"`
	Name     string `json:"name"`
	Counts
	LastErrorTime    time.Time `json:"last_error_time"`
	LastErrorMessage string    `json:"last_error_message"`
}

// Counts is the sums of a view's columns. It has either LoadCounts or TaskCounts.
type Counts struct {
	Total    int64 `json:"total"`
	Counted  int64 `json:"counted"`
	Failures int64 `json:"failures"`
	// FailurePercent is nil if nothing was counted.
	FailurePercent *float64 `json:"failure_percent"`
	Succeeded      int64    `json:"succeeded"`
	Skipped        int64    `json:"skipped"`
	Unknown        int64    `json:"unknown"`
	*LoadCounts
	*TaskCounts
}

// LoadCounts is what only loads have.
type LoadCounts struct {
	Failed          int64 `json:"failed"`
	PartiallyLoaded int64 `json:"partially_loaded"`
	// These add up NUMBER(38,0) columns, which no int64 holds.
	RowsLoaded  json.Number `json:"rows_loaded"`
	RowsInError json.Number `json:"rows_in_error"`
}

// TaskCounts is what only tasks have.
type TaskCounts struct {
	Cancelled int64 `json:"cancelled"`
	Retries   int64 `json:"retries"`
}

func (r *Report) sections() []*Section { return []*Section{&r.Loads, &r.Tasks} }

func (s *Section) completeMonths() []Period {
	return slices.DeleteFunc(slices.Clone(s.Months), func(p Period) bool { return !p.Complete })
}

func (s *Section) monthsWhere(is func(Period) bool) (months []Month) {
	for _, p := range s.Months {
		if is(p) {
			months = append(months, p.Month)
		}
	}
	return months
}

func percentOf(failures, counted int64) *float64 {
	if counted == 0 {
		return nil
	}
	return new(100 * float64(failures) / float64(counted))
}
