package ledger

import (
	"context"
	"fmt"
	"strings"
	"time"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Seal records what one UTC day of an archive held when it was found complete.
type Seal struct {
	Day  time.Time
	Rows int64
	// OwnRows counts those that only the archive had. With it, a late row can be told from a forged one.
	OwnRows int64
	Digest  string
}

// Seals are only ever added. A day that gains rows gets another, and the one with the most rows counts.
const sealsColumns = `
  ARCHIVE   VARCHAR NOT NULL,
  UTC_DAY   DATE NOT NULL,
  ROW_COUNT NUMBER(38,0) NOT NULL,
  OWN_ROWS  NUMBER(38,0) NOT NULL,
  DIGEST    VARCHAR NOT NULL,
  SEALED_AT TIMESTAMP_LTZ(3) NOT NULL,
  SEALED_BY VARCHAR`

// WHEN MATCHED changes nothing, and is there so that a statement sent twice still counts its rows.
const addSealsSQL = `MERGE INTO %s AS sealed
USING (
  SELECT %s AS ARCHIVE, TO_DATE(column1, 'YYYY-MM-DD') AS UTC_DAY, column2 AS ROW_COUNT, column3 AS OWN_ROWS, column4 AS DIGEST
  FROM VALUES
    %s%s
) AS given
ON sealed.ARCHIVE = given.ARCHIVE AND sealed.UTC_DAY = given.UTC_DAY AND sealed.ROW_COUNT = given.ROW_COUNT
WHEN MATCHED THEN UPDATE SET ROW_COUNT = sealed.ROW_COUNT
WHEN NOT MATCHED THEN INSERT (ARCHIVE, UTC_DAY, ROW_COUNT, OWN_ROWS, DIGEST, SEALED_AT, SEALED_BY)
  VALUES (given.ARCHIVE, given.UTC_DAY, given.ROW_COUNT, given.OWN_ROWS, given.DIGEST, CURRENT_TIMESTAMP(), CURRENT_USER())`

const readSealsSQL = `SELECT UTC_DAY, ROW_COUNT, OWN_ROWS, DIGEST
FROM %s
WHERE ARCHIVE = %s AND UTC_DAY >= TO_DATE('%s', 'YYYY-MM-DD') AND UTC_DAY < TO_DATE('%s', 'YYYY-MM-DD')
ORDER BY UTC_DAY, ROW_COUNT`

// CreateSeals returns the statement that makes the table of seals.
func (st Statements) CreateSeals() string { return st.CreateTable(SealsTable, sealsColumns) }

// AddSeals returns the statement that records seals.
func (st Statements) AddSeals(archive sqltext.Ident, seals []Seal) string {
	rows := make([]string, len(seals))
	for i, seal := range seals {
		rows[i] = fmt.Sprintf("('%s', %d, %d, %s)",
			seal.Day.Format(time.DateOnly), seal.Rows, seal.OwnRows, sqltext.Literal(seal.Digest))
	}
	return fmt.Sprintf(addSealsSQL, st.Schema.Object(SealsTable), archive.Literal(), strings.Join(rows, ",\n"+
		"    "), st.WhileLocked())
}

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
