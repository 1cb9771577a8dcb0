//go:build cgo

package engine_test

import (
	"regexp"
	"strings"
	"testing"

	"histmig/internal/snowsim/engine"
)

// Each _ stands for the value under test.
const expressions = `_; -_; NOT _; _ + 1; 1.5 * _; _ / 3; 7 / _; _ % 2.5; _ = _; _ < '1'; _ IN (_, NULL); _ || 'a'; _ LIKE '1%'
_::INT; _::NUMBER(5,2); _::FLOAT; _::VARCHAR(40); _::BOOLEAN; _::DATE; _::TIMESTAMP_LTZ(0); _::TIMESTAMP_TZ(3); _::VARIANT
TRY_CAST(_ AS DATE); TRY_TO_NUMBER(_); COALESCE(_, NULL); COALESCE(_, 1.25); NULLIF(_, _); GREATEST(_, _); ZEROIFNULL(_)
ABS(_); ROUND(_, 1); FLOOR(_); DIV0(_, _); LEFT('abc', _); LPAD(_, 3); HEX_ENCODE(_); SHA2(_); TO_CHAR(_, 'YYYY TZH:TZM')
DATEADD(day, 1, _); DATEADD(hour, _, CURRENT_DATE); DATEDIFF(day, _, _); DATEDIFF(second, _, CURRENT_TIMESTAMP); _ + INTERVAL '1 day'
DATE_TRUNC(hour, _); DATE_TRUNC(week, _); DATE_PART(epoch_second, _); CONVERT_TIMEZONE('Asia/Tokyo', _); TO_TIMESTAMP_TZ(_, 3)
TO_JSON(_); OBJECT_CONSTRUCT('k', _); ARRAY_CONSTRUCT(_); _[0]; COUNT(DISTINCT _); SUM(_); AVG(_); MAX(_); MAX_BY(_, _); ANY_VALUE(_)
COUNT_IF(_); LISTAGG(_); LAG(_) OVER (PARTITION BY _ ORDER BY _); 1 FROM t WHERE _ IN (SELECT _ FROM t) --; 1 FROM t GROUP BY _ ORDER BY _ --`

func TestEveryExpressionAnswersOrRefusesEveryType(t *testing.T) {
	t.Parallel()
	session := connect(t, open(t, engine.Options{}), "ADMIN")
	run(t, session, `CREATE TABLE t AS SELECT 2 i, 1.25 d, 1.5::FLOAT f, '1' s, TRUE b, CURRENT_DATE day, SYSDATE() ntz,
		CURRENT_TIMESTAMP ltz, CURRENT_TIMESTAMP::TIMESTAMP_TZ tz, PARSE_JSON('1') v, OBJECT_CONSTRUCT() o`)
	hole := regexp.MustCompile(`\b_\b`)
	for _, expression := range strings.FieldsFunc(expressions, func(r rune) bool { return r == ';' || r == '\n' }) {
		for value := range strings.FieldsSeq("i d f s b day ntz ltz tz v o NULL '2'") {
			sql := "SELECT " + hole.ReplaceAllString(expression, value) + " FROM t"
			_, err := session.Execute(t.Context(), "query", sql)
			if code := codeOf(err); code == 603 || code == 1003 || err != nil &&
				strings.Contains(err.Error(), "snowsim cannot") {
				t.Errorf("%s: %v", sql, err)
			}
		}
	}
}
