package forget

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"histmig/internal/audit/digest"
	"histmig/internal/snowflake/sqltext"
)

// Whom is a user or a query to erase. One of the two is set.
type Whom struct{ User, Query string }

const queryID sqltext.Ident = "QUERY_ID"

// Mentions reports whether a text holds the user's name as a word.
func (w Whom) Mentions(text string) bool {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToUpper(text), isSeparator), " ") + " "
	}
	return strings.TrimSpace(words(w.User)) != "" && strings.Contains(words(text), words(w.User))
}

// matcher writes conditions that find the rows.
type matcher struct {
	Whom
	// salt follows from the chain, so that the hash in the archived statement is in no table of known hashes.
	salt string
}

// names returns the condition that a value is the user's name, in any letter case. It holds only hashes of the name.
// Go and Snowflake may differ on the capital of a letter such as ß, so such a name is sought in lower case too.
func (m matcher) names(value string) string {
	spellings := slices.Compact([]string{m.User, strings.Trim(m.User, `"`)})
	folded := func(function string, fold func(string) string) string {
		var hashes []string
		for _, name := range spellings {
			hashes = append(hashes, "'"+digest.Of([]byte(m.salt+fold(name))).String()+"'")
		}
		return fmt.Sprintf("SHA2(%s || %s(%s), 256) IN (%s)",
			sqltext.Literal(m.salt), function, value, strings.Join(hashes, ", "))
	}
	if strings.ContainsFunc(m.User, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "(" + folded("UPPER", strings.ToUpper) + " OR " + folded("LOWER", strings.ToLower) + ")"
	}
	return folded("UPPER", strings.ToUpper)
}
