package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// checker measures one archive, and judges it.
type checker struct {
	inspect.ArchiveState
	state  *inspect.State
	chosen settings.Settings
	copy   archive.Copy

	archive  ArchiveStatus
	evidence Evidence
	waiting  time.Time // of the oldest row that the view has after the archive's newest; zero if none
	findings []Finding
}

// newCheckers returns one for each archive that is installed, or was rolled back and still has its table.
func newCheckers(state *inspect.State, chosen settings.Settings) []*checker {
	var checkers []*checker
	installed := state.Installed()
	for _, declared := range state.Declared().Archives {
		if a, ok := installed.Archive(declared.Name); ok {
			checkers = append(checkers, newChecker(state, a, chosen, true))
		} else if state.Archives[declared.Name].Table != nil {
			checkers = append(checkers, newChecker(state, declared, chosen, false))
		}
	}
	return checkers
}

func newChecker(state *inspect.State, a migration.Archive, chosen settings.Settings, installed bool) *checker {
	c := &checker{
		ArchiveState: state.Archives[a.Name],
		state:        state,
		chosen:       chosen.For(a),
		copy:         state.Copy(a, chosen),
		evidence:     ByView,
	}
	c.archive = ArchiveStatus{
		Name:      a.Name,
		Installed: installed,
		Task:      a.Task(),
		TaskState: c.Task.State(),
		Running:   c.History.InFlight != nil,
		LastRun:   c.History.Last,
		Stopped:   slices.Contains(c.chosen.Without, a.Name),
	}
	if run := c.History.LastSuccess; run != nil {
		c.archive.LastSuccess = run.Completed
	}
	if !c.chosen.Pause.Until.IsZero() {
		c.archive.Pause = &c.chosen.Pause
	}
	if c.Task != nil && c.Task.Started {
		c.archive.NextRun = c.chosen.Schedule.Next(c.state.Now, c.chosen.Timezone).UTC()
	}
	return c
}

// measure is all that is asked of the account beyond the look.
func (c *checker) measure(ctx context.Context, s snowflake.Reader, check bool) (err error) {
	if _, dated := c.Table.Find(c.copy.DatedBy()); dated {
		c.archive.Extent, _, err = c.copy.Extent(ctx, s)
		if err != nil {
			return err
		}
	}
	meantToRun := c.archive.Installed && !c.chosen.Stops(c.copy.Name, c.state.Now)
	if check && meantToRun && c.evidence == ByView && c.state.Usable(c.copy) == nil {
		c.waiting, err = c.copy.OldestUncopied(ctx, s, c.archive.Extent, c.state.Now)
	}
	return err
}

func (c *checker) judge() {
	if c.state.RestoredFrom() != "" {
		if c.Table == nil {
			c.add(Problem, "archive_unusable", "%v", c.state.LostTable(c.copy.Name))
		}
		return
	}
	if c.chosen.Stops(c.copy.Name, c.state.Now) {
		c.checkStopped()
		return
	}
	c.archive.CheckedBy = c.evidence
	c.checkTask()
	stalled := len(c.findings) > 0
	if err := c.state.Usable(c.copy); err != nil {
		c.add(Problem, "archive_unusable", "%v", err)
		return
	}
	c.checkLag(stalled)
	neverHadRows := c.state.Relations[c.copy.Name].Empty && !c.Emptied
	accountIsUsed := !c.state.Relations["QUERY_HISTORY"].Empty
	if c.evidence == ByRuns {
		c.checkEmptyByRuns()
	} else if c.copy.Enterprise && neverHadRows && accountIsUsed {
		c.add(Warning, "source_empty", "%s", c.state.EditionDoubt(c.copy.Archive))
	}
	c.checkDefinition()
}

func (c *checker) add(severity Severity, code, format string, args ...any) {
	finding := newFinding(severity, code, fmt.Sprintf(format, args...))
	finding.Archive = c.copy.Name
	c.findings = append(c.findings, finding)
}

func (c *checker) checkStopped() {
	up := c.state.Suggest("up")
	if !c.archive.Stopped {
		c.add(Warning, "task_paused", "task %s was %s\nTo start it now: %s",
			c.copy.Task(), c.chosen.Pause, c.state.Suggest("resume %s", c.copy.Name))
	}
	if c.Task != nil && c.Task.Started {
		c.add(Warning, "task_differs", "task %s is started, though its archive is paused or stopped\n"+
			"To suspend it, run: %s", c.copy.Task(), up)
	}
	if err := c.state.LostTable(c.copy.Name); err != nil && !c.archive.Stopped {
		c.add(Problem, "archive_unusable", "%v", err)
	}
}

func (c *checker) checkTask() {
	name, last, up := c.copy.Task(), c.History.Last, c.state.Suggest("up")
	due := c.History.Overdue(c.chosen, c.state.Now)
	switch {
	case c.Task == nil:
		c.add(Problem, "task_missing", "task %s is missing, or role %s may not monitor it\nRun: %s",
			name, c.state.Role, up)
	case !c.Task.Started && c.archive.Pause != nil:
		c.add(Problem, "task_suspended", "task %s is suspended, and its pause has run out. It was %s\nRun: %s",
			name, c.chosen.Pause, up)
	case !c.Task.Started && c.Task.SuspendedItself:
		c.add(Problem, "task_suspended", "task %s has suspended itself after repeated failures%s\n"+
			"Put the cause right, then run: %s", name, c.runs(), up)
	case !c.Task.Started:
		c.add(Problem, "task_suspended", "task %s is suspended%s\nRun: %s", name, c.runs(), up)
	case last != nil && !last.Succeeded():
		c.add(Problem, "task_failing", "task %s is failing%s\nPut the cause right, then run: %s",
			name, c.runs(), up)
	case !due.IsZero():
		c.add(Problem, "task_overdue", "task %s is overdue: it should have run at %s UTC%s\nRun: %s",
			name, terminal.Minute(due), c.runs(), up)
	case last == nil && c.History.InFlight == nil:
		c.add(Problem, "task_overdue", "task %s has no run on record\nRun: %s", name, up)
	}
}

// runs gives the last error, if the last run had one, and the age of the last success.
func (c *checker) runs() string {
	text := ""
	if last := c.History.Last; last != nil && !last.Succeeded() {
		cause := strings.TrimSuffix(snowflake.OneLine(last.ErrorMessage), ".")
		text = fmt.Sprintf(". Its last run ended as %s: %s", last.State, cause)
	}
	if c.archive.LastSuccess.IsZero() {
		return text + ". No success is on record"
	}
	return text + ". Its last success was " + terminal.Age(c.archive.LastSuccess, c.state.Now)
}

// checkLag goes by the rows that wait in the view and not by the archive's age, so a quiet account is healthy.
func (c *checker) checkLag(stalled bool) {
	now, waiting := c.state.Now, c.waiting
	if c.Emptied {
		c.add(Problem, "archive_lagging", "%s is empty, though its task has run and its source has older rows\n"+
			"What Snowflake has forgotten comes back only by Time Travel or histmig restore. "+
			"To copy the rest again, run: %s", c.copy.Name, c.state.Suggest("up"))
	} else if !waiting.IsZero() && c.waitedTooLong(waiting) {
		remedy := c.state.Suggest("verify --fix")
		if stalled {
			remedy = c.state.Suggest("up")
		}
		c.add(Problem, "archive_lagging", "%s lags its source by more than its schedule explains: "+
			"it lacks rows from %s UTC, %s\nRun: %s",
			c.copy.Name, terminal.Minute(waiting), terminal.Age(waiting, now), remedy)
	}
	if len(c.findings) == 0 {
		return
	}
	if c.copy.Mode == migration.Snapshot {
		c.findings[len(c.findings)-1].Message += ". Until it runs, a change that comes and goes is lost"
	} else {
		c.noteDaysLeft(cmp.Or(waiting, now))
	}
}

// waitedTooLong asks for a tick as well as for the schedule's gap, since a change of the clock may have skipped one.
func (c *checker) waitedTooLong(row time.Time) bool {
	now, settled := c.state.Now, row.Add(c.copy.Settling())
	pastLongestGap := now.Sub(settled) > c.chosen.Schedule.LongestGap()
	pastATick := c.chosen.Schedule.Next(settled, c.chosen.Timezone).Before(now)
	return now.Sub(row) > archive.LongestWait || pastLongestGap && pastATick
}

func (c *checker) noteDaysLeft(oldestUncopied time.Time) {
	left := max(int(oldestUncopied.Add(archive.Retention).Sub(c.state.Now)/days.Day), 0)
	viewStart := c.state.Now.Add(-archive.Retention)
	if c.archive.Lost.Touches(days.Range{From: viewStart.Add(-days.Day), To: viewStart}) {
		left = 0
	}
	c.archive.DaysLeft = &left
	last := &c.findings[len(c.findings)-1]
	switch {
	case left == 0:
		last.Message += ". 0 days remain: Snowflake is forgetting rows that are not archived"
	case c.archive.Lost != nil:
		last.Message += fmt.Sprintf(". Rows were lost before, and more follow in %s", terminal.Plural(left, "day"))
	default:
		last.Message += fmt.Sprintf(". Rows will be lost in %s", terminal.Plural(left, "day"))
	}
}

func (c *checker) checkDefinition() {
	for _, warning := range c.state.Uncopied(c.copy.Name, c.chosen) {
		c.add(Warning, "column_new", "%s", warning)
	}
	if c.Task == nil || c.state.Ahead() != nil {
		return
	}
	var differing []string
	for _, change := range c.Task.Definition.Changes(c.state.WantedTask(c.copy.Archive, c.chosen)) {
		differing = append(differing, change.Name)
	}
	known, up := len(c.findings), c.state.Suggest("up")
	for _, column := range c.copy.Leaked(c.Task.Definition.Body) {
		name := settings.ColumnName{Archive: c.copy.Name, Column: column}
		c.add(Problem, "column_excluded", "%s is excluded, and task %s still copies it\nRun: %s",
			name, c.copy.Task(), up)
	}
	if len(differing) > 0 && len(c.findings) == known {
		c.add(Warning, "task_differs", "task %s differs from the wanted one in %s\n"+
			"See how with --dry-run, and put it right with: %s",
			c.copy.Task(), strings.Join(differing, ", "), up)
	}
}
