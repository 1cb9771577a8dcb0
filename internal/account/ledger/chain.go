package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// ChainTable holds the chain, an entry in each row.
const ChainTable sqltext.Ident = "HISTMIG_CHAIN"

const chainColumns = `
  SEQUENCE_NUMBER NUMBER(38,0) NOT NULL,
  ENTRY           VARCHAR NOT NULL,
  HASH            VARCHAR NOT NULL`

// WHEN MATCHED changes nothing, and is there so that a statement sent twice still counts its rows.
const appendChainSQL = `MERGE INTO %s AS stored
USING (
  SELECT * FROM (
    SELECT column1 AS SEQUENCE_NUMBER, column2 AS ENTRY, column3 AS HASH
    FROM VALUES
    %s%s
  )
  WHERE %s
) AS given
ON stored.SEQUENCE_NUMBER = given.SEQUENCE_NUMBER
WHEN MATCHED AND stored.HASH = given.HASH THEN UPDATE SET HASH = stored.HASH
WHEN NOT MATCHED THEN INSERT (SEQUENCE_NUMBER, ENTRY, HASH)
  VALUES (given.SEQUENCE_NUMBER, given.ENTRY, given.HASH)`

// statementText is how much text one statement carries. Snowflake advises less than 1 MB.
const statementText = 512 << 10

// CreateChain returns the statement that makes the chain's table.
func (st Statements) CreateChain() string { return st.CreateTable(ChainTable, chainColumns) }

// Batches cuts links into those that one AppendChain can carry.
func Batches(links []chain.Link) [][]chain.Link {
	var batches [][]chain.Link
	size := 0
	for _, link := range links {
		size += len(link.Text)
		if len(batches) == 0 || size > statementText {
			batches, size = append(batches, nil), len(link.Text)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], link)
	}
	return batches
}

// ChainHas returns the condition that an entry is stored. A statement that carries out an order ends with it, so that
// a script which was printed before the chain moved on changes nothing.
func (st Statements) ChainHas(entry digest.Hash) string {
	return fmt.Sprintf("EXISTS (SELECT 1 FROM %s WHERE HASH = '%s')", st.Schema.Object(ChainTable), entry)
}

// AppendChain returns the statement that stores one of the Batches. It stores nothing unless the batch follows the
// chain's end, or is there already.
func (st Statements) AppendChain(links []chain.Link) string {
	table, first := st.Schema.Object(ChainTable), links[0]
	rows := make([]string, len(links))
	for i, link := range links {
		rows[i] = fmt.Sprintf("(%d, %s, '%s')", link.Sequence, sqltext.Literal(link.Text), link.Hash)
	}
	follows := fmt.Sprintf("NOT EXISTS (SELECT 1 FROM %s WHERE SEQUENCE_NUMBER = %d AND HASH <> '%s')",
		table, first.Sequence, first.Hash)
	if first.Sequence > 1 {
		follows += "\n    AND " + st.ChainHas(first.Previous)
	}
	return fmt.Sprintf(appendChainSQL, table, strings.Join(rows, ",\n    "), st.WhileLocked(), follows)
}

// StoredChain is the chain as far as it holds together.
type StoredChain struct {
	chain.Chain
	// Broken says what is wrong with the next row, if there is one. Nothing may be appended then.
	Broken error
}

// chainPage is how much text one query fetches. The driver holds several chunks of a longer result at once.
const chainPage = 2 << 20

const chainPageSQL = `SELECT SEQUENCE_NUMBER, LEFT(ENTRY, %[2]d), HASH FROM (
  SELECT *,
    SUM(OCTET_LENGTH(ENTRY)) OVER (ORDER BY SEQUENCE_NUMBER, HASH ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
      - OCTET_LENGTH(ENTRY) AS bytes_before
  FROM %[1]s
)
WHERE bytes_before >= %[3]d AND bytes_before < %[4]d
ORDER BY SEQUENCE_NUMBER`

// ReadChain reads the chain, which is empty if the schema has no such table. trim may drop from each link what the
// caller does not need.
func ReadChain(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, relations snowflake.Relations, trim func(*chain.Link),
) (StoredChain, error) {
	var stored StoredChain
	if !relations.Has(ChainTable) {
		return stored, nil
	}
	table, size := schema.Object(ChainTable), 0
	add := func(row snowflake.Row) error {
		stored.Broken = stored.addRow(row)
		if stored.Broken == nil {
			last := &stored.Chain[len(stored.Chain)-1]
			size += len(last.Text)
			trim(last)
		}
		return stored.Broken
	}
	var err error
	for from := 0; err == nil && from <= size; from += chainPage {
		err = s.Query(ctx, fmt.Sprintf(chainPageSQL, table, chain.MaxText+1, from, from+chainPage), add)
	}
	switch {
	case errors.Is(err, chain.ErrNewer):
		return stored, fmt.Errorf("cannot read %s: %w\nUpgrade histmig", table, err)
	case err != nil && stored.Broken == nil:
		return stored, fmt.Errorf("cannot read %s: %w", table, err)
	}
	return stored, nil
}

func (c *StoredChain) addRow(row snowflake.Row) error {
	var sequence int64
	var text string
	var hash digest.Hash
	switch next := len(c.Chain) + 1; {
	case row.Scan(&sequence, &text, &hash) != nil, hash != digest.Of([]byte(text)):
		return fmt.Errorf("entry %d does not have the hash that is stored beside it", next)
	case sequence != int64(next):
		return fmt.Errorf("entry %d stands where entry %d belongs", sequence, next)
	}
	return c.Add(text)
}

// ReadEntries returns the texts of some entries, in order.
func ReadEntries(ctx context.Context, s snowflake.Reader, schema sqltext.Schema, sequences []int64) ([]string, error) {
	numbers := make([]string, len(sequences))
	for i, sequence := range sequences {
		numbers[i] = strconv.FormatInt(sequence, 10)
	}
	return readEntries(ctx, s, schema, "SEQUENCE_NUMBER IN ("+strings.Join(numbers, ", ")+")")
}

// ReadErasures returns the erasures that stand, without reading the rest of the chain or seeing that it holds together.
func ReadErasures(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) ([]chain.Whom, error) {
	texts, err := readEntries(ctx, s, schema, `CONTAINS(ENTRY, '"whom":')`)
	orders := make(chain.Chain, len(texts))
	for i, text := range texts {
		_ = json.Unmarshal([]byte(text), &orders[i].Entry) // a damaged entry is for verify to find
	}
	return orders.Erased(), err
}

func readEntries(ctx context.Context, s snowflake.Reader, schema sqltext.Schema, where string) ([]string, error) {
	var texts []string
	table := schema.Object(ChainTable)
	query := fmt.Sprintf("SELECT LEFT(ENTRY, %d) FROM %s WHERE %s ORDER BY SEQUENCE_NUMBER", chain.MaxText, table, where)
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		texts = append(texts, "")
		return row.Scan(&texts[len(texts)-1])
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", table, err)
	}
	return texts, nil
}
