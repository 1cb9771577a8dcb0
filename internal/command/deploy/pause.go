package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// LongestPause leaves two months to spare before Snowflake forgets the first row that waits.
const LongestPause = 300 * days.Day

// Pause suspends archives, or all if none is named, and records who did so, why and until when.
func Pause(ctx context.Context, w action.Writer, names []sqltext.Ident, reason string, length time.Duration) (*Result, error) {
	seen, names, err := lookAt(ctx, w, names)
	if err != nil {
		return nil, err
	}
	pause := settings.Pause{Until: seen.Now.Add(length), By: seen.User, Reason: reason}
	for _, name := range names {
		// So that a pause after a pause, or after an outage, loses no row either.
		copied := seen.Relations[name].Created
		if run := seen.Archives[name].History.LastSuccess; run != nil {
			copied = run.Scheduled
		}
		if !copied.IsZero() && pause.Until.Sub(copied) > archive.LongestWait {
			return nil, fmt.Errorf("%s has no successful run on record since %s UTC, so rows could be lost before that pause ends\n"+
				"Give a shorter --for, or let it catch up first: %s", name, terminal.Minute(copied), w.Suggest("resume %s", name))
		}
	}
	return runFrom(ctx, w, seen, pauseRequest("pause", names, pause))
}

// Resume ends the pause of archives, or of all if none is named. They catch up and start.
func Resume(ctx context.Context, w action.Writer, names []sqltext.Ident) (*Result, error) {
	seen, names, err := lookAt(ctx, w, names)
	if err != nil {
		return nil, err
	}
	return runFrom(ctx, w, seen, pauseRequest("resume", names, settings.Pause{}))
}

func pauseRequest(command string, names []sqltext.Ident, pause settings.Pause) Request {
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
func lookAt(ctx context.Context, w action.Writer, names []sqltext.Ident) (*inspect.State, []sqltext.Ident, error) {
	seen, err := w.Look(ctx)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := seen.Settings()
	if err := cmp.Or(seen.Ahead(), err); err != nil {
		return nil, nil, err
	}
	var running []sqltext.Ident
	for _, a := range seen.Installed().Archives {
		if !slices.Contains(chosen.Without, a.Name) {
			running = append(running, a.Name)
		}
	}
	for _, name := range names {
		if slices.Contains(chosen.Without, name) {
			return nil, nil, fmt.Errorf("%s is stopped by --without\nTo start it again: %s", name, w.Suggest("up --with %s", name))
		} else if !slices.Contains(running, name) {
			return nil, nil, fmt.Errorf("%s is not installed in %s\nSee what is: %s", name, w.Schema, w.Suggest("status"))
		}
	}
	if len(running) == 0 || !seen.Deployed() {
		return nil, nil, fmt.Errorf("no archive is running in %s\nInstall them: %s", w.Schema, w.Suggest("up"))
	}
	if len(names) == 0 {
		names = running
	}
	return seen, names, nil
}
