package deploy

import (
	"context"

	"histmig/internal/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// Forced is a version set by hand.
type Forced struct {
	Track migration.Track `json:"track"`
	From  int             `json:"from"`
	To    int             `json:"to"`
}

// Force records that a track stands clean at a version. It runs no migration and changes no task.
func (t *Target) Force(ctx context.Context, track migration.Track, version int) (*Forced, error) {
	state, err := t.Look(ctx)
	if err != nil {
		return nil, err
	}
	forced := &Forced{Track: track, To: version}
	err = t.Locked(ctx, state, func(ctx context.Context, lease *ledger.Lease, state *State) error {
		forced.From = state.Log.Position(track).High
		return t.Account.With(ctx, func(s *snowflake.Session) error { return lease.Force(ctx, s, state.Log, t.Migrations, track, version) })
	})
	if err != nil {
		return nil, err
	}
	return forced, nil
}

// Unlocked is the freeing of the lock.
type Unlocked struct {
	// Freed is who had it, or nil if it was free.
	Freed *ledger.Holder `json:"freed"`
}

// Unlock frees the lock, whoever has it.
func (t *Target) Unlock(ctx context.Context) (*Unlocked, error) {
	state, err := t.Look(ctx)
	if err != nil {
		return nil, err
	}
	if state.Holder != nil {
		if err := t.Account.With(ctx, func(s *snowflake.Session) error { return state.Holder.Free(ctx, s, t.Schema) }); err != nil {
			return nil, err
		}
	}
	return &Unlocked{Freed: state.Holder}, nil
}
