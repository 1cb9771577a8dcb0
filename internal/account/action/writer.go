package action

import (
	"context"
	"errors"
	"fmt"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/snowflake"
)

// Writer is a site, and how to write to it.
type Writer struct {
	inspect.Site
	Actor       ledger.Actor
	LockTimeout time.Duration
	// Wait bounds the wait for a task's run. 0 means the task's timeout and a margin.
	Wait      time.Duration
	SliceRows int64
	DryRun    bool
}

// Doer carries actions out under the lock, or prints them.
type Doer interface {
	// Do stops at the first action that fails.
	Do(context.Context, ...Action) error
	// Ledger writes the SQL for guarded actions.
	Ledger() ledger.Statements
	// Look returns the account after what has been done. A preview has done nothing, and returns expected.
	Look(ctx context.Context, expected *inspect.State) (*inspect.State, error)
	// Holds reports whether this process still has the lock, and so may put things back after a failure.
	Holds(context.Context) bool
}

// Work plans from a snapshot, and hands its actions to the doer.
type Work func(context.Context, Doer, *inspect.State) error

// Write makes the ledger's tables if they are missing, takes the lock, looks again, and runs work. seen is an earlier
// look. In a dry run it gives work that look instead, and returns the script, which is empty if there is nothing to do.
func (w Writer) Write(ctx context.Context, seen *inspect.State, title string, work Work) (string, error) {
	if w.DryRun {
		return w.preview(ctx, seen, title, work)
	}
	lock := ledger.Lock{Account: w.Account, Schema: w.Schema, Actor: w.Actor, Timeout: w.LockTimeout, Progress: w.Progress, Unlock: w.Suggest("unlock")}
	owner, isOthers := seen.OtherOwner()
	held := false
	err := lock.Hold(ctx, seen.Relations, func(ctx context.Context, lease *ledger.Lease) error {
		if held = true; isOthers {
			w.Progress.Warnf("role %s deployed %s, and may not be able to use what role %s creates there\nPrefer --role %[1]s", owner, w.Schema, seen.Role)
		}
		r := &runner{Writer: w, lease: lease}
		now, err := w.LookAgain(ctx)
		if err != nil {
			return err
		}
		return work(ctx, r, now)
	})
	if !held && snowflake.IsHidden(err) {
		return "", DeniedError{fmt.Errorf("role %s may not write to %s: %w\n%s", seen.Role, w.Schema, err, seen.UseDeployRole())}
	}
	return "", err
}

// Try runs actions without the lock, and without the ledger. They must leave nothing behind.
func (w Writer) Try(ctx context.Context, actions ...Action) error {
	return (&runner{Writer: w}).Do(ctx, actions...)
}

// DeniedError means that the role may not take the lock.
type DeniedError struct{ error }

func (e DeniedError) Unwrap() error { return e.error }

// runner carries actions out.
type runner struct {
	Writer
	lease *ledger.Lease
}

func (r *runner) Ledger() ledger.Statements { return r.lease.Statements() }

func (r *runner) Do(ctx context.Context, actions ...Action) error {
	return (&lane{runner: r}).do(ctx, actions)
}

// Look uses new sessions, which are sure to see what others have written.
func (r *runner) Look(ctx context.Context, _ *inspect.State) (*inspect.State, error) {
	r.Account.Renew()
	return r.LookAgain(ctx)
}

// Holds asks: a renewal may only have queued too long on a busy warehouse, with nobody taking the lock meanwhile.
func (r *runner) Holds(ctx context.Context) bool {
	return r.Account.With(ctx, func(s *snowflake.Session) error { return r.lease.Renew(ctx, s) }) == nil
}

// lane is where actions run.
type lane struct {
	*runner
	session *snowflake.Session // nil outside Together, where each action borrows one
}

func (l *lane) do(ctx context.Context, actions []Action) error {
	for _, a := range actions {
		if err := a.run(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) with(ctx context.Context, work func(*snowflake.Session) error) error {
	if l.session != nil {
		return work(l.session)
	}
	return l.Account.With(ctx, work)
}

// Interrupted reports whether work stopped for a signal or the loss of the lock, and not for a fault of its own.
func Interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, ledger.ErrLockLost)
}

// Runner returns the runner that takes this package's place.
func (w Writer) Runner() *run.Runner {
	options := run.Options{Actor: w.Actor, LockTimeout: w.LockTimeout, Wait: w.Wait, SliceRows: w.SliceRows, DryRun: w.DryRun}
	return run.New(w.Scope, options, w.Account, w.Progress)
}
