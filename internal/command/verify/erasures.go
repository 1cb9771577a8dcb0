package verify

import (
	"context"

	"histmig/internal/account/erasure"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/evidence"
	"histmig/internal/snowflake/sqltext"
)

// repeatErasures erases what a task or this run has brought in since an erasure was ordered. It comes before the seals,
// so that no such value is sealed, and then exported.
func (j *job) repeatErasures(ctx context.Context, r *run.Runner) error {
	if j.custody.fault != nil {
		return nil
	}
	audit := erasure.Audit{Head: j.request.Head, BeforeFix: map[sqltext.Ident]evidence.Comparisons{}}
	for _, c := range j.checks {
		audit.BeforeFix[c.Name] = c.beforeFix
	}
	longer, err := erasure.Repeat(ctx, r, j.state, j.custody.Chain, &audit)
	if err != nil || len(longer) == len(j.custody.Chain) {
		return err
	}
	stored := j.custody.stored
	j.custody = judgeChain(ledger.StoredChain{Chain: longer}, j.request.Head)
	j.custody.stored = stored
	for _, c := range j.checks {
		c.Seals = j.custody.seals.Of(c.Name)
		c.Trust = j.custody.trust
	}
	return nil
}
