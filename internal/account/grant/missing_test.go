package grant

import (
	"testing"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

func TestEachSpellingOfAGrantThatOpensAViewCounts(t *testing.T) {
	need, _ := Source(migration.Archive{Source: sqltext.AccountUsage().Object("LOGIN_HISTORY"),
		Role: "SECURITY_VIEWER"})
	for row, want := range map[[3]string]bool{
		{"USAGE", "DATABASE_ROLE", "SNOWFLAKE.SECURITY_VIEWER"}: true,
		{"USAGE", "DATABASE ROLE", "SECURITY_VIEWER"}:           true,
		{"USAGE", "DATABASE", "SNOWFLAKE"}:                      true,
		{"USAGE", "APPLICATION", "SNOWFLAKE"}:                   true,
		{"USAGE", "DATABASE_ROLE", "SNOWFLAKE.USAGE_VIEWER"}:    false,
		{"USAGE", "DATABASE_ROLE", "OURS.SECURITY_VIEWER"}:      false,
		{"USAGE", "ROLE", "SECURITY_VIEWER"}:                    false,
	} {
		if shown(row[0], row[1], row[2]).covers(need) != want {
			t.Errorf("%v: want %v", row, want)
		}
	}
}
