package archive

import (
	"fmt"
	"slices"

	"histmig/internal/snowflake/sqltext"
)

// Snowflake shows the text of a statement with a syntax error, and the error of a secure object, only to the user who
// ran it. Everyone else reads these in their place.
const (
	redactedText  = "'<redacted>'"
	redactedError = "'Error in secure object'"
)

// IsRedacted returns the condition, never NULL, that one of two copies of a failed statement has a value that Snowflake
// has hidden from its reader. It returns "" for a column in which Snowflake hides nothing.
func (c Copy) IsRedacted(name sqltext.Ident, left, right string) string {
	column, _ := c.Column(name)
	var hidden string
	switch column.From {
	case "QUERY_TEXT":
		hidden = fmt.Sprintf("%s IN (%s, %s)", redactedText, qualify(left, name), qualify(right, name))
	case "ERROR_MESSAGE":
		hidden = fmt.Sprintf("CONTAINS(%s, %s) OR CONTAINS(%s, %[2]s)",
			qualify(left, name), redactedError, qualify(right, name))
	default:
		return ""
	}
	if slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Name == "ERROR_CODE" }) {
		hidden = fmt.Sprintf("%s IS NOT NULL AND (%s)", qualify(right, "ERROR_CODE"), hidden)
	}
	return "COALESCE(" + hidden + ", FALSE)"
}
