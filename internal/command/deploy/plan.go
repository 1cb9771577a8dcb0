// Package deploy brings a schema to a version and its settings: it plans from a look, and has the plan carried out.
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
	// Only, if set, leaves the version as it is, and the other archives too.
	Only []sqltext.Ident

	DropData  bool
	Yes       bool // whether Confirm goes on without asking
	NoStart   bool
	Overrides settings.Overrides

	// Confirm is asked before statements destroy data. An error stops the run.
	Confirm func(statements []string) error
}

// Plan is what a request comes to on the account as it was seen.
type Plan struct {
	From, To migration.Versions
	Settings settings.Settings
	Warnings []string

	seen      *inspect.State
	request   Request
	steps     []migration.Step
	leftovers []leftover
	kept      []string // the statements that would drop what earlier rollbacks kept
	changes   []settings.Change
	jobs      []job
}

// NewPlan works out a request, or refuses it. It asks nothing of the account.
func NewPlan(s *inspect.State, r Request) (*Plan, error) {
	chosen, err := r.Overrides.Resolve(s.Stored, s.Warehouse)
	if err := cmp.Or(s.Ahead(), err); err != nil {
		return nil, err
	}
	p := &Plan{seen: s, request: r, Settings: chosen, changes: []settings.Change{}}
	if r.Only == nil && !r.NoStart { // else a task would stay suspended, with the record of why gone
		p.Settings = chosen.Resumed(s.Now)
	}
	if r.Down {
		err = p.downRange()
	} else {
		err = p.upRange()
	}
	if err != nil {
		return nil, err
	}
	widest := s.Migrations.Catalog(p.From.Max(p.To))
	if err := s.Foreign(widest); err != nil {
		return nil, err
	}
	if s.Alert != nil && s.Alert.Foreign && p.alertJob(p.Settings).wanted != nil {
		return nil, fmt.Errorf("histmig did not create alert %s, and --notify needs the name\nDrop it, or give --notify none", s.Schema.Object(task.AlertName))
	}
	p.jobs, p.changes = p.jobsIn(s), p.Settings.Changes(s.Stored)
	if len(s.Migrations.Catalog(p.To).Archives) == 0 { // no task would put the others to the test
		p.changes = slices.DeleteFunc(p.changes, func(c settings.Change) bool { return c.NeedsTrial() || !s.Deployed() })
	}
	p.steps, err = s.Migrations.Steps(p.From, p.To, migration.Values{
		Schema:       s.Schema,
		TaskSettings: task.Wanted(p.Settings, "").Settings(),
		DropData:     r.DropData,
		// A task is created with the body that it will have at the end, and does not run until then.
		CopyNewRows: func(name sqltext.Ident) (string, error) {
			a, ok := widest.Archive(name)
			if !ok {
				return "", fmt.Errorf("there is no archive %s", name)
			}
			return s.Copy(a, p.Settings).TaskBody(), nil
		},
	})
	if depends, ok := errors.AsType[*migration.DependsError](err); ok {
		return nil, fmt.Errorf("%w\nRoll it back first: %s", err, s.Suggest("down --local --to %d", depends.Version-1))
	}
	if r.Down {
		p.noteLeftovers()
	}
	p.warn()
	return p, err
}

// Idle reports whether there is nothing to do.
func (p *Plan) Idle() bool {
	return len(p.steps)+len(p.leftovers)+len(p.changes)+len(p.unkeptFiles())+len(p.seen.BrokenViews(p.To)) == 0 &&
		p.alertJob(p.Settings).idle() && !slices.ContainsFunc(p.jobs, func(j job) bool { return !j.idle() })
}

// upRange starts below a dirty migration, which replays it.
func (p *Plan) upRange() error {
	s, r := p.seen, p.request
	p.From, p.To = s.Log.Applied(), s.Goal(p.Settings)
	if r.Only != nil {
		p.To = p.From
	} else if err := errors.Join(append(s.Edited(), s.BeyondPin(p.Settings))...); err != nil {
		return err
	}
	if pin := inspect.Pin(p.Settings, r.Track); r.To != nil && pin != nil && *r.To > *pin {
		return fmt.Errorf("version %d is beyond the pin of %d\nRaise the pin in histmig.toml", *r.To, *pin)
	}
	if r.To != nil {
		p.To = p.To.With(migration.Local, p.From[migration.Local]).With(r.Track, max(*r.To, p.From[r.Track]))
		if *r.To < p.From[r.Track] {
			p.warnf("%s is already past version %d, and up never rolls back", s.Schema, *r.To)
		}
	} else if pending := s.Migrations.Between(p.From, p.To); r.Count > 0 && r.Count < len(pending) {
		p.To = p.From
		for _, m := range pending[:r.Count] {
			p.To = p.To.With(m.Track, m.Version)
		}
	}
	for _, track := range s.Migrations.Tracks() {
		if s.Log.Position(track).High > p.To[track] {
			return s.Unfinished(track)
		}
	}
	return nil
}

// downRange starts above a dirty migration, which replays or undoes it.
func (p *Plan) downRange() error {
	s, r := p.seen, p.request
	stored, _ := s.Settings() // a hold cannot be damaged
	if hold := cmp.Or(stored.Hold, p.Settings.Hold); r.DropData && hold != "" {
		return s.HeldError(hold)
	}
	p.From = s.Log.Touched()
	switch current := p.From[r.Track]; {
	case r.To != nil:
		p.To = p.From.With(r.Track, min(*r.To, current))
	case current > 0 && r.Count > current:
		return fmt.Errorf("cannot roll back %d migrations: %d are applied\nTo roll back all of them: %s",
			r.Count, current, s.Suggest("down --all%s", r.Track.Flag()))
	default:
		p.To = p.From.With(r.Track, max(current-r.Count, 0))
	}
	for _, track := range s.Migrations.Tracks() {
		if p.covers(track) && track != r.Track {
			p.To[track] = 0
		}
		if s.Log.Position(track).Low < p.To[track] {
			return s.Unfinished(track)
		}
	}
	return nil
}

// covers reports whether a rollback addresses the track.
func (p *Plan) covers(track migration.Track) bool {
	r := p.request
	return track == r.Track || r.All && r.Track == migration.Embedded && track.IsOptional()
}

// Retry returns the line that says how to go on after a failure. It never suggests a count: a down 1 that is run
// again would go further.
func (p *Plan) Retry() string {
	r, command, goal := p.request, cmp.Or(p.request.Command, "up"), p.seen.Goal(p.Settings)
	switch {
	case r.Down && r.All && len(p.From.With(migration.Local, 0).Tracks()) > 1:
		command = "down --all" + r.Track.Flag()
	case r.Down:
		command = fmt.Sprintf("down --to %d%s", p.To[r.Track], r.Track.Flag())
	case r.Only == nil && !p.To.Equal(goal):
		last := migration.Embedded
		if pending := p.seen.Migrations.Between(p.From, p.To); len(pending) > 0 && p.To[last] == goal[last] {
			last = pending[len(pending)-1].Track
		}
		command = fmt.Sprintf("up --to %d%s", p.To[last], last.Flag())
	}
	if r.DropData {
		command += " --drop-data"
	}
	if r.Yes {
		command += " --yes"
	}
	if r.NoStart {
		command += " --no-start"
	}
	if r.Only == nil && slices.ContainsFunc(r.Overrides.Layers, func(l settings.Layer) bool { return !l.InFile && !l.IsEmpty() }) {
		return "Then give your settings again to: " + p.seen.Suggest("%s", command)
	}
	return "Then run: " + p.seen.Suggest("%s", command)
}
