package erasure

import (
	"context"

	"histmig/internal/account/run"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// mend gives some days what they lack of the view, as verify --fix does. Their seals are broken already, so no seal
// suffers, and the days are judged afterwards like any other.
func (a *Archive) mend(ctx context.Context, r *run.Runner, dates []days.Date) error {
	label, failure := a.Name.String(), "cannot copy to "+a.Table.String()
	for _, span := range days.Runs(dates) {
		var lacking evidence.Lacking
		err := r.Read(ctx, func(s snowflake.Reader) (err error) {
			lacking, err = a.Lacking(ctx, s, span, r.SliceRows)
			return err
		})
		if err != nil {
			return err
		}
		copied, err := r.ExecBatches(ctx, label, failure, run.Batches(lacking.Rows, a.LoadSQL))
		a.Copied += copied
		if err != nil {
			return err
		}
		if _, err := r.ExecBatches(ctx, label, failure, run.Batches(lacking.Values, a.FillSQL)); err != nil {
			return err
		}
	}
	return nil
}
