package forget

import (
	"slices"
	"strings"
	"unicode"
)

// Whom is a user or a query to erase. One of the two is set.
type Whom struct {
	User, Query string
	// UserID, if set, chooses among the people who have had the name. 0 stands for whoever USERS does not know.
	UserID *int64
}

// Mentions reports whether a text holds the user's name as a word.
func (w Whom) Mentions(text string) bool {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToUpper(text), isSeparator), " ") + " "
	}
	return strings.TrimSpace(words(w.User)) != "" && strings.Contains(words(text), words(w.User))
}

// spellings returns the name as it was given, and without the quotes of an identifier.
func (w Whom) spellings() []string {
	return slices.Compact([]string{w.User, strings.Trim(w.User, `"`)})
}

func (w Whom) isCalled(name string) bool {
	return slices.ContainsFunc(w.spellings(), func(given string) bool { return sameLetters(given, name) })
}

// sameLetters compares two names as the chain's hashes do.
func sameLetters(a, b string) bool {
	a, b = strings.ToUpper(a), strings.ToUpper(b)
	return a == b
}
