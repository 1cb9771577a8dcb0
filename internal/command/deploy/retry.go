package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/settings"
)

// Retry returns the line that says how to go on after a failure.
func (p *Plan) Retry() string {
	command := p.retryCommand()
	if p.request.DropData {
		command += " --drop-data"
	}
	if p.request.Yes {
		command += " --yes"
	}
	if p.request.NoStart {
		command += " --no-start"
	}
	isTyped := func(layer settings.Layer) bool { return !layer.InFile && !layer.IsEmpty() }
	if p.request.Only == nil && slices.ContainsFunc(p.request.Overrides.Layers, isTyped) {
		return "Then give your settings again to: " + p.state.Suggest("%s", command)
	}
	return "Then run: " + p.state.Suggest("%s", command)
}

// retryCommand never has a count: a down 1 that is run again would go further.
func (p *Plan) retryCommand() string {
	request := p.request
	goal := p.state.Goal(p.Settings)
	switch {
	case request.Down && request.All && len(p.From.With(migration.Local, 0).Tracks()) > 1:
		return "down --all" + request.Track.Flag()
	case request.Down:
		return fmt.Sprintf("down --to %d%s", p.To[request.Track], request.Track.Flag())
	case request.Only != nil || p.To.Equal(goal):
		return cmp.Or(request.Command, "up")
	}
	last := migration.Embedded
	pending := p.state.Migrations.Between(p.From, p.To)
	if len(pending) > 0 && p.To[last] == goal[last] {
		last = pending[len(pending)-1].Track
	}
	return fmt.Sprintf("up --to %d%s", p.To[last], last.Flag())
}
