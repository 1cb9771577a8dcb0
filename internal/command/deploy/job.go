package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/migration"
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

	stopped   bool // by a pause or --without
	noStart   bool
	stale     bool // the last run shows nothing: it is overdue, or older than the table
	backlog   []archive.Slice
	uncounted bool // whether the backlog is a guess, by a role that cannot read the view
	finished  bool // whether the task has been brought to its wanted state
}

func (p *Plan) jobsIn(state *inspect.State) []*job {
	var jobs []*job
	for _, a := range state.Migrations.Catalog(p.To).Archives {
		if p.request.includes(a.Name) && state.RestoredFrom() == "" {
			jobs = append(jobs, p.newJob(state, a))
		}
	}
	return jobs
}

func (p *Plan) newJob(state *inspect.State, a migration.Archive) *job {
	j := &job{
		ArchiveState: state.Archives[a.Name],
		chosen:       p.Settings.For(a),
		copy:         state.Copy(a, p.Settings),
		name:         state.Schema.Object(a.Task()),
		wanted:       state.WantedTask(a, p.Settings),
		changes:      []settings.Change{},
		stopped:      p.Settings.Stops(a.Name, p.state.Now),
		noStart:      p.request.NoStart,
	}
	if j.Task != nil {
		j.changes = j.Task.Definition.Changes(j.wanted)
		overdue := !j.History.Overdue(j.chosen, state.Now).IsZero()
		olderThanTable := j.History.Last != nil && j.History.Last.Completed.Before(state.Relations[a.Name].Created)
		j.stale = j.Emptied || overdue || olderThanTable
	}
	if !j.stopped {
		j.err = state.Usable(j.copy)
	}
	return j
}

// mustDefine reports whether the task is missing or differs from the wanted one. A stopped one is left alone.
func (j *job) mustDefine() bool { return !j.stopped && (j.Task == nil || len(j.changes) > 0) }

// mustStop reports whether the task is started, and is meant not to be.
func (j *job) mustStop() bool { return j.stopped && j.Task != nil && j.Task.Started }

// mustRun reports whether the task has yet to show that it works as it is defined.
func (j *job) mustRun() bool {
	return !j.stopped && !j.noStart &&
		(j.mustDefine() || !j.Task.Started || !j.History.Last.Succeeded() || j.stale || j.History.InFlight != nil)
}

func (j *job) idle() bool { return j.err == nil && !j.mustDefine() && !j.mustStop() && !j.mustRun() }

// stop suspends a task that is meant not to run.
func (j *job) stop(ctx context.Context, r *run.Runner) error {
	if err := stopTask(ctx, r, j.Task, j.chosen.TaskTimeout); err != nil {
		return err
	}
	r.Note("%s: suspended", j.name.Name)
	return nil
}

// define makes the task the wanted one, and leaves it suspended.
func (j *job) define(ctx context.Context, r *run.Runner) error {
	if j.Task == nil {
		r.Note("%s: missing; creating it", j.name.Name)
		return defineTask(ctx, r, j.name, j.wanted)
	}
	r.Note("%s: differs from the wanted task\n%s", j.name.Name, describe(j.changes))
	if err := stopTask(ctx, r, j.Task, j.chosen.TaskTimeout); err != nil {
		return err
	}
	return defineTask(ctx, r, j.name, j.wanted)
}

// stopTask suspends a task and waits for its run in flight.
func stopTask(ctx context.Context, r *run.Runner, live *task.Task, timeout time.Duration) error {
	if err := r.SuspendTask(ctx, live.Name); err != nil {
		return err
	}
	_, err := r.AwaitIdle(ctx, live, timeout)
	return err
}

func defineTask(ctx context.Context, r *run.Runner, name sqltext.Object, d task.Definition) error {
	return r.Exec(ctx, run.Statement{
		SQL:     task.DefineSQL(name, d),
		Failure: "cannot define task " + name.String(),
		Advice:  "Check its settings. If a privilege is missing, histmig grants prints them all",
	})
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
