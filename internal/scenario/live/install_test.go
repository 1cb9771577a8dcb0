//go:build live

package live_test

import (
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/command/verify"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// comparedDays stops short of the year's far edge, where the views forget rows while the test runs.
const comparedDays = 360

// The views only gain rows in those days. So an archive must hold all that its view showed before the install,
// and nothing that it does not show afterwards, however busy the account and however late its rows.
const (
	noteSeenSQL   = `CREATE TABLE IF NOT EXISTS %s AS SELECT DISTINCT %s FROM %s WHERE %s >= %s AND %[4]s < %[6]s`
	lostQuery     = `SELECT COUNT(*) FROM (SELECT %s FROM %s EXCEPT SELECT %[1]s FROM %[3]s)`
	inventedQuery = `SELECT COUNT(*) FROM (
  SELECT %s FROM %s WHERE %s >= %s
  EXCEPT
  SELECT %[5]s FROM %[6]s WHERE %[3]s >= %[4]s)`
	doubledQuery = `SELECT COUNT(*) FROM (SELECT %s FROM %s GROUP BY %[1]s HAVING COUNT(*) > 1)`
)

func (s *scratch) seenTable(a migration.Archive) sqltext.Object {
	return s.schema.Object("SEEN_" + a.Name)
}

func freshInstall(s *scratch) finding {
	var seen int64
	for _, a := range s.archives() {
		s.exec(noteSeenSQL, s.seenTable(a), sqltext.JoinIdents(a.Identity(), ", "), a.Source, a.Time,
			sqltext.Timestamp(s.ago(comparedDays)), sqltext.Timestamp(s.ago(0)))
		seen += s.count("SELECT COUNT(*) FROM %s", s.seenTable(a))
	}
	if seen == 0 {
		s.t.Fatal("the account's views are empty, so no copy can be checked\nRun this again in two hours, when they show this run's logins")
	}
	if r := s.histmig("up", "--schedule", s.schedule(0), "--timezone", "UTC", "--task-timeout",
		"30m"); len(r.writes()) == 0 {
		s.t.Fatal("--verbose showed no write of the install, so it cannot show that another command wrote nothing")
	}
	s.requireTasks("state", "started")
	s.requireComplete()
	for _, a := range s.archives() {
		s.requireFaithful(a)
	}
	s.look("verify")
	return passed.because("%s rows, each archived once", terminal.Count(seen))
}

// smallInstall is the one scenario of the short form. A new account's view may still be empty.
func smallInstall(s *scratch) finding {
	own := s.second()
	own.histmig("up", "--schedule", s.schedule(0), "--without", s.allBut("LOGIN_HISTORY"))
	own.requireOutput(own.look("up"), "Nothing to do")
	logins := own.schema.Object("LOGIN_HISTORY")
	settled := own.count("SELECT COUNT(*) FROM %s WHERE EVENT_TIMESTAMP < %s", logins, sqltext.Timestamp(s.ago(5)))
	if settled > 0 {
		own.look("verify", "LOGIN_HISTORY")
	}
	return passed.because("its task ran, a second up had nothing to do, and %d logins were verified", settled)
}

// requireComplete fails the test unless each archive has every row that its view showed at the start, and none twice.
func (s *scratch) requireComplete() {
	s.t.Helper()
	for _, a := range s.archives() {
		table, identity := s.schema.Object(a.Name), sqltext.JoinIdents(a.Identity(), ", ")
		if lost, doubled := s.count(lostQuery, identity, s.seenTable(a), table),
			s.count(doubledQuery, identity, table); lost+doubled > 0 {
			s.t.Fatalf("%s lacks %d rows of its view, and has %d more than once", a.Name, lost, doubled)
		}
	}
}

// requireFaithful compares the last week's values. Of loads and task runs it compares the identities alone,
// since renaming an object rewrites its past rows.
func (s *scratch) requireFaithful(a migration.Archive) {
	s.t.Helper()
	var view sqltext.Columns
	s.with(func(session *snowflake.Session) (err error) {
		view, err = session.ViewColumns(s.ctx, a.Source)
		return err
	})
	var names, values []string
	for _, field := range archive.NewCopy(a, s.schema, view, s.settings()).Fields {
		if len(a.Hash) == 0 || a.IsEssential(field.Name) {
			names, values = append(names, field.Name.String()), append(values, field.Value)
		}
	}
	if n := s.count(inventedQuery, strings.Join(names, ", "), s.schema.Object(a.Name), a.Time,
		sqltext.Timestamp(s.ago(7)),
		strings.Join(values, ", "), a.Source); n > 0 {
		s.t.Fatalf("%d rows of %s are not in its view, value for value", n, a.Name)
	}
}

func sealsAndMends(s *scratch) finding {
	logins := s.schema.Object("LOGIN_HISTORY")
	sealed := func() (days int) {
		for _, a := range result[verify.Result](s,
			s.histmig("verify", "--seal", "--to", day(s.ago(5)), "--json")).Archives {
			days += a.DaysSealed
		}
		return days
	}
	days := sealed()
	victim := s.column("SELECT TO_VARCHAR(EVENT_ID) FROM %s WHERE EVENT_TIMESTAMP BETWEEN %s AND %s LIMIT 1",
		logins, sqltext.Timestamp(s.ago(comparedDays)), sqltext.Timestamp(s.ago(5)))
	if len(victim) == 0 {
		return skipped.because("the account has no login over five days old, so no day of them has settled")
	}
	if again := sealed(); days == 0 || again > 0 {
		s.t.Fatalf("verify --seal sealed %d days and then %d, want some and then none", days, again)
	}
	on := s.column("SELECT TO_VARCHAR(EVENT_TIMESTAMP, 'YYYY-MM-DD') FROM %s WHERE EVENT_ID = %s", logins, victim[0])[0]
	s.exec("DELETE FROM %s WHERE EVENT_ID = %s", logins, victim[0])
	s.requireOutput(s.exits(3, "verify", "--from", on, "--to", on), "broken: sealed with")
	s.requireOutput(s.look("verify", "--from", on, "--to", on, "--fix", "--dry-run"), "MERGE INTO")
	s.histmig("verify", "--from", on, "--to", on, "--fix")
	s.requireComplete()
	return passed.because("%s sealed", terminal.Plural(days, "day"))
}
