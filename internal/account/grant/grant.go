// Package grant knows the privileges that histmig needs: it writes the script that gives them, and finds the missing.
package grant

import (
	"fmt"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// Privilege is one thing to grant, in the terms of SHOW GRANTS. Name is SQL, and empty for the account.
type Privilege struct{ Privilege, On, Name string }

const databaseRole = "DATABASE_ROLE"

// To returns the statement that grants the privilege to a role.
func (p Privilege) To(role sqltext.Ident) string {
	switch p.On {
	case databaseRole:
		return fmt.Sprintf("GRANT DATABASE ROLE %s TO ROLE %s;", p.Name, role)
	case "ACCOUNT":
		return fmt.Sprintf("GRANT %s ON ACCOUNT TO ROLE %s;", p.Privilege, role)
	}
	return fmt.Sprintf("GRANT %s ON %s %s TO ROLE %s;", p.Privilege, p.On, p.Name, role)
}

// OpensViews reports whether the privilege is one of SNOWFLAKE's viewer roles.
func (p Privilege) OpensViews() bool { return p.On == databaseRole }

// Warehouse returns the privilege to use a warehouse.
func Warehouse(name sqltext.Ident) Privilege { return Privilege{"USAGE", "WAREHOUSE", name.String()} }

// Source returns the privilege that opens an archive's view. It fails for a view of Snowflake's whose role is not
// known.
func Source(a migration.Archive) (Privilege, bool) {
	if a.Source.Schema.Database != sqltext.AccountUsage().Database {
		return Privilege{"SELECT", "VIEW", a.Source.String()}, true
	}
	return viewer(a.Role), a.Role != ""
}

func viewer(role sqltext.Ident) Privilege {
	return Privilege{"USAGE", databaseRole, "SNOWFLAKE." + role.String()}
}

// HandOver returns the advice for a role that may not write to archives which another role deployed. suspend holds
// the statements that stop their tasks.
func HandOver(schema sqltext.Schema, role sqltext.Ident, suspend []string) string {
	advice := fmt.Sprintf("Use the role that owns the archives. To hand them, and all else in the schema, to %s, an "+
		"administrator runs:", role)
	for _, statement := range suspend { // so that none runs while its table is another role's
		advice += "\n  " + statement + ";"
	}
	for _, kind := range []string{"TASKS", "ALERTS", "TABLES", "VIEWS"} {
		advice += fmt.Sprintf("\n  GRANT OWNERSHIP ON ALL %s IN SCHEMA %s TO ROLE %s COPY CURRENT GRANTS;",
			kind, schema, role)
	}
	return advice
}

// Install is what privileges are worked out for.
type Install struct {
	Schema    sqltext.Schema
	Warehouse sqltext.Ident // the connection's; may be empty
	Settings  settings.Settings
	Archives  []migration.Archive
}

// ToQuery returns what it takes to run a query in the schema.
func (in Install) ToQuery() []Privilege {
	needs := []Privilege{{"USAGE", "DATABASE", in.Schema.Database.String()}, {"USAGE", "SCHEMA", in.Schema.String()}}
	if in.Warehouse != "" {
		needs = append(needs, Warehouse(in.Warehouse))
	}
	return needs
}

// viewers returns the roles of SNOWFLAKE that open the archives' views. A view of the user's own may be a table, or
// granted in ways that cannot be seen from here.
func viewers(archives []migration.Archive) []Privilege {
	var needs []Privilege
	for _, archive := range archives {
		if p, known := Source(archive); known && p.OpensViews() && !slices.Contains(needs, p) {
			needs = append(needs, p)
		}
	}
	return needs
}

// ToDeploy returns what it takes to run the tasks, and to create those kinds of object: TABLE, VIEW or TASK.
func (in Install) ToDeploy(creates ...string) []Privilege {
	needs := append(in.ToQuery(), viewers(in.Archives)...)
	for _, kind := range creates {
		needs = append(needs, Privilege{"CREATE " + kind, "SCHEMA", in.Schema.String()})
	}
	needs = append(needs, Privilege{"EXECUTE TASK", "ACCOUNT", ""})
	for _, a := range in.Archives {
		chosen := in.Settings.For(a)
		compute := Warehouse(chosen.TaskWarehouse)
		if chosen.Serverless {
			compute = Privilege{"EXECUTE MANAGED TASK", "ACCOUNT", ""}
		}
		if (chosen.Serverless || chosen.TaskWarehouse != "") && !slices.Contains(needs, compute) {
			needs = append(needs, compute)
		}
	}
	if name := in.Settings.ErrorIntegration; name != "" {
		needs = append(needs, Privilege{"USAGE", "INTEGRATION", name.String()})
	}
	return needs
}

// ToNotify returns what it takes to create and run the alert, if there is to be one.
func (in Install) ToNotify() []Privilege {
	if in.Settings.Notify == "" {
		return nil
	}
	return []Privilege{
		{"CREATE ALERT", "SCHEMA", in.Schema.String()}, {"EXECUTE ALERT", "ACCOUNT", ""},
		{"EXECUTE MANAGED ALERT", "ACCOUNT", ""},
		{"USAGE", databaseRole, "SNOWFLAKE.ALERT_VIEWER"}, {"USAGE", "INTEGRATION", in.Settings.Notify.String()},
	}
}
