package access

import (
	"slices"

	"histmig/internal/snowsim/result"
)

// Created records the owner of a new object and applies future grants to it. An object that it replaces is forgotten.
func (d *Directory) Created(o Object, owner string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.forget(o)
	d.own(o, owner)
	for _, f := range d.futuresFor(o) {
		d.add(Grant{Privilege: f.Privilege, On: o, To: f.To, By: owner})
	}
}

func (d *Directory) own(o Object, owner string) {
	if owner != "" {
		d.add(Grant{Privilege: Ownership, On: o, To: Role(owner), By: owner, GrantOption: true})
	}
}

// futuresFor follows Snowflake: a schema's future grants on a kind hide its database's, whoever they are to.
func (d *Directory) futuresFor(o Object) []FutureGrant {
	for _, in := range []Object{Schema(o.Database, o.Schema), Database(o.Database)} {
		found := slices.DeleteFunc(slices.Clone(d.futures),
			func(f FutureGrant) bool { return f.In != in || f.Kind != o.Kind })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// Owner returns the role that owns an object, or "" for none.
func (d *Directory) Owner(o Object) string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.owner(o)
}

func (d *Directory) owner(o Object) string {
	for _, g := range d.grants {
		if g.On == o && g.Privilege == Ownership {
			return g.To.Name
		}
	}
	return ""
}

// CurrentGrants says what GRANT OWNERSHIP does with the other grants on its object.
type CurrentGrants int

// The choices of GRANT OWNERSHIP: neither clause, COPY CURRENT GRANTS, and REVOKE CURRENT GRANTS.
const (
	RefuseCurrent CurrentGrants = iota
	CopyCurrent
	RevokeCurrent
)

// Transfer gives an object to another role.
func (d *Directory) Transfer(o Object, to string, current CurrentGrants) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkRole(Role(to)); err != nil {
		return err
	}
	dependent := func(g Grant) bool { return g.On == o && g.Privilege != Ownership }
	if i := slices.IndexFunc(d.grants, dependent); i >= 0 && current == RefuseCurrent && !o.isRole() {
		return result.Errorf(3036, "23001",
			"SQL execution error: Dependent grant of privilege '%s' on securable '%s' to "+
				"role '%s' exists.  It must be revoked first.  More than one dependent grant may exist: use 'SHOW GRANTS' "+
				"command to view them.  To revoke all dependent grants while transferring object ownership, use convenience "+
				"command 'GRANT OWNERSHIP ON <target_objects> TO <target_role> REVOKE CURRENT GRANTS'.",
			d.grants[i].Privilege, o, d.grants[i].To)
	}
	d.grants = slices.DeleteFunc(d.grants, func(g Grant) bool {
		return g.On == o && (g.Privilege == Ownership || current == RevokeCurrent)
	})
	for i, g := range d.grants {
		if g.On == o {
			d.grants[i].By = to
		}
	}
	d.own(o, to)
	return nil
}

// Forget removes every grant on a dropped object and on what it contained, and returns them for Restore.
func (d *Directory) Forget(o Object) []Grant {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.forget(o)
}

func (d *Directory) forget(o Object) (gone []Grant) {
	d.grants = slices.DeleteFunc(d.grants, func(g Grant) bool {
		if g.On.within(o) {
			gone = append(gone, g)
		}
		return g.On.within(o)
	})
	d.futures = slices.DeleteFunc(d.futures, func(f FutureGrant) bool { return f.In.within(o) })
	d.inheritable = slices.DeleteFunc(d.inheritable, func(g datedInheritedGrant) bool { return g.In.within(o) })
	return gone
}

// Restore puts back what Forget returned, for UNDROP. Grants to roles that have since been dropped are left out.
func (d *Directory) Restore(grants []Grant) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, g := range grants {
		if d.checkRole(g.To) == nil {
			d.add(g)
		}
	}
}

// CopyGrants repeats on one object the grants on another, except ownership, as COPY GRANTS does.
func (d *Directory) CopyGrants(from, to Object) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, g := range d.grants {
		if g.On == from && g.Privilege != Ownership {
			g.On = to
			d.add(g)
		}
	}
}

// Rename makes the grants on an object, and on what it contains, follow it to its new name.
func (d *Directory) Rename(from, to Object) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, g := range d.grants {
		d.grants[i].On = g.On.moved(from, to)
	}
	for i, f := range d.futures {
		d.futures[i].In = f.In.moved(from, to)
	}
}
