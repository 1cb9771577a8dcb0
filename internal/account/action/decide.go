package action

import (
	"context"

	"histmig/internal/snowflake"
)

// Query is a statement whose rows are read.
type Query struct {
	Text string
	Each func(snowflake.Record) error
}

func (a Query) run(ctx context.Context, l *lane) error {
	return l.with(ctx, func(s *snowflake.Session) error { return s.Show(ctx, a.Text, a.Each) })
}

func (a Query) print(s *script) { s.add(a.Text) }

// Check reads what the actions before it in a lane have done. A script has only the comment.
type Check struct {
	Comment string
	Read    snowflake.Job
}

func (a Check) run(ctx context.Context, l *lane) error {
	return l.with(ctx, func(s *snowflake.Session) error { return a.Read(ctx, s) })
}

func (a Check) print(s *script) { s.comment("%s", a.Comment) }

// Later plans its actions when its turn comes, from what a Check has found. In a script no Check has run.
type Later func() []Action

func (a Later) run(ctx context.Context, l *lane) error { return l.do(ctx, a()) }
func (a Later) print(s *script)                        { s.print(a()) }
