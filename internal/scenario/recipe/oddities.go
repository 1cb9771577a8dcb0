package recipe

import (
	"errors"
	"os"
	"path/filepath"
)

const oddColumns = ` (
  ID NUMBER(38,0), HAPPENED TIMESTAMP_LTZ(6), WORDS VARCHAR, "Odd ""name"": é" VARCHAR, AMOUNT NUMBER(38,9), WHOLE NUMBER(38,0),
  RATIO FLOAT, FLAG BOOLEAN, DUE DATE, WALL TIMESTAMP_NTZ(6), ZONED TIMESTAMP_TZ(6), DOCUMENT VARIANT, THING OBJECT, ITEMS ARRAY,
  "ROWS" BINARY, "ORDER" TIME(6))`

// OdditiesView stages a view with a column of every type that snowsim has.
const OdditiesView = "CREATE TABLE SNOWFLAKE.ACCOUNT_USAGE.ODDITIES" + oddColumns + ";\n"

// OdditiesRows fills it, over the last few months, with the values that files are known to lose.
const OdditiesRows = `INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ODDITIES
SELECT column1, DATEADD(MICROSECOND, 123457, DATEADD(DAY, -10 * column1, CURRENT_TIMESTAMP())), column2, column2, column3::NUMBER(38,9), column4,
  column5::FLOAT, column6, column7::DATE, column8::TIMESTAMP_NTZ, column8::TIMESTAMP_TZ, PARSE_JSON(column9),
  OBJECT_CONSTRUCT('k', column2), ARRAY_CONSTRUCT(column2, column1),
  TO_BINARY(HEX_ENCODE(column2)), column8::TIMESTAMP_NTZ::TIME
FROM VALUES
  (1, '', '0', 0, '0', FALSE, '1970-01-01', '1970-01-01 00:00:00.000001 +00:00', 'null'),
  (2, '\\N', '-0.000000001', -1, '0.30000000000000004', TRUE, '0001-01-01', '1969-12-31 23:59:59.999999 -09:30', '""'),
  (3, ' a\tb\r\n"c", \'d\' ', '12345678901234567890123456789.123456789', 9223372036854775807, '5e-324', NULL, '9999-12-31', '9999-12-30 23:59:59.999999 +05:45', '{"a":[1,2.50,{"b":null}],"é":"<\\u2028>"}'),
  (4, '😀 e\u0301 \u202e \u0000 \u001f \u2028 \ufeff', '-12345678901234567890123456789.123456789', -9223372036854775807, '-1.7976931348623157e308', TRUE, '2024-02-29', '2026-03-08 02:30:00.5 +14:00', '"\\\\N"'),
  (5, 'null', '1.5', 100, 'NaN', NULL, NULL, NULL, '12345678901234567890.123456789'),
  (6, 'NULL', NULL, NULL, '-inf', NULL, NULL, NULL, '[]'),
  (7, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
`

const odditiesUp = `-- histmig:archive ODDITIES
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.ODDITIES
-- histmig:time    HAPPENED
-- histmig:key     ID
CREATE TABLE IF NOT EXISTS {{.Schema}}.ODDITIES` + oddColumns +
	` DEFAULT_DDL_COLLATION = '' COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_ODDITIES
  {{.TaskSettings}}
AS {{copyNewRows "ODDITIES"}};
`

const odditiesDown = "DROP TASK IF EXISTS {{.Schema}}.BACKUP_ODDITIES;\n"

// WriteOddities writes the local migration that archives the view into a folder.
func WriteOddities(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "000001_oddities.up.sql"), []byte(odditiesUp), 0o600),
		os.WriteFile(filepath.Join(dir, "000001_oddities.down.sql"), []byte(odditiesDown), 0o600))
}
