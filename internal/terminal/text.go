// Package terminal writes for people: progress, tables, and other people's text made safe to print.
package terminal

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Printable spells out every character that could move the cursor or reorder a line. Line breaks stay.
func Printable(text string) string {
	var b strings.Builder
	for _, c := range text {
		if isUnsafe(c) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// Inline is Printable for text that must stay on its line.
func Inline(text string) string {
	return ForLog(strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(text))
}

// CI runners take these in a job's output for commands: :: at the start of a line, and the others anywhere.
var (
	leadingCommand = regexp.MustCompile(`(?m)^([\t\p{Z}]*)::`)
	inlineCommand  = regexp.MustCompile(`##(vso|teamcity)?\[`)
)

// ForLog is Printable for a message, in which a CI runner must find no command. SQL can start a line with ::, so
// a script is only made Printable.
func ForLog(text string) string {
	text = leadingCommand.ReplaceAllString(Printable(text), `$1\x3a:`)
	return inlineCommand.ReplaceAllString(text, `#\x23$1[`)
}

// JSON escapes in a document what ForLog would, and encoding/json does not. The values stay the same.
func JSON(document string) string {
	var b strings.Builder
	for _, c := range document {
		if isUnsafe(c) {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return inlineCommand.ReplaceAllString(b.String(), `#\u0023$1[`)
}

func isUnsafe(c rune) bool {
	if c == '\n' || c == '\t' {
		return false
	}
	return unicode.IsControl(c) || unicode.In(c, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Count groups a number's digits in threes.
func Count(n int64) string { return Grouped(strconv.FormatInt(n, 10)) }

// Grouped is Count for a whole number of any size.
func Grouped(digits string) string {
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural returns "1 row" or "1,024 rows".
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(int64(n)) + " " + noun + "s"
}

// Minute returns an instant to the minute, in UTC.
func Minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

// Age says roughly how long before now t was.
func Age(t, now time.Time) string {
	const day = 24 * time.Hour
	age := now.Sub(t)
	switch {
	case age < time.Minute:
		return "under a minute ago"
	case age < 2*time.Hour:
		return fmt.Sprint(Plural(int(age/time.Minute), "minute"), " ago")
	case age < 2*day:
		return fmt.Sprint(Plural(int(age/time.Hour), "hour"), " ago")
	default:
		return fmt.Sprint(Plural(int(age/day), "day"), " ago")
	}
}
