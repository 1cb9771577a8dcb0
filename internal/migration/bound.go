package migration

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
)

const (
	maxRenderedSize = 10 * maxFileSize
	// maxSteps is well above what a file with the most actions takes, if it has no loop.
	maxSteps = 1_000_000
)

var (
	errTooLong = errors.New("the template makes over 100 MB of SQL")
	errEndless = errors.New("the template takes over 1,000,000 steps\nCheck that each of its loops ends soon")
)

// boundedOutput ends a template that runs away, which text/template cannot be told to do. Each turn of a loop writes
// at least the tag that File.prepare put after its action, so the writes count its steps.
type boundedOutput struct {
	text     strings.Builder
	steps    int
	size     int // of all text made, whether it is written or kept in a variable
	exceeded error
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if err := b.charge(len(p)); err != nil {
		return 0, err
	}
	return b.text.Write(p)
}

func (b *boundedOutput) charge(size int) error {
	b.steps++
	b.size += size
	switch {
	case b.size > maxRenderedSize:
		b.exceeded = errTooLong
	case b.steps > maxSteps:
		b.exceeded = errEndless
	}
	return b.exceeded
}

// textFunctions returns text/template's own functions that make text, each charged for it. A loop could otherwise
// double a variable until memory runs out.
func (b *boundedOutput) textFunctions() template.FuncMap {
	charged := func(function func(...any) string) func(...any) (string, error) {
		return func(args ...any) (string, error) {
			text := function(args...)
			return text, b.charge(len(text))
		}
	}
	return template.FuncMap{
		"print":    charged(fmt.Sprint),
		"println":  charged(fmt.Sprintln),
		"html":     charged(template.HTMLEscaper),
		"js":       charged(template.JSEscaper),
		"urlquery": charged(template.URLQueryEscaper),
		"printf": func(format string, args ...any) (string, error) {
			text := fmt.Sprintf(format, args...)
			return text, b.charge(len(text))
		},
	}
}
