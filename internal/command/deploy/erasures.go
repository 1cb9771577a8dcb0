package deploy

import (
	"context"
	"slices"

	"histmig/internal/account/erasure"
	"histmig/internal/account/run"
)

// noteErasures finds out whether a task has copied rows that an erasure covers. A deploy does not stop for want of that
// answer: it then repeats the erasures after its other work, and fails there.
func (p *Plan) noteErasures(ctx context.Context, r *run.Runner) {
	isWholeUp := !p.request.Down && p.request.Only == nil && r.Connected()
	if !isWholeUp || p.Settings.Hold != "" || slices.ContainsFunc(p.jobs, (*job).mustRun) {
		return
	}
	due, err := erasure.Due(ctx, r, p.state, p.Settings)
	p.owesErasure = err != nil || len(due) > 0
}
