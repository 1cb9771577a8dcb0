package terminal

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)

// ShellWord quotes text, if it needs it, so that it can be pasted into a command line.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
