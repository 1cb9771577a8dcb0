package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/settings"
	"histmig/internal/terminal"
)

// mostPending bounds the pending migrations that are listed by name.
const mostPending = 30

// Text is the status for a person.
func (s *Status) Text() string {
	parts := []string{terminal.ForLog(s.versionText() + s.settingsText() + s.alertText() + s.lockText())}
	if len(s.Archives) > 0 {
		parts = append(parts, s.archivesTable())
	}
	if len(s.Log) > 0 {
		parts = append(parts, logTable(s.Log))
	}
	lost := s.lostText()
	if lost != "" {
		parts = append(parts, lost)
	}
	for _, finding := range s.Findings {
		parts = append(parts, finding.text())
	}
	if text := s.evidenceText(); text != "" {
		parts = append(parts, text)
	}
	if s.Checked && s.problems() == 0 {
		parts = append(parts, s.verdictText(lost != ""))
	}
	return strings.Join(parts, "\n")
}

func (s *Status) evidenceText() string {
	byRuns := slices.DeleteFunc(slices.Clone(s.Archives), func(a ArchiveStatus) bool { return a.CheckedBy != ByRuns })
	if len(byRuns) == 0 {
		return ""
	}
	return fmt.Sprintf("This role cannot read Snowflake's views of %s, so the check went by their runs and tables.\n",
		terminal.Plural(len(byRuns), "archive"))
}

func (s *Status) verdictText(hasLost bool) string {
	switch {
	case hasLost:
		return "Nothing is wrong now, but those days do not come back.\n"
	case len(s.Findings) > 0:
		return "Healthy, apart from the warnings above.\n"
	}
	return "Healthy.\n"
}

func (s *Status) lostText() (text string) {
	for _, a := range s.Archives {
		if a.Lost != nil {
			text += fmt.Sprintf("%s has lost %s.\n", a.Name, a.Lost)
		}
	}
	return text
}

func (f Finding) text() string {
	label := "Warning"
	if f.Severity == Problem {
		label = "Problem"
	}
	return terminal.ForLog(fmt.Sprintf("%s: %s\n  %s\n", label, f.Message, strings.ReplaceAll(f.Remedy, "\n", "\n  ")))
}

func (s *Status) versionText() string {
	text := fmt.Sprintf("%s is at version %s of %s", s.Schema, s.Version, s.Latest)
	if s.Dirty {
		text += ", dirty"
	}
	text += ".\n"
	if s.RestoredFrom != "" {
		text += "It holds the history of account " + s.RestoredFrom + ", as last restored, and needs no task.\n"
	}
	for i, m := range s.Pending {
		if i == mostPending {
			text += fmt.Sprintf("  and %d more\n", len(s.Pending)-i)
			break
		}
		text += fmt.Sprintf("  pending: %s %06d_%s\n", m.Track, m.Version, m.Name)
	}
	return text
}

func (s *Status) settingsText() string {
	if len(s.Settings) == 0 {
		return ""
	}
	var chosen, lines []string
	for _, setting := range s.Settings {
		if setting.Name != settings.FromFile {
			chosen = append(chosen, setting.Name+" "+terminal.OrDash(terminal.Inline(setting.Value)))
		}
	}
	for some := range slices.Chunk(chosen, 4) {
		lines = append(lines, strings.Join(some, ", "))
	}
	return "Settings: " + strings.Join(lines, ",\n          ") + "\n"
}

func (s *Status) alertText() string {
	if s.Alert == nil {
		return ""
	}
	if last := s.Alert.LastRun; last != nil {
		return fmt.Sprintf("Alert: %s, last run %s %s UTC.\n", s.Alert.State, last.State, minute(last.Scheduled))
	}
	return fmt.Sprintf("Alert: %s.\n", s.Alert.State)
}

func (s *Status) lockText() string {
	if s.Lock == nil {
		return ""
	}
	return fmt.Sprintf("Locked by %s.\n", s.Lock)
}

func (s *Status) archivesTable() string {
	var rows [][]string
	for _, a := range s.Archives {
		taskText := a.taskText(s.Now)
		if a.Installed && s.RestoredFrom != "" {
			taskText = "-"
		}
		rows = append(rows, []string{
			a.Name.String(), terminal.Count(a.Rows), minute(a.Oldest), minute(a.Newest),
			taskText, a.LastRun.Summary(), minute(a.NextRun),
		})
	}
	return terminal.Table([]string{"ARCHIVE", ">ROWS", "OLDEST (UTC)", "NEWEST", "TASK", "LAST RUN", "NEXT RUN"}, rows)
}

func (a ArchiveStatus) taskText(now time.Time) string {
	switch {
	case !a.Installed && a.TaskState == "missing":
		return "rolled back"
	case a.TaskState == "suspended" && a.Stopped:
		return "stopped"
	case a.TaskState == "suspended" && a.Pause != nil && a.Pause.Holds(now):
		return "paused until " + minute(a.Pause.Until)
	case a.Running:
		return a.TaskState + ", running"
	}
	return a.TaskState
}

func minute(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return terminal.Minute(t)
}

func logTable(log ledger.Log) string {
	var rows [][]string
	for _, e := range log {
		what := e.File
		if e.Action == ledger.Force {
			what = fmt.Sprintf("force %d%s", e.To, e.Track.Flag())
		} else if !e.Finished {
			what += " (unfinished)"
		}
		checksum := terminal.OrDash(fmt.Sprintf("%.8s", e.Checksum))
		rows = append(rows, []string{terminal.Minute(e.StartedAt), what, e.User, e.Binary, checksum})
	}
	return terminal.Table([]string{"LOG (UTC)", "FILE", "BY", "HISTMIG", "CHECKSUM"}, rows)
}
