package run

import (
	"context"
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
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
	sender := &sessionSender{runner: r, session: session, before: slices.Clone(*log), steps: steps}
	defer func() { r.account.Discard(sender.session) }()
	return r.Ledger().Migrate(ctx, sender, log, steps)
}

// sessionSender runs the files. In a first install it sends the archives' statements ahead, side by side, and gives
// each one's outcome when its turn comes. So the log and an error are as if they had gone one by one.
type sessionSender struct {
	runner  *Runner
	session *snowflake.Session
	before  ledger.Log
	steps   []migration.Step

	lanes [][]string       // yet to be sent
	ahead map[string]error // the outcome of each statement of the lanes
}

func (s *sessionSender) Start(step migration.Step) {
	verb := "Applying"
	dirty := s.before.Position(step.Track).Dirty
	if dirty != nil && dirty.From == step.From && dirty.To == step.To {
		verb = "Replaying"
	}
	s.runner.Progress.Printf("%s %s", verb, step.File.Name)
	if step.OpensBuiltInTrack() && !s.runner.account.Login().Interactive() {
		s.lanes = migration.Lanes(s.steps, step.Track)
	}
}

func (s *sessionSender) Send(ctx context.Context, statement string, first bool) error {
	if len(s.lanes) > 1 {
		s.sendLanes(ctx)
	}
	if err, wasSent := s.ahead[statement]; wasSent {
		delete(s.ahead, statement)
		return err
	}
	if !first {
		return s.session.Continue(ctx, statement)
	}
	_, err := s.session.Exec(ctx, statement)
	return err
}

// sendLanes ends a lane at its first error, and lets the others finish.
func (s *sessionSender) sendLanes(ctx context.Context) {
	done := make([]int, len(s.lanes))
	errs := make(Errors, len(s.lanes))
	s.runner.sideBySide(ctx, errs, func(i int, session *snowflake.Session) error {
		for _, statement := range s.lanes[i] {
			if _, err := session.Exec(ctx, statement); err != nil {
				return err
			}
			done[i]++
		}
		return nil
	})
	s.ahead = map[string]error{}
	for i, lane := range s.lanes {
		for _, statement := range lane[:done[i]] {
			s.ahead[statement] = nil
		}
		for _, statement := range lane[done[i]:] {
			s.ahead[statement] = errs[i]
		}
	}
	s.lanes = nil
	s.session = s.runner.account.Replace(s.session) // only a new one is sure to see what the lanes have made
}

func (s *sessionSender) Record(ctx context.Context, statement string) error {
	return ledger.Write(ctx, s.session, statement)
}

func (s *sessionSender) Reset() { s.session.Close() }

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
