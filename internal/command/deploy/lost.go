package deploy

import (
	"context"
	"slices"

	"histmig/internal/account/lost"
	"histmig/internal/account/run"
	"histmig/internal/snowflake/sqltext"
)

// tellLost warns of the days that are gone from the archives that are to run, and returns them. A deploy must not
// wait for that answer: each day that it does, another may be lost.
func (p *Plan) tellLost(ctx context.Context, r *run.Runner) map[sqltext.Ident]lost.Times {
	if p.request.Down || !r.Connected() {
		return nil
	}
	found, err := lost.Read(ctx, r, p.state)
	if err != nil && ctx.Err() == nil {
		r.Progress.Warnf("%v", err)
	}
	for _, j := range p.jobs {
		name := j.copy.Name
		if times := found[name]; times != nil && !slices.Contains(p.Settings.Without, name) {
			r.Progress.Warnf("%s has lost %s for good: it stood still for longer than Snowflake remembers\n"+
				"To see whether that is on record, run: %s", name, times, r.Suggest("verify %s", name))
		}
	}
	return found
}

func (r *Result) noteLost(found map[sqltext.Ident]lost.Times) {
	for i := range r.Archives {
		r.Archives[i].Lost = found[r.Archives[i].Name]
	}
}
