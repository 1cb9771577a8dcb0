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
	scanner := sqltext.NewScanner(sql)
	for {
		statement, err := nextStatement(scanner, sql)
		if err != nil {
			return nil, err
		}
		if statement.SQL == "" {
			return statements, nil
		}
		if len(statements) == maxStatements {
			const problem = "the file has over 250,000 statements\nSplit it, or load the data with COPY"
			return nil, &sqltext.SyntaxError{Line: statement.Line, Problem: problem}
		}
		if line, found := statement.bareBlock(); found {
			const problem = "a bare scripting block would be cut at its semicolons\n" +
				"Wrap it: EXECUTE IMMEDIATE $$ BEGIN ... END; $$"
			return nil, &sqltext.SyntaxError{Line: line, Problem: problem}
		}
		statements = append(statements, statement)
	}
}

// nextStatement reads on through the next statement that has any text. It returns an empty one at the end.
func nextStatement(scanner *sqltext.Scanner, sql string) (Statement, error) {
	token, more := scanner.Next()
	for token.Is(";") {
		token, more = scanner.Next()
	}
	first := token
	end := first.Offset
	for more && !token.Is(";") {
		if token.Text[0] >= utf8.RuneSelf {
			c, _ := utf8.DecodeRuneInString(sql[token.Offset:])
			problem := fmt.Sprintf("%#U stands outside quotes\nRetype it in ASCII", c)
			return Statement{}, &sqltext.SyntaxError{Line: token.Line, Problem: problem}
		}
		end = token.End()
		token, more = scanner.Next()
	}
	return Statement{SQL: sql[first.Offset:end], Line: first.Line}, scanner.Err()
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
	c.take("OR", "REPLACE")
	c.take("OR", "ALTER")
	if !c.takeAny("TASK", "PROCEDURE", "ALERT") {
		return 0, false
	}
	for c.seek("AS", "THEN") {
		if opensBlock(c) {
			c.next()
			return s.Line + strings.Count(c.since(cursor{s.SQL}), "\n"), true
		}
	}
	return 0, false
}

func opensBlock(c cursor) bool {
	if c.take("BEGIN") {
		return !c.done() && !c.atAny("TRANSACTION", "WORK", "NAME") // else it begins a transaction
	}
	return c.at("DECLARE")
}

// mentioned returns those of the names that the statement holds, outside strings.
func (s Statement) mentioned(names []sqltext.Ident) map[sqltext.Ident]bool {
	found := make(map[sqltext.Ident]bool, len(names))
	for _, name := range names {
		found[name] = false
	}
	c := cursor{s.SQL}
	for c.sql != "" {
		name, isName := c.next().Ident()
		_, wanted := found[name]
		if isName && wanted {
			found[name] = true
		}
	}
	return found
}
