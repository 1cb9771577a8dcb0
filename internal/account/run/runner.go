// Package run is how a command reads and changes an account. A command is plain code over one Runner, which sends
// each change or, in a dry run, prints it. So a preview cannot differ from a run.
package run

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// Options say how a Runner writes.
type Options struct {
	Actor       ledger.Actor
	LockTimeout time.Duration
	// Wait bounds the wait for a task's run. 0 means the task's timeout and a margin.
	Wait      time.Duration
	SliceRows int64
	DryRun    bool
}

// Runner reads one schema, and changes it. The one from New only reads: Locked and Aside lend one that writes.
type Runner struct {
	inspect.Scope
	Options
	Progress *terminal.Progress

	account *snowflake.Account // nil if there is nothing to read, and only a script to print
	session *snowflake.Session // set inside Each and Aside; elsewhere each call borrows one
	lease   *ledger.Lease      // set under the lock
	script  *script            // set where changes are printed
	sends   bool               // set where changes are sent
	// wrote is set from a change until the idle sessions are renewed. A session may miss what another has committed.
	wrote *atomic.Bool
}

// New connects to nothing yet.
func New(scope inspect.Scope, options Options, account *snowflake.Account, progress *terminal.Progress) *Runner {
	return &Runner{Scope: scope, Options: options, Progress: progress, account: account, wrote: new(atomic.Bool)}
}

// Connect gives a Runner that was made without one its account.
func (r *Runner) Connect(account *snowflake.Account) { r.account = account }

// Connected reports whether there is an account to read.
func (r *Runner) Connected() bool { return r.account != nil }

// Look signs in, says where, and reads the account.
func (r *Runner) Look(ctx context.Context) (*inspect.State, error) { return r.site().Look(ctx) }

// LookAgain reads the account as it is now, with sessions that are sure to see what anyone has written.
func (r *Runner) LookAgain(ctx context.Context) (*inspect.State, error) {
	r.wrote.Store(false)
	r.account.Renew()
	return r.site().LookAgain(ctx)
}

// ReadSources adds the columns of the archives' views to a look that was taken without them, and to each later one.
func (r *Runner) ReadSources(ctx context.Context, state *inspect.State) error {
	r.WantSources()
	return r.site().ReadSources(ctx, state)
}

func (r *Runner) site() inspect.Site {
	return inspect.Site{Scope: r.Scope, Account: r.account, Progress: r.Progress}
}

// Read lends a session that sees what the run has written. It is real in a dry run too.
func (r *Runner) Read(ctx context.Context, read func(snowflake.Reader) error) error {
	return r.withSession(ctx, func(s *snowflake.Session) error { return read(s) })
}

// Observe is Read for what came of a change. A dry run has made none, and leaves it out.
func (r *Runner) Observe(ctx context.Context, read func(snowflake.Reader) error) error {
	if r.script != nil {
		return nil
	}
	return r.Read(ctx, read)
}

// Statement is one change.
type Statement struct {
	SQL string
	// Guarded marks a write to the ledger, which changes no row only if the lock was lost.
	Guarded bool
	// Failure and Advice, if set, go before and below the error.
	Failure, Advice string
}

// Exec sends the statements in order, or prints them. It stops at the first that fails.
func (r *Runner) Exec(ctx context.Context, statements ...Statement) error {
	for _, statement := range statements {
		if _, err := r.ExecCount(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// ExecAndNote is Exec, and then Note if it succeeded.
func (r *Runner) ExecAndNote(ctx context.Context, statement Statement, format string, args ...any) error {
	if err := r.Exec(ctx, statement); err != nil {
		return err
	}
	r.Note(format, args...)
	return nil
}

// ExecCount is Exec, and returns the number of rows that changed: none in a dry run.
func (r *Runner) ExecCount(ctx context.Context, statement Statement) (changed int64, err error) {
	err = r.sendOrPrint(ctx, statement, func(s *snowflake.Session) (err error) {
		if statement.Guarded {
			return ledger.Write(ctx, s, statement.SQL)
		}
		changed, err = s.Exec(ctx, statement.SQL)
		return err
	})
	return changed, err
}

// ExecRows is Exec for a change that answers with rows. A dry run has none.
func (r *Runner) ExecRows(ctx context.Context, statement Statement, each func(snowflake.Record) error) error {
	return r.sendOrPrint(ctx, statement, func(s *snowflake.Session) error { return s.Show(ctx, statement.SQL, each) })
}

var errReadsOnly = errors.New("a change was attempted without the lock, which is a fault in histmig")

func (r *Runner) sendOrPrint(ctx context.Context, statement Statement, send func(*snowflake.Session) error) error {
	if r.script != nil {
		r.script.add(statement.SQL)
		return nil
	}
	if !r.sends {
		return errReadsOnly
	}
	err := r.withSession(ctx, send)
	r.wrote.Store(true)
	if err != nil && statement.Failure != "" {
		err = fmt.Errorf("%s: %w", statement.Failure, err)
	}
	if err != nil && statement.Advice != "" && !Interrupted(ctx, err) {
		err = fmt.Errorf("%w\n%s", err, statement.Advice)
	}
	return err
}

// withSession relies on the pool lending first the session that came back last, which has made the latest changes.
func (r *Runner) withSession(ctx context.Context, work func(*snowflake.Session) error) error {
	if r.session != nil {
		return work(r.session)
	}
	return r.account.With(ctx, work)
}

// showWrites sees that the sessions lent from here on know of every change that the run has sent.
func (r *Runner) showWrites() {
	if r.wrote.Swap(false) {
		r.account.Renew()
	}
}

// Refresh sees that what is read next shows what others have written meanwhile, such as a task's run.
func (r *Runner) Refresh() {
	if r.session != nil {
		r.session.Close() // it opens again at its next statement
		return
	}
	r.account.Renew()
}

// Interrupted reports whether work stopped for a signal or the loss of the lock, and not for a fault of its own.
func Interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, ledger.ErrLockLost)
}
