package status

import (
	"strings"
	"testing"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/inspect/inspecttest"
	"histmig/internal/account/task"
	"histmig/internal/days"
	"histmig/internal/settings"
)

func TestAnArchiveIsJudgedByItsTaskAndByWhatWaits(t *testing.T) {
	const logins = "LOGIN_HISTORY"
	pause := settings.Setting{Name: settings.Own(logins, settings.PausedUntil), Value: "2026-03-05T00:00:00Z"}
	for name, c := range map[string]struct {
		stored        settings.Setting
		edit          func(*inspect.ArchiveState)
		later, waited time.Duration
		want          string
	}{
		"healthy":              {},
		"rows wait for Monday": {waited: 9 * days.Day},
		"rows wait too long":   {waited: 11 * days.Day, want: "problem archive_lagging"},
		"its own schedule": {
			stored: settings.Setting{Name: settings.Own(logins, settings.Schedule), Value: "0 * * * *"},
			later:  3 * time.Hour,
			want:   "problem task_overdue",
		},
		"a missed Monday": {later: 6 * days.Day, want: "problem task_overdue"},
		"suspended": {
			edit: func(s *inspect.ArchiveState) { s.Task.Started = false },
			want: "problem task_suspended",
		},
		"dropped": {edit: func(s *inspect.ArchiveState) { s.Task = nil }, want: "problem task_missing"},
		"failing": {
			edit: func(s *inspect.ArchiveState) { s.History.Last = &task.Run{State: "FAILED"} },
			want: "problem task_failing",
		},
		"edited": {
			edit: func(s *inspect.ArchiveState) { s.Task.Definition.Body += " x" },
			want: "warning task_differs",
		},
		"emptied": {
			edit: func(s *inspect.ArchiveState) { s.Emptied = true },
			want: "problem archive_lagging",
		},
		"a lost column": {
			edit: func(s *inspect.ArchiveState) { s.Table = s.Table[:3] },
			want: "problem archive_unusable",
		},
		"paused": {stored: pause, want: "warning task_paused"},
		"paused and started": {
			stored: pause,
			edit:   func(s *inspect.ArchiveState) { s.Task.Started = true },
			want:   "warning task_paused, warning task_differs",
		},
		"the pause is over": {stored: pause, later: days.Day, want: "problem task_suspended"},
		"stopped for good": {
			stored: settings.Setting{Name: settings.Without, Value: logins},
			later:  400 * days.Day,
		},
	} {
		s := inspecttest.Deployed(c.stored)
		s.Now = s.Now.Add(c.later)
		if c.edit != nil {
			inspecttest.Change(s, logins, c.edit)
		}
		chosen, _ := s.Settings()
		a, _ := s.Installed().Archive(logins)
		checker := newChecker(s, a, chosen, true)
		if c.waited > 0 {
			checker.waiting = s.Now.Add(-c.waited)
		}
		checker.judge()
		var found []string
		for _, f := range checker.findings {
			found = append(found, string(f.Severity)+" "+f.Code)
		}
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
