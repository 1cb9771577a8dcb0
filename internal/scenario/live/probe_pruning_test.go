//go:build live

package live_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// The archive is seven years, a statement for each half. Each writes enough to get micro-partitions of its own.
const (
	halfYears   = 14
	halfYearSQL = `INSERT INTO %s (EVENT_ID, EVENT_TIMESTAMP, ERROR_MESSAGE)
SELECT SEQ8(), DATEADD(SECOND, -SEQ8(), %s), UUID_STRING() FROM TABLE(GENERATOR(ROWCOUNT => 100000))`
)

// Each statement of a block is a query of its own, in the block's session.
const blockStatementsQuery = `SELECT QUERY_ID, QUERY_TYPE
FROM TABLE(%s.INFORMATION_SCHEMA.QUERY_HISTORY_BY_SESSION())
WHERE QUERY_TYPE IN ('SELECT', 'MERGE') AND UPPER(EXECUTION_STATUS) = 'SUCCESS'
  AND CONTAINS(QUERY_TEXT, %s) AND NOT CONTAINS(QUERY_TEXT, 'QUERY_HISTORY_BY_SESSION')
ORDER BY START_TIME`

const partitionsQuery = `SELECT
  COALESCE(MAX(OPERATOR_STATISTICS:pruning:partitions_scanned::NUMBER), 0),
  COALESCE(MAX(OPERATOR_STATISTICS:pruning:partitions_total::NUMBER), 0)
FROM TABLE(GET_QUERY_OPERATOR_STATS(%s))
WHERE OPERATOR_TYPE = 'TableScan' AND ENDSWITH(OPERATOR_ATTRIBUTES:table_name::VARCHAR, %s)`

// scan is what one statement read of the archive. total is 0 if it did not scan it.
type scan struct {
	queryID, kind  string
	scanned, total int
}

// pruning runs the body in a session and not in a task, since only there are its statements easy to find.
func pruning(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_PRUNING")
	for half := halfYears - 1; half >= 0; half-- {
		s.exec(halfYearSQL, c.Table, sqltext.Timestamp(s.ago(2+183*half)))
	}
	// The source overlaps the archive, so the MERGE cannot do without reading it.
	s.exec("INSERT INTO %s SELECT * FROM %s WHERE EVENT_TIMESTAMP >= %s", c.Source, c.Table,
		sqltext.Timestamp(s.ago(30)))
	s.addLogin(c, -1, s.ago(1))
	rows := s.count("SELECT COUNT(*) FROM %s", c.Table)
	session := s.session()
	s.execIn(session, c.TaskBody())
	s.account.Renew()
	if added := s.count("SELECT COUNT(*) FROM %s", c.Table) - rows; added != 1 {
		s.t.Fatalf("the body added %d rows, want 1", added)
	}
	scans, err := s.scansOf(session, c.Table)
	if refusal, ok := errors.AsType[*snowflake.Error](err); ok {
		return untold.because("no query statistics, which take Snowflake's engine and MONITOR on the warehouse: %s",
			refusal.Message)
	}
	s.must(err)
	return judgePruning(scans)
}

func (s *scratch) scansOf(session *snowflake.Session, table sqltext.Object) (scans []scan, err error) {
	err = session.Query(s.ctx, fmt.Sprintf(blockStatementsQuery, s.schema.Database, table.Name.Literal()),
		func(row snowflake.Row) error {
			scans = append(scans, scan{})
			return row.Scan(&scans[len(scans)-1].queryID, &scans[len(scans)-1].kind)
		})
	for i := 0; err == nil && i < len(scans); i++ {
		query := fmt.Sprintf(partitionsQuery, sqltext.Literal(scans[i].queryID),
			sqltext.Literal("."+string(table.Name)))
		err = session.QueryRow(s.ctx, query, &scans[i].scanned, &scans[i].total)
	}
	return scans, err
}

// judgePruning allows half of the partitions. The body needs the last year of seven; without pruning it reads all.
func judgePruning(scans []scan) finding {
	var evidence []string
	result, merged := confirmed, false
	for _, sc := range scans {
		if sc.total == 0 {
			continue // answered from metadata
		}
		if sc.total < halfYears/2 {
			return untold.because("the archive came to only %d micro-partitions", sc.total)
		}
		if 2*sc.scanned > sc.total {
			result = refuted
		}
		merged = merged || sc.kind == "MERGE"
		evidence = append(evidence,
			fmt.Sprintf("its %s scanned %d of %d partitions (query %s)", sc.kind, sc.scanned, sc.total, sc.queryID))
	}
	if !merged && result != refuted {
		return untold.because("the statistics show no scan of the archive by the body's MERGE")
	}
	return result.because("%s", strings.Join(evidence, "; "))
}

// The stand-in has no statistics, so no run on it reaches the judging.
func TestPruningIsConfirmedOnlyByAMergeThatSkipsMostPartitions(t *testing.T) {
	for _, c := range []struct {
		scans []scan
		want  verdict
	}{
		{[]scan{{"a", "SELECT", 2, 14}, {"b", "MERGE", 1, 14}}, confirmed},
		{[]scan{{"a", "SELECT", 0, 0}, {"b", "MERGE", 1, 14}}, confirmed},
		{[]scan{{"a", "SELECT", 2, 14}, {"b", "MERGE", 14, 14}}, refuted},
		{[]scan{{"a", "SELECT", 14, 14}, {"b", "MERGE", 1, 14}}, refuted},
		{[]scan{{"a", "SELECT", 2, 14}, {"b", "MERGE", 0, 0}}, untold},
		{[]scan{{"b", "MERGE", 1, 1}}, untold},
		{nil, untold},
	} {
		if got := judgePruning(c.scans); got.verdict != c.want {
			t.Errorf("%v is %s (%s), want %s", c.scans, got.verdict, got.why, c.want)
		}
	}
}
