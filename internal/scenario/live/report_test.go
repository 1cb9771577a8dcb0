//go:build live

package live_test

import (
	"fmt"

	"histmig/internal/snowflake/sqltext"
)

// The rows are planted in the archives under the scratch schema's name, since the account may have no load or task.
const (
	plantLoadsSQL = `INSERT INTO %s (COPY_HISTORY_ID, TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, STATUS, LAST_LOAD_TIME)
SELECT 'planted' || column1, 'PLANTED', %s, 'T', column2, %s FROM VALUES ('1', 'Loaded'), ('2', 'Loaded'), ('3', 'Load failed')`
	plantRunsSQL = `INSERT INTO %s (TASK_HISTORY_ID, DATABASE_NAME, SCHEMA_NAME, NAME, STATE, COMPLETED_TIME)
SELECT 'planted' || column1, 'PLANTED', %s, 'T', column2, %s
FROM VALUES ('1', 'SUCCEEDED'), ('2', 'SKIPPED'), ('3', 'FAILED'), ('4', 'FAILED_AND_AUTO_SUSPENDED')`
)

type reportSection struct {
	Months []struct{ Total, Counted, Failures int }
}

func (r reportSection) String() string {
	var total, counted, failures int
	for _, month := range r.Months {
		total, counted, failures = total+month.Total, counted+month.Counted, failures+month.Failures
	}
	return fmt.Sprintf("%d of %d counted failed, of %d", failures, counted, total)
}

func reportCounts(s *scratch) finding {
	loads, runs, at := s.schema.Object("COPY_HISTORY"), s.schema.Object("TASK_HISTORY"), sqltext.Timestamp(s.ago(10))
	s.exec(plantLoadsSQL, loads, s.schema.Name.Literal(), at)
	s.exec(plantRunsSQL, runs, s.schema.Name.Literal(), at)
	got := result[struct{ Loads, Tasks reportSection }](s,
		s.look("report", "--match", "PLANTED."+string(s.schema.Name), "--json"))
	if got.Loads.String() != "1 of 3 counted failed, of 3" || got.Tasks.String() != "2 of 3 counted failed, of 4" {
		s.t.Fatalf("of the planted loads, %s; of the planted runs, %s", got.Loads, got.Tasks)
	}
	s.requireOutput(s.look("report", "--by", "object", "--format", "html"), "</html>")
	s.exec("DELETE FROM %s WHERE STARTSWITH(COPY_HISTORY_ID, 'planted')", loads)
	s.exec("DELETE FROM %s WHERE STARTSWITH(TASK_HISTORY_ID, 'planted')", runs)
	return finding{verdict: passed}
}
