package dialect

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"histmig/internal/snowsim/result"
)

// Pos is a place in a statement as Snowflake reports it: lines count from 1, columns from 0.
type Pos struct{ Line, Column int }

type tokenKind int

const (
	endToken      tokenKind = iota
	wordToken               // text is in upper case
	quotedToken             // "name"
	stringToken             // '...' or $$...$$
	numberToken             // 1, 1.5, 1e3
	positionToken           // $1
	locationToken           // @stage/path
	symbolToken
)

type token struct {
	kind       tokenKind
	text       string
	start, end int
	pos        Pos
}

type lexer struct {
	src             string
	at              int
	line, lineStart int
}

func lex(src string) ([]token, error) {
	l := &lexer{src: src, line: 1}
	var tokens []token
	for {
		closed := l.skipSpace()
		t := token{start: l.at, pos: l.pos()}
		if closed && l.at == len(src) {
			return append(tokens, t), nil
		}
		size := 0
		if closed {
			t.kind, t.text, size = scan(src[l.at:])
		}
		if size == 0 {
			l.advance(len(src) - l.at)
			return nil, result.Errorf(1003, "42000",
				"SQL compilation error:\nparse error line %d at position %d near '<EOF>'.", l.line, l.pos().Column)
		}
		l.advance(size)
		t.end = l.at
		tokens = append(tokens, t)
	}
}

func (l *lexer) pos() Pos { return Pos{l.line, l.at - l.lineStart} }

func (l *lexer) advance(n int) {
	passed := l.src[l.at : l.at+n]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		l.line += strings.Count(passed, "\n")
		l.lineStart = l.at + last + 1
	}
	l.at += n
}

// skipSpace passes white space and comments, and reports false for a comment that never ends.
func (l *lexer) skipSpace() bool {
	for l.at < len(l.src) {
		rest := l.src[l.at:]
		switch {
		case strings.IndexByte(" \t\r\n\f", rest[0]) >= 0:
			l.advance(1)
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.advance(len(comment))
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return false
			}
			l.advance(end + 4)
		default:
			return true
		}
	}
	return true
}

// scan reads the token that s starts with. Its size is 0 when a quote is never closed.
func scan(s string) (kind tokenKind, text string, size int) {
	switch c := s[0]; {
	case isLetter(c):
		size = span(s, 0, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
		return wordToken, strings.ToUpper(s[:size]), size
	case isDigit(c), c == '.' && len(s) > 1 && isDigit(s[1]):
		size = scanNumber(s)
		return numberToken, s[:size], size
	case c == '\'':
		text, size = scanQuoted(s, true)
		return stringToken, text, size
	case c == '"':
		text, size = scanQuoted(s, false)
		return quotedToken, text, size
	case strings.HasPrefix(s, "$$"):
		if body, _, closed := strings.Cut(s[2:], "$$"); closed {
			return stringToken, body, len(body) + 4
		}
		return stringToken, "", 0
	case c == '@':
		size = scanLocation(s)
		return locationToken, s[:size], size
	case c == '$' && len(s) > 1 && isDigit(s[1]):
		size = span(s, 1, isDigit)
		return positionToken, s[1:size], size
	}
	for _, symbol := range []string{"->>", "::", ":=", "=>", "<=", ">=", "<>", "!=", "||"} {
		if strings.HasPrefix(s, symbol) {
			return symbolToken, symbol, len(symbol)
		}
	}
	_, size = utf8.DecodeRuneInString(s)
	return symbolToken, s[:size], size
}

func scanNumber(s string) int {
	n := span(s, 0, isDigit)
	if n < len(s) && s[n] == '.' {
		n = span(s, n+1, isDigit)
	}
	if n+1 < len(s) && (s[n] == 'e' || s[n] == 'E') {
		digits := n + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if end := span(s, digits, isDigit); end > digits {
			return end
		}
	}
	return n
}

func scanQuoted(s string, backslashes bool) (text string, size int) {
	var b strings.Builder
	quote := s[0]
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && backslashes && i+1 < len(s):
			i += unescape(&b, s[i+1:])
		case c != quote:
			b.WriteByte(c)
		case i+1 < len(s) && s[i+1] == quote:
			b.WriteByte(c)
			i++
		default:
			return b.String(), i + 1
		}
	}
	return "", 0
}

// unescape writes what follows a backslash and returns how many bytes it took.
func unescape(b *strings.Builder, s string) int {
	from, to, base := 0, 3, 8
	switch s[0] {
	case 'x':
		from, to, base = 1, 3, 16
	case 'u':
		from, to, base = 1, 5, 16
	}
	if len(s) >= to {
		if code, err := strconv.ParseUint(s[from:to], base, 16); err == nil {
			b.WriteRune(rune(code))
			return to
		}
	}
	if i := strings.IndexByte("bfnrt0", s[0]); i >= 0 {
		b.WriteByte("\b\f\n\r\t\x00"[i])
	} else {
		b.WriteByte(s[0])
	}
	return 1
}

func span(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
