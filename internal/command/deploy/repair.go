package deploy

import (
	"context"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// Forced is a version set by hand.
type Forced struct {
	Track migration.Track `json:"track"`
	From  int             `json:"from"`
	To    int             `json:"to"`
	SQL   string          `json:"sql,omitempty"`
}

// Force records that a track stands clean at a version. It runs no migration and changes no task.
func Force(ctx context.Context, w action.Writer, track migration.Track, version int) (*Forced, error) {
	seen, err := w.Look(ctx)
	if err != nil {
		return nil, err
	}
	forced := &Forced{Track: track, To: version}
	forced.SQL, err = w.Write(ctx, seen, "Records a version of "+w.Schema.String(), func(ctx context.Context, doer action.Doer, now *inspect.State) error {
		forced.From = now.Log.Position(track).High
		var actions []action.Action
		if track.IsOptional() && !ledger.IsRaised(now.Relations) {
			actions = append(actions, action.SQL{Text: doer.Ledger().RaiseFormat()})
		}
		return doer.Do(ctx, append(actions, action.SQL{Text: doer.Ledger().Force(now.Log, now.Migrations, track, version), Guarded: true})...)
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
func Unlock(ctx context.Context, site action.Writer) (*Unlocked, error) {
	seen, err := site.Look(ctx)
	unlocked := &Unlocked{}
	if err == nil && seen.Relations.Has(ledger.LockTable) {
		err = site.Account.With(ctx, func(s *snowflake.Session) (err error) {
			if unlocked.Freed, err = ledger.ReadHolder(ctx, s, site.Schema); unlocked.Freed == nil || site.DryRun {
				return err
			}
			return unlocked.Freed.Free(ctx, s, site.Schema)
		})
	}
	if err != nil {
		return nil, err
	}
	return unlocked, nil
}
