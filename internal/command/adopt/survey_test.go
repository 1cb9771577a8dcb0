package adopt

import (
	"strings"
	"testing"

	"histmig/internal/account/inspect"
	"histmig/internal/account/task"
	"histmig/internal/snowflake/sqltext"
)

func TestATaskThatRunsAfterAnOldOneIsRefused(t *testing.T) {
	schema := sqltext.Schema{Database: "AUDIT", Name: "HISTORY"}
	old := &task.Task{Name: schema.Object("BACKUP_LOGIN_HISTORY")}
	for after, refused := range map[string]bool{`AUDIT.HISTORY.OTHER, "AUDIT"."HISTORY"."BACKUP_LOGIN_HISTORY"`: true,
		"AUDIT.HISTORY.OTHER": false} {
		follower := &task.Task{
			Name:       schema.Object("MAIL"),
			Definition: task.Definition{Clauses: []task.Property{{Name: "AFTER", Value: after}}},
		}
		found := handMade{
			state: &inspect.State{Tasks: task.Tasks{"MAIL": follower, old.Name.Name: old}},
			tasks: []*task.Task{old},
		}
		if err := found.checkFollowers(); refused != (err != nil &&
			strings.Contains(err.Error(), "MAIL runs after BACKUP_LOGIN_HISTORY")) {
			t.Errorf("AFTER %s: got %v", after, err)
		}
	}
}

func TestAGranteeIsWrittenAsGrantTakesIt(t *testing.T) {
	for _, c := range []struct{ kind, shown, want string }{
		{"ROLE", "AUDITOR", "ROLE AUDITOR"},
		{"ROLE", "auditor", `ROLE "auditor"`},
		{"ROLE", `"a;b"`, `ROLE "a;b"`},
		{"ROLE", "team.audit", `ROLE "team.audit"`},
		{"DATABASE_ROLE", "AUDIT.READER", "DATABASE ROLE AUDIT.READER"},
		{"DATABASE_ROLE", "READER", "DATABASE ROLE AUDIT.READER"},
		{"SHARE", "XY12345.OUTBOUND", "SHARE OUTBOUND"},
	} {
		if got := grantee(c.kind, c.shown, "AUDIT"); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.kind, c.shown, got, c.want)
		}
	}
}
