package ledger

import (
	"context"
	"errors"
	"fmt"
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

// ReadChain reads the chain, which is empty if the schema has no such table. The entries' texts are more than half
// of its memory, so they are kept only if asked for.
func ReadChain(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, relations snowflake.Relations, keepTexts bool,
) (StoredChain, error) {
	var stored StoredChain
	if !relations.Has(ChainTable) {
		return stored, nil
	}
	table := schema.Object(ChainTable)
	query := fmt.Sprintf("SELECT SEQUENCE_NUMBER, LEFT(ENTRY, %d), HASH FROM %s ORDER BY SEQUENCE_NUMBER",
		chain.MaxText+1, table)
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var sequence int64
		var text string
		var hash digest.Hash
		switch next := len(stored.Chain) + 1; {
		case row.Scan(&sequence, &text, &hash) != nil, hash != digest.Of([]byte(text)):
			stored.Broken = fmt.Errorf("entry %d does not have the hash that is stored beside it", next)
		case sequence != int64(next):
			stored.Broken = fmt.Errorf("entry %d stands where entry %d belongs", sequence, next)
		default:
			stored.Broken = stored.Add(text)
			if stored.Broken == nil && !keepTexts {
				stored.Chain[next-1].Text = ""
			}
		}
		return stored.Broken
	})
	switch {
	case errors.Is(err, chain.ErrNewer):
		return stored, fmt.Errorf("cannot read %s: %w\nUpgrade histmig", table, err)
	case err != nil && stored.Broken == nil:
		return stored, fmt.Errorf("cannot read %s: %w", table, err)
	}
	return stored, nil
}
