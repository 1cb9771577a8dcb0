package terminal

import (
	"slices"
	"strings"
)

// Lines collects advice, and holds each line once.
type Lines []string

// Add adds a line that is not there yet.
func (l *Lines) Add(line string) {
	if !slices.Contains(*l, line) {
		*l = append(*l, line)
	}
}

func (l Lines) String() string { return strings.Join(l, "\n") }
