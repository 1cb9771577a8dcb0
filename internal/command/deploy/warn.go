package deploy

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

func (p *Plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// warn tells of what the plan leaves unreported, uncopied or standing.
func (p *Plan) warn() {
	s := p.seen
	if p.request.Down {
		p.warnOfRest()
		return
	}
	if len(p.jobs) > 0 && p.request.Only == nil && p.Settings.ErrorIntegration == "" && p.Settings.Notify == "" {
		p.warnf("no --notify or --error-integration is set, so a failed run will reach nobody. Set one, or schedule: %s", s.Suggest("status --check"))
	}
	for _, j := range p.jobs {
		if j.chosen.Pause.Holds(s.Now) && p.request.Only == nil {
			p.warnf("%s is left suspended: it was %s\nTo start it now: %s", j.copy.Name, j.chosen.Pause, s.Suggest("resume %s", j.copy.Name))
		}
		if j.mustStop() && j.copy.Mode == migration.Snapshot {
			p.warnf("%s records the present state, so it will miss a change that comes and goes while it is suspended", j.copy.Name)
		}
		if j.stopped {
			continue
		}
		if j.chosen.Overlap < archive.Settling {
			p.warnf("with an --overlap of %s, runs will miss rows that appear later than that, as loads do by up to 2 days\n"+
				"Give 3d or more, or schedule: %s", days.FormatDuration(j.chosen.Overlap), s.Suggest("verify --fix"))
		}
		if name := string(j.chosen.TaskWarehouse); j.mustDefine() && !j.chosen.Serverless && name != strings.ToUpper(name) {
			p.warnf("Snowflake may not find the warehouse %s for a task, since its name has lower-case letters\n"+
				"If a run fails so, name another with --task-warehouse, or give --serverless", j.chosen.TaskWarehouse)
		}
		if gap := j.chosen.Schedule.LongestGap(); gap > archive.LongestWait {
			p.warnf("the --schedule leaves up to %d days between runs, and Snowflake forgets a row after a year\nRun the tasks at least monthly", gap/days.Day)
		}
		p.Warnings = append(p.Warnings, s.Uncopied(j.copy.Name, p.Settings)...)
	}
	for _, layer := range p.request.Overrides.Layers {
		p.warnOfIgnored(layer)
	}
}

// warnOfIgnored tells of what a layer asks for in vain.
func (p *Plan) warnOfIgnored(layer settings.Layer) {
	installed := func(name sqltext.Ident) bool {
		_, ok := p.seen.Migrations.Catalog(p.seen.Goal(p.Settings)).Archive(name)
		return ok
	}
	for _, c := range layer.With {
		if c.Track == "" && !installed(c.Archives[0]) {
			p.warnf("--with %s changes nothing, since that archive is not installed\nGive --with the name of its track", c.Archives[0])
		}
		for _, name := range c.Archives {
			if c.Track != "" && !layer.InFile && slices.Contains(p.Settings.Without, name) && len(layer.Without) == 0 {
				p.warnf("--with %s leaves %s stopped\nTo start it too: %s", c.Track, name, p.seen.Suggest("up --with %s", name))
			}
		}
	}
	for _, given := range layer.Set {
		if name := given.Archive(); name != "" && p.request.Only == nil && !installed(name) {
			p.warnf("the setting %s has no effect, since that archive is not installed\nGive --with the name of its track, or raise the pin", given.Name)
		}
	}
	for _, own := range p.Settings.List() {
		for _, given := range layer.Set {
			name := given.Name
			if name == settings.Serverless && p.Settings.Serverless {
				name = settings.TaskWarehouse
			}
			if !layer.InFile && own.Name == settings.Own(own.Archive(), name) {
				p.warnf("%s keeps its own %s, %s\nTo change that, edit its table in histmig.toml", own.Archive(), name, own.Value)
			}
		}
	}
}

// warnOfRest tells of what a rollback leaves that its flags may seem to cover.
func (p *Plan) warnOfRest() {
	s, r := p.seen, p.request
	for _, err := range s.Edited() {
		p.warnf("%v", err)
	}
	if r.DropData && len(p.kept) > 0 {
		p.warnf("--drop-data covers only the migrations that this run rolls back, and earlier rollbacks have kept more\n" +
			"To drop that too, run the statements that are listed as kept")
	}
	if r.Track != migration.Embedded {
		return
	}
	for _, track := range p.To.Tracks() {
		if p.To[migration.Embedded] == 0 {
			p.warnf("the %s migrations stay applied, and their archives go on\nTo roll them back too: %s", track, s.Suggest("down --all%s", track.Flag()))
		} else if r.Count > 0 && s.Log.AppliedAt(track) > s.Log.AppliedAt(r.Track) {
			p.warnf("this rolls back the embedded track, and a %s migration is newer\nTo roll that one back instead: %s", track, s.Suggest("down%s", track.Flag()))
		}
	}
}

// columnWarnings tells of the columns that a new or changed task leaves out, or starts to copy.
func (p *Plan) columnWarnings(j job) []action.Action {
	old := p.seen.Archives[j.copy.Name]
	var written, added []sqltext.Ident
	if old.Task != nil {
		written = archive.WrittenBy(old.Task.Definition.Body)
	}
	for _, field := range j.copy.Fields {
		if len(written) > 0 && old.History.LastSuccess != nil && !slices.Contains(written, field.Name) {
			added = append(added, field.Name)
		}
	}
	var warnings []action.Action
	if len(added) > 0 && j.copy.Mode != migration.Snapshot {
		warnings = append(warnings, action.Warningf("the rows already in %s hold NULL in %s\nTo fill them while Snowflake still has the rows, run: %s",
			j.copy.Name, sqltext.JoinIdents(added, ", "), p.seen.Suggest("verify --fix")))
	}
	for _, drift := range j.copy.Drift {
		if _, known := old.Table.Find(drift.Archived); drift.Kind == archive.Absent && (!known || slices.Contains(written, drift.Archived)) {
			warnings = append(warnings, action.Warningf("%s, so new rows will hold NULL there", j.copy.Describe(drift)))
		}
	}
	return warnings
}
