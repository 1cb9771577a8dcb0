package deploy

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/task"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// job is one archive's share of a plan, after the migrations.
type job struct {
	inspect.ArchiveState
	chosen  settings.Settings
	copy    archive.Copy
	name    sqltext.Object // of the task
	wanted  task.Definition
	changes []settings.Change
	err     error // why it cannot be copied to

	stopped bool // by a pause or --without
	noStart bool
	stale   bool // the last run shows nothing: it is overdue, or older than the table
	backlog []archive.Slice
}

func (p *Plan) jobsIn(s *inspect.State) []job {
	var jobs []job
	for _, a := range s.Migrations.Catalog(p.To).Archives {
		if only := p.request.Only; only != nil && !slices.Contains(only, a.Name) {
			continue
		}
		j := job{ArchiveState: s.Archives[a.Name], chosen: p.Settings.For(a.Name), copy: s.Copy(a, p.Settings), name: s.Schema.Object(a.Task()),
			wanted: s.WantedTask(a, p.Settings), changes: []settings.Change{}, stopped: p.Settings.Stops(a.Name, p.seen.Now), noStart: p.request.NoStart}
		if j.Task != nil {
			j.changes = j.Task.Definition.Changes(j.wanted)
			j.stale = j.Emptied || !j.History.Overdue(j.chosen, s.Now).IsZero() ||
				j.History.Last != nil && j.History.Last.Completed.Before(s.Relations[a.Name].Created)
		}
		if !j.stopped {
			j.err = s.Usable(j.copy)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// mustDefine reports whether the task is missing or differs from the wanted one. A stopped one is left alone.
func (j job) mustDefine() bool { return !j.stopped && (j.Task == nil || len(j.changes) > 0) }

// mustStop reports whether the task is started, and is meant not to be.
func (j job) mustStop() bool { return j.stopped && j.Task != nil && j.Task.Started }

// mustRun reports whether the task has yet to show that it works as it is defined.
func (j job) mustRun() bool {
	return !j.stopped && !j.noStart &&
		(j.mustDefine() || !j.Task.Started || !j.History.Last.Succeeded() || j.stale || j.History.InFlight != nil)
}

func (j job) idle() bool { return j.err == nil && !j.mustDefine() && !j.mustStop() && !j.mustRun() }

// stop suspends the task and waits for its run in flight.
func (j job) stop() []action.Action {
	return []action.Action{action.Suspend(j.name), action.Await{Task: j.Task, Timeout: j.chosen.TaskTimeout}}
}

// define makes the task the wanted one, and leaves it suspended.
func (j job) define() []action.Action {
	if j.Task == nil {
		return []action.Action{action.Notef("%s: missing; creating it", j.name.Name), action.Define(j.name, j.wanted)}
	}
	note := action.Notef("%s: differs from the wanted task\n%s", j.name.Name, describe(j.changes))
	return slices.Concat([]action.Action{note}, j.stop(), []action.Action{action.Define(j.name, j.wanted)})
}

// start loads any backlog, has the task make one successful run, and resumes it.
func (j job) start(outcome *Outcome) []action.Action {
	prove := action.Prove{Name: j.name, Task: j.Task, Timeout: j.chosen.TaskTimeout, Result: &outcome.Proof,
		Load: action.Load(j.copy, j.backlog, &outcome.RowsLoaded)}
	if last := len(j.backlog) - 1; last >= 0 { // so that a printed script is the same each time, and fits whenever it is run
		prove.Load.Batches[last].SQL = j.copy.MergeSinceSQL(j.backlog[last].From)
	}
	if run := j.History.InFlight; run != nil && !j.mustDefine() && (j.Task.Started || run.Ran(j.wanted.Body)) {
		prove.Flying = run
	} else if run == nil && !j.mustDefine() && !j.Task.Started {
		prove.Idle = &j.History
	}
	return []action.Action{prove, action.Resume{Name: j.name}}
}

// mostDiffLines bounds what is printed of each side of a changed body.
const mostDiffLines = 12

func describe(changes []settings.Change) string {
	var lines []string
	for _, change := range changes {
		if change.Name != task.BodyChange {
			lines = append(lines, "  "+change.String())
			continue
		}
		lines = slices.Concat(lines, []string{"  body:"}, diffLines("-", change.Old), diffLines("+", change.New))
	}
	return strings.Join(lines, "\n")
}

func diffLines(sign, text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, "    "+sign+" "+strings.TrimSuffix(line, "\n"))
	}
	if more := len(lines) - mostDiffLines; more > 0 {
		return append(lines[:mostDiffLines], fmt.Sprintf("    %s and %d more lines", sign, more))
	}
	return lines
}
