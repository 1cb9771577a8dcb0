package terminal

import (
	"cmp"
	"strings"
)

// OrDash returns text for a table's cell, which is a dash if there is none.
func OrDash(text string) string { return cmp.Or(text, "-") }

// List returns a paragraph of indented items under a heading, or nothing if there is no item.
func List(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n" + heading + "\n  " + Printable(strings.Join(items, "\n  ")) + "\n"
}
