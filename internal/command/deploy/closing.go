package deploy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/settings"
	"histmig/internal/terminal"
)

// closing says how things stand after the plan, and what to do next.
func (p *Plan) closing(result *Result) []string {
	running := slices.DeleteFunc(slices.Clone(p.jobs), func(j *job) bool { return j.stopped })
	switch {
	case p.request.Down:
		return p.howToStay()
	case p.request.Only != nil || len(running) == 0:
		return nil
	case p.request.NoStart:
		return []string{"To load the history and start any task that is suspended, run: " + p.state.Suggest("up")}
	}
	return []string{
		p.whatIsKept(running),
		p.nextRun(running, result),
		"Next, schedule this to run daily. It fails if an archive stalls: " + p.state.Suggest("status --check"),
	}
}

func (p *Plan) whatIsKept(running []*job) string {
	var leftOut []string
	for _, column := range p.Settings.Exclude {
		if slices.ContainsFunc(running, func(j *job) bool { return j.copy.Name == column.Archive }) {
			leftOut = append(leftOut, column.String())
		}
	}
	text := fmt.Sprintf("%s keeps the history of %s", p.state.Schema, terminal.Plural(len(running), "view"))
	if len(leftOut) == 0 {
		return text + ", with every column."
	}
	return text + ", with every column but " + strings.Join(leftOut, ", ") + "."
}

// nextRun counts from the end of the last run, since a first load may take hours.
func (p *Plan) nextRun(running []*job, result *Result) string {
	now := p.state.Now
	for _, outcome := range result.Archives {
		if outcome.LastRun != nil && outcome.LastRun.Completed.After(now) {
			now = outcome.LastRun.Completed
		}
	}
	var ticks []time.Time
	for _, j := range running {
		ticks = append(ticks, j.chosen.Schedule.Next(now, j.chosen.Timezone))
	}
	first := slices.MinFunc(ticks, time.Time.Compare).In(p.Settings.Timezone)
	return fmt.Sprintf("Snowflake's tasks go on by themselves. The next runs on %s %s.",
		first.Format("Monday 2006-01-02 at 15:04"), p.Settings.Timezone)
}

// howToStay gives the pins without which the next up would undo a rollback.
func (p *Plan) howToStay() []string {
	var lines []string
	goal := p.state.Goal(p.Settings)
	for _, track := range p.rolledBack() {
		if goal[track] > p.To[track] && !p.request.All {
			lines = append(lines, "The next up would undo this. To stay here, put this line in histmig.toml: "+
				settings.PinLine(track, p.To[track]))
		}
	}
	return lines
}
