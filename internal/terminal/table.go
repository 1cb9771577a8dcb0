package terminal

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// Table lines up cells by the width that they take on screen. A heading that starts with ">" aligns its column right.
func Table(headings []string, rows [][]string) string {
	width := runewidth.Condition{StrictEmojiNeutral: true} // the same in every locale
	right := make([]bool, len(headings))
	lines := [][]string{make([]string, len(headings))}
	for i, heading := range headings {
		lines[0][i], right[i] = strings.CutPrefix(heading, ">")
	}
	for _, row := range rows {
		cells := make([]string, len(headings))
		for i, cell := range row {
			cells[i] = Inline(cell)
		}
		lines = append(lines, cells)
	}
	widths := make([]int, len(headings))
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], width.StringWidth(cell))
		}
	}
	var b strings.Builder
	for _, cells := range lines {
		for i, cell := range cells {
			if right[i] {
				cells[i] = width.FillLeft(cell, widths[i])
			} else {
				cells[i] = width.FillRight(cell, widths[i])
			}
		}
		b.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return b.String()
}
