package status

import (
	"fmt"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/task"
	"histmig/internal/settings"
)

// Alert is the alert of --notify.
type Alert struct {
	State   string         `json:"state"`
	LastRun *task.AlertRun `json:"last_run"` // nil too if the role may not see it
}

func alertIn(state *inspect.State, chosen settings.Settings) *Alert {
	live := state.Alert
	switch {
	case live.IsOwn():
		return &Alert{State: live.State(), LastRun: live.Last}
	case chosen.Notify != "":
		return &Alert{State: live.State()}
	}
	return nil
}

func alertFindings(state *inspect.State, chosen settings.Settings) (findings []Finding) {
	add := func(severity Severity, code, format string, args ...any) {
		text := "alert " + task.AlertName.String() + " " + fmt.Sprintf(format, args...)
		findings = append(findings, newFinding(severity, code, text))
	}
	live := state.Alert
	wanted := task.WantedAlert(state.Schema, state.Installed().Archives, chosen)
	up := state.Suggest("up")
	switch {
	case wanted == nil && live.IsOwn():
		add(Warning, "alert_differs", "is there, though no archive is to be watched\nTo drop it, run: %s", up)
		return findings
	case wanted == nil:
		return nil
	case !live.IsOwn():
		add(Problem, "alert_missing", "is missing, or role %s may not monitor it\nRun: %s", state.Role, up)
		return findings
	case !live.Started:
		add(Problem, "alert_suspended", "is suspended, so a failed or missed run will reach nobody\nRun: %s", up)
	case live.HiddenFrom(state.Role):
		add(Warning, "alert_unchecked", "is started, but role %s could not look at its runs, "+
			"which Snowflake shows only to its owner\nTo check them too, add: --role %s", state.Role, live.Owner)
	case live.Unsendable != nil:
		add(Problem, "alert_failing", "cannot send: %v", live.Unsendable)
	case live.Fault(state.Now) != "":
		add(Problem, "alert_failing", "%s\nPut the cause right, then run: %s", live.Fault(state.Now), up)
	}
	if differing := live.Differences(*wanted); len(differing) > 0 && state.Ahead() == nil {
		add(Warning, "alert_differs", "differs from the wanted one in its %s\nPut it right with: %s",
			strings.Join(differing, ", "), up)
	}
	return findings
}
