package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// grantsOn returns the statements that would give the object to the grants that from has, ownership aside.
func grantsOn(ctx context.Context, s *snowflake.Session, objectKind string, from, to sqltext.Object) ([]string, error) {
	var statements []string
	err := s.Show(ctx, fmt.Sprintf("SHOW GRANTS ON %s %s", objectKind, from), func(r snowflake.Record) error {
		if r.Text("privilege") == "OWNERSHIP" {
			return nil
		}
		statement := fmt.Sprintf("GRANT %s ON %s %s TO %s", r.Text("privilege"), objectKind, to, grantee(r.Text("granted_to"), r.Text("grantee_name"), from.Schema.Database))
		if strings.EqualFold(r.Text("grant_option"), "true") {
			statement += " WITH GRANT OPTION"
		}
		statements = append(statements, statement+";")
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the grants on %s: %w", from, err)
	}
	return statements, nil
}

// grantee turns what SHOW GRANTS says into SQL. A name is shown as it is stored, unless it is quoted or qualified.
func grantee(granteeKind, shown string, database sqltext.Ident) string {
	name := sqltext.Ident(shown).String()
	path, err := sqltext.ParsePath(shown)
	switch {
	case err != nil:
	case granteeKind == "SHARE": // shown with its account, which GRANT does not take
		name = path[len(path)-1].String()
	case strings.HasPrefix(shown, `"`), strings.HasSuffix(granteeKind, "_ROLE") && len(path) > 1:
		name = sqltext.JoinIdents(path, ".")
	}
	if granteeKind == "DATABASE_ROLE" && len(path) < 2 { // only a role of the object's own database can hold its grants
		name = database.String() + "." + name
	}
	return strings.ReplaceAll(granteeKind, "_", " ") + " " + name
}

// grantsToRepeat returns the grants of the old tables, and the saved ones of the old tasks, that histmig's lack.
func (s *site) grantsToRepeat(ctx context.Context, session *snowflake.Session, ofTasks []string) ([]string, error) {
	schema := s.state.Schema
	wanted := append([]string{}, ofTasks...)
	for _, table := range s.tables {
		grants, err := grantsOn(ctx, session, "TABLE", table.at, schema.Object(table.name))
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, grants...)
	}
	for _, k := range kinds() {
		for objectKind, name := range map[string]sqltext.Ident{"TABLE": k.name, "TASK": "BACKUP_" + k.name} {
			if len(wanted) == 0 {
				break
			}
			held, err := grantsOn(ctx, session, objectKind, schema.Object(name), schema.Object(name))
			if err != nil {
				return nil, err
			}
			wanted = slices.DeleteFunc(wanted, func(statement string) bool { return slices.Contains(held, statement) })
		}
	}
	slices.Sort(wanted)
	return slices.Compact(wanted), nil
}
