//go:build cgo

package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// existing answers a CREATE whose name is taken. It returns nil and no error when the statement is to go on.
func (x *execution) existing(c dialect.Creation, o access.Object) (*result.Result, error) {
	old := x.catalog.get(o)
	switch {
	case old == nil:
		return nil, nil
	case !x.sees(x.role, old.Object):
		return nil, existsUnseen(o)
	case old.Kind != o.Kind:
		return nil, compileError(2002, "42710", "Object '%s' already exists as %s", o, old.Kind)
	case c.IfNotExists:
		return alreadyThere(o), nil
	case !c.OrReplace:
		return nil, alreadyExists(o)
	}
	return nil, x.require(o, access.Ownership)
}

func existsUnseen(o access.Object) error {
	return compileError(3041, "42710", "%s '%s' already exists, but current role has no privileges on it. If this is unexpected "+
		"and you cannot resolve this problem, contact your system administrator.", title(o.Kind), o.Name)
}

func alreadyThere(o access.Object) *result.Result {
	return status("%s already exists, statement succeeded.", o.Name)
}

func created(o access.Object) *result.Result {
	return status("%s %s successfully created.", title(o.Kind), o.Name)
}

// publish puts a new entry in the catalog, unless another session took its name first. The caller holds defining.
func (x *execution) publish(c dialect.Creation, e *entry, copyGrants bool) (*result.Result, error) {
	if !x.mayEnter(x.role, e.Object) {
		return nil, notFound(access.Schema(e.Database, e.Schema))
	}
	if answer, err := x.existing(c, e.Object); answer != nil || err != nil {
		return answer, err
	}
	var grants []access.Grant
	old := x.catalog.get(e.Object)
	if old != nil {
		x.discardContents(old.Object)
		grants = x.retire(old)
	}
	x.own(e.Object, x.role)
	if copyGrants {
		x.access.Restore(slices.DeleteFunc(slices.Clone(grants), func(g access.Grant) bool { return g.Privilege == access.Ownership }))
	}
	x.catalog.put(e)
	return created(e.Object), nil
}

// own records an owner, except in the SNOWFLAKE database, whose grants are Snowflake's own and must stay.
func (a *Account) own(o access.Object, role string) {
	if !inside(o, access.Database(sharedDatabase)) {
		a.access.Created(o, role)
	}
}

// create makes an object that is only a name and properties.
func (x *execution) create(s *dialect.Create) (*result.Result, error) {
	o, err := x.locateNew(s.Object)
	if err != nil {
		return nil, err
	}
	if o.Kind == access.KindRole || o.Kind == access.KindUser {
		return x.createPrincipal(s, o)
	}
	e := x.newEntry(o)
	if err := e.setProperties(s.Properties); err != nil {
		return nil, err
	}
	answer, err := x.publish(s.Creation, e, false)
	if x.catalog.get(o) != e {
		return answer, err
	}
	if o.Kind == access.KindDatabase {
		x.own(access.Schema(o.Name, publicSchema), x.role)
		x.catalog.put(x.newEntry(access.Schema(o.Name, publicSchema)))
		x.catalog.put(x.newEntry(access.Schema(o.Name, informationSchema)))
	}
	x.makeCurrent(o)
	return answer, nil
}

func (e *entry) setProperties(properties []dialect.Property) error {
	// These are accepted and change nothing here.
	inert := map[access.Kind]string{
		access.KindDatabase:  "DATA_RETENTION_TIME_IN_DAYS",
		access.KindSchema:    "DATA_RETENTION_TIME_IN_DAYS",
		access.KindWarehouse: "AUTO_SUSPEND AUTO_RESUME INITIALLY_SUSPENDED WAREHOUSE_TYPE",
		access.KindIntegration: "ENABLED DIRECTION NOTIFICATION_PROVIDER AWS_SNS_TOPIC_ARN AWS_SNS_ROLE_ARN GCP_PUBSUB_TOPIC_NAME " +
			"AZURE_EVENT_GRID_TOPIC_ENDPOINT AZURE_TENANT_ID ALLOWED_RECIPIENTS WEBHOOK_URL",
	}
	for _, p := range properties {
		switch {
		case p.Name == "COMMENT":
			e.comment = p.Value
		case p.Name == "TYPE" && e.Kind == access.KindIntegration, p.Name == "WAREHOUSE_SIZE" && e.Kind == access.KindWarehouse:
			e.subtype = strings.ToUpper(p.Value)
		case !slices.Contains(strings.Fields(inert[e.Kind]), p.Name):
			return invalidProperty(p.Name, e.Kind)
		}
	}
	if e.Kind == access.KindIntegration && !slices.Contains([]string{"QUEUE", "EMAIL", "WEBHOOK"}, e.subtype) {
		return compileError(2029, "42601", "Missing option(s): TYPE, which must be QUEUE, EMAIL or WEBHOOK")
	}
	return nil
}

func (x *execution) createTable(s *dialect.CreateTable) (*result.Result, error) {
	o, err := x.locateNew(s.Object)
	if err != nil {
		return nil, err
	}
	if o.Database == sharedDatabase {
		o.Kind = access.KindView
	}
	if answer, err := x.existing(s.Creation, o); answer != nil || err != nil {
		return answer, err
	}
	e := x.newEntry(o)
	e.comment = s.Comment
	fill, err := x.layOut(e, s)
	if err != nil {
		return nil, err
	}
	if err := x.allocate(x.ctx, e, fill); err != nil {
		return nil, err
	}
	x.defining.Lock()
	defer x.defining.Unlock()
	answer, err := x.publish(s.Creation, e, s.CopyGrants)
	if x.catalog.get(o) != e {
		x.dropped = append(x.dropped, droppedTable{entry: e})
	}
	return answer, err
}

// layOut gives a new table its columns, and returns the INSERT that fills it, if it has a query.
func (x *execution) layOut(e *entry, s *dialect.CreateTable) (fill string, err error) {
	definitions := slices.Clone(s.Columns)
	var source translate.Relation
	switch {
	case s.Like != nil:
		like, err := x.findWith(tableNamed(s.Like), access.Select)
		if err != nil {
			return "", err
		}
		for _, c := range like.columns {
			definitions = append(definitions, c.ColumnDefinition)
		}
	case s.Query != nil:
		if source, err = x.env().Query(s.Query); err != nil {
			return "", err
		}
		if definitions, err = columnsFrom(source, definitions); err != nil {
			return "", err
		}
	}
	e.rows = &storage{name: fmt.Sprintf("t%d", e.id)}
	for _, d := range definitions {
		e.columns = append(e.columns, x.storedColumn(d))
	}
	if err := translate.CheckUnique(e.columns); err != nil || s.Query == nil {
		return "", err
	}
	x.needsWarehouse = true
	if err := x.checkWarehouse(); err != nil {
		return "", err
	}
	return x.env().Fill(e.relation(), source)
}

// columnsFrom completes a list of columns, which may be empty or lack types, from the query that fills them.
func columnsFrom(source translate.Relation, declared []dialect.ColumnDefinition) ([]dialect.ColumnDefinition, error) {
	if declared == nil {
		declared = make([]dialect.ColumnDefinition, len(source.Columns))
	}
	if len(declared) != len(source.Columns) {
		return nil, compileError(2026, "42601", "Invalid column definition list")
	}
	for i, c := range source.Columns {
		if declared[i].Name == "" && c.Unnamed {
			return nil, compileError(2022, "42601", "Missing column specification")
		}
		declared[i].Name, declared[i].Type = cmp.Or(declared[i].Name, c.Name), cmp.Or(declared[i].Type, concrete(c.Type))
	}
	return declared, nil
}

func (a *Account) storedColumn(d dialect.ColumnDefinition) translate.Column {
	return translate.Column{ColumnDefinition: d, Stored: fmt.Sprintf("c%d", a.ids.Add(1))}
}

// allocate creates a table in DuckDB and runs fill, which may be "": both or neither.
func (a *Account) allocate(ctx context.Context, e *entry, fill string) error {
	var columns []string
	for _, c := range e.columns {
		columns = append(columns, c.Stored+" "+translate.Storage(c.Type))
	}
	statements := []string{fmt.Sprintf("CREATE TABLE %s (%s)", e.rows.name, strings.Join(columns, ", "))}
	if fill != "" {
		statements = append(statements, fill)
	}
	return a.store.Apply(ctx, statements...)
}

func (x *execution) createView(s *dialect.CreateView) (*result.Result, error) {
	o, err := x.locateNew(s.Object)
	if err != nil {
		return nil, err
	}
	if answer, err := x.existing(s.Creation, o); answer != nil || err != nil {
		return answer, err
	}
	e := x.newEntry(o)
	e.view, e.comment = s, s.Comment
	r, err := x.bindView(e, x.role, true)
	if err != nil {
		return nil, err
	}
	var declared []dialect.ColumnDefinition
	for _, name := range s.Columns {
		declared = append(declared, dialect.ColumnDefinition{Name: name})
	}
	if declared, err = columnsFrom(r, declared); err != nil {
		return nil, err
	}
	for _, d := range declared {
		e.columns = append(e.columns, translate.Column{ColumnDefinition: d})
	}
	if err := cmp.Or(translate.CheckUnique(e.columns), x.session.client.Check(x.ctx, r)); err != nil {
		return nil, err
	}
	x.defining.Lock()
	defer x.defining.Unlock()
	return x.publish(s.Creation, e, s.CopyGrants)
}
