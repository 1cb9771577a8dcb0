package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// Snowflake prints a FLOAT with about ten digits, so it is taken apart instead. LOG may be a little off, but rounded it
// is the exponent or one more, and a comparison tells which. Scaling by a power of two is exact.
// LOG fails on zero, and Snowflake may work out a branch that the CASE does not take. So it gets NULL for such values.
const (
	nearExponent = "LEAST(ROUND(LOG(2, IFF(@ <> 0 AND ABS(@) < 'inf'::FLOAT, ABS(@), NULL))), 1023)"
	exponent     = "(" + nearExponent + " - IFF(ABS(@) < POWER(2, " + nearExponent + "), 1, 0))"
	floatText    = `CASE WHEN @ = 0 THEN '0' WHEN @ = 'NaN'::FLOAT THEN 'nan'
      WHEN @ = 'inf'::FLOAT THEN 'inf' WHEN @ = '-inf'::FLOAT THEN '-inf'
      ELSE TO_VARCHAR((@ / POWER(2, ` + exponent + `) * 4503599627370496)::NUMBER(18,0))
        || 'p' || TO_VARCHAR(` + exponent + `::NUMBER(18,0) - 52) END`
	nanoseconds = "TO_VARCHAR(DATE_PART(EPOCH_NANOSECOND, @))"
	offsetText  = "TO_VARCHAR(DATE_PART(EPOCH_SECOND, @::TIMESTAMP_NTZ) - DATE_PART(EPOCH_SECOND, @))"
)

// AsText returns the text that stands for a VARCHAR, TIME or BINARY value, or "" for another type.
func AsText(t sqltext.Type, value string) string {
	switch t.Name {
	case "VARCHAR":
		return value
	case "TIME":
		return "TO_VARCHAR(" + value + ", 'HH24:MI:SS.FF9')"
	case "BINARY":
		return "HEX_ENCODE(" + value + ")"
	}
	return ""
}

// spelling returns a type's tag, and its text as SQL in which @ is the value. No session parameter changes that text.
func spelling(t sqltext.Type) (tag, text string) {
	switch t.Name {
	case "VARCHAR", "TIME", "BINARY":
		return textTag, "TO_VARCHAR(OCTET_LENGTH(" + AsText(t, "@") + ")), ':', " + AsText(t, "@")
	case "NUMBER":
		return numberTag, "TO_VARCHAR(@)"
	case "FLOAT":
		return floatTag, floatText
	case "BOOLEAN":
		return booleanTag, "TO_VARCHAR(@)"
	case "DATE":
		return dateTag, "TO_VARCHAR(@, 'YYYY-MM-DD')"
	case "TIMESTAMP_LTZ":
		return instantTag, nanoseconds
	case "TIMESTAMP_NTZ":
		return wallTag, nanoseconds
	case "TIMESTAMP_TZ":
		return zonedTag, nanoseconds + ", ',', " + offsetText
	case "VARIANT", "OBJECT", "ARRAY":
		return jsonTag, "SHA2(TO_JSON(@), 256)"
	}
	return "", ""
}

// Check refuses a column whose type has no exact text.
func Check(table sqltext.Object, columns sqltext.Columns) error {
	for _, c := range columns {
		tag, _ := spelling(c.Type)
		if tag == "" {
			return fmt.Errorf("%s.%s is a %s, and values of that type cannot be sealed\n"+
				"Keep them in a VARCHAR or VARIANT column instead", table, c.Name, c.Type)
		}
	}
	return nil
}

// RowSQL returns the expression for a row's hash, over columns that have passed Check.
func RowSQL(columns sqltext.Columns) string {
	parts := []string{sqltext.Literal(rowLabel)}
	byName := func(a, b sqltext.Column) int { return cmp.Compare(a.Name, b.Name) }
	for _, c := range slices.SortedFunc(slices.Values(columns), byName) {
		tag, text := spelling(c.Type)
		parts = append(parts, fmt.Sprintf("COALESCE(CONCAT(%s, %s, ';'), '')",
			sqltext.Literal(prefix(c.Name)+tag), strings.ReplaceAll(text, "@", c.Name.String())))
	}
	return "SHA2(CONCAT(" + strings.Join(parts, ",\n    ") + "), 256)"
}

// A group of 262,144 hashes fills a string of 16 MB, so a day may have about 65 million rows.
const treeSQL = `SELECT
  utc_day,
  SUM(group_rows) AS day_rows,
  SHA2('` + dayLabel + `' || LISTAGG(group_hash) WITHIN GROUP (ORDER BY first_byte), 256) AS day_hash,
  SUM(group_marked) AS day_marked
FROM (
  SELECT
    utc_day,
    LEFT(row_hash, 2) AS first_byte,
    COUNT(*) AS group_rows,
    SHA2('` + groupLabel + `' || LISTAGG(row_hash) WITHIN GROUP (ORDER BY row_hash), 256) AS group_hash,
    SUM(IFF(marked, 1, 0)) AS group_marked
  FROM (
    SELECT
      %s AS utc_day,
      %s AS marked,
      %s AS row_hash
    FROM %s
  )
  GROUP BY utc_day, LEFT(row_hash, 2)
)
GROUP BY utc_day`

// TreeSQL returns a query for each day's sum, with the columns utc_day, day_rows, day_hash and day_marked. day and
// marked are expressions over the rows: a DATE, and a condition to count. from is all that follows FROM.
func TreeSQL(columns sqltext.Columns, day, marked, from string) string {
	return fmt.Sprintf(treeSQL, day, marked, RowSQL(columns), from)
}
