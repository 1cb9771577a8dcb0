//go:build live

package live_test

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/command/adopt"
	"histmig/internal/migration"
	"histmig/internal/scenario/recipe"
	"histmig/internal/snowflake/sqltext"
)

// handMade returns a second schema with a hand-made archive of one login, which is older than the view's.
func (s *scratch) handMade() (own *scratch, table sqltext.Object) {
	own, part := s.second(), recipe.Logins()
	table = own.schema.Object(sqltext.Ident(part.Table))
	own.execIn(own.session(), "USE SCHEMA "+own.schema.String(), part.CreateTable(),
		part.CreateTask(s.identity.Warehouse.String(), ""),
		fmt.Sprintf("INSERT INTO %s (EVENT_ID, EVENT_TIMESTAMP) SELECT 1, %s", table, sqltext.Timestamp(s.ago(500))))
	return own, table
}

func (s *scratch) adopt(args ...string) adopt.Result {
	s.t.Helper()
	return result[adopt.Result](s, s.histmig(append([]string{"adopt", "--json", "--schedule", s.schedule(7),
		"--without", s.allBut("LOGIN_HISTORY")}, args...)...))
}

// statementWith returns the first statement of a script that holds the text.
func (s *scratch) statementWith(script, text string) string {
	s.t.Helper()
	statements, err := migration.Split(script)
	s.must(err)
	for _, statement := range statements {
		if strings.Contains(statement.SQL, text) {
			return statement.SQL
		}
	}
	s.t.Fatalf("the script has no statement with %q", text)
	return ""
}

func carriesAtOnce(s *scratch) finding {
	own, table := s.handMade()
	script := own.adopt("--dry-run").SQL
	own.exec("%s", own.statementWith(script, "RENAME TO"))
	own.stage(table.Name, table.Name)
	carry := own.statementWith(script, "ON FALSE")
	own.during(carry, func() error { return own.try("%s", carry) })
	own.account.Renew()
	if rows := own.count("SELECT COUNT(*) FROM %s", table); rows != 1 {
		return refuted.because("a carry sent while another was uncommitted left %d rows of 1", rows)
	}
	return confirmed.because("a carry sent while another was uncommitted added nothing")
}

func savingATask(s *scratch) finding {
	own, _ := s.handMade()
	script, saved := own.adopt("--dry-run").SQL, own.schema.Object(ledger.OldTasksTable)
	own.exec("%s", own.statementWith(script, "CREATE TABLE IF NOT EXISTS "+saved.String()))
	if err := own.try("%s", own.statementWith(script, "GET_DDL")); err != nil {
		return refuted.because("%v", err)
	}
	texts := own.column("SELECT DEFINITION FROM %s", saved)
	if len(texts) != 1 || !strings.Contains(texts[0], "NOT IN (SELECT EVENT_ID") {
		return refuted.because("the task was saved as %.200q", texts)
	}
	return confirmed.because("adopt's MERGE saved the task with its body")
}

// repeatingGrants grants REFERENCES, which shows a table's columns and none of its rows.
func repeatingGrants(s *scratch) finding {
	own, table := s.handMade()
	roles := []sqltext.Ident{s.identity.Role}
	if other, named := s.secondRole(); named {
		roles = append(roles, other)
	}
	var want []string
	for _, role := range roles {
		want = append(want, fmt.Sprintf("GRANT REFERENCES ON TABLE %s TO ROLE %s;", table, role))
	}
	own.execIn(own.session(), want...)
	printed := own.adopt().Grants
	for _, statement := range want {
		if !slices.Contains(printed, statement) {
			return refuted.because("adopt printed %q, and not %s", printed, statement)
		}
	}
	return confirmed.because("after the rename, adopt printed the grants to %s as they were made",
		sqltext.JoinIdents(roles, " and "))
}
