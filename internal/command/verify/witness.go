package verify

import (
	"context"
	"database/sql"
	"fmt"

	"histmig/internal/account/archive"
	"histmig/internal/account/run"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Witness is what a table function saw. A view may hide the rows of objects that the role cannot see, and then
// the archive matches its view and is incomplete all the same.
type Witness struct {
	Archive sqltext.Ident `json:"archive"`
	Table   string        `json:"table,omitempty"` // whose loads were listed
	Listed  int64         `json:"listed"`
	// Unseen counts those that are in neither the view nor the archive, though they have had time to appear.
	Unseen  int64  `json:"unseen"`
	Example string `json:"example,omitempty"`
}

// The view lags by 45 minutes, give or take. The function reaches back 7 days, and lists 10,000 runs at most.
// A run has a query id once it starts, and that survives the renaming of its schema.
const taskWitnessQuery = `WITH listed AS (
  SELECT QUERY_ID, COALESCE(DATABASE_NAME, '?') || '.' || COALESCE(SCHEMA_NAME, '?') || '.' || NAME AS label
  FROM TABLE(%[1]s.INFORMATION_SCHEMA.TASK_HISTORY(
    SCHEDULED_TIME_RANGE_START => DATEADD(HOUR, -167, CURRENT_TIMESTAMP()),
    SCHEDULED_TIME_RANGE_END => DATEADD(HOUR, -3, CURRENT_TIMESTAMP()),
    RESULT_LIMIT => 10000))
  WHERE QUERY_ID IS NOT NULL
    AND COMPLETED_TIME < DATEADD(HOUR, -3, CURRENT_TIMESTAMP())
), known AS (
  SELECT QUERY_ID FROM %[2]s WHERE COMPLETED_TIME >= DATEADD(DAY, -8, CURRENT_TIMESTAMP())
  UNION
  SELECT QUERY_ID FROM %[3]s WHERE COMPLETED_TIME >= DATEADD(DAY, -8, CURRENT_TIMESTAMP())
)
SELECT
  COUNT(*),
  COUNT(*) - COUNT(known.QUERY_ID),
  MIN(IFF(known.QUERY_ID IS NULL, listed.label || ', query ' || listed.QUERY_ID, NULL))
FROM listed
LEFT JOIN known ON known.QUERY_ID = listed.QUERY_ID`

// The view lags by up to 2 days. The function reaches back 14. Each stamps a load separately, so allow 10 seconds.
const loadWitnessQuery = `WITH listed AS (
  SELECT DISTINCT FILE_NAME, DATE_PART(EPOCH_MILLISECOND, LAST_LOAD_TIME) AS millisecond
  FROM TABLE(%[1]s.INFORMATION_SCHEMA.COPY_HISTORY(
    TABLE_NAME => %[4]s,
    START_TIME => DATEADD(HOUR, -335, CURRENT_TIMESTAMP())))
  WHERE LAST_LOAD_TIME < DATEADD(DAY, -3, CURRENT_TIMESTAMP())
    AND UPPER(STATUS) <> 'LOAD IN PROGRESS'
), known AS (
  SELECT FILE_NAME, DATE_PART(EPOCH_MILLISECOND, LAST_LOAD_TIME) AS millisecond
  FROM %[2]s WHERE LAST_LOAD_TIME >= DATEADD(DAY, -15, CURRENT_TIMESTAMP()) AND %[5]s
  UNION
  SELECT FILE_NAME, DATE_PART(EPOCH_MILLISECOND, LAST_LOAD_TIME)
  FROM %[3]s WHERE LAST_LOAD_TIME >= DATEADD(DAY, -15, CURRENT_TIMESTAMP()) AND %[5]s
), matched AS (
  SELECT listed.FILE_NAME, COUNT(known.FILE_NAME) AS twins
  FROM listed
  LEFT JOIN known
    ON known.FILE_NAME = listed.FILE_NAME AND ABS(known.millisecond - listed.millisecond) <= 10000
  GROUP BY listed.FILE_NAME, listed.millisecond
)
SELECT COUNT(*), COALESCE(SUM(IFF(twins = 0, 1, 0)), 0), MIN(IFF(twins = 0, FILE_NAME, NULL))
FROM matched`

// witnesses asks the table functions, unless the days asked for ended before those reach.
func (j *job) witnesses(ctx context.Context, r *run.Runner) ([]Witness, error) {
	witnesses := []Witness{}
	isRecent := j.request.To.IsZero() || j.request.To.After(j.state.Now.AddDate(0, 0, -8))
	if runs, ok := j.withSource("TASK_HISTORY"); ok && isRecent {
		witness := Witness{Archive: runs.Name}
		query := fmt.Sprintf(taskWitnessQuery, r.Schema.Database, runs.Source, runs.Table)
		if err := witness.ask(ctx, r, query); err != nil {
			return witnesses, fmt.Errorf("cannot compare with the TASK_HISTORY function: %w", err)
		}
		witnesses = append(witnesses, witness)
	}
	for _, table := range j.request.LoadsOf {
		loads, ok := j.withSource("COPY_HISTORY")
		if !ok {
			return witnesses, fmt.Errorf("--loads-of needs the archive COPY_HISTORY\n"+
				"Name it too if you name archives, or install it: %s", r.Suggest("up"))
		}
		witness := Witness{Archive: loads.Name, Table: table.String()}
		if err := witness.ask(ctx, r, loadWitnessSQL(loads, table)); err != nil {
			return witnesses, fmt.Errorf("cannot list the loads of %s: %w\nCheck the name. "+
				"The role needs USAGE on its database and schema, and any privilege on the table", table, err)
		}
		witnesses = append(witnesses, witness)
	}
	return witnesses, nil
}

func loadWitnessSQL(loads archive.Copy, table sqltext.Object) string {
	isTable := fmt.Sprintf("TABLE_CATALOG_NAME = %s AND TABLE_SCHEMA_NAME = %s AND TABLE_NAME = %s",
		table.Schema.Database.Literal(), table.Schema.Name.Literal(), table.Name.Literal())
	name := sqltext.Literal(table.String())
	return fmt.Sprintf(loadWitnessQuery, table.Schema.Database, loads.Source, loads.Table, name, isTable)
}

func (w *Witness) ask(ctx context.Context, r *run.Runner, query string) error {
	var example sql.NullString
	err := r.Read(ctx, func(s snowflake.Reader) error { return s.QueryRow(ctx, query, &w.Listed, &w.Unseen, &example) })
	w.Example = example.String
	return err
}

func (j *job) withSource(name sqltext.Ident) (archive.Copy, bool) {
	for _, c := range j.checks {
		if c.Name == name {
			return c.Copy, c.HasSource()
		}
	}
	return archive.Copy{}, false
}
