package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/command/status"
	"histmig/internal/terminal"
)

// mostPending bounds the pending migrations that are listed by name.
const mostPending = 30

func statusCommand() command {
	return command{
		name: "status", group: groupLook,
		summary: "show the version, the archives and their tasks",
		description: `histmig status           show them; exits 0 whatever it finds
histmig status --check   also compare each archive with its view, and exit 3 on a problem

It writes nothing and takes no lock.`,
		options: append([]option{{name: "check", usage: "exit 3 if an archive has stalled or is about to lose something"}, strictOption()}, accountOptions()...),
		run:     runStatus,
	}
}

func runStatus(in *invocation) (output, error) {
	t, err := in.target()
	if err != nil {
		return output{}, err
	}
	check := in.on("check") || in.context.Bool("strict")
	if err := in.connect(&t); err != nil {
		return output{}, err
	}
	s, err := status.Read(in.ctx, t.Site, in.asked, check)
	if err == nil && check && s.Problems() > 0 {
		err = problemf("found %s in %s", terminal.Plural(s.Problems(), "problem"), s.Schema)
	}
	out, err := present(s, err, statusText)
	if out.ungated = !check; s != nil {
		out.findings = len(s.Findings)
	}
	return out, err
}

func statusText(s *status.Status) string {
	parts := []string{versionText(s)}
	if len(s.Archives) > 0 {
		parts = append(parts, archivesTable(s))
	}
	if len(s.Log) > 0 {
		parts = append(parts, logTable(s.Log))
	}
	for _, f := range s.Findings {
		label := map[status.Severity]string{status.Problem: "Problem", status.Warning: "Warning"}[f.Severity]
		parts = append(parts, terminal.ForLog(fmt.Sprintf("%s: %s\n  %s\n", label, f.Message, strings.ReplaceAll(f.Remedy, "\n", "\n  "))))
	}
	if s.Checked && s.Problems() == 0 {
		parts = append(parts, "Healthy.\n")
	}
	return strings.Join(parts, "\n")
}

func versionText(s *status.Status) string {
	text := fmt.Sprintf("%s is at version %s of %s", s.Schema, s.Version, s.Latest)
	if s.Dirty {
		text += ", dirty"
	}
	text += ".\n"
	for i, m := range s.Pending {
		if i == mostPending {
			text += fmt.Sprintf("  and %d more\n", len(s.Pending)-i)
			break
		}
		text += fmt.Sprintf("  pending: %s %06d_%s\n", m.Track, m.Version, m.Name)
	}
	if len(s.Settings) > 0 {
		var chosen []string
		for _, setting := range s.Settings {
			chosen = append(chosen, setting.Name+" "+dash(terminal.Inline(setting.Value)))
		}
		var lines []string
		for some := range slices.Chunk(chosen, 4) {
			lines = append(lines, strings.Join(some, ", "))
		}
		text += "Settings: " + strings.Join(lines, ",\n          ") + "\n"
	}
	if a := s.Alert; a != nil && a.LastRun != nil {
		text += fmt.Sprintf("Alert: %s, last run %s %s UTC.\n", a.State, a.LastRun.State, terminal.Minute(a.LastRun.Scheduled))
	} else if a != nil {
		text += fmt.Sprintf("Alert: %s.\n", a.State)
	}
	if s.Lock != nil {
		text += fmt.Sprintf("Locked by %s.\n", s.Lock)
	}
	return terminal.ForLog(text)
}

func archivesTable(s *status.Status) string {
	minute := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return terminal.Minute(t)
	}
	var rows [][]string
	for _, a := range s.Archives {
		state := a.TaskState
		switch {
		case !a.Installed && a.TaskState == "missing":
			state = "rolled back"
		case a.TaskState == "suspended" && a.Stopped:
			state = "stopped"
		case a.TaskState == "suspended" && a.Pause != nil && a.Pause.Holds(s.Now):
			state = "paused until " + terminal.Minute(a.Pause.Until)
		case a.Running:
			state += ", running"
		}
		rows = append(rows, []string{a.Name.String(), terminal.Count(a.Rows), minute(a.Oldest), minute(a.Newest), state, runText(a.LastRun), minute(a.NextRun)})
	}
	return terminal.Table([]string{"ARCHIVE", ">ROWS", "OLDEST (UTC)", "NEWEST", "TASK", "LAST RUN", "NEXT RUN"}, rows)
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
		rows = append(rows, []string{terminal.Minute(e.StartedAt), what, e.User, e.Binary, dash(fmt.Sprintf("%.8s", e.Checksum))})
	}
	return terminal.Table([]string{"LOG (UTC)", "FILE", "BY", "HISTMIG", "CHECKSUM"}, rows)
}
