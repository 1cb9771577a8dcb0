package grant

import (
	"fmt"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// HowToOpen returns the advice for a role that cannot see an archive's view. Snowflake gives the same error for a view
// that does not exist.
func HowToOpen(a migration.Archive, role sqltext.Ident) string {
	const check = "Check the name. If it is right, ask an administrator to "
	privilege, known := Source(a)
	advice := "Ask an administrator to run: " + privilege.To(role)
	switch {
	case !known:
		advice = check + "grant the database role that Snowflake's documentation gives for the view\n" +
			fmt.Sprintf("Where it gives none, this opens every view: %s",
				Privilege{"IMPORTED PRIVILEGES", "DATABASE", a.Source.Schema.Database.String()}.To(role))
	case !privilege.OpensViews():
		advice = check + "run:"
		for _, p := range append(Install{Schema: a.Source.Schema}.ToQuery(), privilege) {
			advice += "\n  " + p.To(role)
		}
	}
	if a.Enterprise {
		advice += "\nOnly Enterprise Edition and above has the view"
	}
	return advice
}
