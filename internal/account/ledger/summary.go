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

// ChainSummary is what every command needs of the chain. The chain itself soon comes in chunks.
type ChainSummary struct {
	// MixedUntil is the end of the last day on which another account wrote to the chain, or zero if none did. Rows
	// from before then may be that account's.
	MixedUntil time.Time
	// NamesErased is set if an entry may say whose rows were erased.
	NamesErased bool
}

// An entry starts with its origin, so there is no need to parse the rest.
const chainSummarySQL = `SELECT
  MAX(IFF(SPLIT_PART(SPLIT_PART(head, '"account":"', 2), '"', 1) <> %s,
    TRY_TO_DATE(LEFT(SPLIT_PART(head, '"at":"', 2), 10), 'YYYY-MM-DD'), NULL)),
  BOOLOR_AGG(names_erased)
FROM (SELECT LEFT(ENTRY, 1000) AS head, CONTAINS(ENTRY, '"whom"') AS names_erased FROM %s)`

// SummarizeChain reads one row, however long the chain is.
func SummarizeChain(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, account string,
) (summary ChainSummary, err error) {
	var day sql.NullTime
	var namesErased sql.NullBool
	table := schema.Object(ChainTable)
	err = s.QueryRow(ctx, fmt.Sprintf(chainSummarySQL, sqltext.Literal(account), table), &day, &namesErased)
	if err != nil {
		return summary, fmt.Errorf("cannot read %s: %w", table, err)
	}
	if day.Valid {
		summary.MixedUntil = day.Time.UTC().Add(days.Day)
	}
	summary.NamesErased = namesErased.Bool
	return summary, nil
}
