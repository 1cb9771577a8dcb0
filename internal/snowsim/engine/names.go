//go:build cgo

package engine

import (
	"slices"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// qualify completes a name from the session's database and schema.
func (x *execution) qualify(o dialect.Object) (access.Object, error) {
	var containers []string
	switch o.Kind {
	case dialect.AccountKind:
		return access.Account(), nil
	case dialect.SchemaKind:
		containers = []string{x.database}
	case dialect.TableKind, dialect.ViewKind, dialect.AlertKind, dialect.StageKind, dialect.TaskKind:
		containers = []string{x.database, x.schema}
	}
	full := slices.Concat(containers[:len(containers)+1-len(o.Name)], o.Name)
	if i := slices.Index(full[:len(containers)], ""); i >= 0 {
		return access.Object{},
			result.Errorf(90105+i, "22000", "Cannot perform this statement. This session does not have a "+
				"current %s. Call 'USE %s', or use a qualified name.", []string{"database", "schema"}[i],
				[]string{"DATABASE", "SCHEMA"}[i])
	}
	copy(containers, full)
	containers = append(containers, "", "")
	return access.Object{Kind: access.Kind(o.Kind), Database: containers[0], Schema: containers[1],
		Name: o.Name.Last()}, nil
}

// locate is qualify for an object whose database and schema the role must be able to use. The object need not exist.
func (x *execution) locate(named dialect.Object) (access.Object, error) {
	o, err := x.qualify(named)
	switch {
	case err != nil:
		return o, err
	case o.Database != "" && !x.mayUse(x.role, access.Database(o.Database)):
		if o.Database == sharedDatabase && o.Schema != "" { // every role can see this database, if nothing in it
			return o, notFound(access.Schema(o.Database, o.Schema))
		}
		return o, notFound(access.Database(o.Database))
	case !x.mayEnter(x.role, o):
		return o, notFound(access.Schema(o.Database, o.Schema))
	}
	return o, nil
}

// find returns an entry that the role can see. A table may turn out to be a view, and a view a table.
func (x *execution) find(named dialect.Object) (*entry, error) {
	o, err := x.locate(named)
	if err != nil {
		return nil, err
	}
	e := x.lookUp(o)
	if e == nil || !x.seesEntry(e) {
		return nil, notFound(o)
	}
	return e, nil
}

// findWith is find for a statement that needs privileges on an object of the kind that it names.
func (x *execution) findWith(named dialect.Object, privileges ...access.Privilege) (*entry, error) {
	e, err := x.find(named)
	if err != nil {
		return nil, err
	}
	if kind := access.Kind(named.Kind); e.Kind != kind && (kind != access.KindTable || e.rows == nil) {
		return nil, wrongKind(e.Kind, kind)
	}
	if slices.ContainsFunc(privileges, func(p access.Privilege) bool { return !x.holdsOn(e, p) }) {
		return nil, insufficient(e.Object)
	}
	return e, nil
}

// findTarget is findWith, but returns nil and no error when IF EXISTS applies.
func (x *execution) findTarget(t dialect.Target, privileges ...access.Privilege) (*entry, error) {
	e, err := x.findWith(t.Object, privileges...)
	if err == nil {
		return e, nil
	}
	if o, _ := x.qualify(t.Object); t.IfExists && isMissing(err, o) {
		return nil, nil
	}
	return nil, err
}

func (x *execution) require(o access.Object, privileges ...access.Privilege) error {
	for _, p := range privileges {
		if !x.holds(x.role, p, o) {
			return insufficient(o)
		}
	}
	return nil
}

// locateNew is locate for an object that the role must be allowed to create. A temporary table takes no privilege.
func (x *execution) locateNew(named dialect.Object, lifetime dialect.Lifetime) (access.Object, error) {
	o, err := x.locate(named)
	if err != nil {
		return o, err
	}
	container := access.Account()
	switch {
	case o.Schema == informationSchema, lifetime == dialect.Temporary && o.Database == sharedDatabase:
		return o, insufficient(access.Schema(o.Database, o.Schema))
	case lifetime == dialect.Temporary:
		return o, nil
	case o.Schema != "":
		container = access.Schema(o.Database, o.Schema)
	case o.Database != "":
		container = access.Database(o.Database)
	}
	return o, x.require(container, access.Privilege("CREATE "+o.Kind))
}

func tableNamed(name dialect.Name) dialect.Object {
	return dialect.Object{Kind: dialect.TableKind, Name: name}
}
