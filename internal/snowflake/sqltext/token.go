package sqltext

import (
	"fmt"
	"regexp"
	"strings"
)

// TokenKind says what a token is.
type TokenKind int

// The kinds of token. White space and comments make none.
const (
	Word     TokenKind = iota // a keyword, a bare name or digits
	Quoted                    // a name in double quotes
	String                    // a constant in single quotes or between $$
	Location                  // an unquoted URL or path on a stage, in which // and /* start no comment
	Symbol                    // any other single byte
)

// Token is a piece of SQL text.
type Token struct {
	Kind   TokenKind
	Text   string
	Offset int
	Line   int
}

// Is reports whether the token is that keyword or symbol.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, text)
}

// Ident returns the name that the token spells, if it is one.
func (t Token) Ident() (Ident, bool) {
	isName := t.Kind == Quoted || t.Kind == Word && t.Text != "" && !isDigit(t.Text[0])
	if !isName {
		return "", false
	}
	name, err := ParseIdent(t.Text)
	return name, err == nil
}

// Content returns what stands between a string's quotes, with its quotes unescaped.
func (t Token) Content() string {
	if body, ok := strings.CutPrefix(t.Text, "$$"); ok {
		return strings.TrimSuffix(body, "$$")
	}
	body := strings.TrimSuffix(strings.TrimPrefix(t.Text, "'"), "'")
	return strings.NewReplacer(`''`, `'`, `\'`, `'`, `\\`, `\`).Replace(body)
}

// End returns the offset just past the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// SyntaxError is a fault in SQL text, found without asking Snowflake.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Scanner reads SQL a token at a time.
type Scanner struct {
	sql          string
	offset, line int
	err          error
}

// NewScanner returns a scanner at the start of the text.
func NewScanner(sql string) *Scanner { return &Scanner{sql: sql, line: 1} }

// Next returns the next token. It fails at the end of the text, and where Err says why.
func (s *Scanner) Next() (Token, bool) {
	for s.offset < len(s.sql) && s.err == nil {
		rest := s.sql[s.offset:]
		token := Token{Offset: s.offset, Line: s.line}
		length, opener := skipBlank(rest)
		blank := opener != ""
		if !blank {
			token.Kind, length, opener = scanToken(rest)
		}
		if length < 0 {
			s.err = &SyntaxError{Line: s.line, Problem: "the " + opener + " that opens here is never closed"}
			break
		}
		token.Text = rest[:length]
		s.offset += length
		s.line += strings.Count(token.Text, "\n")
		if !blank {
			return token, true
		}
	}
	return Token{}, false
}

// Err returns a *SyntaxError if the scanner has met a quote or comment that is never closed.
func (s *Scanner) Err() error { return s.err }

// Tokenize cuts a short text into tokens. It fails as a Scanner does.
func Tokenize(sql string) ([]Token, error) {
	var tokens []Token
	scanner := NewScanner(sql)
	for token, ok := scanner.Next(); ok; token, ok = scanner.Next() {
		tokens = append(tokens, token)
	}
	if scanner.err != nil {
		return nil, scanner.err
	}
	return tokens, nil
}

var location = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9]*://|@(?:[\w.%~$]|"[^"]*")+/[^/*\s;'"(),])[^\s;'"(),]*`)

// skipBlank measures the white space or comment that text starts with, and names it. An unclosed one measures -1.
func skipBlank(text string) (length int, name string) {
	switch {
	case strings.ContainsRune(" \t\r\n\f", rune(text[0])):
		return 1, "space"
	case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "//"):
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment), "comment"
	case strings.HasPrefix(text, "/*"):
		return through(text, "*/"), "comment /*"
	}
	return 0, ""
}

// scanToken measures the token that text starts with. An unclosed one measures -1.
func scanToken(text string) (kind TokenKind, length int, name string) {
	switch {
	case strings.HasPrefix(text, "$$"):
		return String, through(text, "$$"), "$$"
	case text[0] == '\'':
		return String, throughQuote(text), "quote '"
	case text[0] == '"':
		return Quoted, throughQuote(text), `quote "`
	}
	for length < len(text) && (isWordByte(text[length]) || length > 0 && text[length] == '$') {
		length++
	}
	if text[0] == '@' || strings.HasPrefix(text[length:], "://") {
		found := location.FindString(text)
		if found != "" {
			return Location, len(found), ""
		}
	}
	if length > 0 {
		return Word, length, ""
	}
	return Symbol, 1, ""
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || isDigit(c) || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// through measures text from its two-byte opener to the end of closer.
func through(text, closer string) int {
	end := strings.Index(text[2:], closer)
	if end < 0 {
		return -1
	}
	return 2 + end + len(closer)
}

// throughQuote measures a quoted token. A doubled quote stands for one; a backslash escapes in strings only.
func throughQuote(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote == '\'':
			i++
		case text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return -1
}
