package access

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"histmig/internal/snowsim/result"
)

// ShowGrantsTo answers SHOW GRANTS TO ROLE or TO DATABASE ROLE. It lists direct grants only: a granted role is one
// row, of USAGE on it.
func (d *Directory) ShowGrantsTo(role Object) (*result.Result, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if err := d.checkRole(role); err != nil {
		return nil, err
	}
	res := listing("privilege", "granted_on", "name", "granted_to", "grantee_name", "grant_option", "granted_by",
		"is_inherited", "inherited_from", "inherited_from_database", "inherited_from_schema")
	if role.Kind == KindRole && role.Name == Public { // as documented: one of SNOWFLAKE's roles, without its database
		res.Rows = append(res.Rows, row(d.now(), string(Usage), "DATABASE_ROLE", "ALERT_VIEWER", string(KindRole),
			Public, "false", "", "false", "", "", ""))
	}
	for _, g := range d.sorted(func(g Grant) bool { return g.To == role }) {
		res.Rows = append(res.Rows, row(g.at, append(g.cells(), g.By, "false", "", "", "")...))
	}
	for _, g := range d.inheritable {
		if g.To == role {
			res.Rows = append(res.Rows, g.row())
		}
	}
	return res, nil
}

// ShowGrantsOn answers SHOW GRANTS ON an object.
func (d *Directory) ShowGrantsOn(o Object) *result.Result {
	d.mu.RLock()
	defer d.mu.RUnlock()
	res := listing("privilege", "granted_on", "name", "granted_to", "grantee_name", "grant_option",
		"granted_by_role_type", "granted_by")
	for _, g := range d.sorted(func(g Grant) bool { return g.On == o && g.To.isRole() }) {
		roleType := string(KindRole)
		if g.By == "" {
			roleType = ""
		}
		res.Rows = append(res.Rows, row(g.at, append(g.cells(), roleType, g.By)...))
	}
	return res
}

// ShowGrantsToUser answers SHOW GRANTS TO USER. PUBLIC is not listed.
func (d *Directory) ShowGrantsToUser(name string) (*result.Result, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.users[name] == nil {
		return nil, notFound(UserObject(name))
	}
	res := listing("role", "granted_to", "grantee_name", "granted_by")
	for _, g := range d.sorted(func(g Grant) bool { return g.To == UserObject(name) }) {
		res.Rows = append(res.Rows, row(g.at, g.On.String(), string(KindUser), g.To.String(), g.By))
	}
	return res, nil
}

func (d *Directory) sorted(keep func(Grant) bool) []Grant {
	grants := slices.DeleteFunc(slices.Clone(d.grants), func(g Grant) bool { return !keep(g) })
	slices.SortFunc(grants, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.On.Kind, b.On.Kind), cmp.Compare(a.On.String(), b.On.String()),
			cmp.Compare(a.Privilege, b.Privilege), cmp.Compare(a.To.Name, b.To.Name))
	})
	return grants
}

func (g Grant) cells() []string {
	// Snowflake lists IMPORTED PRIVILEGES as USAGE on the database.
	if g.Privilege == ImportedPrivileges {
		g.Privilege = Usage
	}
	return []string{
		string(g.Privilege), string(g.On.Kind), g.On.String(), string(g.To.Kind), g.To.String(),
		strconv.FormatBool(g.GrantOption),
	}
}

func listing(names ...string) *result.Result {
	columns := []result.Column{{Name: "created_on", Type: result.TimestampLTZ, Scale: 3}}
	for _, name := range names {
		columns = append(columns, result.Column{Name: name, Type: result.Text, Length: 16777216})
	}
	return &result.Result{Kind: result.Show, Columns: columns}
}

func row(created time.Time, cells ...string) []result.Value {
	values := []result.Value{{Time: created.Truncate(time.Millisecond)}}
	for _, cell := range cells {
		values = append(values, result.Value{Text: cell})
	}
	return values
}
