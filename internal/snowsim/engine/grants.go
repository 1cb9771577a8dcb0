//go:build cgo

package engine

import (
	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

// securable returns an object that exists, and that the role can see or may manage the grants on.
func (x *execution) securable(named dialect.Object) (access.Object, error) {
	if x.holds(x.role, access.ManageGrants, access.Account()) {
		manager := *x
		manager.role = access.AccountAdmin
		x = &manager
	}
	switch named.Kind {
	case dialect.AccountKind:
		return access.Account(), nil
	case dialect.TaskKind, dialect.AlertKind:
		task, err := x.findScheduled(named)
		return taskObject(task.Name), err
	}
	e, err := x.find(named)
	if err != nil {
		return access.Object{}, err
	}
	if e.lifetime == dialect.Temporary {
		return access.Object{}, unsupported("grants on a temporary table")
	}
	return e.Object, nil
}

func (x *execution) grant(s *dialect.Grant) (*result.Result, error) {
	on, err := x.securable(s.On)
	if err != nil {
		return nil, err
	}
	if s.Inherited {
		return done(x.grantInherited(s, on))
	}
	if s.Future != "" {
		return done(x.grantFuture(s, on))
	}
	objects := []access.Object{on}
	if s.All != "" {
		objects = x.contents(on, access.Kind(s.All))
	}
	for _, o := range objects {
		for _, p := range privilegesOf(s, o.Kind) {
			if err := x.grantOne(s, p, o); err != nil {
				return nil, err
			}
		}
	}
	return done(nil)
}

func privilegesOf(s *dialect.Grant, kind access.Kind) []access.Privilege {
	var privileges []access.Privilege
	for _, p := range s.Privileges {
		if p == "ALL" {
			return access.Privileges(kind)
		}
		privileges = append(privileges, access.Privilege(p))
	}
	return privileges
}

func (a *Account) contents(schema access.Object, kind access.Kind) []access.Object {
	var objects []access.Object
	for _, e := range a.catalog.list(schema, kind) {
		objects = append(objects, e.Object)
	}
	for _, task := range a.scheduler.List() {
		if o := taskObject(task.Name); kind == o.Kind && inside(o, schema) {
			objects = append(objects, o)
		}
	}
	return objects
}

func (x *execution) grantOne(s *dialect.Grant, p access.Privilege, on access.Object) error {
	if on.Kind == access.KindStage {
		if applies, err := x.checkStageGrant(s, p, on); !applies {
			return err
		}
	}
	by, err := x.access.Grantor(x.role, p, on)
	if err != nil {
		return err
	}
	g := access.Grant{Privilege: p, On: on, To: access.Role(s.Role), By: by, GrantOption: s.GrantOption}
	switch {
	case s.Revoke:
		return x.access.Revoke(g)
	case p != access.Ownership:
		return x.access.Grant(g)
	}
	current := map[string]access.CurrentGrants{"COPY": access.CopyCurrent,
		"REVOKE": access.RevokeCurrent}[s.CurrentGrants]
	isScheduled := on.Kind == access.KindTask || on.Kind == access.KindAlert
	// only ON ALL suspends them
	if task, _ := x.scheduler.Get(taskName(on)); isScheduled && task.Started && s.All == "" {
		return tasks.NotSuspended(task.Name)
	}
	if err := x.access.Transfer(on, s.Role, current); err != nil || !isScheduled {
		return err
	}
	_, err = x.scheduler.SetOwner(tasks.Target{Name: taskName(on)}, s.Role)
	return err
}

func (x *execution) grantFuture(s *dialect.Grant, schema access.Object) error {
	if !x.holds(x.role, access.ManageGrants, access.Account()) {
		return insufficient(schema)
	}
	apply := x.access.GrantFuture
	if s.Revoke {
		apply = x.access.RevokeFuture
	}
	for _, p := range privilegesOf(s, access.Kind(s.Future)) {
		if err := apply(access.FutureGrant{Privilege: p, Kind: access.Kind(s.Future), In: schema,
			To: access.Role(s.Role)}); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) grantInherited(s *dialect.Grant, container access.Object) error {
	if x.settings.Get("FEATURE_RBAC_INHERITED_GRANTS") != "ENABLED" {
		return unsupported("inherited grants")
	}
	if !x.holds(x.role, access.ManageGrants, access.Account()) {
		return insufficient(container)
	}
	for _, p := range s.Privileges {
		g := access.InheritedGrant{Privilege: access.Privilege(p), Kind: access.Kind(s.All), In: container,
			To: access.Role(s.Role)}
		if err := x.access.SetInherited(g, x.role, !s.Revoke); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) grantRole(s *dialect.GrantRole) (*result.Result, error) {
	role, to := access.Role(s.Role.Last()), s.To.Name.Last()
	if s.DatabaseRole {
		role = access.DatabaseRole(either(len(s.Role) > 1, s.Role[0], x.database), role.Name)
	}
	by, err := x.access.Grantor(x.role, access.Usage, role)
	g := access.Grant{Privilege: access.Usage, On: role, To: access.Role(to), By: by}
	switch toUser := s.To.Kind == dialect.UserKind; {
	case err != nil:
		return nil, err
	case toUser && s.DatabaseRole:
		return nil, unsupported("a database role granted to a user")
	case toUser && s.Revoke:
		return done(x.access.RevokeFromUser(role.Name, to))
	case toUser:
		return done(x.access.GrantToUser(role.Name, to, by))
	case s.Revoke:
		return done(x.access.Revoke(g))
	}
	return done(x.access.Grant(g))
}

func (x *execution) showGrants(s *dialect.ShowGrants) (*result.Result, error) {
	if !s.To {
		o, err := x.securable(s.Object)
		if err != nil {
			return nil, err
		}
		return x.access.ShowGrantsOn(o), nil
	}
	o := access.Object{Kind: access.Kind(s.Kind), Name: s.Name.Last()}
	own := o == access.UserObject(x.user) || o.Kind == access.KindRole && x.access.Inherits(x.role, o)
	switch {
	case !own && !x.sees(x.role, o) && !x.holds(x.role, access.ManageGrants, access.Account()):
		return nil, notFound(o)
	case o.Kind == access.KindUser:
		return x.access.ShowGrantsToUser(o.Name)
	}
	return x.access.ShowGrantsTo(o)
}
