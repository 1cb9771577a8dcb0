package report

import (
	"fmt"
	"strings"

	"histmig/internal/terminal"
)

func markdownFormat(r *Report) (string, error) {
	blocks := []string{"# Load and task errors", markdownText(strings.Join(r.coverage(), " "))}
	for _, s := range r.sections() {
		blocks = append(blocks, "## "+s.kind.title, "Failure rate: "+markdownText(s.trendText()))
		if s.Ranking == nil {
			blocks = append(blocks, s.monthSheet().markdown())
		} else {
			blocks = append(blocks, s.rankingText())
			if s.Ranking.Failing > 0 {
				blocks = append(blocks, r.rankingSheet(s).markdown())
			}
		}
		for _, remark := range r.remarks(s) {
			blocks = append(blocks, markdownText(remark))
		}
	}
	return strings.Join(blocks, "\n\n") + "\n", nil
}

func (s sheet) markdown() string {
	var headings, rules []string
	for _, c := range s.Columns {
		rule := "---"
		if c.Numeric {
			rule = "--:"
		}
		headings = append(headings, c.Heading)
		rules = append(rules, rule)
	}
	var lines []string
	for _, row := range append([][]string{headings, rules}, s.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = markdownText(cell)
		}
		lines = append(lines, fmt.Sprintf("| %s |", strings.Join(cells, " | ")))
	}
	return strings.Join(lines, "\n")
}

// markdownText escapes what has a meaning inside a line, the links that GitHub makes of bare addresses included.
// HTML's characters become entities, since not every renderer lets a backslash escape them.
func markdownText(text string) string {
	return strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "://", `\://`, "www.", `www\.`,
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	).Replace(terminal.Inline(text))
}
