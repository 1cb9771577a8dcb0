package report

import (
	"fmt"
	"strings"

	"histmig/internal/terminal"
)

// longestErrorCell bounds, in characters, an error message on a terminal. The other formats have the rest.
const longestErrorCell = 100

func tableFormat(r *Report) (string, error) {
	var b strings.Builder
	say := func(lines ...string) {
		for _, line := range lines {
			b.WriteString(terminal.Inline(line) + "\n")
		}
	}
	say(r.coverage()...)
	for _, s := range r.sections() {
		say("", fmt.Sprintf("%s  %s", s.kind.title, s.trendText()))
		if s.Ranking == nil {
			b.WriteString(s.monthSheet().table())
		} else {
			say(s.rankingText())
			if s.Ranking.Failing > 0 {
				b.WriteString(r.rankingSheet(s).cutLastColumn().table())
			}
		}
		say(r.remarks(s)...)
	}
	return b.String(), nil
}

func (s sheet) table() string {
	headings := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		headings[i] = strings.ToUpper(c.Heading)
		if c.Numeric {
			headings[i] = ">" + headings[i]
		}
	}
	return terminal.Table(headings, s.Rows)
}

func (s sheet) cutLastColumn() sheet {
	for _, row := range s.Rows {
		if text := []rune(row[len(row)-1]); len(text) > longestErrorCell {
			row[len(row)-1] = string(text[:longestErrorCell]) + "..."
		}
	}
	return s
}
