package run

import (
	"context"
	"errors"
	"fmt"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/snowflake"
)

// Change is a command's work on a schema.
type Change struct {
	// Title heads the script of a dry run.
	Title string
	// Check, if set, fails if the work must not be done. It is called before the lock is taken, and again under it.
	Check func(*inspect.State) error
	// Ask, if set, comes between the first Check and the lock, so that nobody waits for a lock while a person thinks.
	// A dry run leaves it out.
	Ask func(context.Context, *inspect.State) error
	// Work gets a Runner that writes, and the look that was taken under the lock.
	Work func(context.Context, *Runner, *inspect.State) error
}

// DeniedError means that the role may not take the lock.
type DeniedError struct{ error }

func (e DeniedError) Unwrap() error { return e.error }

// Locked looks, checks, asks, takes the lock, looks and checks again, and then does the work. The ledger's tables are
// made if they are missing. A dry run takes no lock, and returns the script, which is empty if there is nothing to do.
func (r *Runner) Locked(ctx context.Context, change Change) (script string, err error) {
	state, err := r.Look(ctx)
	if err != nil {
		return "", err
	}
	return r.LockedAfter(ctx, state, change)
}

// LockedAfter is Locked for a command that has taken the first look itself.
func (r *Runner) LockedAfter(ctx context.Context, state *inspect.State, change Change) (script string, err error) {
	if err := change.check(state); err != nil {
		return "", err
	}
	if r.DryRun {
		return r.preview(ctx, state, change)
	}
	if change.Ask != nil {
		if err := change.Ask(ctx, state); err != nil {
			return "", err
		}
	}
	held := false
	err = r.lock().Hold(ctx, state.Relations, func(ctx context.Context, lease *ledger.Lease) error {
		held = true
		r.warnOfOtherOwner(state)
		return r.underLock(ctx, lease, change)
	})
	if !held && snowflake.IsHidden(err) {
		advice := state.UseDeployRole()
		return "", DeniedError{fmt.Errorf("role %s may not write to %s: %w\n%s", state.Role, r.Schema, err, advice)}
	}
	return "", err
}

func (c Change) check(state *inspect.State) error {
	if c.Check == nil {
		return nil
	}
	return c.Check(state)
}

func (r *Runner) lock() ledger.Lock {
	return ledger.Lock{
		Account:  r.account,
		Schema:   r.Schema,
		Actor:    r.Actor,
		Timeout:  r.LockTimeout,
		Progress: r.Progress,
		Unlock:   r.Suggest("unlock"),
	}
}

func (r *Runner) warnOfOtherOwner(state *inspect.State) {
	if owner, ok := state.OtherOwner(); ok {
		r.Progress.Warnf("role %s deployed %s, and may not be able to use what role %s creates there\n"+
			"Prefer --role %[1]s", owner, r.Schema, state.Role)
	}
}

func (r *Runner) underLock(ctx context.Context, lease *ledger.Lease, change Change) error {
	state, err := r.LookAgain(ctx)
	if err != nil {
		return err
	}
	if err := change.check(state); err != nil {
		return err
	}
	writer := *r
	writer.lease = lease
	writer.sends = true
	if err := writer.raiseFormat(ctx, state); err != nil {
		return err
	}
	return change.Work(ctx, &writer, state)
}

// raiseFormat comes before any other change: an earlier histmig would undo much of what this one stores.
func (r *Runner) raiseFormat(ctx context.Context, state *inspect.State) error {
	if !ledger.IsOutdated(state.Relations) {
		return nil
	}
	r.Comment("From here on, an earlier histmig refuses the schema")
	return r.Exec(ctx, Statement{
		SQL:     r.Ledger().RaiseFormat(),
		Failure: "cannot raise the ledger's format",
		Advice:  state.UseDeployRole(),
	})
}

// Ledger writes the SQL for guarded statements.
func (r *Runner) Ledger() ledger.Statements {
	if r.lease != nil {
		return r.lease.Statements()
	}
	// A script does not name this process, which will not be the one that runs it, so it is the same each time.
	return ledger.Statements{Schema: r.Schema, Actor: ledger.Actor{Holder: "a printed script", Binary: r.Actor.Binary}}
}

// Holds reports whether this process still has the lock, and so may put things back after a failure. It asks the
// account: a renewal may only have queued too long on a busy warehouse, with nobody taking the lock meanwhile.
func (r *Runner) Holds(ctx context.Context) bool {
	if r.lease == nil {
		return false
	}
	return r.withSession(ctx, func(s *snowflake.Session) error { return r.lease.Renew(ctx, s) }) == nil
}

// Aside lends a Runner with a session of its own, which sends its changes without the lock, in a dry run too. They
// must leave nothing behind: a trial that cleans up after itself, a temporary table, or a setting of the session.
func (r *Runner) Aside(ctx context.Context, work func(*Runner) error) error {
	if r.account == nil {
		return errors.New("there is no account to try that on")
	}
	session, err := r.account.Take(ctx)
	if err != nil {
		return err
	}
	defer r.account.Discard(session)
	aside := New(r.Scope, r.Options, r.account, r.Progress)
	aside.DryRun = false
	aside.session = session
	aside.sends = true
	return work(aside)
}
