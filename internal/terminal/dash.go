package terminal

import "cmp"

// OrDash returns text for a table's cell, which is a dash if there is none.
func OrDash(text string) string { return cmp.Or(text, "-") }
