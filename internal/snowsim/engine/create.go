//go:build cgo

package engine

import (
	"cmp"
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
	if c.Lifetime == dialect.Temporary {
		old = x.temporary(o)
	}
	switch {
	case c.OrReplace && c.Lifetime != dialect.Temporary && x.temporary(o) != nil:
		return nil, unsupported("replacing a table or view that a temporary table hides")
	case old == nil:
		return nil, nil
	case !x.seesEntry(old):
		return nil, existsUnseen(o)
	case old.Kind != o.Kind:
		return nil, compileError(2002, "42710", "Object '%s' already exists as %s", o, old.Kind)
	case c.IfNotExists:
		return alreadyThere(o), nil
	case !c.OrReplace:
		return nil, alreadyExists(o)
	case !x.holdsOn(old, access.Ownership):
		return nil, insufficient(o)
	}
	return nil, nil
}

func existsUnseen(o access.Object) error {
	return compileError(3041, "42710",
		"%s '%s' already exists, but current role has no privileges on it. If this is unexpected "+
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
	if e.lifetime == dialect.Temporary {
		return x.publishTemporary(e), nil
	}
	var grants []access.Grant
	old := x.catalog.get(e.Object)
	if old != nil {
		x.discardContents(old.Object)
		grants = x.retire(old)
	}
	x.own(e.Object, x.role)
	if copyGrants {
		x.access.Restore(slices.DeleteFunc(slices.Clone(grants),
			func(g access.Grant) bool { return g.Privilege == access.Ownership }))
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

// newMember is newEntry for what may be transient or temporary. Whatever a transient container holds is transient.
func (x *execution) newMember(o access.Object, lifetime dialect.Lifetime) *entry {
	e := x.newEntry(o)
	e.lifetime, e.creator = lifetime, x.role
	if schema := x.catalog.get(access.Schema(o.Database, o.Schema)); schema != nil {
		e.lifetime, e.schemaID = cmp.Or(lifetime, schema.lifetime), schema.id
	} else if database := x.catalog.get(access.Database(o.Database)); database != nil {
		e.lifetime = cmp.Or(lifetime, database.lifetime)
	}
	return e
}

// create makes an object that is only a name and properties.
func (x *execution) create(s *dialect.Create) (*result.Result, error) {
	o, err := x.locateNew(s.Object, s.Lifetime)
	if err != nil {
		return nil, err
	}
	if o.Kind == access.KindRole || o.Kind == access.KindUser {
		return x.createPrincipal(s, o)
	}
	e := x.newMember(o, s.Lifetime)
	if err := e.setProperties(s.Properties); err != nil {
		return nil, err
	}
	answer, err := x.publish(s.Creation, e, false)
	if x.catalog.get(o) != e {
		return answer, err
	}
	if o.Kind == access.KindDatabase {
		x.own(access.Schema(o.Name, publicSchema), x.role)
		x.catalog.put(x.newMember(access.Schema(o.Name, publicSchema), s.Lifetime))
		x.catalog.put(x.newEntry(access.Schema(o.Name, informationSchema)))
	}
	x.makeCurrent(o)
	return answer, nil
}

func (e *entry) setProperties(properties []dialect.Property) error {
	if e.Kind == access.KindIntegration {
		return e.setIntegration(properties)
	}
	// These are accepted and change nothing here.
	inert := map[access.Kind]string{
		access.KindDatabase:  "DATA_RETENTION_TIME_IN_DAYS",
		access.KindSchema:    "DATA_RETENTION_TIME_IN_DAYS",
		access.KindStage:     "ENCRYPTION",
		access.KindWarehouse: "AUTO_SUSPEND AUTO_RESUME INITIALLY_SUSPENDED WAREHOUSE_TYPE",
	}
	for _, p := range properties {
		switch {
		case p.Name == "COMMENT":
			e.comment = p.Value
		case p.Name == "URL" && e.Kind == access.KindStage:
			e.subtype = p.Value
		case p.Name == "WAREHOUSE_SIZE" && e.Kind == access.KindWarehouse:
			e.subtype = strings.ToUpper(p.Value)
		case !slices.Contains(strings.Fields(inert[e.Kind]), p.Name):
			return invalidProperty(p.Name, e.Kind)
		}
	}
	return nil
}

func (x *execution) createView(s *dialect.CreateView) (*result.Result, error) {
	o, err := x.locateNew(s.Object, s.Lifetime)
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
	declared, err = columnsFrom(r, declared)
	if err != nil {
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
