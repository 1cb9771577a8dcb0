package translate

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// CheckUnloadable refuses the columns that a file cannot take.
func CheckUnloadable(columns []Column, json, header bool) error {
	if json {
		if len(columns) != 1 || !columns[0].Type.IsSemiStructured() {
			return result.Errorf(2, "0A000",
				"Unsupported feature 'unloading of more than one column or non-json values'.")
		}
		return nil
	}
	for _, c := range columns {
		if slices.Contains([]result.Type{result.TimestampLTZ, result.TimestampTZ, result.Object, result.Array},
			c.Type.Kind) {
			return result.Errorf(100171, "22000",
				"Error encountered when unloading to PARQUET: %s types are not supported for unloading to Parquet.",
				c.Type)
		}
	}
	if header {
		return CheckUnique(columns)
	}
	return nil
}

// Measure returns a query for the bytes in a table, and then for the most digits in each of its columns.
func Measure(columns []Column, table string) string {
	var sizes, digits []string
	for _, c := range columns {
		size, most := "8", "0"
		if Storage(c.Type) == "VARCHAR" {
			size = fmt.Sprintf("coalesce(strlen(CAST(%s AS VARCHAR)), 0)", c.Stored)
		} else if c.Type.Kind == result.Fixed {
			most = fmt.Sprintf("length(ltrim(replace(CAST(max(abs(CAST(%s AS DECIMAL(38,%d)))) AS VARCHAR), '.', ''), '0'))", c.Stored, c.Type.Scale)
		}
		sizes, digits = append(sizes, "sum("+size+")"), append(digits, most)
	}
	return fmt.Sprintf("SELECT coalesce(unnest([CAST(list_sum([%s]) AS BIGINT), %s]), 0) FROM %s",
		strings.Join(sizes, ", "), strings.Join(digits, ", "), table)
}

// Unloaded returns the select list of a file: a NUMBER has the least precision that fits, and a time has milliseconds.
func Unloaded(columns []Column, digits []int64, header bool) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		storage, name := Storage(c.Type), fmt.Sprintf("_COL_%d", i)
		if header {
			name = c.Name
		}
		if c.Type.Kind == result.Fixed {
			storage = fmt.Sprintf("DECIMAL(%d,%d)", max(int(digits[i]), c.Type.Scale, 1), c.Type.Scale)
		} else if c.Type.IsTimestamp() {
			c.Stored, storage = "date_trunc('millisecond', "+c.Stored+")", "TIMESTAMP_MS"
		}
		items[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", c.Stored, storage, quoteName(name))
	}
	return strings.Join(items, ", ")
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// oneFile keeps DuckDB from reading a path as a pattern.
func oneFile(path string) string {
	return Quote(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path))
}

func stagedRow() Column { return outputColumn(0, "$1", dialect.TypeOf(result.Variant)) }

// StagedJSON returns the documents of a file, as $1.
func StagedJSON(path string) Relation {
	return Relation{Columns: []Column{stagedRow()}, SQL: fmt.Sprintf(
		"(SELECT %s(CAST(json AS VARCHAR)) AS o0 FROM read_json_objects(%s, format = 'unstructured', hive_partitioning = false))", NormalJSON, oneFile(path))}
}

func readParquet(path string) string {
	return "read_parquet(" + oneFile(path) + ", hive_partitioning = false)"
}

// ParquetFields returns the names and DuckDB's types of a file's columns.
func ParquetFields(path string) Relation {
	text := dialect.TypeOf(result.Text)
	return Relation{
		Columns: []Column{outputColumn(0, "name", text), outputColumn(1, "type", text)},
		SQL:     "SELECT column_name, column_type FROM (DESCRIBE FROM " + readParquet(path) + ")",
	}
}

// member is a field of a staged row, which can be read without printing and parsing the whole row.
type member struct {
	stored   string // holds its text
	isString bool
}

func (m member) of(table string) value {
	text := table + m.stored
	v := of(result.Variant, "%s", text)
	v.plain = text
	if m.isString {
		v.sql = "CAST(to_json(" + text + ") AS VARCHAR)"
	}
	return v
}

// StagedParquet returns the rows of a file, each as an object in $1 that lacks its NULL fields.
func StagedParquet(path string, fields [][]result.Value, nullIf []string) Relation {
	row := stagedRow()
	row.members = map[string]member{}
	var items []string
	pairs := []string{"NULL"}
	for i, field := range fields {
		name, kind := field[0].Text, field[1].Text
		m := member{stored: fmt.Sprintf("m%d", i),
			isString: slices.Contains([]string{"VARCHAR", "BLOB", "DATE"}, kind) || strings.HasPrefix(kind, "TIME")}
		text := "CAST(" + quoteName(name) + " AS VARCHAR)"
		for _, null := range nullIf {
			text = "nullif(" + text + ", " + Quote(null) + ")"
		}
		row.members[name], items = m, append(items, text+" AS "+m.stored)
		pairs = append(pairs, fmt.Sprintf("CAST(to_json(%s) AS VARCHAR) || ':' || %s", Quote(name), m.of("")))
	}
	return Relation{Columns: []Column{row}, SQL: fmt.Sprintf("(SELECT %s AS o0, * FROM (SELECT %s FROM %s))",
		normalized("'{' || concat_ws(',', "+strings.Join(pairs, ", ")+") || '}'"), strings.Join(items, ", "),
		readParquet(path))}
}

// inTransformation lists those of snowsim's functions that Snowflake allows in the query of a load.
const inTransformation = `ARRAY_CONSTRUCT CEIL CHR CONCAT CONVERT_TIMEZONE DATE ENDSWITH EQUAL_NULL FLOOR GET HEX_ENCODE IFF IFNULL
	ILIKE LENGTH LIKE LPAD LTRIM MD5 NULLIF NVL NVL2 OBJECT_CONSTRUCT PARSE_JSON RANDOM REGEXP_REPLACE REPLACE RPAD RTRIM SPLIT_PART
	STARTSWITH SUBSTR SUBSTRING TO_BINARY TO_BOOLEAN TO_CHAR TO_DATE TO_DECIMAL TO_DOUBLE TO_NUMBER
	TO_TIME TO_TIMESTAMP TO_TIMESTAMP_LTZ
	TO_TIMESTAMP_NTZ TO_TIMESTAMP_TZ TO_VARCHAR TO_VARIANT TRIM TRY_TO_DATE TRY_TO_NUMBER UUID_STRING`

// Load translates the INSERT of a COPY INTO a table.
func (e *Env) Load(s *dialect.Insert, table, files Relation) (string, error) {
	e = new(*e)
	e.only = strings.Fields(inTransformation)
	e.Table = func(name dialect.Name) (Relation, error) {
		if name.Last() != dialect.StagedFiles {
			return Relation{}, unsupported("a table in the query of a COPY")
		}
		return files, nil
	}
	return e.Insert(s, table)
}
