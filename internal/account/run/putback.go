package run

import (
	"context"
	"errors"
	"fmt"

	"histmig/internal/account/ledger"
)

// Suspended is the tasks, or the alert, that were started and that failed work has left suspended.
type Suspended struct {
	// All and One name them in an error, as in "the old tasks" and "a task".
	All, One string
	// Restore gives each its old definition, and Resume starts it. The steps of each list run side by side.
	Restore, Resume []Step
}

// PutBack restores and resumes what find returns, since a suspended task alerts nobody. It goes on for a short while
// after an interrupt. Without the lock it changes nothing: another process may be at work on them.
func (r *Runner) PutBack(ctx context.Context, cause error, find func(context.Context) (Suspended, error)) error {
	lockInDoubt := errors.Is(cause, ledger.ErrLockLost) || errors.Is(context.Cause(ctx), ledger.ErrLockLost)
	ctx, cancel := ledger.Cleanup(ctx)
	defer cancel()
	suspended, err := find(ctx)
	if err != nil {
		return fmt.Errorf("%s may be left suspended: %w", suspended.All, err)
	}
	if len(suspended.Resume) == 0 {
		return nil
	}
	if lockInDoubt && !r.Holds(ctx) {
		return fmt.Errorf("%s may be left suspended", suspended.All)
	}
	restoreErr := r.Together(ctx, suspended.Restore...).Join(ctx)
	if err := r.Together(ctx, suspended.Resume...).Join(ctx); err != nil {
		return fmt.Errorf("%s was started and is now suspended: %w", suspended.One, errors.Join(restoreErr, err))
	}
	if restoreErr != nil {
		return fmt.Errorf("%s is started, but may have its new definition: %w", suspended.One, restoreErr)
	}
	return nil
}
