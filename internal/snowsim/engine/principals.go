//go:build cgo

package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// exists reports whether a role or a user exists.
func (a *Account) exists(o access.Object) bool {
	if o.Kind == access.KindRole {
		return a.access.HasRole(o.Name)
	}
	_, found := a.access.User(o.Name)
	return found
}

func (x *execution) createPrincipal(s *dialect.Create, o access.Object) (*result.Result, error) {
	switch {
	case s.OrReplace:
		return nil, unsupported("CREATE OR REPLACE " + string(o.Kind))
	case s.IfNotExists && x.exists(o):
		return alreadyThere(o), nil
	case o.Kind == access.KindRole:
		if err := (&entry{Object: o}).setProperties(s.Properties); err != nil {
			return nil, err
		}
		return created(o), x.access.CreateRole(o.Name, x.role)
	}
	user := access.User{Name: o.Name}
	if err := x.setUserProperties(&user, s.Properties); err != nil {
		return nil, err
	}
	return created(o), x.access.CreateUser(user, x.role)
}

func (x *execution) setUserProperties(u *access.User, properties []dialect.Property) (err error) {
	for _, p := range properties {
		name := p.Value
		if p.Kind == dialect.StringProperty {
			name = storedName(p.Value, parseOptions(x.settings))
		}
		switch p.Name {
		case "COMMENT":
		case "PASSWORD":
			u.Password = p.Value
		case "DEFAULT_ROLE":
			u.DefaultRole = name
		case "DEFAULT_WAREHOUSE":
			u.DefaultWarehouse = name
		case "DEFAULT_SECONDARY_ROLES":
			if p.Kind != dialect.ListProperty || len(p.List) > 0 {
				err = unsupported("a secondary role")
			}
		case "DISABLED":
			u.Disabled = name == "TRUE"
		case "TYPE":
			u.Type = access.UserType(name)
			if name != "" && u.Type != access.Person && u.Type != access.Service {
				err = params.InvalidValue(p.Name, p.Value)
			}
		case "RSA_PUBLIC_KEY":
			u.PublicKey = nil
			if p.Value != "" {
				u.PublicKey, err = access.ParsePublicKey(p.Value)
			}
		case "WORKLOAD_IDENTITY":
			u.Workload, u.Audiences, err = workload(p.List)
		default:
			err = invalidProperty(p.Name, access.KindUser)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func workload(properties []dialect.Property) (w access.Workload, audiences []string, err error) {
	for _, p := range properties {
		switch p.Name {
		case "ISSUER":
			w.Issuer = p.Value
		case "SUBJECT":
			w.Subject = p.Value
		case "OIDC_AUDIENCE_LIST":
			for _, audience := range p.List {
				audiences = append(audiences, audience.Value)
			}
		case "TYPE":
			if !strings.EqualFold(p.Value, "OIDC") {
				return w, nil, unsupported("WORKLOAD_IDENTITY of TYPE " + p.Value)
			}
		default:
			return w, nil, invalidProperty(p.Name, "WORKLOAD_IDENTITY")
		}
	}
	if properties != nil && (w.Issuer == "" || w.Subject == "") {
		return w, nil, compileError(2029, "42601", "Missing option(s): ISSUER, SUBJECT")
	}
	return w, audiences, nil
}

// ownedPrincipal returns a role or a user that the role owns, and false when IF EXISTS applies or with an error.
func (x *execution) ownedPrincipal(t dialect.Target) (access.Object, bool, error) {
	o := access.Object{Kind: access.Kind(t.Kind), Name: t.Name.Last()}
	switch {
	case x.exists(o):
		err := x.require(o, access.Ownership)
		return o, err == nil, err
	case t.IfExists:
		return o, false, nil
	}
	return o, false, notFound(o)
}

func (x *execution) alterUser(s *dialect.Alter) (*result.Result, error) {
	o, ok, err := x.ownedPrincipal(s.Target)
	if !ok {
		return done(err)
	}
	user, _ := x.access.User(o.Name)
	if err := x.setUserProperties(&user, changedProperties(s)); err != nil {
		return nil, err
	}
	return done(x.access.AlterUser(o.Name, func(u *access.User) { *u = user }))
}

func (x *execution) dropPrincipal(t dialect.Target) (*result.Result, error) {
	o, ok, err := x.ownedPrincipal(t)
	switch {
	case !ok:
		return alreadyDropped(t.Name), err
	case o.Kind == access.KindRole:
		err = x.access.DropRole(o.Name, x.role)
	default:
		err = x.access.DropUser(o.Name)
	}
	return status("%s successfully dropped.", o.Name), err
}

func (x *execution) addToken(s *dialect.AddToken) (*result.Result, error) {
	o, ok, err := x.ownedPrincipal(s.Target)
	if !ok && (o.Name != x.user || !x.exists(o)) {
		return done(err)
	}
	days := 15
	for _, p := range s.Properties {
		switch p.Name {
		case "COMMENT", "ROLE_RESTRICTION", "MINS_TO_BYPASS_NETWORK_POLICY_REQUIREMENT":
		case "DAYS_TO_EXPIRY":
			days, err = strconv.Atoi(p.Value)
			if err != nil || days < 1 || days > 365 {
				return nil, params.InvalidValue(p.Name, p.Value)
			}
		default:
			return nil, invalidProperty(p.Name, "PROGRAMMATIC ACCESS TOKEN")
		}
	}
	secret, err := x.access.IssueToken(o.Name, access.ProgrammaticToken, time.Duration(days)*24*time.Hour)
	return &result.Result{
		Kind: result.Select, Columns: resultColumns(textColumns("token_name", "token_secret")),
		Rows: [][]result.Value{{result.String(s.Token), result.String(secret)}},
	}, err
}

func (x *execution) showRoles(s *dialect.Show) *result.Result {
	inherits := func(role string) bool { return x.access.Inherits(x.role, access.Role(role)) }
	roles := slices.DeleteFunc(x.access.Roles(), func(role string) bool {
		return !inherits(role) && !x.sees(x.role, access.Role(role)) &&
			!x.holds(x.role, access.ManageGrants, access.Account())
	})
	user, _ := x.access.User(x.user)
	name := func(role string) string { return role }
	return listing[string]{
		text("name", name),
		text("is_default", func(role string) string { return either(role == user.DefaultRole, "Y", "N") }),
		text("is_current", func(role string) string { return either(role == x.role, "Y", "N") }),
		text("is_inherited", func(role string) string { return either(role != x.role && inherits(role), "Y", "N") }),
		text("owner", func(role string) string { return x.access.Owner(access.Role(role)) }),
	}.show(chosen(s, roles, name))
}
