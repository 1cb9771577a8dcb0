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
func grantsOn(ctx context.Context, s snowflake.Reader, kind string, from, to sqltext.Object) ([]string, error) {
	var statements []string
	err := s.Show(ctx, fmt.Sprintf("SHOW GRANTS ON %s %s", kind, from), func(r snowflake.Record) error {
		if r.Text("privilege") == "OWNERSHIP" {
			return nil
		}
		holder := grantee(r.Text("granted_to"), r.Text("grantee_name"), from.Schema.Database)
		statement := fmt.Sprintf("GRANT %s ON %s %s TO %s", r.Text("privilege"), kind, to, holder)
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
func grantee(kind, shown string, database sqltext.Ident) string {
	name := sqltext.Ident(shown).String()
	path, err := sqltext.ParsePath(shown)
	switch {
	case err != nil:
	case kind == "SHARE": // shown with its account, which GRANT does not take
		name = path[len(path)-1].String()
	case strings.HasPrefix(shown, `"`), strings.HasSuffix(kind, "_ROLE") && len(path) > 1:
		name = sqltext.JoinIdents(path, ".")
	}
	if kind == "DATABASE_ROLE" && len(path) < 2 { // only a role of the object's own database can hold its grants
		name = database.String() + "." + name
	}
	return strings.ReplaceAll(kind, "_", " ") + " " + name
}

// grantsToRepeat returns the grants of the old tables, and the saved ones of the old tasks, that histmig's lack.
func (h *handMade) grantsToRepeat(ctx context.Context, s snowflake.Reader, ofTasks []string) ([]string, error) {
	schema := h.state.Schema
	wanted := append([]string{}, ofTasks...)
	for _, table := range h.tables {
		grants, err := grantsOn(ctx, s, "TABLE", table.at, schema.Object(table.name))
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, grants...)
	}
	for _, k := range kinds() {
		for kind, name := range map[string]sqltext.Ident{"TABLE": k.name, "TASK": k.task()} {
			if len(wanted) == 0 {
				break
			}
			held, err := grantsOn(ctx, s, kind, schema.Object(name), schema.Object(name))
			if err != nil {
				return nil, err
			}
			wanted = slices.DeleteFunc(wanted, func(statement string) bool { return slices.Contains(held, statement) })
		}
	}
	slices.Sort(wanted)
	return slices.Compact(wanted), nil
}
