package migration

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"histmig/internal/snowflake/sqltext"
)

// Statement is one statement, without its semicolon and the comments around it.
type Statement struct {
	SQL  string
	Line int
}

// Split cuts SQL at its semicolons. It fails with a *sqltext.SyntaxError on text that it would cut wrongly.
func Split(sql string) ([]Statement, error) {
	var statements []Statement
	var first, last sqltext.Token
	for scanner, more := sqltext.NewScanner(sql), true; more; {
		var token sqltext.Token
		switch token, more = scanner.Next(); {
		case scanner.Err() != nil:
			return nil, scanner.Err()
		case more && token.Text[0] >= utf8.RuneSelf:
			c, _ := utf8.DecodeRuneInString(sql[token.Offset:])
			return nil, &sqltext.SyntaxError{Line: token.Line, Problem: fmt.Sprintf("%#U stands outside quotes\nRetype it in ASCII", c)}
		case more && !token.Is(";"):
			if last = token; first.Text == "" {
				first = token
			}
		case first.Text == "":
		case len(statements) == maxStatements:
			return nil, &sqltext.SyntaxError{Line: first.Line, Problem: "the file has over 250,000 statements\nSplit it, or load the data with COPY"}
		default:
			statement := Statement{SQL: sql[first.Offset:last.End()], Line: first.Line}
			if line, found := statement.bareBlock(); found {
				return nil, &sqltext.SyntaxError{Line: line, Problem: "a bare scripting block would be cut at its semicolons\n" +
					"Wrap it: EXECUTE IMMEDIATE $$ BEGIN ... END; $$"}
			}
			statements, first = append(statements, statement), sqltext.Token{}
		}
	}
	return statements, nil
}

// bareBlock finds a DECLARE or BEGIN that opens a block, alone or as the body of a task, procedure or alert.
func (s Statement) bareBlock() (line int, found bool) {
	c := cursor{s.SQL}
	if opensBlock(c) {
		return s.Line, true
	}
	if !c.takeAny("CREATE", "ALTER") {
		return 0, false
	}
	_ = c.take("OR", "REPLACE") || c.take("OR", "ALTER")
	if !c.takeAny("TASK", "PROCEDURE", "ALERT") {
		return 0, false
	}
	for c.seek("AS", "THEN") {
		if opensBlock(c) {
			c.next()
			return s.Line + strings.Count(s.SQL[:len(s.SQL)-len(c.sql)], "\n"), true
		}
	}
	return 0, false
}

func opensBlock(c cursor) bool {
	if c.take("BEGIN") {
		return !c.done() && !c.takeAny("TRANSACTION", "WORK", "NAME") // else it begins a transaction
	}
	return c.take("DECLARE")
}

// mentioned returns those of the names that the statement holds, outside strings.
func (s Statement) mentioned(names []sqltext.Ident) map[sqltext.Ident]bool {
	found := make(map[sqltext.Ident]bool, len(names))
	for _, name := range names {
		found[name] = false
	}
	for c := (cursor{s.SQL}); c.sql != ""; {
		if name, ok := c.next().Ident(); ok {
			if _, wanted := found[name]; wanted {
				found[name] = true
			}
		}
	}
	return found
}
