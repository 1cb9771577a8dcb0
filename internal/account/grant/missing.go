package grant

import (
	"context"
	"slices"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// mostRoles bounds the walk of a role hierarchy. Past it, nothing is called missing.
const mostRoles = 50

// Missing returns the needs that neither the role nor any role below it has. It counts no secondary role, since a
// task runs without them. Where it cannot see the whole hierarchy it returns none, and Snowflake has the last word.
func Missing(ctx context.Context, s snowflake.Reader, role sqltext.Ident, needs []Privilege) []Privilege {
	missing := slices.Clone(needs)
	grantees := []string{"ROLE " + role.String(), "ROLE PUBLIC"}
	for i := 0; i < len(grantees) && len(missing) > 0; i++ {
		if i == mostRoles || slices.Contains(grantees, "ROLE ACCOUNTADMIN") {
			return nil
		}
		err := s.Show(ctx, "SHOW GRANTS TO "+grantees[i], func(r snowflake.Record) error {
			held := shown(r.Text("privilege"), r.Text("granted_on"), r.Text("name"))
			if r.Text("name") == "" {
				inherited := held.mayPassOn(r.Text("inherited_from_database"), r.Text("inherited_from_schema"))
				missing = slices.DeleteFunc(missing, inherited)
				return nil
			}
			missing = slices.DeleteFunc(missing, held.covers)
			if below := held.grantee(); below != "" && !slices.Contains(grantees, below) {
				grantees = append(grantees, below)
			}
			return nil
		})
		if err != nil {
			return nil
		}
	}
	return missing
}

func shown(privilege, on, name string) Privilege {
	p := Privilege{Privilege: privilege, On: strings.ReplaceAll(on, " ", "_")}
	if p.On == "ACCOUNT" {
		return p
	}
	// A name is shown as SQL, with quotes where it needs them.
	switch path, err := sqltext.ParsePath(name); {
	case err != nil:
		p.Name = sqltext.Ident(name).String()
	case p.On == databaseRole && len(path) == 1: // Snowflake's own are documented without their database
		p.Name = "SNOWFLAKE." + path[0].String()
	default:
		p.Name = sqltext.JoinIdents(path, ".")
	}
	return p
}

func (p Privilege) covers(need Privilege) bool {
	if need.On == databaseRole && (p.On == "DATABASE" || p.On == "APPLICATION") && p.Name == "SNOWFLAKE" {
		return true // IMPORTED PRIVILEGES, which shows as USAGE
	}
	owns := p.Privilege == "OWNERSHIP" && p.On != databaseRole
	return p.On == need.On && strings.EqualFold(p.Name, need.Name) && (p.Privilege == need.Privilege || owns)
}

// mayPassOn returns a test of what an inherited grant may give. Its row names no object, only a container, which the
// grant also lets the role into.
func (p Privilege) mayPassOn(database, schema string) func(need Privilege) bool {
	container := slices.DeleteFunc([]string{database, schema}, func(name string) bool { return name == "" })
	return func(need Privilege) bool {
		path, _ := sqltext.ParsePath(need.Name) // the account has none
		if len(path) < len(container) || !slices.EqualFunc(path[:len(container)], container, isShownAs) {
			return false
		}
		if len(container) > 0 && len(path) == len(container) && need.Privilege == "USAGE" {
			return need.On == "DATABASE" || need.On == "SCHEMA"
		}
		return p.On == need.On && p.Privilege == need.Privilege
	}
}

// isShownAs allows a name with or without its quotes: Snowflake does not say which it shows for a container.
func isShownAs(name sqltext.Ident, shown string) bool {
	return shown == string(name) || shown == name.String()
}

// grantee returns the role that the privilege is the grant of, as SHOW GRANTS TO takes it.
func (p Privilege) grantee() string {
	switch {
	case p.Privilege != "USAGE":
	case p.On == "ROLE":
		return "ROLE " + p.Name
	case p.On == databaseRole && !strings.HasPrefix(p.Name, "SNOWFLAKE."):
		return "DATABASE ROLE " + p.Name
	}
	return ""
}
