package verify

import (
	"context"
	"errors"
	"slices"

	"histmig/internal/account/erasure"
	"histmig/internal/account/run"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// fix copies the missing rows, oldest first, fills NULLs and mends stale rows, up to the present. It deletes nothing,
// so doubled rows stay. The archives are judged afterwards, whether this run or a task has copied the rows.
func (j *job) fix(ctx context.Context, r *run.Runner) error {
	asked := j.request.daysBefore(days.DateOf(j.state.Now) + 1)
	err := j.read(ctx, r, func(s snowflake.Reader, c *check) error {
		c.previewsFix = r.DryRun
		return c.findLacking(ctx, s, asked, r.SliceRows)
	})
	if err != nil {
		return err
	}
	toMend := slices.DeleteFunc(slices.Clone(j.checks), func(c *check) bool {
		return len(c.lacking.Rows)+len(c.lacking.Values) == 0
	})
	errs := run.Each(ctx, r, toMend, func(r *run.Runner, c *check) error { return j.mend(ctx, r, c) })
	for i, c := range toMend {
		c.err = errors.Join(c.err, errs[i])
	}
	return context.Cause(ctx)
}

func (c *check) findLacking(ctx context.Context, s snowflake.Reader, asked days.Range, sliceRows int64) error {
	lacking, err := c.Lacking(ctx, s, asked, sliceRows)
	if err != nil {
		return err
	}
	c.BeforeFix, err = c.ReadBeforeFix(ctx, s, lacking.Days)
	if err != nil {
		return err
	}
	c.lacking = lacking
	return nil
}

func (j *job) mend(ctx context.Context, r *run.Runner, c *check) (err error) {
	if live := j.state.Archives[c.Name].Task; live != nil {
		if _, err := r.AwaitIdle(ctx, live, j.chosen.For(c.Archive).TaskTimeout); err != nil {
			return err
		}
	}
	label, failure := c.Name.String(), "cannot copy to "+c.Table.String()
	c.found.RowsCopied, err = r.ExecBatches(ctx, label, failure, run.Batches(c.lacking.Rows, c.LoadSQL))
	if err != nil {
		return err
	}
	c.found.RowsFilled, err = r.ExecBatches(ctx, label, failure, run.Batches(c.lacking.Values, c.FillSQL))
	return err
}

// repeatErasures erases what a task or this run has brought in since an erasure was ordered. It comes before the seals,
// so that no such value is sealed, and then exported.
func (j *job) repeatErasures(ctx context.Context, r *run.Runner) (err error) {
	beforeFix := map[sqltext.Ident]evidence.Comparisons{}
	for _, c := range j.checks {
		beforeFix[c.Name] = c.BeforeFix
	}
	j.chain, err = erasure.Repeat(ctx, r, j.state, j.chain, j.request.Head, beforeFix)
	belief := evidence.BeliefIn(j.chain, j.request.Head)
	for _, c := range j.checks {
		c.Believe(belief)
	}
	return err
}
