package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// An entry starts with its origin, so there is no need to parse the rest.
const lastForeignEntrySQL = `SELECT MAX(TRY_TO_DATE(LEFT(SPLIT_PART(head, '"at":"', 2), 10), 'YYYY-MM-DD'))
FROM (SELECT LEFT(ENTRY, 1000) AS head FROM %s)
WHERE SPLIT_PART(SPLIT_PART(head, '"account":"', 2), '"', 1) <> %s`

// MixedUntil returns the end of the last day on which another account wrote to the chain, or zero if none did. Rows
// from before then may be that account's.
func MixedUntil(ctx context.Context, s snowflake.Reader, schema sqltext.Schema, account string) (time.Time, error) {
	var day sql.NullTime
	table := schema.Object(ChainTable)
	if err := s.QueryRow(ctx, fmt.Sprintf(lastForeignEntrySQL, table, sqltext.Literal(account)), &day); err != nil {
		return time.Time{}, fmt.Errorf("cannot read %s: %w", table, err)
	}
	if !day.Valid {
		return time.Time{}, nil
	}
	return day.Time.UTC().Add(days.Day), nil
}
