package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const (
	leaseLength  = 2 * time.Minute
	usualRenewal = 10 * time.Second
	firstRetry   = 200 * time.Millisecond
	slowestRetry = 5 * time.Second
	cleanupTime  = 30 * time.Second
)

// ErrLockLost means that the lease lapsed or was freed while this process was at work.
var ErrLockLost = errors.New("this process lost the lock: its lease lapsed, or someone ran histmig unlock")

// Lease is the held lock. Every write to the ledger goes through it.
type Lease struct {
	statements Statements
	session    *snowflake.Session
}

// Statements returns the ledger's SQL, guarded by this lease.
func (l *Lease) Statements() Statements { return l.statements }

// Lock says how to take the lock.
type Lock struct {
	Account  *snowflake.Account
	Schema   sqltext.Schema
	Actor    Actor
	Timeout  time.Duration
	Progress *terminal.Progress
	// Unlock is the command that frees it.
	Unlock string

	renewEvery time.Duration // 0 for the usual
}

// Hold takes the lock, runs work and frees the lock. A session of its own renews the lease meanwhile; losing it
// cancels work's context with ErrLockLost. Work gets only sessions opened after the lock was taken, which are sure
// to see what the last holder wrote. relations says which of the ledger's tables must be made first.
func (k Lock) Hold(ctx context.Context, relations snowflake.Relations, work func(context.Context, *Lease) error) error {
	statements := Statements{Schema: k.Schema, Actor: k.Actor, token: rand.Text()}
	s, err := k.Account.Take(ctx)
	if err != nil {
		return err
	}
	defer k.Account.Discard(s)
	if err := k.createTables(ctx, s, statements.Create(relations)); err != nil {
		return fmt.Errorf("cannot create histmig's own tables in %s: %w", k.Schema, err)
	}
	lease := &Lease{statements: statements, session: s}
	err = k.acquire(ctx, lease)
	if !snowflake.IsHidden(err) {
		defer k.release(ctx, lease) // also after another error: an interrupted UPDATE may have gone through
	}
	if err != nil {
		return err
	}
	k.Account.Renew()

	working, stop := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		stop(lease.keep(working, cmp.Or(k.renewEvery, usualRenewal)))
	}()
	err = work(working, lease)
	stop(nil)
	<-stopped
	return err
}

// createTables has the lock's own session make the first table, which is the lock's, and so be sure to see it.
func (k Lock) createTables(ctx context.Context, own *snowflake.Session, statements []string) error {
	var creates []snowflake.Job
	for _, statement := range statements {
		creates = append(creates, func(ctx context.Context, s *snowflake.Session) error {
			if _, err := s.Exec(ctx, statement); !snowflake.IsAlreadyExists(err) {
				return err
			}
			return nil
		})
	}
	if len(creates) == 0 {
		return nil
	}
	var group errgroup.Group
	group.Go(func() error { return k.Account.Together(ctx, creates[1:]...) })
	return cmp.Or(creates[0](ctx, own), group.Wait())
}

func (k Lock) acquire(ctx context.Context, lease *Lease) error {
	deadline := time.Now().Add(k.Timeout)
	named := ""
	for pause := firstRetry; ; pause = min(pause*3/2, slowestRetry) {
		holder, err := lease.try(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("cannot take the lock in %s: %w", k.Schema.Object(LockTable), err)
		case holder == nil:
			continue // freed between the two statements
		case holder.token == lease.statements.token:
			return nil
		case !time.Now().Before(deadline):
			return fmt.Errorf("%s is locked by %s; gave up after %s\n"+
				"Wait longer with --lock-timeout. If that process is dead, "+
				"its lease lapses within %s, or at once with: %s",
				k.Schema, holder, days.FormatDuration(k.Timeout), days.FormatDuration(leaseLength), k.Unlock)
		case holder.token != named:
			named = holder.token
			k.Progress.Printf("Waiting up to %s for the lock, held by %s", days.FormatDuration(k.Timeout), holder)
		}
		if err := snowflake.Pause(ctx, min(pause, time.Until(deadline))); err != nil {
			return err
		}
	}
}

// Renew extends the lease. It fails with ErrLockLost if the lock has been freed or taken.
func (l *Lease) Renew(ctx context.Context, s *snowflake.Session) error {
	return Write(ctx, s, l.statements.renewLock())
}

// keep renews the lease until ctx ends, and returns why it stopped.
func (l *Lease) keep(ctx context.Context, renewEvery time.Duration) error {
	for expires := time.Now().Add(leaseLength); ; {
		if err := snowflake.Pause(ctx, renewEvery); err != nil {
			return err
		}
		sent := time.Now()
		attempt, cancel := context.WithDeadline(ctx, expires)
		err := l.Renew(attempt, l.session)
		cancel()
		switch {
		case err == nil:
			expires = sent.Add(leaseLength)
		case errors.Is(err, ErrLockLost), time.Until(expires) < renewEvery:
			return ErrLockLost
		}
	}
}

func (k Lock) release(ctx context.Context, lease *Lease) {
	ctx, cancel := Cleanup(ctx)
	defer cancel()
	if _, err := lease.session.Exec(ctx, lease.statements.releaseLock()); err != nil {
		k.Progress.Warnf("cannot free the lock, which lapses within %s: %v", days.FormatDuration(leaseLength), err)
	}
}

// Cleanup returns a context for putting things in order, which outlives an interrupt for a short while.
func Cleanup(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
}
