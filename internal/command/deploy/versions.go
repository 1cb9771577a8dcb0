package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/migration"
)

// upRange starts below a dirty migration, which replays it.
func (p *Plan) upRange() error {
	state, request := p.state, p.request
	p.From = state.Log.Applied()
	p.To = p.From
	if request.Only == nil {
		if err := errors.Join(append(state.Edited(), state.BeyondPin(p.Settings))...); err != nil {
			return err
		}
		p.To = state.Goal(p.Settings)
	}
	if request.To != nil {
		if err := p.stopAtVersion(request.Track, *request.To); err != nil {
			return err
		}
	} else if request.Count > 0 {
		p.stopAfter(request.Count)
	}
	for _, track := range state.Migrations.Tracks() {
		if state.Log.Position(track).High > p.To[track] {
			return state.Unfinished(track)
		}
	}
	return nil
}

func (p *Plan) stopAtVersion(track migration.Track, version int) error {
	if pin, pinned := p.Settings.Pins[track]; pinned && version > pin {
		return fmt.Errorf("version %d is beyond the pin of %d\nRaise the pin in histmig.toml", version, pin)
	}
	if version < p.From[track] {
		p.warnf("%s is already past version %d, and up never rolls back", p.state.Schema, version)
	}
	p.To = p.To.With(migration.Local, p.From[migration.Local])
	p.To = p.To.With(track, max(version, p.From[track]))
	return nil
}

func (p *Plan) stopAfter(count int) {
	pending := p.state.Migrations.Between(p.From, p.To)
	if count >= len(pending) {
		return
	}
	p.To = p.From
	for _, m := range pending[:count] {
		p.To = p.To.With(m.Track, m.Version)
	}
}

// aimed returns the request with AnyTrack turned into the versions that it leads to.
func (r Request) aimed(state *inspect.State) (Request, error) {
	applied := 0
	for _, version := range state.Log.Touched() {
		applied += version
	}
	if !r.AnyTrack || applied == 0 {
		return r, nil
	}
	if r.Count > applied {
		return r, tooFarError(state, r, applied)
	}
	r.backTo = state.Log.Before(r.Count)
	r.Track = slices.Min(slices.Collect(maps.Keys(r.backTo))) // one that moves, so that no other is covered
	return r, nil
}

func tooFarError(state *inspect.State, request Request, applied int) error {
	return fmt.Errorf("cannot roll back %d migrations: %d are applied\nTo roll back all of them: %s",
		request.Count, applied, state.Suggest("down --all%s", request.Track.Flag()))
}

// downRange starts above a dirty migration, which replays or undoes it.
func (p *Plan) downRange() error {
	state, request := p.state, p.request
	stored, _ := state.Settings() // a hold cannot be damaged
	if hold := cmp.Or(stored.Hold, p.Settings.Hold); request.DropData && hold != "" {
		return state.HeldError(hold)
	}
	p.From = state.Log.Touched()
	current := p.From[request.Track]
	switch {
	case request.backTo != nil:
		p.To = maps.Clone(p.From)
		for track, version := range request.backTo {
			p.To[track] = min(version, p.From[track])
		}
	case request.To != nil:
		p.To = p.From.With(request.Track, min(*request.To, current))
	case current > 0 && request.Count > current:
		return tooFarError(state, request, current)
	default:
		p.To = p.From.With(request.Track, max(current-request.Count, 0))
	}
	for _, track := range state.Migrations.Tracks() {
		if request.All && request.covers(track) && track != request.Track {
			p.To[track] = 0
		}
		if state.Log.Position(track).Low < p.To[track] {
			return state.Unfinished(track)
		}
	}
	return nil
}

// rolledBack returns the tracks that a down moves, in the order in which it does.
func (p *Plan) rolledBack() []migration.Track {
	stays := func(track migration.Track) bool { return p.To[track] >= p.From[track] }
	tracks := slices.DeleteFunc(p.From.Tracks(), stays)
	slices.Reverse(tracks)
	return tracks
}
