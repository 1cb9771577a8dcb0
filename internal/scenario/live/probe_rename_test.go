//go:build live

package live_test

import (
	"database/sql"
	"fmt"
	"regexp"
	"time"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// The views lag by hours, and a probe makes no user or role. So these look at the renames of the past year.
// Each query of evidence counts the rows that agree with an assumption, and those that contradict it.

const renamesQuery = `SELECT QUERY_TEXT, START_TIME, END_TIME FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
WHERE QUERY_TEXT ILIKE 'ALTER %s %%RENAME TO %%' AND UPPER(EXECUTION_STATUS) = 'SUCCESS'
  AND END_TIME < DATEADD(HOUR, -3, CURRENT_TIMESTAMP())
ORDER BY END_TIME DESC LIMIT 20`

// These take the old name, the new name, and the start and the end of the rename.
const (
	grantTimesQuery = `SELECT COUNT_IF(CREATED_ON < %[3]s), COUNT_IF(NAMES > 1 OR CREATED_ON >= %[3]s)
FROM (
  SELECT CREATED_ON, COUNT(DISTINCT GRANTEE_NAME) AS NAMES FROM SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_USERS
  WHERE GRANTEE_NAME IN (%[1]s, %[2]s) AND CREATED_ON <= %[4]s
  GROUP BY ROLE, CREATED_ON)`
	granteesQuery = `SELECT COUNT_IF(GRANTEE_NAME = %[2]s), COUNT_IF(GRANTEE_NAME = %[1]s)
FROM SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_USERS
WHERE CREATED_ON < %[3]s AND (DELETED_ON IS NULL OR DELETED_ON > %[4]s)`
	// Earlier logins under the new name may be another user's, so they count only if the old name has none.
	loginsQuery = `SELECT COUNT_IF(USER_NAME = %[1]s),
  IFF(COUNT_IF(USER_NAME = %[1]s) > 0, 0, COUNT_IF(USER_NAME = %[2]s))
FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY
WHERE IS_SUCCESS = 'YES' AND EVENT_TIMESTAMP BETWEEN DATEADD(DAY, -30, %[3]s) AND %[3]s`
	creationQuery = `SELECT COUNT_IF(CREATED_ON < %[3]s), COUNT_IF(CREATED_ON BETWEEN %[3]s AND %[4]s)
FROM (
  SELECT NAME, CREATED_ON, DELETED_ON FROM SNOWFLAKE.ACCOUNT_USAGE.USERS
  UNION ALL
  SELECT NAME, CREATED_ON, DELETED_ON FROM SNOWFLAKE.ACCOUNT_USAGE.ROLES)
WHERE NAME = %[2]s AND (DELETED_ON IS NULL OR DELETED_ON > %[4]s)`
)

const (
	droppedUsersQuery = `SELECT
  COUNT_IF(ABS(DATEDIFF(SECOND, users.DELETED_ON, grants.DELETED_ON)) <= 60),
  COUNT_IF(grants.DELETED_ON IS NULL OR grants.DELETED_ON > DATEADD(SECOND, 60, users.DELETED_ON))
FROM SNOWFLAKE.ACCOUNT_USAGE.USERS AS users
JOIN SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_USERS AS grants ON grants.GRANTEE_NAME = users.NAME
WHERE grants.CREATED_ON BETWEEN users.CREATED_ON AND users.DELETED_ON
  AND users.DELETED_ON < DATEADD(HOUR, -3, CURRENT_TIMESTAMP())`
	renamedTablesQuery = `SELECT COUNT_IF(IS_FULL), COUNT_IF(NOT IS_FULL)
FROM (
  SELECT COALESCE(OBJECT_MODIFIED_BY_DDL:properties:objectName:value::VARCHAR LIKE '%.%.%', FALSE) AS IS_FULL
  FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY
  WHERE OBJECT_MODIFIED_BY_DDL IS NOT NULL AND QUERY_ID IN (
    SELECT QUERY_ID FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
    WHERE QUERY_TEXT ILIKE 'ALTER TABLE % RENAME TO %' AND UPPER(EXECUTION_STATUS) = 'SUCCESS'))`
)

var renaming = regexp.MustCompile(`(?i)^ALTER \w+ (?:IF EXISTS )?("[^"]+"|[\w$]+) RENAME TO ("[^"]+"|[\w$]+)`)

// forRenames returns the query once for each of the latest renames of a USER or a ROLE.
func (s *scratch) forRenames(kind, query string) (queries []string) {
	s.t.Helper()
	s.with(func(session *snowflake.Session) error {
		return session.Query(s.ctx, fmt.Sprintf(renamesQuery, kind), func(row snowflake.Row) error {
			var text string
			var start, end time.Time
			err := row.Scan(&text, &start, &end)
			names := renaming.FindStringSubmatch(snowflake.OneLine(text))
			if names == nil {
				return err
			}
			from, _ := sqltext.ParseIdent(names[1]) // Snowflake took both
			to, _ := sqltext.ParseIdent(names[2])
			began, ended := sqltext.Timestamp(start), sqltext.Timestamp(end)
			queries = append(queries, fmt.Sprintf(query, from.Literal(), to.Literal(), began, ended))
			return err
		})
	})
	return queries
}

// weigh adds up queries of evidence. One row against the assumption refutes it.
func (s *scratch) weigh(queries ...string) finding {
	s.t.Helper()
	var agreeing, against int64
	for _, query := range queries {
		var pro, contra sql.NullInt64 // COUNT_IF may give NULL for none
		err := s.ask(query, &pro, &contra)
		if snowflake.IsHidden(err) {
			return untold.because("the role cannot read a view: %v", err)
		}
		s.must(err)
		agreeing += pro.Int64
		against += contra.Int64
	}
	switch {
	case against > 0:
		return refuted.because("%d rows contradict it, and %d agree", against, agreeing)
	case agreeing == 0:
		return untold.because("the account's history has no such case")
	}
	return confirmed.because("%d rows agree, and none contradicts it", agreeing)
}

func renamedUsers(s *scratch) finding       { return s.weigh(s.forRenames("USER", grantTimesQuery)...) }
func renamedGrantees(s *scratch) finding    { return s.weigh(s.forRenames("USER", granteesQuery)...) }
func renamedLogins(s *scratch) finding      { return s.weigh(s.forRenames("USER", loginsQuery)...) }
func droppedUsersGrants(s *scratch) finding { return s.weigh(droppedUsersQuery) }
func renamedTables(s *scratch) finding      { return s.weigh(renamedTablesQuery) }

func renamedKeepCreation(s *scratch) finding {
	return s.weigh(append(s.forRenames("USER", creationQuery), s.forRenames("ROLE", creationQuery)...)...)
}
