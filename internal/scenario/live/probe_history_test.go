//go:build live

package live_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const editionVariable = "HISTMIG_LIVE_EDITION"

// noteRows copies the newest rows of the views in the mode append, and returns the probe that looks for them later.
func (s *scratch) noteRows() func(*scratch) finding {
	type note struct {
		table sqltext.Object
		query string
		err   error // kept for the probe, so that it does not stop the run
	}
	var notes []note
	s.visibleSources(func(c archive.Copy, _ sqltext.Columns) {
		if c.Mode != migration.Append {
			return
		}
		var values []string
		for _, field := range c.Fields {
			if c.IsCompared(field.Name) {
				values = append(values, field.Selected())
			}
		}
		n := note{table: s.schema.Object("EARLY_" + c.Name),
			query: fmt.Sprintf("SELECT %s FROM %s WHERE %s >= %s", strings.Join(values, ", "), c.Source, c.Time,
				sqltext.Timestamp(s.ago(3)))}
		n.err = s.try("CREATE TABLE IF NOT EXISTS %s AS %s ORDER BY %s DESC LIMIT 10000", n.table, n.query, c.Time)
		notes = append(notes, n)
	})
	noted := time.Now()
	return func(s *scratch) finding {
		var rows int64
		for _, n := range notes {
			s.must(n.err)
			if changed := s.count("SELECT COUNT(*) FROM (SELECT * FROM %s EXCEPT %s)", n.table, n.query); changed > 0 {
				return refuted.because("%d rows of %s are no longer in the view as they were", changed, n.table.Name)
			}
			rows += s.count("SELECT COUNT(*) FROM %s", n.table)
		}
		if rows == 0 {
			return untold.because("the views had no row of the past three days")
		}
		return confirmed.because("the newest %s rows of %d views are the same after %s", terminal.Count(rows),
			len(notes), time.Since(noted).Round(time.Second))
	}
}

// finished is true of a view's rows that have ended. The other views have no state.
func finished(a migration.Archive) string {
	switch a.Name {
	case "QUERY_HISTORY":
		return "(UPPER(EXECUTION_STATUS) IN ('SUCCESS', 'FAIL', 'INCIDENT') OR START_TIME < DATEADD(DAY, -8, CURRENT_TIMESTAMP()))"
	case "COPY_HISTORY":
		return "UPPER(STATUS) <> 'LOAD IN PROGRESS'"
	case "TASK_HISTORY":
		return "UPPER(STATE) NOT IN ('SCHEDULED', 'EXECUTING')"
	}
	return "TRUE"
}

// rowsHaveTimes counts a time in 1970 as none, as the copy does.
func rowsHaveTimes(s *scratch) finding {
	const query = "SELECT COUNT(*), COALESCE(SUM(IFF(%s::TIMESTAMP_LTZ >= %s, 0, 1)), 0) FROM %s WHERE %s"
	var total int64
	var unseen []string
	for _, a := range s.everyArchive() {
		if a.Mode == migration.Snapshot {
			continue
		}
		var rows, timeless int64
		if err := s.ask(fmt.Sprintf(query, a.Time, sqltext.Timestamp(days.Earliest()), a.Source, finished(a)), &rows,
			&timeless); !snowflake.IsHidden(err) {
			s.must(err)
		}
		if timeless > 0 {
			return refuted.because("%d finished rows of %s have no %s", timeless, a.Name, a.Time)
		}
		total += rows
		if rows == 0 {
			unseen = append(unseen, a.Name.String())
		}
	}
	if total == 0 {
		return untold.because("the role sees no finished row")
	} else if unseen != nil { // few accounts have rows in every view
		return confirmed.because("all %s finished rows have a time; the role sees none in %s", terminal.Count(total),
			strings.Join(unseen, ", "))
	}
	return confirmed.because("all %s finished rows have a time", terminal.Count(total))
}

const repeatsQuery = `SELECT COUNT(*), COALESCE(MAX(GAP), 0) FROM (
  SELECT DATEDIFF(SECOND, MIN(END_TIME), MAX(END_TIME)) AS GAP
  FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
  WHERE END_TIME >= %s AND QUERY_ID IS NOT NULL
  GROUP BY QUERY_ID HAVING COUNT(*) > 1)`

// repeatsAreClose holds the view to the narrower margin, that of a task that runs several times a day.
func repeatsAreClose(s *scratch) finding {
	var repeated, seconds int64
	s.must(s.ask(fmt.Sprintf(repeatsQuery, sqltext.Timestamp(days.Earliest())), &repeated, &seconds))
	gap, result := time.Duration(seconds)*time.Second, confirmed
	if repeated == 0 {
		return untold.because("the view repeats no query")
	} else if gap > 8*days.Day {
		result = refuted
	}
	return result.because("the view repeats %s of its queries, with ends up to %s apart", terminal.Count(repeated), gap)
}

// retention needs an account that is over a year old, and was in use then.
func retention(s *scratch) finding {
	const query = "SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY WHERE EVENT_TIMESTAMP BETWEEN %s AND %s"
	olderThan := func(age int) int64 {
		return s.count(query, sqltext.Timestamp(days.Earliest()), sqltext.Timestamp(s.ago(age)))
	}
	if kept := olderThan(367); kept > 0 {
		return refuted.because("%d logins are over 367 days old", kept)
	}
	if olderThan(364) == 0 {
		return untold.because("no login is over 364 days old")
	}
	return confirmed.because("the oldest login is between 364 and 367 days old")
}

// standardEdition takes the user's word for the edition, which Snowflake shows only to the organization's
// administrator.
func standardEdition(s *scratch) finding {
	const anyRow = "SELECT COUNT(*) FROM (SELECT QUERY_ID FROM SNOWFLAKE.ACCOUNT_USAGE.%s LIMIT 1)"
	if !strings.EqualFold(os.Getenv(editionVariable), "standard") {
		return untold.because("%s is not standard", editionVariable)
	}
	if s.count(anyRow, "QUERY_HISTORY") == 0 { // one database role opens both views
		return untold.because("QUERY_HISTORY is empty too")
	}
	limited := *s
	var cancel context.CancelFunc
	limited.ctx, cancel = context.WithTimeoutCause(s.ctx, runWait, fmt.Errorf("no answer within %s", runWait))
	defer cancel()
	var rows int64
	err := limited.ask(fmt.Sprintf(anyRow, "ACCESS_HISTORY"), &rows)
	s.must(s.ctx.Err())
	switch {
	case snowflake.IsHidden(err):
		return confirmed.because("it is missing: %v", err)
	case err != nil:
		return refuted.because("%v", err)
	case rows > 0:
		return refuted.because("it has rows")
	}
	return confirmed.because("it is empty, and QUERY_HISTORY is not")
}
