package action

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// script prints actions as SQL for a person to review and run.
type script struct {
	Writer
	text     strings.Builder
	comments bool // whether the text ends in a comment
	err      error
}

// Ledger does not name this process, which will not be the one that runs the script, so that the same script is
// printed each time.
func (s *script) Ledger() ledger.Statements {
	return ledger.Statements{Schema: s.Schema, Actor: ledger.Actor{Holder: "a printed script", Binary: s.Actor.Binary}}
}

func (s *script) Do(_ context.Context, actions ...Action) error {
	s.err = nil
	s.print(actions)
	return s.err
}

func (s *script) Look(_ context.Context, expected *inspect.State) (*inspect.State, error) {
	return expected, nil
}

func (s *script) Holds(context.Context) bool { return false }

func (s *script) print(actions []Action) {
	for _, a := range actions {
		a.print(s)
	}
}

func (s *script) comment(format string, args ...any) {
	if s.text.Len() > 0 && !s.comments {
		s.text.WriteString("\n")
	}
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		s.text.WriteString("-- " + terminal.Inline(line) + "\n")
	}
	s.comments = true
}

func (s *script) add(statements ...string) {
	for _, statement := range statements {
		s.text.WriteString(statement + ";\n")
		s.comments = false
	}
}

// sessionSetUp makes a person's session behave as histmig's own does.
func sessionSetUp(schema sqltext.Schema) []string {
	return []string{"ALTER SESSION SET AUTOCOMMIT = TRUE, QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE, TIMEZONE = 'UTC'", "USE SCHEMA " + schema.String()}
}

// preview returns an empty script if work does nothing.
func (w Writer) preview(ctx context.Context, seen *inspect.State, title string, work Work) (string, error) {
	s := &script{Writer: w}
	s.comment("%s. Run it as the role that deploys, with a warehouse, while no deploy is under way.", title)
	s.add(sessionSetUp(w.Schema)...)
	Create(s.Ledger().Create(seen.Relations)).print(s)
	start := s.text.Len()
	err := work(ctx, s, seen)
	if s.text.Len() == start {
		return "", err
	}
	return s.text.String(), err
}
