//go:build cgo

package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

func (a *Account) createSources(history sample.History, standard bool) error {
	for database, schema := range map[string]string{sharedDatabase: usageSchema, stagingDatabase: pendingSchema} {
		for _, o := range []access.Object{access.Database(database), access.Schema(database, schema),
			access.Schema(database, informationSchema)} {
			a.catalog.put(a.newEntry(o))
		}
	}
	var creates []string
	var preloaded []*entry
	for _, view := range sample.Views() {
		columns, err := sampleColumns(append(view.Columns(), sample.Column{Name: visibleAt, Type: "TIMESTAMP_LTZ"}))
		if err != nil {
			return err
		}
		source, pending := a.newEntry(sourceOf(view)), a.newEntry(pendingOf(view))
		source.columns, pending.columns = slices.Clone(columns[:len(columns)-1]), columns
		for _, e := range []*entry{source, pending} {
			e.rows = &storage{name: fmt.Sprintf("t%d", e.id)}
			creates = append(creates, e.createStatement())
			a.catalog.put(e)
		}
		pending.rows.unstaged.Store(true)
		if history.Days > 0 && (!standard || !view.Facts().Enterprise) {
			source.rows.sample = newSample(history, view, source)
		}
		source.rows.unstaged.Store(source.rows.sample == nil)
		if view.Facts().Preloaded {
			preloaded = append(preloaded, source)
		}
	}
	if err := a.store.Apply(a.open, strings.Join(creates, ";")); err != nil {
		return err
	}
	return a.preload(preloaded)
}

// housekeeping returns an execution with every right and Snowflake's default parameters. Close its session.
func (a *Account) housekeeping(ctx context.Context) *execution {
	s := a.newSession(systemSession, state{role: access.AccountAdmin})
	s.inherited = params.Stack{params.NewLayer(params.Account)}
	return s.newExecution(ctx, "")
}

// catchUp brings a source or its pending table up to date before a statement uses it. Other tables need nothing.
func (x *execution) catchUp(e *entry) error {
	if err := x.loadSample(e); err != nil {
		return err
	}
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
	due := fmt.Sprintf(" FROM %s WHERE %s <= %s", pending.rows.name, arrivalTime(view, pending),
		translate.Instant(a.clock.Now()))
	if n, err := x.count("SELECT count(*)" + due); n == 0 {
		return err
	}
	if err := x.loadSample(source); err != nil {
		return err
	}
	source.rows.unstaged.Store(false)
	to, from := source.relation(), translate.Relation{SQL: "(SELECT *" + due + ")"}
	to.Columns = slices.DeleteFunc(slices.Clone(to.Columns),
		func(c translate.Column) bool { return pending.column(c.Name) < 0 })
	for _, c := range to.Columns {
		from.Columns = append(from.Columns, pending.columns[pending.column(c.Name)])
	}
	move, err := x.env().Fill(to, from)
	if err != nil {
		return err
	}
	return a.store.Apply(x.ctx, move, "DELETE"+due)
}

// arrivalTime returns SQL for when a pending row shows: at its VISIBLE_AT, or else after the view's latency.
func arrivalTime(view sample.View, pending *entry) string {
	given := pending.columns[pending.column(visibleAt)].Stored
	if i := pending.column(view.TimeColumn()); i >= 0 {
		return fmt.Sprintf("coalesce(%s, %s + to_minutes(%.0f))", given, pending.columns[i].Stored,
			view.Facts().Latency.Minutes())
	}
	return given
}

func (x *execution) recordRuns(pending *entry, runs []tasks.Run) error {
	if len(runs) == 0 {
		return nil
	}
	rows := make([][]result.Value, len(runs))
	for i, run := range runs {
		for _, c := range pending.columns {
			rows[i] = append(rows[i], viewValue(run, c.Name))
		}
		rows[i][pending.column(visibleAt)] = result.Timestamp(run.CompletedTime.Add(sample.Task.Facts().Latency))
	}
	insert, err := x.env().Fill(pending.relation(), translate.Rows(pending.columns, rows))
	if err != nil {
		return err
	}
	return x.store.Apply(x.ctx, insert)
}

// viewValue is what the TASK_HISTORY view shows of a run. It fills in two columns that the function leaves NULL.
func viewValue(run tasks.Run, column string) result.Value {
	value := run.Value(column)
	switch {
	case value.Null && column == "SCHEDULED_BY_USER":
		return result.Value{Text: "DROPPED_USER(0)"}
	case value.Null && column == "ERROR_MESSAGE":
		return result.Value{Text: ""}
	}
	return value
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
