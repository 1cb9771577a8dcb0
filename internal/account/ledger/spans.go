package ledger

import "histmig/internal/snowflake/sqltext"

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
