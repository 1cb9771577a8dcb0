package report

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/terminal"
)

// csvFormat writes one table for loads and tasks alike. A cell that does not apply is empty.
func csvFormat(r *Report) (string, error) {
	records := r.monthRecords()
	if r.Loads.Ranking != nil {
		records = r.rankingRecords()
	}
	var b strings.Builder
	err := csv.NewWriter(&b).WriteAll(records)
	return b.String(), err
}

func (r *Report) monthRecords() [][]string {
	records := [][]string{slices.Concat(
		[]string{"kind", "month", "complete"},
		countFields(),
		[]string{"change", "budget_allowed", "budget_left"},
	)}
	for _, s := range r.sections() {
		for _, p := range s.Months {
			budget := []string{"", ""}
			if p.Budget != nil {
				budget = []string{strconv.FormatInt(p.Budget.Allowed, 10), strconv.FormatInt(p.Budget.Left, 10)}
			}
			month := []string{strings.ToLower(s.kind.title), p.Month.String(), strconv.FormatBool(p.Complete)}
			change := []string{csvDecimal(p.Change)}
			records = append(records, slices.Concat(month, s.kind.countCells(p.Counts), change, budget))
		}
	}
	return records
}

func (r *Report) rankingRecords() [][]string {
	records := [][]string{slices.Concat(
		[]string{"kind", "rank", "database", "schema", "name"},
		countFields(),
		[]string{"last_error_time", "last_error_message"},
	)}
	for _, s := range r.sections() {
		for i, o := range s.Ranking.Objects {
			rank := []string{strings.ToLower(s.kind.title), strconv.Itoa(i + 1)}
			name := []string{csvText(o.Database), csvText(o.Schema), csvText(o.Name)}
			lastError := []string{o.LastErrorTime.In(r.zone).Format(time.RFC3339), csvText(o.LastErrorMessage)}
			records = append(records, slices.Concat(rank, name, s.kind.countCells(o.Counts), lastError))
		}
	}
	return records
}

const rateField = "failure_percent"

// countFields names the measures of both kinds, and then the rate.
func countFields() []string {
	var fields []string
	for _, k := range []kind{loads(), tasks()} {
		for _, m := range k.measures(new(k.newCounts())) {
			if !slices.Contains(fields, m.field) {
				fields = append(fields, m.field)
			}
		}
	}
	return append(fields, rateField)
}

func (k kind) countCells(c Counts) []string {
	fields := countFields()
	cells := make([]string, len(fields))
	for _, m := range k.measures(&c) {
		cells[slices.Index(fields, m.field)] = m.digits()
	}
	cells[slices.Index(fields, rateField)] = csvDecimal(c.FailurePercent)
	return cells
}

func csvDecimal(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', 6, 64)
}

// csvText puts an apostrophe before what a spreadsheet would take for a formula. Japanese ones take wide signs too.
func csvText(text string) string {
	text = terminal.Inline(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
