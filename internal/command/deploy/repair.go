package deploy

import (
	"context"
	"fmt"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/terminal"
)

// Forced is a version set by hand.
type Forced struct {
	Track migration.Track `json:"track"`
	From  int             `json:"from"`
	To    int             `json:"to"`
	SQL   string          `json:"sql,omitempty"` // of a dry run
}

// Force records that a track stands clean at a version. It runs no migration and changes no task. It is how an unfit
// schema is repaired, so it makes no check.
func Force(ctx context.Context, r *run.Runner, track migration.Track, version int) (*Forced, error) {
	forced := &Forced{Track: track, To: version}
	record := func(ctx context.Context, r *run.Runner, state *inspect.State) error {
		forced.From = state.Log.Position(track).High
		sql := r.Ledger().Force(state.Log, state.Migrations, track, version)
		return r.Exec(ctx, run.Statement{SQL: sql, Guarded: true})
	}
	script, err := r.Locked(ctx, run.Change{Title: "Records a version of " + r.Schema.String(), Work: record})
	if err != nil {
		return nil, err
	}
	forced.SQL = script
	return forced, nil
}

// Text is the result for a person.
func (f *Forced) Text() string {
	if f.SQL != "" {
		return terminal.Printable(f.SQL)
	}
	return fmt.Sprintf("The %s track is recorded at version %d; it was at %d. No table or task was changed.\n",
		f.Track, f.To, f.From)
}

// Unlocked is the freeing of the lock.
type Unlocked struct {
	// Freed is who had it, or nil if it was free.
	Freed *ledger.Holder `json:"freed"`

	dryRun bool
}

// Unlock frees the lock, whoever has it.
func Unlock(ctx context.Context, r *run.Runner) (*Unlocked, error) {
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	holder, err := r.LockHolder(ctx, state)
	if err != nil {
		return nil, err
	}
	if holder != nil && !r.DryRun {
		if err := r.FreeLock(ctx, holder); err != nil {
			return nil, err
		}
	}
	return &Unlocked{Freed: holder, dryRun: r.DryRun}, nil
}

// Text is the result for a person.
func (u *Unlocked) Text() string {
	switch {
	case u.Freed == nil:
		return "Nothing to free: the lock is not held.\n"
	case u.dryRun:
		return fmt.Sprintf("-- Would free the lock, held by %s.\n", u.Freed)
	}
	return fmt.Sprintf("Freed the lock, held by %s.\n", u.Freed)
}
