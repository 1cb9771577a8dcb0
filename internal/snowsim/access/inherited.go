package access

import (
	"slices"
	"time"

	"histmig/internal/snowsim/result"
)

// InheritedGrant gives a role one privilege on every object of a kind, present or future, in a container or the
// account.
type InheritedGrant FutureGrant

type datedInheritedGrant struct {
	InheritedGrant
	by string
	at time.Time
}

// SetInherited grants g, or with held false revokes it. by is the grantor.
func (d *Directory) SetInherited(g InheritedGrant, by string, held bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkFuture(FutureGrant(g)); err != nil {
		return err
	}
	d.inheritable = slices.DeleteFunc(d.inheritable,
		func(old datedInheritedGrant) bool { return old.InheritedGrant == g })
	if held {
		d.inheritable = append(d.inheritable, datedInheritedGrant{g, by, d.now()})
	}
	return nil
}

// gives reports whether the grant gives the privilege. It also lets its grantee into its own container.
func (g InheritedGrant) gives(p Privilege, on Object) bool {
	if on == g.In {
		return p == Usage
	}
	reaches := on.within(g.In) || g.In.Kind == KindAccount && !on.within(Database(sharedDatabase))
	return reaches && on.Kind == g.Kind && p == g.Privilege
}

// row is the grant's row in SHOW GRANTS TO ROLE, which names no object.
func (g datedInheritedGrant) row() []result.Value {
	var database, schema string
	switch g.In.Kind {
	case KindDatabase:
		database = g.In.Name
	case KindSchema:
		database, schema = g.In.Database, g.In.Name
	}
	return row(g.at, string(g.Privilege), string(g.Kind), "", string(g.To.Kind), g.To.String(), "false", g.by,
		"true", string(g.In.Kind), database, schema)
}
