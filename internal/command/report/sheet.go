package report

import (
	"strconv"
	"strings"

	"histmig/internal/terminal"
)

// sheet is a table for people, in no format yet. Its cells are not escaped.
type sheet struct {
	Columns []column
	Rows    [][]string
}

type column struct {
	Heading string
	Numeric bool
}

func (s *Section) monthSheet() sheet {
	columns := []column{{"Month", false}}
	for _, m := range s.kind.shown(s.kind.newCounts()) {
		columns = append(columns, column{m.heading, true})
	}
	columns = append(columns, column{"Rate", true}, column{"Change", true})
	if s.goal.isSet() {
		columns = append(columns, column{"Budget left", true})
	}
	out := sheet{Columns: append(columns, column{"Status", false})}
	for _, p := range s.Months {
		row := []string{p.Month.String()}
		for _, m := range s.kind.shown(p.Counts) {
			row = append(row, terminal.Grouped(m.digits()))
		}
		row = append(row, percentText(p.FailurePercent), changeText(p.Change))
		if s.goal.isSet() {
			row = append(row, p.budgetText())
		}
		out.Rows = append(out.Rows, append(row, p.statusText()))
	}
	return out
}

func (k kind) shown(c Counts) []measure {
	var shown []measure
	for _, m := range k.measures(&c) {
		if m.heading != "" {
			shown = append(shown, m)
		}
	}
	return shown
}

// rankingSheet has the error message in its last column.
func (r *Report) rankingSheet(s *Section) sheet {
	object := strings.ToUpper(s.kind.object[:1]) + s.kind.object[1:]
	out := sheet{Columns: []column{
		{"#", true},
		{object, false},
		{"Failures", true},
		{"Out of", true},
		{"Rate", true},
		{"Last failed", false},
		{"Latest error", false},
	}}
	for i, o := range s.Ranking.Objects {
		out.Rows = append(out.Rows, []string{
			strconv.Itoa(i + 1),
			o.fullName(),
			terminal.Count(o.Failures),
			terminal.Count(o.Counted),
			percentText(o.FailurePercent),
			o.LastErrorTime.In(r.zone).Format(toTheMinute),
			o.LastErrorMessage,
		})
	}
	return out
}
