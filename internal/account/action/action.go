// Package action holds what can be done to an account, as values. One runner carries a list of them out and one
// printer shows it, so that a preview cannot differ from a run.
package action

import (
	"context"
	"fmt"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// Action is one thing to do. Its run and its print take their statements from the same fields.
type Action interface {
	run(context.Context, *lane) error
	print(*script)
}

// Note is a line of progress in a run, and a comment in a script.
type Note string

// Notef formats a Note.
func Notef(format string, args ...any) Note { return Note(fmt.Sprintf(format, args...)) }

func (n Note) run(_ context.Context, l *lane) error {
	l.Progress.Printf("%s", string(n))
	return nil
}

func (n Note) print(s *script) { s.comment("%s", string(n)) }

// Warning is a warning in a run, and a comment in a script.
type Warning string

// Warningf formats a Warning.
func Warningf(format string, args ...any) Warning { return Warning(fmt.Sprintf(format, args...)) }

func (w Warning) run(_ context.Context, l *lane) error {
	l.Progress.Warnf("%s", string(w))
	return nil
}

func (w Warning) print(s *script) { s.comment("Warning: %s", string(w)) }

// Comment shows only in a script.
type Comment string

func (Comment) run(context.Context, *lane) error { return nil }
func (c Comment) print(s *script)                { s.comment("%s", string(c)) }

// SQL is one statement.
type SQL struct {
	Text string
	// Guarded is set for a write to the ledger, which changes no row only if the lock was lost.
	Guarded bool
	// Failure and Advice, if set, go before and below the error.
	Failure, Advice string
	// Changed, if set, has the number of changed rows added to it.
	Changed *int64
}

func (a SQL) run(ctx context.Context, l *lane) error {
	err := l.with(ctx, func(s *snowflake.Session) error {
		if a.Guarded {
			return ledger.Write(ctx, s, a.Text)
		}
		changed, err := s.Exec(ctx, a.Text)
		if a.Changed != nil {
			*a.Changed += changed
		}
		return err
	})
	if err != nil && a.Failure != "" {
		err = fmt.Errorf("%s: %w", a.Failure, err)
	}
	if err != nil && a.Advice != "" && !Interrupted(ctx, err) {
		err = fmt.Errorf("%w\n%s", err, a.Advice)
	}
	return err
}

func (a SQL) print(s *script) { s.add(a.Text) }

// Create makes tables of histmig's own, and sees that the sessions lent from here on know of them.
type Create []string

func (c Create) run(ctx context.Context, l *lane) error {
	for _, statement := range c {
		if err := (SQL{Text: statement, Failure: "cannot create histmig's own tables in " + l.Schema.String()}).run(ctx, l); err != nil {
			return err
		}
	}
	if len(c) > 0 {
		l.Account.Renew()
	}
	return nil
}

func (c Create) print(s *script) {
	if len(c) > 0 {
		s.comment("histmig's own records")
		s.add(c...)
	}
}

// Batch is a statement that works through a known number of rows.
type Batch struct {
	SQL  string
	Rows int64
}

// Batches runs statements in order, under a progress bar.
type Batches struct {
	Label, Failure string
	Batches        []Batch
	Changed        *int64 // as for SQL
}

// Slices returns a batch for each slice.
func Slices(slices []archive.Slice, statement func(days.Range) string) []Batch {
	var batches []Batch
	for _, slice := range slices {
		batches = append(batches, Batch{SQL: statement(slice.Range), Rows: slice.Rows})
	}
	return batches
}

// Load copies slices of a view in order, so that an interrupted load leaves no gap behind the archive's newest row.
func Load(c archive.Copy, slices []archive.Slice, changed *int64) Batches {
	return Batches{Label: c.Name.String(), Failure: "cannot copy to " + c.Table.String(), Batches: Slices(slices, c.MergeSQL), Changed: changed}
}

func (a Batches) run(ctx context.Context, l *lane) error {
	if len(a.Batches) == 0 {
		return nil
	}
	var total int64
	for _, batch := range a.Batches {
		total += batch.Rows
	}
	bar := l.Progress.Bar(a.Label, total)
	defer bar.Close()
	for _, batch := range a.Batches {
		if err := (SQL{Text: batch.SQL, Failure: a.Failure, Changed: a.Changed}).run(ctx, l); err != nil {
			return err
		}
		bar.Add(batch.Rows)
	}
	return nil
}

func (a Batches) print(s *script) {
	if len(a.Batches) > 0 {
		s.comment("The rows for %s, in %s", a.Label, terminal.Plural(len(a.Batches), "statement"))
	}
	for _, batch := range a.Batches {
		s.add(batch.SQL)
	}
}
