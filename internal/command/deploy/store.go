package deploy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"histmig/internal/account/run"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// settingGroup is changes of settings that are stored together, by the first archive that gets to it.
type settingGroup struct {
	changes []settings.Change

	mu     sync.Mutex
	stored bool
}

func (g *settingGroup) store(ctx context.Context, r *run.Runner) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stored || len(g.changes) == 0 {
		return nil
	}
	r.Comment("The settings, for the next deploy to start from")
	sql := r.Ledger().StoreSettings(g.changes)
	err := r.Exec(ctx, run.Statement{SQL: sql, Guarded: true, Failure: "cannot store the settings"})
	g.stored = err == nil
	return err
}

// settingGroups sorts a plan's changes of settings by when they are stored.
type settingGroups struct {
	// first needs no acceptance by Snowflake, and must outlast a killed run: the next may not copy an excluded column.
	first *settingGroup
	// shared is stored once a task that goes by it has run, and own once that archive's task has.
	shared *settingGroup
	own    map[sqltext.Ident]*settingGroup
	notify *settingGroup
	// last is the record of what the file has set. Stored before a reset, it would keep a rerun from making that.
	last *settingGroup
}

func (p *Plan) settingGroups() settingGroups {
	groups := settingGroups{
		first:  &settingGroup{},
		shared: &settingGroup{},
		own:    map[sqltext.Ident]*settingGroup{},
		notify: &settingGroup{},
		last:   &settingGroup{},
	}
	for _, a := range p.state.Declared().Archives {
		groups.own[a.Name] = &settingGroup{}
	}
	for _, change := range p.changes {
		group := groups.of(change, p.state.Deployed())
		group.changes = append(group.changes, change)
	}
	return groups
}

func (groups settingGroups) of(change settings.Change, deployed bool) *settingGroup {
	switch {
	case change.Name == settings.Exclude && change.Old == "" && !deployed && change.IsDefault():
		return groups.shared // a rerun would choose it too
	case !change.NeedsTrial():
		return groups.first
	case change.Name == settings.FromFile:
		return groups.last
	case change.Name == settings.Notify:
		return groups.notify
	}
	return cmp.Or(groups.own[change.Archive()], groups.shared)
}

func (groups settingGroups) all() []*settingGroup {
	all := []*settingGroup{groups.first, groups.shared, groups.notify}
	for _, name := range slices.Sorted(maps.Keys(groups.own)) {
		all = append(all, groups.own[name])
	}
	return append(all, groups.last)
}

func (groups settingGroups) isStored(change settings.Change) bool {
	return slices.ContainsFunc(groups.all(), func(g *settingGroup) bool {
		return g.stored && slices.Contains(g.changes, change)
	})
}
