package ledger

import (
	"context"
	"fmt"
	"time"

	"histmig/internal/days"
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

// standstillsSQL pairs each run, and the present, with how far the runs before it had come.
const standstillsSQL = `SELECT ARCHIVE, copied_to, forgotten_to
FROM (
  SELECT
    ARCHIVE,
    DATEADD(DAY, -%[2]d, RAN_AT) AS forgotten_to,
    MAX(SPAN_TO) OVER (
      PARTITION BY ARCHIVE ORDER BY RAN_AT ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS copied_to
  FROM (
    SELECT ARCHIVE, RAN_AT, MAX(SPAN_TO) AS SPAN_TO FROM %[1]s WHERE AGE_DAYS = 0 GROUP BY ARCHIVE, RAN_AT
    UNION ALL
    SELECT DISTINCT ARCHIVE, CURRENT_TIMESTAMP(), CURRENT_TIMESTAMP() FROM %[1]s
  )
)
WHERE copied_to < forgotten_to
ORDER BY ARCHIVE, copied_to`

// ReadStandstills returns, for each archive, the times that left a view of that retention before any run had copied
// them. It goes by the runs and not by the rows, so a quiet account has none. Nor has an archive without a row.
func ReadStandstills(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, relations snowflake.Relations,
	retention time.Duration,
) (map[sqltext.Ident][]days.Range, error) {
	found := map[sqltext.Ident][]days.Range{}
	if !relations.Has(SpansTable) {
		return found, nil
	}
	table := schema.Object(SpansTable)
	err := s.Query(ctx, fmt.Sprintf(standstillsSQL, table, retention/days.Day), func(row snowflake.Row) error {
		var name sqltext.Ident
		var gap days.Range
		if err := row.Scan(&name, &gap.From, &gap.To); err != nil {
			return err
		}
		// Spans outlive an archive that was dropped and made again.
		if archive := relations[name]; !archive.Empty && archive.Created.Before(gap.To) {
			found[name] = append(found[name], gap)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", table, err)
	}
	return found, nil
}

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
