package ledger

import (
	"context"
	"fmt"
	"time"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Seal records the keys that one UTC day of an archive held. Earlier releases wrote these, and the chain has taken
// their place.
type Seal struct {
	Day  time.Time
	Rows int64
	// OwnRows counts those that only the archive had. With it, a late row can be told from a forged one.
	OwnRows int64
	Digest  string
}

// A day that gained rows got another seal, and the one with the most rows counts.
const readSealsSQL = `SELECT UTC_DAY, ROW_COUNT, OWN_ROWS, DIGEST
FROM %s
WHERE ARCHIVE = %s AND UTC_DAY >= TO_DATE('%s', 'YYYY-MM-DD') AND UTC_DAY < TO_DATE('%s', 'YYYY-MM-DD')
ORDER BY UTC_DAY, ROW_COUNT`

// ReadSeals returns the seal that counts for each sealed day of an archive, from one day up to another.
func ReadSeals(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, archive sqltext.Ident, from, to time.Time,
) (map[time.Time]Seal, error) {
	seals := map[time.Time]Seal{}
	query := fmt.Sprintf(readSealsSQL, schema.Object(SealsTable), archive.Literal(), from.Format(time.DateOnly),
		to.Format(time.DateOnly))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var seal Seal
		err := row.Scan(&seal.Day, &seal.Rows, &seal.OwnRows, &seal.Digest)
		seal.Day = seal.Day.UTC()
		seals[seal.Day] = seal
		return err
	})
	return seals, err
}
