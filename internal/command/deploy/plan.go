// Package deploy brings a schema to a version and its settings: it plans from a look, and carries the plan out.
package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// Request is an up or a down, as the command line gave it.
type Request struct {
	// Command is what to run again after a failure, if that is not up.
	Command string

	Down  bool
	Track migration.Track // the one that To, or a down's Count, is on
	Count int             // how many migrations; 0 for an up of all, or with To
	To    *int
	All   bool // whether a down to 0 covers the optional tracks too
	// AnyTrack has a down's Count undo the migrations that were applied last, whatever their tracks.
	AnyTrack bool
	// Only, if set, leaves the version as it is, and the other archives too.
	Only []sqltext.Ident

	DropData  bool
	Yes       bool // whether Confirm goes on without asking
	NoStart   bool
	Overrides settings.Overrides

	// Confirm is asked before statements destroy data. An error stops the run.
	Confirm func(statements []string) error

	backTo migration.Versions // if set, where a down ends on each track that it moves, in place of To and Count
	unseen bool               // whether the schema is only taken to be empty
}

// includes reports whether the request is about that archive.
func (r Request) includes(archive sqltext.Ident) bool {
	return r.Only == nil || slices.Contains(r.Only, archive)
}

// covers reports whether a rollback addresses the track.
func (r Request) covers(track migration.Track) bool {
	_, moves := r.backTo[track]
	return moves || track == r.Track || r.All && r.Track == migration.Embedded && track.IsOptional()
}

// Plan is what a request comes to on the account as it was seen.
type Plan struct {
	From, To migration.Versions
	Settings settings.Settings
	Warnings []string

	state     *inspect.State
	request   Request
	steps     []migration.Step
	leftovers []leftover
	kept      []string // the statements that would drop what earlier rollbacks kept
	changes   []settings.Change
	jobs      []*job
	tried     []sqltext.Ident // the new archives that have passed their trial
	// owesErasure is set if the archives hold rows that an earlier erasure covers.
	owesErasure bool
}

// NewPlan works out a request, or refuses it. It asks nothing of the account.
func NewPlan(state *inspect.State, request Request) (*Plan, error) {
	if err := state.Ahead(); err != nil {
		return nil, err
	}
	if err := state.OwnHistory(); err != nil && !request.Down && !request.NoStart {
		return nil, err
	}
	chosen, err := state.Resolve(request.Overrides)
	if err != nil {
		return nil, err
	}
	if request.Only == nil && !request.NoStart { // else a task would stay suspended, with the record of why gone
		chosen = chosen.Resumed(state.Now)
	}
	p := &Plan{state: state, request: request, Settings: chosen}
	if request.Down {
		err = p.downRange()
	} else {
		err = p.upRange()
	}
	if err != nil {
		return nil, err
	}
	widest := state.Migrations.Catalog(p.From.Max(p.To))
	if err := cmp.Or(state.FitFor(widest), p.foreignAlert()); err != nil {
		return nil, err
	}
	p.steps, err = p.stepsWithin(widest)
	if err != nil {
		return nil, err
	}
	p.jobs = p.jobsIn(state)
	p.changes = p.settingChanges()
	if request.Down {
		p.noteLeftovers()
	}
	p.warn()
	return p, nil
}

func (p *Plan) foreignAlert() error {
	alert := p.state.Alert
	if alert == nil || !alert.Foreign || p.alertJob(p.Settings).wanted == nil {
		return nil
	}
	return fmt.Errorf("histmig did not create alert %s, and --notify needs the name\nDrop it, or give --notify none",
		p.state.Schema.Object(task.AlertName))
}

func (p *Plan) settingChanges() []settings.Change {
	changes := p.Settings.Changes(p.state.Stored)
	if len(p.state.Migrations.Catalog(p.To).Archives) > 0 {
		return changes
	}
	// No task would put these to the test.
	return slices.DeleteFunc(changes, func(c settings.Change) bool { return c.NeedsTrial() || !p.state.Deployed() })
}

// stepsWithin returns the files to run. A task is created with the body that it will have at the end, and does not run
// until then.
func (p *Plan) stepsWithin(widest migration.Catalog) ([]migration.Step, error) {
	steps, err := p.state.Migrations.Steps(p.From, p.To, migration.Values{
		Schema:       p.state.Schema,
		TaskSettings: task.Wanted(p.Settings, "").Settings(),
		DropData:     p.request.DropData,
		TaskSettingsOf: func(a migration.Archive) string {
			return task.Wanted(p.Settings.For(a), "").Settings()
		},
		CopyNewRows: func(name sqltext.Ident) (string, error) {
			a, ok := widest.Archive(name)
			if !ok {
				return "", fmt.Errorf("there is no archive %s", name)
			}
			return p.state.Copy(a, p.Settings).TaskBody(), nil
		},
	})
	if depends, ok := errors.AsType[*migration.DependsError](err); ok {
		rollBack := p.state.Suggest("down --local --to %d", depends.Version-1)
		return nil, fmt.Errorf("%w\nRoll it back first: %s", err, rollBack)
	}
	if p.state.RestoredFrom() != "" {
		steps = migration.WithoutTasks(steps)
	}
	return steps, err
}

// Idle reports whether there is nothing to do.
func (p *Plan) Idle() bool {
	ledgerIsRight := len(p.steps) == 0 && len(p.changes) == 0 && len(p.unkeptFiles()) == 0 && !p.lacksSpans()
	objectsAreRight := len(p.leftovers) == 0 && len(p.state.BrokenViews(p.To)) == 0 && !p.owesErasure
	tasksAreRight := !slices.ContainsFunc(p.jobs, func(j *job) bool { return !j.idle() })
	return ledgerIsRight && objectsAreRight && tasksAreRight && p.alertJob(p.Settings).idle()
}
