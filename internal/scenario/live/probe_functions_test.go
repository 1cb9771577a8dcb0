//go:build live

package live_test

import (
	"fmt"
	"os"
	"strings"
	"time"

	"histmig/internal/command/verify"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const loadedVariable = "HISTMIG_LIVE_LOADED"

// The days are those that verify --loads-of compares.
const busiestTablesQuery = `SELECT TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY
WHERE LAST_LOAD_TIME BETWEEN DATEADD(DAY, -13, CURRENT_TIMESTAMP()) AND DATEADD(DAY, -3, CURRENT_TIMESTAMP())
  AND TABLE_CATALOG_NAME IS NOT NULL AND TABLE_SCHEMA_NAME IS NOT NULL AND TABLE_NAME IS NOT NULL
GROUP BY 1, 2, 3 ORDER BY COUNT(*) DESC, 1, 2, 3 LIMIT 20`

// loadedTable returns the table that the user names, or else the busiest one that the role can see.
func (s *scratch) loadedTable() (table sqltext.Object, found bool) {
	var tables []sqltext.Object
	session := s.session()
	if name := os.Getenv(loadedVariable); name != "" {
		named, err := sqltext.ParseObject(name)
		s.must(err)
		tables = append(tables, named)
	} else {
		s.must(session.Query(s.ctx, busiestTablesQuery, func(row snowflake.Row) error {
			err := row.Scan(&table.Schema.Database, &table.Schema.Name, &table.Name)
			tables = append(tables, table)
			return err
		}))
	}
	for _, table := range tables {
		if s.sees(session, table) {
			return table, true
		}
	}
	return table, false
}

func (s *scratch) sees(session *snowflake.Session, table sqltext.Object) bool {
	s.t.Helper()
	columns, err := session.TableColumns(s.ctx, table)
	if !snowflake.IsHidden(err) {
		s.must(err)
	}
	return len(columns) > 0
}

func noLoadedTable() finding {
	return untold.because("the role sees no table with loads of 3 to 13 days ago; %s can name one", loadedVariable)
}

// witness installs one archive, and has verify compare its view with the table function.
func (s *scratch) witness(name sqltext.Ident, args ...string) finding {
	own := s.second()
	own.histmig("up", "--schedule", own.schedule(7), "--without", own.allBut(name))
	r := own.attempt(append([]string{"verify", "--from", day(s.ago(5)), "--json"}, args...)...)
	if r.exitCode() != 0 && r.exitCode() != 3 {
		return refuted.because("%s", r.complaint())
	}
	for _, w := range result[verify.Result](own, r).Witnesses {
		if w.Archive == name && w.Unseen > 0 {
			return refuted.because("the view lacks %d of the %d that the function lists, such as %s", w.Unseen,
				w.Listed, w.Example)
		} else if w.Archive == name && w.Listed > 0 {
			return confirmed.because("the view has all %d that the function lists", w.Listed)
		}
	}
	return untold.because("the function lists nothing that is old enough to be in the view")
}

func runsHaveTwins(s *scratch) finding { return s.witness("TASK_HISTORY") }

func loadsHaveTwins(s *scratch) finding {
	table, found := s.loadedTable()
	if !found {
		return noLoadedTable()
	}
	return s.witness("COPY_HISTORY", "--loads-of", table.String())
}

// A load is known by its file and the second in which its pipe received it, as adopt knows it.
const pipedLoadsQuery = `SELECT DISTINCT TO_VARCHAR(DATE_PART(EPOCH_SECOND, PIPE_RECEIVED_TIME)) || ' ' || FILE_NAME
FROM TABLE(%s.INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => %s, START_TIME => %s))
WHERE PIPE_RECEIVED_TIME IS NOT NULL AND UPPER(STATUS) %s 'LOAD IN PROGRESS'`

func loadInProgress(s *scratch) finding {
	table, found := s.loadedTable()
	if !found {
		return noLoadedTable()
	}
	loads := func(comparison string) string {
		return fmt.Sprintf(pipedLoadsQuery, table.Schema.Database, sqltext.Literal(table.String()),
			sqltext.Timestamp(s.ago(1)), comparison)
	}
	running := s.column("%s ORDER BY 1 DESC LIMIT 1", loads("="))
	if len(running) == 0 {
		return untold.because("no pipe is loading a file into %s just now", table)
	}
	listed := func(comparison string) bool {
		return s.count("SELECT COUNT(*) FROM (%s INTERSECT SELECT %s)", loads(comparison),
			sqltext.Literal(running[0])) > 0
	}
	_, file, _ := strings.Cut(running[0], " ")
	switch {
	case !s.await(runWait, func() bool { return !listed("=") }):
		return untold.because("%s was still loading after %s", file, runWait)
	case !s.await(time.Minute, func() bool { return listed("<>") }):
		return refuted.because("no finished load of %s has the time that it had in progress", file)
	}
	return confirmed.because("%s had one time in progress and once finished", file)
}
