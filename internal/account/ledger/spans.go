package ledger

import (
	"context"
	"fmt"
	"time"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// SpansTable gets a row from a task after each MERGE that it has committed: the run that began at RAN_AT copied all
// that the view showed from SPAN_FROM up to SPAN_TO. AGE_DAYS is 0, or the age of the days that a second look read.
// A run has caught up if SPAN_TO is RAN_AT. Rows are only ever inserted, so no task waits for another.
const SpansTable sqltext.Ident = "HISTMIG_SPANS"

const spansColumns = `
  ARCHIVE   VARCHAR,
  AGE_DAYS  NUMBER(38,0),
  SPAN_FROM TIMESTAMP_LTZ(6),
  SPAN_TO   TIMESTAMP_LTZ(6),
  RAN_AT    TIMESTAMP_LTZ(6)`

// CreateSpans returns the statement that makes the table, which every task needs.
func (st Statements) CreateSpans() string { return st.CreateTable(SpansTable, spansColumns) }

const caughtUpQuery = `SELECT ARCHIVE, MAX(RAN_AT)
FROM %s
WHERE AGE_DAYS = 0 AND SPAN_TO = RAN_AT AND RAN_AT <= CURRENT_TIMESTAMP()
GROUP BY ARCHIVE`

// ReadCaughtUp returns, by archive, the start of the last run that caught up since the archive's table was made.
func ReadCaughtUp(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, relations snowflake.Relations,
) (map[sqltext.Ident]time.Time, error) {
	caughtUp := map[sqltext.Ident]time.Time{}
	if !relations.Has(SpansTable) || relations[SpansTable].Empty {
		return caughtUp, nil
	}
	err := s.Query(ctx, fmt.Sprintf(caughtUpQuery, schema.Object(SpansTable)), func(row snowflake.Row) error {
		var archive sqltext.Ident
		var at time.Time
		err := row.Scan(&archive, &at)
		if !at.Before(relations[archive].Created) {
			caughtUp[archive] = at.UTC()
		}
		return err
	})
	return caughtUp, err
}
