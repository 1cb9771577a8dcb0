package migration

import (
	"slices"
	"strconv"

	"histmig/internal/snowflake/sqltext"
)

// cursor reads SQL from the front, a token at a time, so that a long statement costs no memory.
type cursor struct{ sql string }

// next takes a token. Its text is empty at the end, or where the rest cannot be read.
func (c *cursor) next() sqltext.Token {
	scanner := sqltext.NewScanner(c.sql)
	token, ok := scanner.Next()
	if !ok {
		c.sql = ""
		return sqltext.Token{}
	}
	c.sql = c.sql[token.End():]
	return token
}

func (c *cursor) peek() sqltext.Token { return (&cursor{c.sql}).next() }

func (c *cursor) done() bool { return c.peek().Text == "" }

// take moves past the words if they all come next.
func (c *cursor) take(words ...string) bool {
	ahead := *c
	for _, word := range words {
		if !ahead.next().Is(word) {
			return false
		}
	}
	*c = ahead
	return true
}

// at reports whether the words all come next.
func (c *cursor) at(words ...string) bool {
	ahead := *c
	return ahead.take(words...)
}

// atAny reports whether one of the words comes next.
func (c *cursor) atAny(words ...string) bool { return slices.ContainsFunc(words, c.peek().Is) }

// since returns the text that has been read from an earlier position up to this one.
func (c *cursor) since(start cursor) string { return start.sql[:len(start.sql)-len(c.sql)] }

// takeAny moves past one of the words if it comes next.
func (c *cursor) takeAny(words ...string) bool {
	if !c.atAny(words...) {
		return false
	}
	c.next()
	return true
}

// seek moves past the next of the words, wherever it is.
func (c *cursor) seek(words ...string) bool {
	for token := c.next(); token.Text != ""; token = c.next() {
		if slices.ContainsFunc(words, token.Is) {
			return true
		}
	}
	return false
}

// name takes a name. It is empty if none comes next.
func (c *cursor) name() sqltext.Ident {
	name, ok := c.peek().Ident()
	if ok {
		c.next()
	}
	return name
}

// path takes names joined by dots, bare or in IDENTIFIER('...').
func (c *cursor) path() []sqltext.Ident {
	if c.take("IDENTIFIER", "(") {
		path, _ := sqltext.ParsePath(c.next().Content()) // a variable names nothing that can be known here
		c.next()
		return path
	}
	path := []sqltext.Ident{c.name()}
	for len(path) <= 3 && c.take(".") {
		path = append(path, c.name())
	}
	return path
}

// items takes a list up to the statement's end or the parenthesis that closes it, and cuts it at its own commas.
// It stops one past maxColumns.
func (c *cursor) items() []cursor {
	var items []cursor
	start := *c
	depth := 0
	for len(items) <= maxColumns {
		item := cursor{c.since(start)}
		token := c.next()
		switch {
		case token.Is("("):
			depth++
		case token.Is(")") && depth > 0:
			depth--
		case token.Is(")"), token.Text == "":
			return append(items, item)
		case token.Is(",") && depth == 0:
			items = append(items, item)
			start = *c
		}
	}
	return items
}

// column takes a column's name and type. It fails on a table constraint.
func (c *cursor) column() (Column, bool) {
	if c.at("PRIMARY", "KEY") || c.at("FOREIGN", "KEY") || c.atAny("CONSTRAINT", "UNIQUE", "CHECK") {
		return Column{}, false
	}
	return c.typed(c.name())
}

// typed takes a type, and returns the column of that name with it.
func (c *cursor) typed(name sqltext.Ident) (Column, bool) {
	isFixedText := c.atAny("CHAR", "CHARACTER", "NCHAR")
	typeName := c.name()
	isVarying := c.take("VARYING")
	arguments := c.typeArguments()
	column := Column{Name: name, From: name, Type: sqltext.ParseType(string(typeName), arguments)}
	switch {
	case column.Type.Name == "VARCHAR" && len(arguments) > 0:
		column.Length = arguments[0]
	case isFixedText && !isVarying:
		column.Length = 1
	}
	return column, name != "" && typeName != ""
}

// typeArguments takes the numbers in parentheses after a type's name, if there are any.
func (c *cursor) typeArguments() []int {
	if !c.take("(") {
		return nil
	}
	var arguments []int
	for _, item := range c.items() {
		token := item.next()
		if token.Text != "" && item.done() {
			n, _ := strconv.Atoi(token.Text) // Snowflake refuses what is no number
			arguments = append(arguments, n)
		}
	}
	return arguments
}
