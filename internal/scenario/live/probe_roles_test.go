//go:build live

package live_test

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"histmig/internal/account/grant"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const roleVariable = "HISTMIG_LIVE_ROLE"

func (s *scratch) secondRole() (role sqltext.Ident, named bool) {
	if os.Getenv(roleVariable) == "" {
		return "", false
	}
	role, err := sqltext.ParseIdent(os.Getenv(roleVariable))
	s.must(err)
	return role, true
}

// withSecondRole makes a probe of one that needs the second role, which it lets into the scratch schema.
func withSecondRole(probe func(*scratch, sqltext.Ident) finding) func(*scratch) finding {
	return func(s *scratch) finding {
		role, named := s.secondRole()
		if !named {
			return untold.because("%s names no role", roleVariable)
		}
		s.exec("GRANT USAGE ON SCHEMA %s TO ROLE %s", s.schema, role)
		return probe(s, role)
	}
}

// sessionAs returns a new session of another of the user's roles.
func (s *scratch) sessionAs(role sqltext.Ident) *snowflake.Session {
	s.t.Helper()
	other := *s
	other.login.Role = role.String()
	session := other.session()
	// it may be refused, so each probe checks what the role cannot see
	_, _ = session.Exec(s.ctx, "USE SECONDARY ROLES NONE")
	return session
}

func seesTooMuch(role sqltext.Ident, what fmt.Stringer) finding {
	return untold.because("%s sees %s with no grant from this run", role, what)
}

// viewerSeesAll needs loads of a table on which the second role has no privilege. Else equal counts would show nothing.
func viewerSeesAll(s *scratch, role sqltext.Ident) finding {
	session, total := s.sessionAs(role), int64(0)
	for _, a := range s.archives() {
		query := fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s BETWEEN %s AND %s", a.Source, a.Time,
			sqltext.Timestamp(s.ago(30)), sqltext.Timestamp(s.ago(3)))
		all, seen := s.count("%s", query), int64(0)
		err := session.QueryRow(s.ctx, query, &seen)
		if snowflake.IsHidden(err) {
			return untold.because("%s needs the database role SNOWFLAKE.%s", role, a.Role)
		}
		s.must(err)
		if seen < all {
			return refuted.because("%s sees %d rows of %s, where %s sees %d", role, seen, a.Name, s.identity.Role, all)
		}
		total += seen
	}
	table, found := s.loadedTable()
	if !found {
		return noLoadedTable()
	} else if s.sees(session, table) {
		return seesTooMuch(role, table)
	}
	var loads int64
	s.must(session.QueryRow(s.ctx, fmt.Sprintf(`SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY
		WHERE TABLE_CATALOG_NAME = %s AND TABLE_SCHEMA_NAME = %s AND TABLE_NAME = %s`,
		table.Schema.Database.Literal(), table.Schema.Name.Literal(), table.Name.Literal()), &loads))
	if loads == 0 {
		return untold.because("the counts agree, but the view shows no load of %s", table)
	}
	return confirmed.because("%s sees the same %s rows, and %d loads of a table that is hidden from it", role,
		terminal.Count(total), loads)
}

func monitorSeesAlert(s *scratch, role sqltext.Ident) finding {
	wanted, err := s.defineAlert("PROBE_MONITORED", "HISTMIG_NO_SUCH_INTEGRATION")
	if err != nil {
		return cannotDefineAlert(err)
	}
	name := s.schema.Object(task.AlertName)
	find := func() *task.Alert {
		live, err := task.FindAlert(s.ctx, s.sessionAs(role), s.schema)
		s.must(err)
		return live
	}
	if find() != nil {
		return seesTooMuch(role, name)
	}
	s.exec("GRANT MONITOR ON ALERT %s TO ROLE %s", name, role)
	if live := find(); !live.IsOwn() || len(live.Differences(*wanted)) > 0 {
		return refuted.because("SHOW ALERTS gives %s %+v", role, live)
	}
	return confirmed.because("%s saw the alert as defined once it had MONITOR, and not before", role)
}

func monitorSeesTask(s *scratch, role sqltext.Ident) finding {
	name, wanted := s.schema.Object("PROBE_MONITORED"), task.Wanted(s.settings(), "SELECT 1")
	s.define(name.Name, wanted)
	if _, err := task.Find(s.ctx, s.sessionAs(role), name); err == nil {
		return seesTooMuch(role, name)
	}
	s.exec("GRANT MONITOR ON TASK %s TO ROLE %s", name, role)
	session := s.sessionAs(role)
	live, err := task.Find(s.ctx, session, name)
	if err == nil {
		err = task.ReadParameters(s.ctx, session, live)
	}
	if err != nil {
		return refuted.because("%v", err)
	} else if changes := live.Definition.Changes(wanted); len(changes) > 0 {
		return refuted.because("SHOW gives %s as %q, and it was defined as %q", changes[0].Name, changes[0].Old,
			changes[0].New)
	}
	return confirmed.because("%s saw the task and its parameters as defined once it had MONITOR, and not before", role)
}

// accountPrivilege knows by a run that the role has EXECUTE TASK.
func accountPrivilege(s *scratch) finding {
	if !s.execute(s.define("PROBE_PRIVILEGE", task.Wanted(s.settings(), "SELECT 1"))).Succeeded() {
		return noRun()
	}
	held, madeUp := grant.Privilege{Privilege: "EXECUTE TASK", On: "ACCOUNT"},
		grant.Privilege{Privilege: "NO SUCH PRIVILEGE", On: "ACCOUNT"}
	switch missing := grant.Missing(s.ctx, s.session(), s.identity.Role, []grant.Privilege{held, madeUp}); {
	case slices.Contains(missing, held):
		return refuted.because("%s has run a task, and EXECUTE TASK is called missing", s.identity.Role)
	case slices.Contains(missing, madeUp):
		return confirmed.because("EXECUTE TASK was found among the grants of %s", s.identity.Role)
	case s.identity.Role != "ACCOUNTADMIN":
		return untold.because("histmig does not search the grants of %s: it cannot see them all, or they include ACCOUNTADMIN", s.identity.Role)
	case !slices.Contains(s.show("SHOW GRANTS TO ROLE ACCOUNTADMIN", "privilege", "granted_on"),
		held.Privilege+"|"+held.On):
		return untold.because("ACCOUNTADMIN may hold EXECUTE TASK with no grant, and none is listed; use another role")
	}
	return confirmed.because("EXECUTE TASK is listed among the grants of ACCOUNTADMIN")
}

// roleInABlock sends the guard of histmig sql, in a session of its own, to a schema that looks deployed.
func roleInABlock(s *scratch) finding {
	own := s.second()
	for _, table := range []sqltext.Ident{ledger.LogTable, ledger.SettingsTable} {
		own.exec("CREATE TABLE %s AS SELECT 1 AS N", own.schema.Object(table))
	}
	session := own.session()
	_, err := session.Exec(s.ctx, ledger.Statements{Schema: own.schema}.StopIfDeployed())
	if err == nil || !strings.Contains(err.Error(), "This schema is deployed") {
		return refuted.because("the block gave: %v", err)
	}
	var role string
	s.must(session.QueryRow(s.ctx, "SELECT CURRENT_ROLE()", &role))
	if role != "PUBLIC" {
		return refuted.because("the session still has the role %s", role)
	}
	return confirmed.because("the block failed with its message, and left the session with the role PUBLIC")
}

// revokingUngranted takes nothing away: it goes on only if SHOW GRANTS lists such roles, and not this one.
func revokingUngranted(s *scratch, role sqltext.Ident) finding {
	if s.identity.Role != "ACCOUNTADMIN" {
		return untold.because("it takes the role ACCOUNTADMIN")
	}
	held := strings.Join(s.show("SHOW GRANTS TO ROLE "+role.String(), "name"), " ")
	if !strings.Contains(held, "USAGE_VIEWER") || strings.Contains(held, "OBJECT_VIEWER") {
		return untold.because("%s must have the database role USAGE_VIEWER, and not OBJECT_VIEWER", role)
	}
	if err := s.try("REVOKE DATABASE ROLE SNOWFLAKE.OBJECT_VIEWER FROM ROLE %s", role); err != nil {
		return refuted.because("%v", err)
	}
	return confirmed.because("the REVOKE succeeded")
}
