//go:build cgo

package scenario_test

import (
	"strings"
	"testing"

	"histmig/internal/command/deploy"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
)

// The first release's tasks record no spans. The views are empty, so the archives whose tasks run on are quiet.
func TestAStandstillUnderAReleaseIsToldAtTheUpgradeAndAfterIt(t *testing.T) {
	t.Parallel()
	r := firstRelease(t)
	for _, name := range []string{"LOGIN", "QUERY", "COPY", "TASK"} {
		task := "ALTER TASK BACKUP_" + name + "_HISTORY "
		r.Script(task + "SUSPEND; " + task + "SET SCHEDULE = 'USING CRON 0 0 1 2,6,10 * UTC'")
		if name != "LOGIN" {
			r.Script(task + "RESUME")
		}
	}
	r.Pass(400 * days.Day)
	r.RunTask("BACKUP_LOGIN_HISTORY")
	r.Pass(130 * days.Day)
	const want = "LOGIN_HISTORY 2026-12-29 to 2027-02-02 (UTC)"
	for _, when := range []string{"at", "after"} {
		var told []string
		for _, a := range rig.Result[deploy.Result](r, 0, "up").Archives {
			if a.Lost != nil {
				told = append(told, a.Name.String()+" "+a.Lost.String())
			}
		}
		if got := strings.Join(told, ", "); got != want {
			t.Errorf("%s the upgrade, up tells of %q, want %q", when, got, want)
		}
	}
}
