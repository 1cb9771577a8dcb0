package erasure

import (
	"context"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
)

// Due returns the archives that have rows which a recorded erasure covers, and that are not erased. A task copies such
// rows if they reach the view after the order. It needs no view.
func Due(ctx context.Context, r *run.Runner, state *inspect.State, chosen settings.Settings) ([]*Archive, error) {
	orders, err := r.ReadErasures(ctx, state)
	if err != nil || len(orders) == 0 {
		return nil, err
	}
	archives := Tables(state, chosen)
	err = run.Each(ctx, r, archives, func(r *run.Runner, a *Archive) error {
		return r.Read(ctx, func(s snowflake.Reader) (err error) {
			a.Rows, err = a.Count(ctx, s, orders...)
			return err
		})
	}).Join(ctx)
	return slices.DeleteFunc(archives, func(a *Archive) bool { return a.Rows == 0 }), err
}
