package run

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/terminal"
)

// script is the SQL of a dry run, for a person to review and run.
type script struct{ parts []scriptPart }

type scriptPart struct {
	text      string
	isComment bool
}

func (s *script) add(statements ...string) {
	for _, statement := range statements {
		s.parts = append(s.parts, scriptPart{text: statement})
	}
}

func (s *script) String() string {
	var b strings.Builder
	for i, part := range s.parts {
		if !part.isComment {
			b.WriteString(part.text + ";\n")
			continue
		}
		if i > 0 && !s.parts[i-1].isComment {
			b.WriteString("\n")
		}
		for line := range strings.SplitSeq(part.text, "\n") {
			b.WriteString("-- " + terminal.Inline(line) + "\n")
		}
	}
	return b.String()
}

// Comment shows only in a script.
func (r *Runner) Comment(format string, args ...any) {
	if r.script != nil {
		r.script.parts = append(r.script.parts, scriptPart{text: fmt.Sprintf(format, args...), isComment: true})
	}
}

// Note is a line of progress in a run, and a comment in a script.
func (r *Runner) Note(format string, args ...any) {
	if r.script != nil {
		r.Comment(format, args...)
		return
	}
	r.Progress.Printf(format, args...)
}

// Warn is a warning in a run, and a comment in a script.
func (r *Runner) Warn(format string, args ...any) {
	if r.script != nil {
		r.Comment("Warning: %s", fmt.Sprintf(format, args...))
		return
	}
	r.Progress.Warnf(format, args...)
}

func (r *Runner) preview(ctx context.Context, state *inspect.State, change Change) (string, error) {
	printer := *r
	printer.script = &script{}
	printer.Comment("%s. Run it as the role that deploys, with a warehouse, while no deploy is under way.",
		change.Title)
	printer.printSessionSetUp()
	if err := printer.CreateTables(ctx, printer.Ledger().Create(state.Relations)...); err != nil {
		return "", err
	}
	if err := printer.raiseFormat(ctx, state); err != nil {
		return "", err
	}
	preamble := len(printer.script.parts)
	err := change.Work(ctx, &printer, state)
	if len(printer.script.parts) == preamble {
		return "", err
	}
	return printer.script.String(), err
}

// printSessionSetUp makes a person's session behave as histmig's own does.
func (r *Runner) printSessionSetUp() {
	r.script.add(
		"ALTER SESSION SET AUTOCOMMIT = TRUE, QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE, TIMEZONE = 'UTC'",
		"USE SCHEMA "+r.Schema.String(),
	)
}
