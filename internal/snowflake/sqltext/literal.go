package sqltext

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Literal returns text as a string constant on one line. A backslash is an escape in Snowflake, so it is doubled too.
func Literal(text string) string {
	var b strings.Builder
	b.WriteByte('\'')
	for _, c := range text {
		switch {
		case c == '\'' || c == '\\':
			b.WriteRune(c)
			b.WriteRune(c)
		case unicode.IsControl(c):
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteRune(c)
		}
	}
	b.WriteByte('\'')
	return b.String()
}

// Timestamp returns an instant as an expression that no session's time zone or input format can change.
func Timestamp(t time.Time) string {
	return fmt.Sprintf("TO_TIMESTAMP_LTZ('%s', 'YYYY-MM-DD HH24:MI:SS.FF6 TZH:TZM')",
		t.UTC().Format("2006-01-02 15:04:05.000000 -07:00"))
}
