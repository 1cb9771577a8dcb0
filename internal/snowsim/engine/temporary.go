//go:build cgo

package engine

import (
	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// temporary returns the session's temporary table of that name, or nil.
func (x *execution) temporary(o access.Object) *entry {
	e, schema := x.session.temporaries.get(o), x.catalog.get(access.Schema(o.Database, o.Schema))
	if e == nil || schema == nil || schema.id != e.schemaID {
		return nil
	}
	return e
}

// lookUp returns what a name means in this session, where a temporary table hides any other.
func (x *execution) lookUp(o access.Object) *entry {
	if e := x.temporary(o); e != nil {
		return e
	}
	return x.catalog.get(o)
}

func (x *execution) catalogOf(lifetime dialect.Lifetime) *catalog {
	if lifetime == dialect.Temporary {
		return &x.session.temporaries
	}
	return &x.catalog
}

// holdsOn is holds for an entry, which may be a temporary table.
func (x *execution) holdsOn(e *entry, p access.Privilege) bool {
	if e.lifetime == dialect.Temporary {
		return x.seesEntry(e)
	}
	return x.holds(x.role, p, e.Object)
}

// seesEntry is sees for an entry, which may be a temporary table.
func (x *execution) seesEntry(e *entry) bool {
	if e.lifetime == dialect.Temporary {
		return x.temporary(e.Object) == e && (x.isAdmin(x.role) || x.access.Inherits(x.role, access.Role(e.creator)))
	}
	return x.sees(x.role, e.Object)
}

// publishTemporary is publish for a temporary table.
func (x *execution) publishTemporary(e *entry) *result.Result {
	if old := x.session.temporaries.get(e.Object); old != nil {
		x.session.discardTemporary(old)
	}
	x.session.temporaries.put(e)
	return created(e.Object)
}

// discardTemporary drops a temporary table for good. The caller holds defining.
func (s *Session) discardTemporary(e *entry) {
	s.temporaries.remove(e.Object)
	s.account.dropped = append(s.account.dropped, droppedTable{entry: e})
}
