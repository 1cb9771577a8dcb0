// Package dialect parses the part of Snowflake's SQL that snowsim knows, and refuses the rest with Snowflake's errors.
package dialect

import (
	"strconv"

	"histmig/internal/snowsim/result"
)

// Options are the session parameters that change how SQL is read.
type Options struct {
	// IgnoreQuotedCase is QUOTED_IDENTIFIERS_IGNORE_CASE.
	IgnoreQuotedCase bool
}

// Parse reads exactly one statement. Its errors are *result.Error.
func Parse(sql string, options Options) (Statement, error) {
	return run(sql, options, func(p *parser) Statement {
		statements, _ := p.script()
		switch len(statements) {
		case 0:
			panic(result.Errorf(900, "42000", "SQL compilation error:\nEmpty SQL statement."))
		case 1:
			return statements[0]
		}
		panic(result.Errorf(8, "0A000",
			"Actual statement count %d did not match the desired statement count 1.", len(statements)))
	})
}

// Split returns the statements of a script. A script that does not parse is returned whole, for Parse to refuse.
func Split(script string) []string {
	texts, err := run(script, Options{}, func(p *parser) []string {
		_, texts := p.script()
		return texts
	})
	if err != nil {
		return []string{script}
	}
	return texts
}

// script reads statements up to the end, and returns the text of each too.
func (p *parser) script() (statements []Statement, texts []string) {
	for p.peek().kind != endToken {
		if p.accept(";") {
			continue
		}
		start := p.peek().start
		statements = append(statements, p.pipe())
		texts = append(texts, p.src[start:p.peek().start])
		if !p.at(";") {
			p.expectEnd()
		}
	}
	return statements, texts
}

// parser is a recursive-descent parser. Its methods panic with a *result.Error, which run recovers.
type parser struct {
	src     string
	tokens  []token
	index   int
	depth   int
	options Options

	subqueries int // read so far
}

func run[T any](src string, options Options, parse func(*parser) T) (parsed T, err error) {
	tokens, err := lex(src)
	if err != nil {
		return parsed, err
	}
	defer result.Recover(&err)
	return parse(&parser{src: src, tokens: tokens, options: options}), nil
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.index+n, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind == endToken {
		p.unexpected()
	}
	p.index++
	return t
}

func (t token) is(text string) bool {
	return (t.kind == wordToken || t.kind == symbolToken) && t.text == text
}

// at reports whether the given keywords and symbols come next.
func (p *parser) at(texts ...string) bool {
	for i, text := range texts {
		if !p.ahead(i).is(text) {
			return false
		}
	}
	return true
}

func (p *parser) accept(texts ...string) bool {
	found := p.at(texts...)
	if found {
		p.index += len(texts)
	}
	return found
}

// acceptOne takes whichever of the choices comes next, and returns "" when none does.
func (p *parser) acceptOne(choices ...string) string {
	for _, choice := range choices {
		if p.accept(choice) {
			return choice
		}
	}
	return ""
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		p.expectOne(text)
	}
}

func (p *parser) expectOne(choices ...string) string {
	choice := p.acceptOne(choices...)
	if choice == "" {
		p.unexpected()
	}
	return choice
}

func (p *parser) expectKind(kind tokenKind) string {
	if p.peek().kind != kind {
		p.unexpected()
	}
	return p.next().text
}

func (p *parser) expectEnd() {
	if p.peek().kind != endToken {
		p.unexpected()
	}
}

func (p *parser) unexpected() {
	t, text := p.peek(), "<EOF>"
	if t.kind != endToken {
		text = p.src[t.start:t.end]
	}
	panic(result.Errorf(1003, "42000",
		"SQL compilation error:\nsyntax error line %d at position %d unexpected '%s'.", t.pos.Line, t.pos.Column, text))
}

// nest bounds recursion, since a stack overflow would end the whole process. Call what it returns on the way out.
func (p *parser) nest() func() {
	const maxDepth = 500
	p.depth++
	if p.depth > maxDepth {
		p.unexpected()
	}
	return func() { p.depth-- }
}

// since returns the source from a token to the last one read.
func (p *parser) since(first token) string { return p.src[first.start:p.tokens[p.index-1].end] }

func (p *parser) stringLiteral() string { return p.expectKind(stringToken) }

func (p *parser) integer() int {
	n, err := strconv.Atoi(p.peek().text)
	if err != nil {
		p.unexpected()
	}
	p.expectKind(numberToken)
	return n
}

func commaSeparated[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func parenthesized[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := commaSeparated(p, item)
	p.expect(")")
	return items
}
