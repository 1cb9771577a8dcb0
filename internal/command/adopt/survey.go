package adopt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/account/grant"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// aside returns the name that an old table is given. Reruns find it by that, so it never changes.
func aside(archive sqltext.Ident) sqltext.Ident { return archive + "_BEFORE_HISTMIG" }

// oldTable is a hand-made table, under its own name or already aside.
type oldTable struct {
	kind
	at     sqltext.Object
	fields []archive.Field
}

func (o oldTable) isAside() bool { return o.at.Name != o.name }

func (o oldTable) renameSQL() string {
	return fmt.Sprintf("ALTER TABLE %s RENAME TO %s", o.at, o.at.Schema.Object(aside(o.name)))
}

// handMade is what there is of a hand-made archive at one look.
type handMade struct {
	state  *inspect.State
	tables []oldTable
	tasks  []*task.Task // those that follow no other come first, since a graph is suspended at its root
}

func (k kind) task() sqltext.Ident { return migration.Archive{Name: k.name}.Task() }

// successor returns the task of histmig's that does an old task's work, or "" if the name is not the recipe's.
func successor(name sqltext.Ident) sqltext.Ident {
	if strings.HasPrefix(string(name), "BACKUP_COPY_HISTORY_FOR_") {
		return "BACKUP_COPY_HISTORY"
	}
	if slices.ContainsFunc(kinds(), func(k kind) bool { return name == k.task() }) {
		return name
	}
	return ""
}

// survey finds the hand-made archive, and fails with all that stands in the way of adopting it.
func survey(ctx context.Context, r *run.Runner, state *inspect.State) (*handMade, error) {
	found := &handMade{state: state}
	for _, name := range slices.Sorted(maps.Keys(state.Tasks)) {
		if live := state.Tasks[name]; successor(name) != "" && !migration.IsMarked(live.Comment) {
			found.tasks = append(found.tasks, live)
		}
	}
	slices.SortStableFunc(found.tasks, func(a, b *task.Task) int {
		return len(predecessors(a)) - len(predecessors(b))
	})
	errs := []error{checkOwnNames(state), found.checkFollowers()}
	for _, k := range kinds() {
		table, err := findTable(ctx, r, state, k)
		errs = append(errs, err)
		if table != nil {
			found.tables = append(found.tables, *table)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(found.tables)+len(found.tasks) == 0 && !state.Relations.Has(ledger.OldTasksTable) {
		return nil, fmt.Errorf("role %s sees no hand-made archive in %s\n"+
			"Check --database and --schema. If there is none, start a new one: %s\n"+
			"Another role's is hidden from this one. %s\nThat suspends the tasks, so run adopt straight after",
			state.Role, state.Schema, state.Suggest("up"), grant.HandOver(state.Schema, state.Role, nil))
	}
	return found, nil
}

// findTable returns nil if the recipe's table of that kind is under neither of its names.
func findTable(ctx context.Context, r *run.Runner, state *inspect.State, k kind) (*oldTable, error) {
	relation, exists := state.Relations[k.name]
	_, installed := state.Installed().Archive(k.name)
	inPlace := exists && !migration.IsMarked(relation.Comment)
	switch {
	case inPlace && installed:
		return nil, fmt.Errorf("histmig has installed %s, and the %s of that name lacks its mark\n"+
			"If only its comment was changed, set that back to '%s'",
			state.Schema.Object(k.name), relation.Kind, migration.ArchiveMark)
	case inPlace && state.Relations.Has(aside(k.name)):
		return nil, fmt.Errorf("%s exists, and adopt needs that name for %s\nRename one of them",
			state.Schema.Object(aside(k.name)), k.name)
	case !inPlace:
		relation, exists = state.Relations[aside(k.name)]
		if !exists {
			return nil, nil
		}
	}
	table := &oldTable{kind: k, at: state.Schema.Object(relation.Name)}
	if relation.Kind != "table" {
		return nil, fmt.Errorf("%s is a %s, and adopt takes over only tables\nRename it", table.at, relation.Kind)
	}
	err := r.Read(ctx, func(s snowflake.Reader) error {
		columns, err := s.TableColumns(ctx, table.at)
		if err != nil {
			return fmt.Errorf("cannot list the columns of %s: %w", table.at, err)
		}
		table.fields, err = k.fields(state.Migrations, table.at, columns)
		return err
	})
	return table, err
}

func predecessors(live *task.Task) []sqltext.Object {
	var found []sqltext.Object
	for _, clause := range live.Definition.Clauses {
		for text := range strings.SplitSeq(clause.Value, ", ") {
			if name, err := sqltext.ParseObject(text); clause.Name == "AFTER" && err == nil {
				found = append(found, name)
			}
		}
	}
	return found
}

// checkFollowers refuses to drop a task that a task of the user's runs after: Snowflake would suspend that one.
func (h *handMade) checkFollowers() error {
	var errs []error
	for _, other := range h.otherTasks() {
		for _, old := range h.tasks {
			if slices.Contains(predecessors(other), old.Name) {
				errs = append(errs, fmt.Errorf("task %s runs after %s, which adopt would drop\n"+
					"Give it a schedule of its own first", other.Name, old.Name.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// otherTasks returns the tasks that are neither the recipe's nor histmig's.
func (h *handMade) otherTasks() []*task.Task {
	var others []*task.Task
	for _, name := range slices.Sorted(maps.Keys(h.state.Tasks)) {
		if live := h.state.Tasks[name]; successor(name) == "" && !migration.IsMarked(live.Comment) {
			others = append(others, live)
		}
	}
	return others
}

// inPlace returns the old tables that are still to be renamed.
func (h *handMade) inPlace() []oldTable {
	return slices.DeleteFunc(slices.Clone(h.tables), oldTable.isAside)
}

// isCleared reports whether the old tasks are gone and the old tables aside.
func (h *handMade) isCleared() bool { return len(h.tasks)+len(h.inPlace()) == 0 }

// cleared returns the account as it will be by then.
func (h *handMade) cleared() *inspect.State {
	state := h.state.Clone()
	for _, table := range h.inPlace() {
		delete(state.Relations, table.name)
	}
	for _, old := range h.tasks {
		delete(state.Tasks, old.Name.Name)
	}
	if zone := h.zoneToKeep(); zone != "" {
		state.Stored = append(slices.Clone(state.Stored), settings.Setting{Name: settings.Timezone, Value: zone})
	}
	return state
}

// zoneToKeep returns the zone of the first old task that has one. It is empty if the account has stored a zone.
func (h *handMade) zoneToKeep() string {
	if settings.Value(h.state.Stored, settings.Timezone) != "" {
		return ""
	}
	for _, old := range h.tasks {
		if old.Zone() != "" {
			return old.Zone()
		}
	}
	return ""
}
