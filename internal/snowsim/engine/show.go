//go:build cgo

package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

// like returns the test that SHOW's LIKE makes of a name: case does not count, and _ and % are wildcards.
func like(pattern *string) func(string) bool {
	if pattern == nil {
		return func(string) bool { return true }
	}
	wildcards := strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")
	return regexp.MustCompile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(*pattern, "?"))) +
		"$").MatchString
}

// chosen applies LIKE, STARTS WITH and LIMIT.
func chosen[T any](s *dialect.Show, items []T, name func(T) string) []T {
	matches := like(s.Like)
	items = slices.DeleteFunc(items, func(item T) bool {
		return !matches(name(item)) || !strings.HasPrefix(name(item), s.StartsWith) || name(item) <= s.From
	})
	if s.Limit >= 0 {
		return items[:min(s.Limit, len(items))]
	}
	return items
}

func (x *execution) show(s *dialect.Show) (*result.Result, error) {
	switch s.What {
	case "PARAMETERS":
		return x.showParameters(s)
	case "ROLES":
		return x.showRoles(s), nil
	}
	in, err := x.showScope(s)
	if err != nil {
		return nil, err
	}
	entries := func(kinds ...access.Kind) []*entry { return chosen(s, x.visible(in, kinds...), nameOf) }
	switch s.What {
	case "TASKS":
		return x.showTasks(s, in), nil
	case "ALERTS":
		return x.showAlerts(s, in), nil
	case "COLUMNS":
		columns := columnsOf(x.visible(in, access.KindTable, access.KindView))
		return showColumns().show(chosen(s, columns, columnName)), nil
	case "TABLES":
		return x.showTables(s, entries(access.KindTable))
	case "OBJECTS":
		return x.showTables(s, entries(access.KindTable, access.KindView))
	case "VIEWS":
		return x.viewListing(s.Terse).show(entries(access.KindView)), nil
	}
	kind := access.Kind(strings.TrimSuffix(s.What, "S"))
	return x.objectListing(kind).show(entries(kind)), nil
}

// showScope returns what a SHOW looks in: by default the current schema or database, failing that the account.
func (x *execution) showScope(s *dialect.Show) (access.Object, error) {
	in := s.In
	switch {
	case in.Kind != "":
	case x.database == "" || slices.Contains([]string{"DATABASES", "WAREHOUSES", "INTEGRATIONS"}, s.What):
		in.Kind = dialect.AccountKind
	case x.schema == "" || s.What == "SCHEMAS" || s.What == "TASKS" || s.What == "ALERTS":
		in.Kind = dialect.DatabaseKind
	default:
		in.Kind = dialect.SchemaKind
	}
	if in.Kind == dialect.AccountKind {
		return access.Account(), nil
	}
	if in.Name == nil {
		in.Name = dialect.Name{either(in.Kind == dialect.SchemaKind, x.schema, x.database)}
	}
	e, err := x.find(in)
	switch {
	case err == nil:
		return e.Object, nil
	case in.Kind == dialect.TableKind || in.Kind == dialect.ViewKind:
		return access.Object{}, err
	}
	return access.Object{}, cannotOperate()
}

// visible returns the entries that the role can reach and has a privilege on.
func (x *execution) visible(in access.Object, kinds ...access.Kind) []*entry {
	entries := slices.Concat(x.session.temporaries.list(in, kinds...), x.catalog.list(in, kinds...))
	slices.SortStableFunc(entries, byName)
	return slices.DeleteFunc(entries, func(e *entry) bool { return !x.mayEnter(x.role, e.Object) || !x.seesEntry(e) })
}

func (x *execution) showParameters(s *dialect.Show) (*result.Result, error) {
	stack := x.settings
	switch s.In.Kind {
	case dialect.AccountKind:
		stack = params.Stack{*x.parameters.Load()}
	case dialect.TaskKind:
		task, err := x.findTask(s.In.Name)
		if err != nil {
			return nil, err
		}
		stack = params.Stack{*x.parameters.Load(), task.Parameters}
	}
	return stack.Show(like(s.Like)), nil
}

// scheduled returns the tasks or the alerts that a SHOW lists.
func (x *execution) scheduled(s *dialect.Show, in access.Object, kind access.Kind) []tasks.Task {
	list := slices.DeleteFunc(x.scheduler.List(), func(t tasks.Task) bool {
		o := taskObject(t.Name)
		return o.Kind != kind || !inside(o, in) || !x.mayEnter(x.role, o) || !x.seesTask(t)
	})
	return chosen(s, list, func(t tasks.Task) string { return t.Name.Task })
}

func (x *execution) showTasks(s *dialect.Show, in access.Object) *result.Result {
	list := x.scheduled(s, in, access.KindTask)
	if s.Terse {
		return tasks.ShowTerse(list)
	}
	return tasks.Show(list)
}

func createdOn(e *entry) time.Time { return e.created }
func nameOf(e *entry) string       { return e.Name }
func databaseOf(e *entry) string   { return e.Database }
func schemaOf(e *entry) string     { return e.Schema }
func kindOf(e *entry) string       { return cmp.Or(string(e.lifetime), string(e.Kind)) }
func viewText(e *entry) string     { return cmp.Or(e.view, &dialect.CreateView{}).Text }
func commentOf(e *entry) string    { return e.comment }

func (a *Account) owner(e *entry) string {
	if e.lifetime == dialect.Temporary {
		return e.creator
	}
	return a.access.Owner(e.Object)
}

func terseListing() listing[*entry] {
	return listing[*entry]{
		timestamp("created_on", createdOn), text("name", nameOf), text("kind", kindOf),
		text("database_name", databaseOf), text("schema_name", schemaOf),
	}
}

// rowCounter counts the rows of the tables among entries. What it returns reports false for a view.
func (x *execution) rowCounter(entries []*entry) (func(*entry) (int64, bool), error) {
	var queries []string
	position := map[*entry]int{}
	for _, e := range entries {
		if e.Kind == access.KindTable {
			position[e] = len(queries)
			queries = append(queries, fmt.Sprintf(" UNION ALL SELECT %d, count(*) FROM %s", len(queries), e.rows.name))
		}
	}
	counts, err := x.store.Client().Counts(x.ctx,
		"SELECT n FROM (SELECT 0 AS i, 0 AS n WHERE false"+strings.Join(queries, "")+") ORDER BY i")
	return func(e *entry) (int64, bool) {
		if i, ok := position[e]; ok {
			return counts[i], true
		}
		return 0, false
	}, err
}

func unknownNumber(*entry) (int64, bool) { return 0, false }

func (x *execution) showTables(s *dialect.Show, entries []*entry) (*result.Result, error) {
	if s.Terse {
		return terseListing().show(entries), nil
	}
	kind := kindOf
	if s.What == "OBJECTS" { // which knows only TABLE and VIEW
		kind = func(e *entry) string { return string(e.Kind) }
	}
	rows, err := x.rowCounter(entries)
	if err != nil {
		return nil, err
	}
	return listing[*entry]{
		timestamp("created_on", createdOn), text("name", nameOf), text("database_name", databaseOf),
		text("schema_name", schemaOf),
		text("kind", kind), text("comment", commentOf), text("cluster_by", func(*entry) string { return "" }),
		number("rows", rows), number("bytes", unknownNumber), text("owner", x.owner),
		constant[*entry]("retention_time", "1"), constant[*entry]("owner_role_type", "ROLE"),
	}.show(entries), nil
}

func (x *execution) viewListing(terse bool) listing[*entry] {
	if terse {
		return terseListing()
	}
	return listing[*entry]{
		timestamp("created_on", createdOn), text("name", nameOf), constant[*entry]("reserved", ""),
		text("database_name", databaseOf), text("schema_name", schemaOf), text("owner", x.owner),
		text("comment", commentOf),
		text("text", viewText),
		constant[*entry]("is_secure", "false"), constant[*entry]("is_materialized", "false"),
		constant[*entry]("owner_role_type", "ROLE"),
	}
}

func (x *execution) objectListing(kind access.Kind) listing[*entry] {
	current := text("is_current", func(e *entry) string {
		in := []access.Object{access.Database(x.database), access.Schema(x.database, x.schema),
			access.Warehouse(x.warehouse)}
		return either(slices.Contains(in, e.Object), "Y", "N")
	})
	created, name := timestamp("created_on", createdOn), text("name", nameOf)
	owner, comment, notDefault := text("owner", x.owner), text("comment", commentOf),
		constant[*entry]("is_default", "N")
	switch kind {
	case access.KindSchema:
		return listing[*entry]{created, name, notDefault, current, text("database_name", databaseOf), owner, comment}
	case access.KindWarehouse:
		size := text("size", func(e *entry) string { return cmp.Or(e.subtype, "X-Small") })
		return listing[*entry]{name, constant[*entry]("state", "STARTED"), constant[*entry]("type", "STANDARD"), size,
			notDefault, current, created, owner, comment}
	case access.KindIntegration:
		subtype := text("type", func(e *entry) string { return e.subtype })
		return listing[*entry]{name, subtype, constant[*entry]("category", "NOTIFICATION"),
			text("enabled", (*entry).enabled), comment, created}
	}
	return listing[*entry]{created, name, notDefault, current, owner, comment}
}
