package export

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// transferTable is temporary, so it needs no privilege and ends with its session. Rows are checked there on their way
// out or in, so that nothing can change them between the check and the copy.
const transferTable sqltext.Ident = "HISTMIG_TRANSFER"

// Snowflake unloads no TIMESTAMP_LTZ or _TZ, and only the milliseconds of an _NTZ. So times travel as text.
const (
	wallFormat  = `'YYYY-MM-DD"T"HH24:MI:SS.FF9'`
	zonedFormat = `'YYYY-MM-DD"T"HH24:MI:SS.FF9TZH:TZM'`
)

// unloaded returns a column's value as a file holds it.
func unloaded(c sqltext.Column) string {
	name := c.Name.String()
	switch c.Type.Name {
	case "TIMESTAMP_LTZ":
		return "TO_VARCHAR(CONVERT_TIMEZONE('UTC', " + name + "), " + zonedFormat + ") AS " + name
	case "TIMESTAMP_TZ":
		return "TO_VARCHAR(" + name + ", " + zonedFormat + ") AS " + name
	case "TIMESTAMP_NTZ":
		return "TO_VARCHAR(" + name + ", " + wallFormat + ") AS " + name
	case "VARIANT", "OBJECT", "ARRAY":
		return "TO_JSON(" + name + ") AS " + name
	case "TIME", "BINARY":
		return digest.AsText(c.Type, name) + " AS " + name
	}
	return name
}

// loaded is the inverse of unloaded, in the functions that a COPY may call.
func loaded(c sqltext.Column) string {
	field := `$1:"` + strings.ReplaceAll(string(c.Name), `"`, `""`) + `"`
	text := field + "::VARCHAR"
	switch c.Type.Name {
	case "TIMESTAMP_LTZ", "TIMESTAMP_TZ":
		return "TO_" + c.Type.Name + "(REPLACE(" + text + ", 'Z', '+00:00'), " + zonedFormat + ")"
	case "TIMESTAMP_NTZ":
		return "TO_TIMESTAMP_NTZ(" + text + ", " + wallFormat + ")"
	case "VARIANT", "OBJECT", "ARRAY":
		return "PARSE_JSON(" + text + ")::" + c.Type.Name
	case "TIME":
		return "TO_TIME(" + text + ", 'HH24:MI:SS.FF9')"
	case "BINARY":
		return "TO_BINARY(" + text + ", 'HEX')"
	}
	return field + "::" + c.Type.String()
}

func listOf[T any](items []T, separator string, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, separator)
}

func namesOf(alias string, columns sqltext.Columns) string {
	return listOf(columns, ", ", func(c sqltext.Column) string { return alias + c.Name.String() })
}

// inTransfer returns an archive's rows as they lie in the transfer table.
func inTransfer(archive digestsql.Table) digestsql.Table {
	archive.From = archive.Name.Schema.Object(transferTable).String()
	return archive
}

const setAside = `CREATE OR REPLACE TEMPORARY TABLE %s AS
SELECT %s
FROM %s
WHERE %s`

func setAsideSQL(archive digestsql.Table, dates []days.Date) string {
	return fmt.Sprintf(setAside,
		inTransfer(archive).From, namesOf("", archive.Columns), archive.Name, archive.Within(days.Runs(dates)...))
}

// The query's id is in each name, so an unload never meets a file that is there.
const unloadDays = `COPY INTO %s
FROM (
  SELECT
    %s
  FROM %s
  WHERE %s
)
FILE_FORMAT = (TYPE = PARQUET COMPRESSION = SNAPPY) INCLUDE_QUERY_ID = TRUE DETAILED_OUTPUT = TRUE HEADER = TRUE`

func unloadSQL(archive digestsql.Table, dates []days.Date, location string) string {
	values := listOf(archive.Columns, ",\n    ", unloaded)
	return fmt.Sprintf(unloadDays, location, values, inTransfer(archive).From, archive.Within(days.Runs(dates)...))
}

// It fails if the file is there.
const writeManifest = `COPY INTO %s
FROM (SELECT PARSE_JSON(%s))
FILE_FORMAT = (TYPE = JSON COMPRESSION = NONE) SINGLE = TRUE`

func writeManifestSQL(number int, text []byte, to Stage) string {
	return fmt.Sprintf(writeManifest, to.at(manifest.Path(number)), sqltext.Literal(string(text)))
}

// stagedLoad fills a new transfer table from some files of a folder, and from no others.
type stagedLoad struct {
	columns sqltext.Columns
	values  string // what to select from a file's row
	folder  string
	files   []string
	format  string
}

const createTransfer = `CREATE OR REPLACE TEMPORARY TABLE %s (%s) DEFAULT_DDL_COLLATION = ''`

// Sent twice, a COPY skips what it has loaded.
const loadFiles = `COPY INTO %s
FROM (
  SELECT
    %s
  FROM %s
)
FILES = (%s)
FILE_FORMAT = (TYPE = %s NULL_IF = ()) LOAD_UNCERTAIN_FILES = TRUE`

// mostFilesNamed is Snowflake's limit for FILES.
const mostFilesNamed = 1000

func (l stagedLoad) statements(schema sqltext.Schema) []run.Statement {
	table := schema.Object(transferTable)
	definitions := listOf(l.columns, ", ", func(c sqltext.Column) string {
		return c.Name.String() + " " + c.Type.String()
	})
	statements := []run.Statement{{SQL: fmt.Sprintf(createTransfer, table, definitions)}}
	for files := range slices.Chunk(l.files, mostFilesNamed) {
		sql := fmt.Sprintf(loadFiles, table, l.values, l.folder, listOf(files, ", ", sqltext.Literal), l.format)
		statements = append(statements, run.Statement{SQL: sql})
	}
	return statements
}
