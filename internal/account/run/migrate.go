package run

import (
	"context"
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// Migrate has golang-migrate run files. It keeps log up to date, also when one fails. The files get a session of
// their own, since a local one may change its schema or leave a transaction open.
func (r *Runner) Migrate(ctx context.Context, log *ledger.Log, steps []migration.Step) error {
	if len(steps) == 0 {
		return nil
	}
	if r.script != nil {
		return r.Ledger().Migrate(ctx, scriptSender{r}, log, steps)
	}
	if !r.sends {
		return errReadsOnly
	}
	session, err := r.account.Take(ctx)
	if err != nil {
		return err
	}
	defer r.account.Renew()
	defer r.account.Discard(session)
	return r.Ledger().Migrate(ctx, sessionSender{session, r.Progress, slices.Clone(*log)}, log, steps)
}

type sessionSender struct {
	session  *snowflake.Session
	progress *terminal.Progress
	before   ledger.Log
}

func (s sessionSender) Start(step migration.Step) {
	verb := "Applying"
	dirty := s.before.Position(step.Track).Dirty
	if dirty != nil && dirty.From == step.From && dirty.To == step.To {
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

type scriptSender struct{ printer *Runner }

func (s scriptSender) Start(step migration.Step) { s.printer.Comment("%s", step.File.Name) }

func (s scriptSender) Send(_ context.Context, statement string, _ bool) error {
	s.printer.script.add(statement)
	return nil
}

func (s scriptSender) Record(_ context.Context, statement string) error {
	s.printer.Comment("The log of migrations")
	s.printer.script.add(statement)
	return nil
}

func (s scriptSender) Reset() { s.printer.printSessionSetUp() }
