package ledger

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// FilesTable keeps the files of each local migration, so that one can be undone after its files are gone.
const FilesTable sqltext.Ident = "HISTMIG_FILES"

// A file is cut into parts, since Snowflake advises against statements of over 1 MB. The columns are a stored format.
const filesColumns = `
  VERSION   NUMBER(38,0) NOT NULL,
  DIRECTION VARCHAR NOT NULL,
  PART      NUMBER(38,0) NOT NULL,
  FILE_NAME VARCHAR NOT NULL,
  CHECKSUM  VARCHAR NOT NULL,
  IS_LAST   BOOLEAN NOT NULL,
  CONTENT   VARCHAR NOT NULL,
  STORED_AT TIMESTAMP_LTZ(3) NOT NULL`

// partLength is in bytes, each of which may take six bytes in a literal.
const partLength = 150_000

const storeFileSQL = `MERGE INTO %s AS stored
USING (
  SELECT column1 AS VERSION, column2 AS DIRECTION, column3 AS PART, column4 AS FILE_NAME,
    column5 AS CHECKSUM, column6 AS IS_LAST, column7 AS CONTENT
  FROM VALUES
    (%d, '%s', %d, %s, '%s', %t, %s)%s
) AS given
ON stored.VERSION = given.VERSION AND stored.DIRECTION = given.DIRECTION
  AND stored.PART = given.PART AND stored.CHECKSUM = given.CHECKSUM
WHEN MATCHED THEN UPDATE SET FILE_NAME = given.FILE_NAME, STORED_AT = CURRENT_TIMESTAMP()
WHEN NOT MATCHED THEN INSERT (VERSION, DIRECTION, PART, FILE_NAME, CHECKSUM, IS_LAST, CONTENT, STORED_AT)
  VALUES (given.VERSION, given.DIRECTION, given.PART, given.FILE_NAME, given.CHECKSUM, given.IS_LAST,
    given.CONTENT, CURRENT_TIMESTAMP())`

// The last part is written last, so a file that has it is whole. Of a version's files, the one stored last counts.
const storedFilesSQL = `SELECT VERSION, DIRECTION, FILE_NAME, CHECKSUM
FROM %s
WHERE IS_LAST
QUALIFY ROW_NUMBER() OVER (PARTITION BY VERSION, DIRECTION ORDER BY STORED_AT DESC) = 1`

const fileTextSQL = `SELECT CONTENT FROM %s WHERE VERSION = %d AND DIRECTION = '%s' AND CHECKSUM = %s ORDER BY PART`

// Slot is the place of one file of a local migration.
type Slot struct {
	Version   int
	Direction Action // Up or Down
}

// StoredFile names what a slot holds.
type StoredFile struct{ Name, Checksum string }

// Files is what is kept of the local migrations.
type Files map[Slot]StoredFile

// CreateFiles returns the statement that makes the table.
func (st Statements) CreateFiles() string { return st.CreateTable(FilesTable, filesColumns) }

// StoreFile returns the guarded statements that keep a file.
func (st Statements) StoreFile(slot Slot, file migration.File) []string {
	var statements []string
	for text, part := file.Text(), 0; text != "" || part == 0; part++ {
		end := min(partLength, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		statements = append(statements, fmt.Sprintf(storeFileSQL, st.Schema.Object(FilesTable), slot.Version,
			slot.Direction, part,
			sqltext.Literal(file.Name), file.Checksum, end == len(text), sqltext.Literal(text[:end]), st.WhileLocked()))
		text = text[end:]
	}
	return statements
}

// ReadFiles lists the kept files, without their text.
func ReadFiles(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (Files, error) {
	files := Files{}
	err := s.Query(ctx, fmt.Sprintf(storedFilesSQL, schema.Object(FilesTable)), func(row snowflake.Row) error {
		var slot Slot
		var file StoredFile
		err := row.Scan(&slot.Version, &slot.Direction, &file.Name, &file.Checksum)
		files[slot] = file
		return err
	})
	return files, err
}

// Read returns a kept file. It fails if the text is not the one that was stored.
func (f Files) Read(ctx context.Context, s snowflake.Reader, schema sqltext.Schema, slot Slot) (migration.File, error) {
	var text strings.Builder
	table := schema.Object(FilesTable)
	query := fmt.Sprintf(fileTextSQL, table, slot.Version, slot.Direction, sqltext.Literal(f[slot].Checksum))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var part string
		err := row.Scan(&part)
		text.WriteString(part)
		return err
	})
	if err != nil {
		return migration.File{}, err
	}
	file, err := migration.NewFile(f[slot].Name, text.String())
	if err == nil && file.Checksum != f[slot].Checksum {
		err = fmt.Errorf("the copy of %s in %s was changed\nPut the file back in --dir", f[slot].Name, table)
	}
	return file, err
}
