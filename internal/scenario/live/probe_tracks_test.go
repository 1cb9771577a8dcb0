//go:build live

package live_test

import (
	"fmt"
	"regexp"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const sharedKeysQuery = `SELECT COUNT(*), COALESCE(SUM(IFF(N > 1, 1, 0)), 0) FROM (
  SELECT COUNT(*) AS N FROM (SELECT DISTINCT * FROM %s WHERE %s >= DATEADD(DAY, -7, CURRENT_DATE())) GROUP BY %s)`

// optional returns the set with every track on, and the archives that those add.
func (s *scratch) optional() (*migration.Set, []migration.Archive) {
	set, err := s.set.Using(s.set.Optional()...)
	s.must(err)
	return set, set.Catalog(set.Latest().With(migration.Embedded, 0)).Archives
}

// everyArchive returns the archives of all tracks.
func (s *scratch) everyArchive() []migration.Archive {
	set, _ := s.optional()
	return set.Catalog(set.Latest()).Archives
}

// A snapshot keeps all the rows that share a key, so only the other modes are tried.
func trackKeys(s *scratch) finding {
	_, archives := s.optional()
	var shared, unseen []string
	for _, a := range archives {
		if a.Mode == migration.Snapshot {
			continue
		}
		var keys, repeated int64
		err := s.ask(fmt.Sprintf(sharedKeysQuery, a.Source, a.Time, sqltext.JoinIdents(a.Identity(), ", ")), &keys,
			&repeated)
		if !snowflake.IsHidden(err) {
			s.must(err)
		}
		if repeated > 0 {
			shared = append(shared, fmt.Sprintf("%d in %s", repeated, a.Name))
		} else if keys == 0 {
			unseen = append(unseen, a.Name.String())
		}
	}
	switch {
	case shared != nil:
		return refuted.because("different rows of the past week share keys: %s", strings.Join(shared, ", "))
	case unseen != nil:
		return untold.because("no key is shared, but the role sees no row of the past week in %s",
			strings.Join(unseen, ", "))
	}
	return confirmed.because("no two different rows of the past week share a key")
}

var viewCreation = regexp.MustCompile(`(?m)^CREATE (?:OR REPLACE )?VIEW (?:IF NOT EXISTS )?(\S+)`)

// createViews creates and reads the views of a migration, if it has any.
func (s *scratch) createViews(template string) {
	s.t.Helper()
	if !viewCreation.MatchString(template) {
		return
	}
	statements, err := migration.Split(strings.ReplaceAll(template, "{{.Schema}}", s.schema.String()))
	s.must(err)
	for _, statement := range statements {
		if match := viewCreation.FindStringSubmatch(statement.SQL); match != nil {
			s.exec("%s", statement.SQL)
			s.count("SELECT COUNT(*) FROM %s", match[1])
		}
	}
}

// Every account has SYSADMIN granted to ACCOUNTADMIN, and somebody who holds that.
func trackViews(s *scratch) finding {
	set, archives := s.optional()
	for _, a := range archives {
		s.exec("CREATE OR REPLACE TABLE %s (%s)", s.schema.Object(a.Name), columnList(a))
	}
	for _, m := range set.Between(migration.Versions{migration.Embedded: set.Latest()[migration.Embedded]},
		set.Latest()) {
		s.createViews(m.Up.Text())
	}
	for _, a := range archives {
		if !strings.HasPrefix(a.Name.String(), "GRANTS_TO_") {
			continue
		}
		err := s.try(`INSERT INTO %s (%s, %s, DELETED_ON, HISTMIG_SEEN_AT, HISTMIG_GONE)
			SELECT UUID_STRING(), %[3]s, DELETED_ON, CURRENT_TIMESTAMP(), FALSE FROM %s WHERE CONTAINS(%s, 'ADMIN')`,
			s.schema.Object(a.Name), a.Key[0], sqltext.JoinIdents(a.Hash, ", "), a.Source,
			map[sqltext.Ident]string{"GRANTS_TO_USERS": "ROLE", "GRANTS_TO_ROLES": "NAME"}[a.Name])
		if snowflake.IsHidden(err) {
			return untold.because("the views compile, but the role cannot read %s", a.Source)
		}
		s.must(err)
	}
	s.account.Renew()
	const holders = "SELECT COUNT(*) FROM %s WHERE ROLE = '%s'"
	view := s.schema.Object("ROLE_HOLDERS")
	switch {
	case s.count(holders, view, "ACCOUNTADMIN") == 0:
		return untold.because("the views compile, but the role sees no grant of ACCOUNTADMIN")
	case s.count(holders+" AND THROUGH = 'ACCOUNTADMIN'", view, "SYSADMIN") == 0:
		return refuted.because("ROLE_HOLDERS has nobody holding SYSADMIN through ACCOUNTADMIN")
	}
	return confirmed.because("the views compile, and ROLE_HOLDERS finds SYSADMIN through ACCOUNTADMIN")
}
