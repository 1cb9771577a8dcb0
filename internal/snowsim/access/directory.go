// Package access keeps an account's users, roles and grants, and answers who may do what.
//
// Names are as stored: upper case unless they were quoted. Errors are *result.Error. The directory knows of users
// and roles, but not which other objects exist, and its writers do not check their caller. So a catalog:
//
//   - calls Created for each new object, which records its owner and applies future grants; and Forget, Restore
//     and Rename as it drops, undrops and renames;
//   - asks Holds before it acts, once for each level: USAGE on the database, USAGE on the schema, then the
//     privilege on the object. HoldsAny says whether a role can see an object at all;
//   - serves GRANT and REVOKE by checking that the object exists, asking Grantor, then calling Grant or Revoke. To
//     grant a role or a database role to a role is to grant Usage on it. GRANT ALL is Privileges(kind), and ON ALL
//     TABLES is a loop over the catalog. GrantFuture, Transfer and GrantToUser serve the other forms;
//   - opens a session with User, for the defaults, and MayUse;
//   - serves SHOW GRANTS with ShowGrantsTo, ShowGrantsOn and ShowGrantsToUser.
//
// The SNOWFLAKE database needs no set-up: its database roles and IMPORTED PRIVILEGES already give what Snowflake
// documents, and ACCOUNTADMIN holds every privilege in it. Elsewhere Holds reports only what ACCOUNTADMIN is granted
// or inherits, but the engine does not ask: unlike Snowflake, it lets that role do everything.
package access

import (
	"sync"
	"time"

	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/sample"
)

// AccountName is the name of an account that was given no other.
const AccountName = "SNOWSIM"

// The roles that every account has.
const (
	AccountAdmin  = "ACCOUNTADMIN"
	SecurityAdmin = "SECURITYADMIN"
	UserAdmin     = "USERADMIN"
	SysAdmin      = "SYSADMIN"
	Public        = "PUBLIC"
)

const sharedDatabase = "SNOWFLAKE"

// Directory is one account's users, roles and grants. It is safe for concurrent use.
type Directory struct {
	// Account is the name that clients sign in to, in upper case. Set it before the directory is shared.
	Account string

	now func() time.Time

	mu      sync.RWMutex
	users   map[string]*user
	roles   map[Object]bool // account roles and database roles
	grants  []Grant
	futures []FutureGrant

	inheritable []datedInheritedGrant
}

// New returns a directory with the system roles and no users. now dates grants and expires tokens.
func New(now func() time.Time) *Directory {
	d := &Directory{Account: AccountName, now: now, users: map[string]*user{}, roles: map[Object]bool{}}
	d.addSystemRoles()
	d.addDatabaseRoles()
	return d
}

func (d *Directory) addSystemRoles() {
	for _, role := range []struct {
		name, parent string
		privileges   []Privilege
	}{
		{AccountAdmin, "", []Privilege{
			CreateIntegration, ExecuteTask, ExecuteManagedTask, ExecuteAlert, MonitorExecution, MonitorUsage,
		}},
		{SecurityAdmin, AccountAdmin, []Privilege{ManageGrants}},
		{UserAdmin, SecurityAdmin, []Privilege{CreateRole, CreateUser}},
		{SysAdmin, AccountAdmin, []Privilege{CreateDatabase, CreateWarehouse}},
		{Public, "", nil},
	} {
		d.roles[Role(role.name)] = true
		if role.parent != "" {
			d.add(Grant{Privilege: Usage, On: Role(role.name), To: Role(role.parent), GrantOption: true})
		}
		for _, p := range role.privileges {
			d.add(Grant{Privilege: p, On: Account(), To: Role(role.name), GrantOption: true})
		}
	}
}

func (d *Directory) addDatabaseRoles() {
	// The account starts without these views. A test may create them.
	opens := map[string][]sample.View{
		"ALERT_VIEWER":  nil,
		"OBJECT_VIEWER": {"COLUMNS", "DATABASES", "SCHEMATA", "TABLES", "VIEWS"},
		"USAGE_VIEWER":  {"LOAD_HISTORY", "WAREHOUSE_EVENTS_HISTORY"},
	}
	for _, view := range sample.Views() {
		for _, role := range view.Facts().Roles {
			opens[role] = append(opens[role], view)
		}
	}
	for role, views := range opens {
		to := DatabaseRole(sharedDatabase, role)
		d.roles[to] = true
		if views != nil {
			d.add(Grant{Privilege: Usage, On: Schema(sharedDatabase, "ACCOUNT_USAGE"), To: to})
		}
		for _, view := range views {
			d.add(Grant{Privilege: Select, On: View(sharedDatabase, "ACCOUNT_USAGE", string(view)), To: to})
		}
	}
}

func notFound(o Object) error {
	kind := "Role"
	switch o.Kind {
	case KindUser:
		kind = "User"
	case KindDatabaseRole:
		kind = "Database role"
	}
	return result.Errorf(2003, "02000", "SQL compilation error:\n%s '%s' does not exist or not authorized.", kind, o)
}

func alreadyExists(o Object) error {
	return result.Errorf(2002, "42710", "SQL compilation error:\nObject '%s' already exists.", o)
}
