package deploy

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

func (p *Plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// warn tells of what the plan leaves unreported, uncopied or standing.
func (p *Plan) warn() {
	for _, setting := range p.request.Overrides.Outlasting(p.state.Stored) {
		p.warnf("%s has left the settings file, and stays as it is: %s\nTo end it, write: %s",
			setting.Name, terminal.Inline(setting.Value), setting.EndingLine())
	}
	if p.request.Down {
		p.warnOfRest()
		return
	}
	reachesNobody := p.Settings.ErrorIntegration == "" && p.Settings.Notify == ""
	if len(p.jobs) > 0 && p.request.Only == nil && reachesNobody {
		p.warnf("no --notify or --error-integration is set, so a failed run will reach nobody. "+
			"Set one, or schedule: %s", p.state.Suggest("status --check"))
	}
	for _, j := range p.jobs {
		p.warnOfSuspension(j)
		if !j.stopped {
			p.warnOfSettings(j)
			p.Warnings = append(p.Warnings, p.state.Uncopied(j.copy.Name, p.Settings)...)
		}
	}
	for _, layer := range p.request.Overrides.Layers {
		p.warnOfIdleWith(layer)
		p.warnOfIdleSettings(layer)
	}
}

func (p *Plan) warnOfSuspension(j *job) {
	name := j.copy.Name
	if j.chosen.Pause.Holds(p.state.Now) && p.request.Only == nil {
		p.warnf("%s is left suspended: it was %s\nTo start it now: %s",
			name, j.chosen.Pause, p.state.Suggest("resume %s", name))
	}
	if j.mustStop() && j.copy.Mode == migration.Snapshot {
		p.warnf("%s records the present state, so it will miss a change that comes and goes while it is suspended",
			name)
	}
}

func (p *Plan) warnOfSettings(j *job) {
	if j.chosen.Overlap < archive.Settling {
		p.warnf("with an --overlap of %s, rows that appear later than that wait up to three months, and loads "+
			"appear up to 2 days late\nGive 3d or more, or schedule: %s",
			days.FormatDuration(j.chosen.Overlap), p.state.Suggest("verify --fix"))
	}
	warehouse := string(j.chosen.TaskWarehouse)
	if j.mustDefine() && !j.chosen.Serverless && warehouse != strings.ToUpper(warehouse) {
		p.warnf("Snowflake may not find the warehouse %s for a task, since its name has lower-case letters\n"+
			"If a run fails so, name another with --task-warehouse, or give --serverless", j.chosen.TaskWarehouse)
	}
	if gap := j.chosen.Schedule.LongestGap(); gap > archive.LongestWait {
		p.warnf("the --schedule leaves up to %d days between runs, and Snowflake forgets a row after a year\n"+
			"Run the tasks at least monthly", gap/days.Day)
	}
}

// isInGoal reports whether a whole up would leave the archive installed.
func (p *Plan) isInGoal(name sqltext.Ident) bool {
	_, ok := p.state.Migrations.Catalog(p.state.Goal(p.Settings)).Archive(name)
	return ok
}

// warnOfIdleWith tells of a --with that does less than it seems to.
func (p *Plan) warnOfIdleWith(layer settings.Layer) {
	for _, choice := range layer.With {
		if choice.Track == "" && !p.isInGoal(choice.Archives[0]) {
			p.warnf("--with %s changes nothing, since that archive is not installed\n"+
				"Give --with the name of its track", choice.Archives[0])
		}
		if choice.Track == "" || layer.InFile || len(layer.Without) > 0 {
			continue
		}
		for _, name := range choice.Archives {
			if slices.Contains(p.Settings.Without, name) {
				p.warnf("--with %s leaves %s stopped\nTo start it too: %s",
					choice.Track, name, p.state.Suggest("up --with %s", name))
			}
		}
	}
}

// warnOfIdleSettings tells of a setting whose archive is not installed, and of a flag that an archive overrules.
func (p *Plan) warnOfIdleSettings(layer settings.Layer) {
	for _, given := range layer.Set {
		if name := given.Archive(); name != "" && p.request.Only == nil && !p.isInGoal(name) {
			p.warnf("the setting %s has no effect, since that archive is not installed\n"+
				"Give --with the name of its track, or raise the pin", given.Name)
		}
	}
	if layer.InFile {
		return
	}
	for _, own := range p.Settings.List() {
		for _, given := range layer.Set {
			name := given.Name
			if name == settings.Serverless && p.Settings.Serverless {
				name = settings.TaskWarehouse
			}
			if own.Name == settings.Own(own.Archive(), name) {
				p.warnf("%s keeps its own %s, %s\nTo change that, edit its table in histmig.toml",
					own.Archive(), name, own.Value)
			}
		}
	}
}

// warnOfRest tells of what a rollback leaves that its flags may seem to cover.
func (p *Plan) warnOfRest() {
	state, request := p.state, p.request
	for _, err := range state.Edited() {
		p.warnf("%v", err)
	}
	if request.DropData && len(p.kept) > 0 {
		p.warnf("--drop-data covers only the migrations that this run rolls back, and earlier rollbacks have " +
			"kept more\nTo drop that too, run the statements that are listed as kept")
	}
	if !request.covers(migration.Embedded) || p.To[migration.Embedded] > 0 {
		return
	}
	for _, track := range p.To.Tracks() {
		p.warnf("the %s migrations stay applied, and their archives go on\nTo roll them back too: %s",
			track, state.Suggest("down --all%s", track.Flag()))
	}
}

// warnOfColumns tells of the columns that a changed task starts to copy.
func (p *Plan) warnOfColumns(r *run.Runner, j *job) {
	old := p.state.Archives[j.copy.Name]
	var written, added []sqltext.Ident
	if old.Task != nil {
		written = archive.WrittenBy(old.Task.Definition.Body)
	}
	for _, field := range j.copy.Fields {
		if !slices.Contains(written, field.Name) && field.Name != migration.Extra {
			added = append(added, field.Name)
		}
	}
	hasCopied := len(written) > 0 && old.History.LastSuccess != nil
	if hasCopied && len(added) > 0 && j.copy.Mode != migration.Snapshot {
		r.Warn("the rows that %s got while it did not copy %s hold NULL there\n"+
			"To fill them while Snowflake still has the rows, run: %s",
			j.copy.Name, sqltext.JoinIdents(added, ", "), r.Suggest("verify --fix"))
	}
}
