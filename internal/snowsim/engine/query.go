//go:build cgo

package engine

import (
	"slices"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

const maxDepth = 20

func (x *execution) env() *translate.Env {
	return &translate.Env{
		Now: x.now, Zone: x.settings.Location(), Parameter: x.settings.Get, Variables: x.variables,
		Table: x.read, TableFunction: x.tableFunction, Function: x.function,
	}
}

func (x *execution) query(q *dialect.Query) (*result.Result, error) {
	columns, rows, err := x.fetch(x.env(), q)
	if err != nil {
		return nil, err
	}
	return &result.Result{Kind: result.Select, Columns: resultColumns(columns), Rows: rows}, nil
}

func (x *execution) fetch(env *translate.Env, q *dialect.Query) ([]translate.Column, [][]result.Value, error) {
	r, err := env.Query(q)
	if err != nil {
		return nil, nil, err
	}
	if err := x.checkWarehouse(); err != nil {
		return nil, nil, err
	}
	if r.Answer != nil {
		return r.Columns, [][]result.Value{r.Answer}, x.ctx.Err()
	}
	rows, err := x.session.client.Rows(x.ctx, r)
	return r.Columns, rows, err
}

// evaluate works out expressions that refer to no column.
func (x *execution) evaluate(env *translate.Env, exprs ...dialect.Expr) ([]translate.Constant, error) {
	if len(exprs) == 0 {
		return nil, nil
	}
	selection := &dialect.Select{}
	for _, e := range exprs {
		selection.Items = append(selection.Items, dialect.SelectItem{Expr: e, Alias: " "})
	}
	columns, rows, err := x.fetch(env, &dialect.Query{Body: selection, Limit: -1})
	if err != nil {
		return nil, err
	}
	return constants(columns, rows[0]), nil
}

func constants(columns []translate.Column, row []result.Value) []translate.Constant {
	list := make([]translate.Constant, len(row))
	for i, v := range row {
		list[i] = translate.Constant{Type: columns[i].Type, Value: v}
	}
	return list
}

func (x *execution) checkWarehouse() error {
	serverless := x.session.kind == taskSession && x.warehouse == ""
	if !x.needsWarehouse || serverless || x.session.kind == systemSession ||
		x.mayUse(x.role, access.Warehouse(x.warehouse)) {
		return nil
	}
	return result.Errorf(606, "57P03",
		"No active warehouse selected in the current session.  Select an active warehouse with the 'use warehouse' command.")
}

// read returns the rows of a table or view that the role may select from.
func (x *execution) read(name dialect.Name) (translate.Relation, error) {
	x.needsWarehouse = true
	o, err := x.locate(tableNamed(name))
	if err != nil {
		return translate.Relation{}, err
	}
	if o.Schema == informationSchema {
		return x.informationView(o)
	}
	e := x.lookUp(o)
	switch {
	case e == nil || !x.seesEntry(e):
		return translate.Relation{}, objectNotFound(o)
	case !x.holdsOn(e, access.Select):
		return translate.Relation{}, insufficient(e.Object)
	case e.view != nil:
		return x.expand(e)
	}
	return e.relation(), x.catchUp(e)
}

func objectNotFound(o access.Object) error {
	return compileError(codeNotFound, "42S02", "Object '%s' does not exist or not authorized.", o)
}

// bindView translates a view's query with a role's rights, looking for unqualified names in the view's schema.
func (x *execution) bindView(e *entry, role string, checking bool) (translate.Relation, error) {
	if x.depth >= maxDepth {
		return translate.Relation{},
			compileError(2037, "42601", "View definition for '%s' is nested too deeply.", e.Object)
	}
	inner := *x
	inner.role, inner.database, inner.schema, inner.variables = role, e.Database, e.Schema, nil
	inner.depth, inner.checking = x.depth+1, x.checking || checking
	return inner.env().Query(e.view.Query)
}

func (x *execution) expand(e *entry) (translate.Relation, error) {
	r, err := x.bindView(e, x.access.Owner(e.Object), false)
	if err != nil {
		return r, compileError(2037, "42601", "Failure during expansion of view '%s': %s", e.Name,
			asResultError(err).Message)
	}
	if len(r.Columns) != len(e.columns) {
		return r, compileError(2057, "42601",
			"View definition for '%s' declared %d column(s), but view query produces %d column(s).",
			e.Object, len(e.columns), len(r.Columns))
	}
	r.Name, r.Columns = e.fullName(), slices.Clone(r.Columns)
	for i, c := range e.columns {
		r.Columns[i].Name = c.Name
	}
	return r, nil
}

// concrete gives a bare NULL the type that Snowflake reports and stores it as.
func concrete(t dialect.Type) dialect.Type {
	if t.IsNull() {
		return dialect.TypeOf(result.Text)
	}
	return t
}

func resultColumns(columns []translate.Column) []result.Column {
	described := make([]result.Column, len(columns))
	for i, c := range columns {
		t := concrete(c.Type)
		described[i] = result.Column{Name: c.Name, Type: t.Kind, Precision: t.Precision, Scale: t.Scale,
			Length: t.Length}
	}
	return described
}

func newColumn(name string, t dialect.Type) translate.Column {
	return translate.Column{ColumnDefinition: dialect.ColumnDefinition{Name: name, Type: t}}
}

func textColumns(names ...string) []translate.Column {
	columns := make([]translate.Column, len(names))
	for i, name := range names {
		columns[i] = newColumn(name, dialect.TypeOf(result.Text))
	}
	return columns
}
