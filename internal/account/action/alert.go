package action

import (
	"cmp"
	"context"

	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// ProveAlert has the alert make one run that works.
type ProveAlert struct {
	// Before is its last run, if it has one.
	Before *task.AlertRun
}

func (a ProveAlert) run(ctx context.Context, l *lane) error {
	l.Progress.Printf("%s: executing", task.AlertName)
	return l.with(ctx, func(s *snowflake.Session) error {
		run, err := task.ExecuteAlert(ctx, s, l.Schema, cmp.Or(l.Wait, waitMargin))
		switch {
		case err != nil:
		case run.Sent():
			l.Progress.Warnf("alert %s found a failed or missed run, and has sent its message\nTo see which: %s", task.AlertName, l.Suggest("status --check"))
		case a.Before.Unsent():
			l.Progress.Warnf("alert %s could not send its last message, and now has none to try with: %s\n"+
				"If that cause is still there, put it right", task.AlertName, a.Before.Error)
		}
		return err
	})
}

func (ProveAlert) print(s *script) {
	s.add(task.ExecuteAlertSQL(s.Schema))
	s.comment("histmig would wait for that run to end as CONDITION_FALSE or TRIGGERED, in ALERT_HISTORY()")
}

// CheckIntegration fails if the role could send nothing through an integration.
type CheckIntegration struct{ Name, Role sqltext.Ident }

func (a CheckIntegration) run(ctx context.Context, l *lane) error {
	return l.with(ctx, func(s *snowflake.Session) error { return task.CheckIntegration(ctx, s, a.Name, a.Role) })
}

func (a CheckIntegration) print(s *script) {
	s.comment("histmig would check that %s is enabled, and is a webhook or has DEFAULT_RECIPIENTS", a.Name)
}
