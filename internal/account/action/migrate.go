package action

import (
	"context"
	"errors"
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// Migrate has golang-migrate run files. It keeps Log up to date, also when one fails.
type Migrate struct {
	Steps []migration.Step
	Log   *ledger.Log
}

// run uses a session of its own, since a local migration may change its schema or leave a transaction open.
func (a Migrate) run(ctx context.Context, l *lane) error {
	if len(a.Steps) == 0 {
		return nil
	}
	s, err := l.Account.Take(ctx)
	if err != nil {
		return err
	}
	defer l.Account.Discard(s)
	return l.Ledger().Migrate(ctx, sessionSender{s, l.Progress, slices.Clone(*a.Log)}, a.Log, a.Steps)
}

func (a Migrate) print(s *script) {
	s.err = errors.Join(s.err, s.Ledger().Migrate(context.Background(), scriptSender{s}, a.Log, a.Steps))
}

type sessionSender struct {
	session  *snowflake.Session
	progress *terminal.Progress
	before   ledger.Log
}

func (s sessionSender) Start(step migration.Step) {
	verb := "Applying"
	if dirty := s.before.Position(step.Track).Dirty; dirty != nil && dirty.From == step.From && dirty.To == step.To {
		verb = "Replaying"
	}
	s.progress.Printf("%s %s", verb, step.File.Name)
}

func (s sessionSender) Send(ctx context.Context, statement string, first bool) error {
	if !first {
		return s.session.Continue(ctx, statement)
	}
	_, err := s.session.Exec(ctx, statement)
	return err
}

func (s sessionSender) Record(ctx context.Context, statement string) error {
	return ledger.Write(ctx, s.session, statement)
}

func (s sessionSender) Reset() { s.session.Close() }

type scriptSender struct{ *script }

func (s scriptSender) Start(step migration.Step) { s.comment("%s", step.File.Name) }

func (s scriptSender) Send(_ context.Context, statement string, _ bool) error {
	s.add(statement)
	return nil
}

func (s scriptSender) Record(_ context.Context, statement string) error {
	s.comment("The log of migrations")
	s.add(statement)
	return nil
}

func (s scriptSender) Reset() { s.add(sessionSetUp(s.Schema)...) }
