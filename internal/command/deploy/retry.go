package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/settings"
)

// Retry returns the line that says how to go on after a failure.
func (p *Plan) Retry() string {
	flags := ""
	if p.request.DropData {
		flags += " --drop-data"
	}
	if p.request.Yes {
		flags += " --yes"
	}
	if p.request.NoStart {
		flags += " --no-start"
	}
	var commands []string
	for _, command := range p.retryCommands() {
		commands = append(commands, p.state.Suggest("%s%s", command, flags))
	}
	isTyped := func(layer settings.Layer) bool { return !layer.InFile && !layer.IsEmpty() }
	if p.request.Only == nil && slices.ContainsFunc(p.request.Overrides.Layers, isTyped) {
		return "Then give your settings again to: " + strings.Join(commands, " && ")
	}
	return "Then run: " + strings.Join(commands, " && ")
}

// retryCommands never have a count: a down 1 that is run again would go further.
func (p *Plan) retryCommands() []string {
	request := p.request
	switch {
	case !request.Down:
		return []string{p.retryUp()}
	case request.All && len(p.From.With(migration.Local, 0).Tracks()) > 1:
		return []string{"down --all" + request.Track.Flag()}
	}
	tracks := p.rolledBack()
	if len(tracks) == 0 {
		tracks = []migration.Track{request.Track}
	}
	var commands []string
	for _, track := range tracks {
		commands = append(commands, fmt.Sprintf("down --to %d%s", p.To[track], track.Flag()))
	}
	return commands
}

func (p *Plan) retryUp() string {
	goal := p.state.Goal(p.Settings)
	if p.request.Only != nil || p.To.Equal(goal) {
		return cmp.Or(p.request.Command, "up")
	}
	last := migration.Embedded
	pending := p.state.Migrations.Between(p.From, p.To)
	if len(pending) > 0 && p.To[last] == goal[last] {
		last = pending[len(pending)-1].Track
	}
	return fmt.Sprintf("up --to %d%s", p.To[last], last.Flag())
}
