//go:build cgo

package engine

import (
	"context"
	"slices"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

// retention is how long a dropped table can be undropped.
const retention = 24 * time.Hour

// droppedTable is a table whose rows are still in DuckDB. With a zero time, it only waits to be purged.
type droppedTable struct {
	*entry
	grants []access.Grant
	at     time.Time
}

func alreadyDropped(name dialect.Name) *result.Result {
	return status("Drop statement executed successfully (%s already dropped).", name.Last())
}

func (x *execution) drop(t dialect.Target) (*result.Result, error) {
	switch t.Kind {
	case dialect.TaskKind, dialect.AlertKind:
		return x.dropTask(t)
	case dialect.RoleKind, dialect.UserKind:
		return x.dropPrincipal(t)
	}
	e, err := x.findTarget(t, access.Ownership)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return alreadyDropped(t.Name), nil
	case e.lifetime == dialect.Temporary:
		x.session.discardTemporary(e)
		return status("%s successfully dropped.", e.Name), nil
	case e.Object == access.Database(sharedDatabase), e.Kind == access.KindSchema && e.Name == informationSchema:
		return nil, insufficient(e.Object)
	}
	x.discardContents(e.Object)
	x.catalog.remove(e.Object)
	x.retire(e)
	x.session.change(func(st *state) {
		switch e.Object {
		case access.Database(st.database):
			st.database, st.schema = "", ""
		case access.Schema(st.database, st.schema):
			st.schema = ""
		case access.Warehouse(st.warehouse):
			st.warehouse = ""
		}
	})
	return status("%s successfully dropped.", e.Name), nil
}

// retire takes away and returns the grants on an entry that is dropped or replaced, and keeps a table for UNDROP.
func (a *Account) retire(e *entry) (grants []access.Grant) {
	if !inside(e.Object, access.Database(sharedDatabase)) {
		grants = a.access.Forget(e.Object)
	}
	if e.rows != nil {
		a.dropped = append(a.dropped, droppedTable{e, grants, a.clock.Now()})
	}
	return grants
}

// discardContents drops, for good, whatever a database or a schema holds.
func (a *Account) discardContents(container access.Object) {
	for _, e := range a.catalog.list(container, access.KindSchema, access.KindTable, access.KindView,
		access.KindStage) {
		if e.Object == container {
			continue
		}
		a.catalog.remove(e.Object)
		if e.rows != nil {
			a.dropped = append(a.dropped, droppedTable{entry: e})
		}
	}
	for i, d := range a.dropped {
		if d.Object != container && inside(d.Object, container) {
			a.dropped[i].at = time.Time{}
		}
	}
	for _, task := range a.scheduler.List() {
		if inside(taskObject(task.Name), container) {
			_, _ = a.scheduler.Drop(tasks.Target{Name: task.Name, IfExists: true}) // with IF EXISTS it cannot fail
		}
	}
}

func (d droppedTable) expired(now time.Time) bool { return d.at.Before(now.Add(-retention)) }

func (x *execution) undrop(name dialect.Name) (*result.Result, error) {
	o, err := x.locateNew(tableNamed(name), dialect.Permanent)
	if err != nil {
		return nil, err
	}
	if x.catalog.get(o) != nil {
		return nil, alreadyExists(o)
	}
	for i, d := range slices.Backward(x.dropped) {
		if keyOf(d.Object) != o || d.expired(x.now) {
			continue
		}
		owned := func(g access.Grant) bool { return g.Privilege == access.Ownership && x.access.Inherits(x.role, g.To) }
		if !x.isAdmin(x.role) && !slices.ContainsFunc(d.grants, owned) {
			return nil, insufficient(o)
		}
		x.access.Restore(d.grants)
		x.catalog.put(d.entry)
		x.dropped = slices.Delete(x.dropped, i, i+1)
		return status("Table %s successfully restored.", o.Name), nil
	}
	return nil, compileError(codeNotFound, "02000", "Table %s did not exist or was purged.", o.Name)
}

func (a *Account) purgeDropped(ctx context.Context) error {
	var statements []string
	a.defining.Lock()
	now := a.clock.Now()
	a.dropped = slices.DeleteFunc(a.dropped, func(d droppedTable) bool {
		if d.expired(now) {
			statements = append(statements, "DROP TABLE "+d.rows.name)
		}
		return d.expired(now)
	})
	a.defining.Unlock()
	return a.store.Apply(ctx, statements...)
}
