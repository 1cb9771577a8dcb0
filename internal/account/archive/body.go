package archive

import (
	"slices"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// TaskBody returns the body of the archive's task.
func (c Copy) TaskBody() string {
	b := c.block(variable("from_sql"), variable("to_sql"))
	b.Frequent = c.isFrequent()
	b.InTask = true
	return b.render("task")
}

// LoadSQL returns the block that copies a range, and returns the number of rows that changed.
// That of a snapshot reads the whole view, whatever the range.
func (c Copy) LoadSQL(r days.Range) string {
	b := c.block(sqltext.Timestamp(r.From), sqltext.Timestamp(r.To))
	if r == UndatedDay() {
		b.Undated = c.isUndated()
	}
	return b.render("load")
}

// LoadSinceSQL is LoadSQL for all that the view holds from a time on, when it runs.
func (c Copy) LoadSinceSQL(from time.Time) string {
	return c.block(sqltext.Timestamp(from), "CURRENT_TIMESTAMP()").render("load")
}

// Leaked returns the excluded columns that a task's body copies all the same, be it into HISTMIG_EXTRA.
func (c Copy) Leaked(body string) []sqltext.Ident {
	written := WrittenBy(body)
	rescues := slices.Contains(written, migration.Extra)
	leaked := slices.DeleteFunc(written, func(column sqltext.Ident) bool { return !c.Excludes(column) })
	for _, name := range c.withheld() {
		if rescues && !c.has(name) && !strings.Contains(body, name.Literal()) {
			leaked = append(leaked, name)
		}
	}
	return leaked
}

// WrittenBy returns the columns that a task's body inserts into its archive: those that its INSERT names, as that of
// an earlier release names all, and those that it declares.
func WrittenBy(body string) []sqltext.Ident {
	var columns []sqltext.Ident
	for _, token := range tokensBetween(body, "THEN INSERT", ") VALUES") {
		if name, ok := token.Ident(); ok {
			columns = append(columns, name)
		}
	}
	declared := tokensBetween(body, "WITH declared", "), rules")
	for i, token := range declared {
		if i > 0 && token.Kind == sqltext.String && declared[i-1].Is("(") {
			columns = append(columns, sqltext.Ident(token.Content()))
		}
	}
	return columns
}

func tokensBetween(text, start, end string) []sqltext.Token {
	_, rest, _ := strings.Cut(text, start)
	part, _, _ := strings.Cut(rest, end)
	tokens, _ := sqltext.Tokenize(part) // a body that cannot be read writes no known column
	return tokens
}
