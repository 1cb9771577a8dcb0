//go:build cgo

package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/sample"
	"histmig/internal/snowsim/tasks"
)

const (
	sharedDatabase  = "SNOWFLAKE"
	usageSchema     = "ACCOUNT_USAGE"
	stagingDatabase = "SNOWSIM"
	pendingSchema   = "PENDING"
	visibleAt       = "VISIBLE_AT"
	taskLatency     = 45 * time.Minute
)

func sourceOf(view sample.View) access.Object {
	return access.View(sharedDatabase, usageSchema, string(view))
}

func pendingOf(view sample.View) access.Object {
	return access.Table(stagingDatabase, pendingSchema, string(view))
}

func sampleColumns(described []sample.Column) ([]translate.Column, error) {
	columns := make([]translate.Column, len(described))
	for i, c := range described {
		t, err := dialect.ParseType(c.Type)
		if err != nil {
			return nil, err
		}
		columns[i] = newColumn(c.Name, t)
		columns[i].Stored = `"` + c.Name + `"` // the sample's statements name them
	}
	return columns, nil
}

func (a *Account) createSources(ctx context.Context, history sample.History) error {
	for database, schema := range map[string]string{sharedDatabase: usageSchema, stagingDatabase: pendingSchema} {
		for _, o := range []access.Object{access.Database(database), access.Schema(database, schema), access.Schema(database, informationSchema)} {
			a.catalog.put(a.newEntry(o))
		}
	}
	for _, view := range sample.Views() {
		columns, err := sampleColumns(append(view.Columns(), sample.Column{Name: visibleAt, Type: "TIMESTAMP_LTZ"}))
		if err != nil {
			return err
		}
		source, pending := a.newEntry(sourceOf(view)), a.newEntry(pendingOf(view))
		source.columns, pending.columns = slices.Clone(columns[:len(columns)-1]), columns
		for _, e := range []*entry{source, pending} {
			e.rows = &storage{name: fmt.Sprintf("t%d", e.id)}
			if err := a.allocate(ctx, e, ""); err != nil {
				return err
			}
			a.catalog.put(e)
		}
		pending.rows.unstaged.Store(true)
	}
	return history.Load(ctx, a.store.DB(), func(view sample.View) string { return a.catalog.get(sourceOf(view)).rows.name })
}

// housekeeping returns an execution with every right and Snowflake's default parameters. Close its session.
func (a *Account) housekeeping(ctx context.Context) *execution {
	s := a.newSession(systemSession, state{role: access.AccountAdmin})
	s.inherited = params.Stack{params.NewLayer(params.Account)}
	return s.newExecution(ctx, "")
}

// arrivals is the task runs on their way to the TASK_HISTORY view.
type arrivals struct {
	// moving is held while rows move from a pending table to its source.
	moving sync.Mutex

	mu     sync.Mutex
	queued []tasks.Run
	real   map[runKey]bool
}

type runKey struct {
	name      tasks.Name
	group     string
	scheduled int64
}

func keyOfRun(r tasks.Run) runKey { return runKey{r.Task.Name, r.GroupID, r.ScheduledTime.UnixMilli()} }

func (q *arrivals) add(run tasks.Run) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.real == nil {
		q.real = map[runKey]bool{}
	}
	q.queued, q.real[keyOfRun(run)] = append(q.queued, run), true
}

func (q *arrivals) take() (runs []tasks.Run) {
	q.mu.Lock()
	defer q.mu.Unlock()
	runs, q.queued = q.queued, nil
	return runs
}

func (q *arrivals) isReal(run tasks.Run) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.real[keyOfRun(run)]
}

// catchUp brings a source or its pending table up to date before a statement uses it. Other tables need nothing.
func (x *execution) catchUp(e *entry) error {
	view := sample.View(e.Name)
	if x.session.kind == systemSession || e.Object != sourceOf(view) && e.Object != pendingOf(view) {
		return nil
	}
	return x.reveal(x.ctx, view)
}

// reveal moves the pending rows whose time has come into their source, by column name.
func (a *Account) reveal(ctx context.Context, view sample.View) error {
	a.arrivals.moving.Lock()
	defer a.arrivals.moving.Unlock()
	source, pending := a.catalog.get(sourceOf(view)), a.catalog.get(pendingOf(view))
	if source == nil || source.rows == nil || pending == nil || pending.column(visibleAt) < 0 {
		return nil
	}
	if view != sample.Task && pending.rows != nil && pending.rows.unstaged.Load() {
		return nil
	}
	x := a.housekeeping(context.WithoutCancel(ctx)) // runs that were taken from the queue must not be lost
	defer x.session.Close()
	if view == sample.Task {
		if err := x.recordRuns(pending, a.arrivals.take()); err != nil {
			return err
		}
	}
	due := fmt.Sprintf(" FROM %s WHERE %s <= %s", pending.rows.name, pending.columns[pending.column(visibleAt)].Stored, translate.Instant(a.clock.Now()))
	if n, err := x.count("SELECT count(*)" + due); n == 0 {
		return err
	}
	to, from := source.relation(), translate.Relation{SQL: "(SELECT *" + due + ")"}
	to.Columns = slices.DeleteFunc(slices.Clone(to.Columns), func(c translate.Column) bool { return pending.column(c.Name) < 0 })
	for _, c := range to.Columns {
		from.Columns = append(from.Columns, pending.columns[pending.column(c.Name)])
	}
	move, err := x.env().Fill(to, from)
	if err != nil {
		return err
	}
	return a.store.Apply(x.ctx, move, "DELETE"+due)
}

func (x *execution) recordRuns(pending *entry, runs []tasks.Run) error {
	if len(runs) == 0 {
		return nil
	}
	rows := make([][]result.Value, len(runs))
	for i, run := range runs {
		for _, c := range pending.columns {
			rows[i] = append(rows[i], run.Value(c.Name))
		}
		rows[i][pending.column(visibleAt)] = result.Timestamp(run.CompletedTime.Add(taskLatency))
	}
	insert, err := x.env().Fill(pending.relation(), translate.Rows(pending.columns, rows))
	if err != nil {
		return err
	}
	return x.store.Apply(x.ctx, insert)
}

// expire deletes a source's rows of over a year ago. Those dated 1970 are unfinished, not old.
func (a *Account) expire(ctx context.Context, view sample.View) error {
	if err := a.reveal(ctx, view); err != nil {
		return err
	}
	source := a.catalog.get(sourceOf(view))
	if source == nil || source.rows == nil || source.column(view.TimeColumn()) < 0 {
		return nil
	}
	column := source.columns[source.column(view.TimeColumn())].Stored
	return a.store.Apply(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s < %s AND %[2]s >= TIMESTAMP '1971-01-01'",
		source.rows.name, column, translate.Instant(a.clock.Now().AddDate(0, 0, -365))))
}

// selectByName returns a query for columns from a table, with NULL for each one that the table has lost.
func selectByName(columns []translate.Column, from *entry) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		name := `"` + c.Name + `"`
		value := name
		if from.column(c.Name) < 0 {
			value = "NULL"
		}
		items[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", value, c.Type, name)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from.String()
}

// bindInternal translates a query that the engine itself wrote.
func (x *execution) bindInternal(sql string) (translate.Relation, error) {
	statement, err := dialect.Parse(sql, dialect.Options{})
	if err != nil {
		return translate.Relation{}, err
	}
	return x.env().Query(statement.(*dialect.Query))
}
