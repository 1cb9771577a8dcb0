package access

import (
	"slices"
	"time"

	"histmig/internal/snowsim/result"
)

// Grant gives a role one privilege on one object.
type Grant struct {
	Privilege   Privilege
	On          Object
	To          Object // a Role
	By          string // the grantor; empty for what Snowflake itself granted
	GrantOption bool

	at time.Time
}

// FutureGrant gives a role one privilege on each object of a kind that is later created in a database or schema.
type FutureGrant struct {
	Privilege Privilege
	Kind      Kind
	In        Object
	To        Object // a Role
}

func (g Grant) same(other Grant) bool {
	return g.Privilege == other.Privilege && g.On == other.On && g.To == other.To
}

func (d *Directory) add(g Grant) {
	if i := slices.IndexFunc(d.grants, g.same); i >= 0 {
		d.grants[i].GrantOption = d.grants[i].GrantOption || g.GrantOption
		return
	}
	g.at = d.now()
	d.grants = append(d.grants, g)
}

// Grant records g. Repeating a grant changes nothing. Ownership moves by Transfer instead.
func (d *Directory) Grant(g Grant) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.check(g); err != nil {
		return err
	}
	if g.On.Kind == KindRole && g.On.Name == Public {
		return nil
	}
	if g.On.isRole() && d.inherited(g.On)[g.To] {
		return result.Errorf(3013, "42501",
			"SQL execution error: Granting role '%s' to role '%s' would create a cycle.", g.On, g.To)
	}
	d.add(g)
	return nil
}

// Revoke takes back g, if it was granted. What Snowflake itself granted stays.
func (d *Directory) Revoke(g Grant) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.check(g); err != nil {
		return err
	}
	d.grants = slices.DeleteFunc(d.grants, func(held Grant) bool { return held.same(g) && !held.builtIn() })
	return nil
}

func (g Grant) builtIn() bool {
	return g.By == "" && (g.To.Kind == KindDatabaseRole || isSystemRole(g.To.Name) && g.GrantOption)
}

func (d *Directory) check(g Grant) error {
	if g.On.isRole() {
		if err := d.checkRole(g.On); err != nil {
			return err
		}
	}
	if err := d.checkRole(g.To); err != nil {
		return err
	}
	return checkGrantable(g.Privilege, g.On)
}

// GrantFuture records f. It leaves existing objects alone.
func (d *Directory) GrantFuture(f FutureGrant) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkFuture(f); err != nil {
		return err
	}
	if !slices.Contains(d.futures, f) {
		d.futures = append(d.futures, f)
	}
	return nil
}

// RevokeFuture takes back f. What it has already granted stays.
func (d *Directory) RevokeFuture(f FutureGrant) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkFuture(f); err != nil {
		return err
	}
	d.futures = slices.DeleteFunc(d.futures, func(held FutureGrant) bool { return held == f })
	return nil
}

func (d *Directory) checkFuture(f FutureGrant) error {
	if err := d.checkRole(f.To); err != nil {
		return err
	}
	return checkKind(f.Privilege, f.Kind)
}

// Holds reports whether a role, or one that it inherits, has the privilege on the object or owns the object.
// It does not look at the object's containers.
func (d *Directory) Holds(role string, p Privilege, on Object) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.holds(role, p, on)
}

// HoldsAny reports whether a role, or one that it inherits, has any privilege on the object.
func (d *Directory) HoldsAny(role string, on Object) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.ContainsFunc(Privileges(on.Kind), func(p Privilege) bool { return d.holds(role, p, on) })
}

func (d *Directory) holds(role string, p Privilege, on Object) bool {
	roles := d.inherited(Role(role))
	if shared := Database(sharedDatabase); on.within(shared) && !on.isRole() {
		imported := slices.ContainsFunc(d.grants,
			func(g Grant) bool { return g.Privilege == ImportedPrivileges && roles[g.To] })
		if roles[Role(AccountAdmin)] || p == Usage && on == shared || imported && (p == Usage || p == Select) {
			return true
		}
		if on.Kind == KindTable {
			on.Kind = KindView
		}
	}
	if slices.ContainsFunc(d.inheritable, func(g datedInheritedGrant) bool { return roles[g.To] && g.gives(p, on) }) {
		return true
	}
	return slices.ContainsFunc(d.grants, func(g Grant) bool {
		return g.On == on && (g.Privilege == p || g.Privilege == Ownership) && roles[g.To]
	})
}

// Grantor returns the role to record in Grant.By when role grants or revokes p on an object, or error 003001.
func (d *Directory) Grantor(role string, p Privilege, on Object) (string, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	roles := d.inherited(Role(role))
	for _, g := range d.grants {
		if g.On == on && roles[g.To] && (g.Privilege == Ownership || g.Privilege == p && g.GrantOption) {
			return g.To.Name, nil
		}
	}
	if !d.holds(role, ManageGrants, Account()) {
		return "", insufficient(on)
	}
	if owner := d.owner(on); owner != "" {
		return owner, nil
	}
	return role, nil
}
