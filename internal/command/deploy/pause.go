package deploy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// LongestPause leaves two months to spare before Snowflake forgets the first row that waits.
const LongestPause = 300 * days.Day

// PauseRequest is a pause, as the command line gave it.
type PauseRequest struct {
	Archives []sqltext.Ident // none for all
	Reason   string
	Length   time.Duration
}

// Pause suspends archives, and records who did so, why and until when.
func Pause(ctx context.Context, r *run.Runner, request PauseRequest) (*Result, error) {
	state, names, err := lookAt(ctx, r, request.Archives)
	if err != nil {
		return nil, err
	}
	pause := settings.Pause{Until: state.Now.Add(request.Length), By: state.User, Reason: request.Reason}
	for _, name := range names {
		if err := checkNoLoss(state, name, pause); err != nil {
			return nil, err
		}
	}
	return runFrom(ctx, r, state, storePause("pause", names, pause))
}

// checkNoLoss goes by the last copy, so that a pause after a pause, or after an outage, loses no row either.
func checkNoLoss(state *inspect.State, name sqltext.Ident, pause settings.Pause) error {
	copied := state.Relations[name].Created
	if success := state.Archives[name].History.LastSuccess; success != nil {
		copied = success.Scheduled
	}
	if copied.IsZero() || pause.Until.Sub(copied) <= archive.LongestWait {
		return nil
	}
	return fmt.Errorf("%s has no successful run on record since %s UTC, so rows could be lost before that pause ends\n"+
		"Give a shorter --for, or let it catch up first: %s",
		name, terminal.Minute(copied), state.Suggest("resume %s", name))
}

// Resume ends the pause of archives, or of all if none is named. They catch up and start.
func Resume(ctx context.Context, r *run.Runner, names []sqltext.Ident) (*Result, error) {
	state, names, err := lookAt(ctx, r, names)
	if err != nil {
		return nil, err
	}
	return runFrom(ctx, r, state, storePause("resume", names, settings.Pause{}))
}

func storePause(command string, names []sqltext.Ident, pause settings.Pause) Request {
	var layer settings.Layer
	for _, name := range names {
		layer.Set = append(layer.Set, pause.Of(name)...)
	}
	command += " " + sqltext.JoinIdents(names, " ")
	if pause.Reason != "" {
		command += " --reason TEXT"
	}
	return Request{Command: command, Only: names, Overrides: settings.Overrides{Layers: []settings.Layer{layer}}}
}

// lookAt checks that the named archives are installed and not stopped for good. With none, it returns all that are.
func lookAt(ctx context.Context, r *run.Runner, names []sqltext.Ident) (*inspect.State, []sqltext.Ident, error) {
	state, err := r.Look(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := state.Ahead(); err != nil {
		return nil, nil, err
	}
	if err := state.OwnHistory(); err != nil {
		return nil, nil, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, nil, err
	}
	var running []sqltext.Ident
	for _, a := range state.Installed().Archives {
		if !slices.Contains(chosen.Without, a.Name) {
			running = append(running, a.Name)
		}
	}
	for _, name := range names {
		if slices.Contains(chosen.Without, name) {
			return nil, nil, fmt.Errorf("%s is stopped by --without\nTo start it again: %s",
				name, r.Suggest("up --with %s", name))
		}
		if !slices.Contains(running, name) {
			return nil, nil, fmt.Errorf("%s is not installed in %s\nSee what is: %s",
				name, r.Schema, r.Suggest("status"))
		}
	}
	if len(running) == 0 || !state.Deployed() {
		return nil, nil, fmt.Errorf("no archive is running in %s\nInstall them: %s", r.Schema, r.Suggest("up"))
	}
	if len(names) == 0 {
		names = running
	}
	return state, names, nil
}
