package verify

import (
	"context"
	"errors"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/snowflake"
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
	c.beforeFix, err = c.BeforeFix(ctx, s, lacking.Days)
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
