package deploy

import (
	"maps"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// stores holds a plan's changes of settings, in the groups that are stored together.
type stores struct {
	// first needs no acceptance by Snowflake, and must outlast a killed run: the next may not copy an excluded column.
	first *store
	// shared is stored once a task that goes by it has run, and own once that archive's task has.
	shared *store
	own    map[sqltext.Ident]*store
	notify *store
}

type store struct {
	action.Once
	changes []settings.Change
}

func (p *Plan) stores(st ledger.Statements) stores {
	all := stores{first: &store{}, shared: &store{}, notify: &store{}, own: map[sqltext.Ident]*store{}}
	for _, a := range p.seen.Declared().Archives {
		all.own[a.Name] = &store{}
	}
	for _, change := range p.changes {
		group := all.shared
		switch {
		case change.Name == settings.Exclude && change.Old == "" && !p.seen.Deployed() && change.IsDefault(): // a rerun would choose it too
		case !change.NeedsTrial():
			group = all.first
		case change.Name == settings.Notify:
			group = all.notify
		case all.own[change.Archive()] != nil:
			group = all.own[change.Archive()]
		}
		group.changes = append(group.changes, change)
		group.Actions = []action.Action{action.Comment("The settings, for the next deploy to start from"),
			action.SQL{Text: st.StoreSettings(group.changes), Guarded: true, Failure: "cannot store the settings"}}
	}
	return all
}

func (s stores) all() []*store {
	all := []*store{s.first, s.shared, s.notify}
	for _, name := range slices.Sorted(maps.Keys(s.own)) {
		all = append(all, s.own[name])
	}
	return all
}

// prepare returns what comes before the migrations.
func (p *Plan) prepare(st ledger.Statements, stored stores) []action.Action {
	var actions []action.Action
	for _, change := range p.changes {
		if p.seen.Deployed() {
			actions = append(actions, action.Notef("Setting %s", change))
		}
	}
	further := slices.ContainsFunc(p.To.Tracks(), migration.Track.IsOptional)
	if !ledger.IsRaised(p.seen.Relations) && (further || slices.ContainsFunc(p.changes, settings.Change.NeedsFormat2)) {
		actions = append(actions, action.Comment("From here on, a histmig that would undo these settings refuses the schema"),
			action.SQL{Text: st.RaiseFormat(), Failure: "cannot raise the ledger's format"})
	}
	actions = append(append(actions, &stored.first.Once), p.keepFiles(st)...)
	for _, l := range p.leftovers {
		actions = append(actions, action.Comment("This "+l.kind+" is histmig's, and lies beyond the version"), action.SQL{Text: l.drop, Failure: l.drop})
	}
	return actions
}

// quiesce stops each task before its table, or a column that it writes, is dropped.
func (p *Plan) quiesce() action.Together {
	var lanes action.Together
	remaining := p.seen.Migrations.Catalog(p.To)
	for _, a := range p.seen.Migrations.Catalog(p.From).Archives {
		j := job{ArchiveState: p.seen.Archives[a.Name], name: p.seen.Schema.Object(a.Task()), chosen: p.Settings.For(a.Name)}
		if kept, _ := remaining.Archive(a.Name); p.request.DropData && j.Task != nil && len(kept.Columns) != len(a.Columns) {
			lanes = append(lanes, &action.Lane{Actions: j.stop()})
		}
	}
	return lanes
}

// mendViews makes the views again that were dropped or edited by hand.
func (p *Plan) mendViews(now *inspect.State) *action.Lane {
	lane := &action.Lane{}
	for _, view := range now.BrokenViews(p.To) {
		lane.Actions = append(lane.Actions, action.Warningf("the view %s was dropped or edited, and is made again", view.Name),
			action.SQL{Text: view.Replace(), Failure: "cannot create the view " + view.Name.String()})
	}
	return lane
}

// acceptFirst stores the settings of a first deploy, once a migration has had Snowflake take a task with them.
func (p *Plan) acceptFirst(jobs []job, stored stores) *action.Lane {
	if p.seen.Deployed() || !slices.ContainsFunc(jobs, func(j job) bool { return j.Task != nil && len(j.changes) == 0 && !p.Settings.HasOwn(j.copy.Name) }) {
		return &action.Lane{}
	}
	return &action.Lane{Actions: []action.Action{&stored.shared.Once}}
}

// converge returns what brings one archive's task to its wanted state. It goes by what the account holds and not by
// what the migrations did, so a rerun finishes an interrupted deploy.
func (p *Plan) converge(j job, stored stores, outcome *Outcome) *action.Lane {
	lane := &action.Lane{Err: j.err}
	add := func(needed bool, actions ...action.Action) {
		if needed {
			lane.Actions = append(lane.Actions, actions...)
		}
	}
	if j.err != nil || j.idle() {
		return lane
	}
	if j.mustStop() {
		add(true, append(j.stop(), action.Notef("%s: suspended", j.name.Name))...)
		return lane
	}
	if j.mustDefine() {
		add(true, j.define()...)
	}
	add(true, p.columnWarnings(j)...)
	accept := []action.Action{&stored.own[j.copy.Name].Once}
	if !p.Settings.HasOwn(j.copy.Name) {
		accept = append(accept, &stored.shared.Once)
	}
	add(!p.seen.Deployed() && j.mustDefine(), accept...) // with no settings that are known to work, a definition that Snowflake took is enough
	if old := p.seen.Archives[j.copy.Name].Task; j.noStart {
		add(old != nil && old.Started, action.Warningf("%s was started, and stays suspended until: %s", j.name.Name, p.seen.Suggest("up")))
		return lane
	}
	add(true, j.start(outcome)...)
	add(j.mustDefine(), accept...)
	return lane
}

// expected returns the account as the migrations should leave it.
func (p *Plan) expected(log ledger.Log) *inspect.State {
	s := p.seen.Clone()
	s.Log = log
	before := s.Migrations.Catalog(p.From)
	for _, a := range s.Migrations.Catalog(p.To).Archives {
		seen := s.Archives[a.Name]
		seen.Table = slices.Clone(seen.Table)
		for _, column := range a.Columns {
			if _, there := seen.Table.Find(column.Name); !there && !before.Declares(a.Name, column.Name) {
				seen.Table = append(seen.Table, sqltext.Column{Name: column.Name, Type: column.Type})
			}
		}
		_, installed := before.Archive(a.Name)
		if !installed && seen.Task == nil {
			seen.Task = &task.Task{Name: s.Schema.Object(a.Task()), Definition: task.Wanted(p.Settings, s.Copy(a, p.Settings).TaskBody())}
		} else if p.request.DropData && seen.Task != nil && len(seen.Table) > len(a.Columns) {
			suspended := *seen.Task
			suspended.Started, seen.Task = false, &suspended
		}
		s.Archives[a.Name] = seen
	}
	for _, view := range s.Migrations.Views(p.To, s.Schema) {
		if !s.Relations.Has(view.Name) && !slices.Contains(s.Migrations.Views(p.From, s.Schema), view) {
			s.Relations[view.Name] = snowflake.Relation{Name: view.Name}
		}
	}
	return s
}
