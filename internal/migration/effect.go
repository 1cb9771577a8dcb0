package migration

import (
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

type verb int

const (
	other verb = iota
	create
	addColumn
	dropColumn
	drop
	rename
	overwrite
)

// Kind is the kind of an object, in lower case.
type Kind string

// The kinds of object that histmig keeps track of.
const (
	Table Kind = "table"
	View  Kind = "view"
	Task  Kind = "task"
)

// effect is what a statement does to a table, a view or a task, as far as histmig needs to know.
type effect struct {
	verb       verb
	kind       Kind
	path       []sqltext.Ident
	partner    []sqltext.Ident // the other table of a swap
	columns    []Column        // created, added or dropped
	repeatable bool
	replaces   bool
	marked     bool
}

// name returns the object's own name. It is empty for a statement that histmig does not follow.
func (e effect) name() sqltext.Ident {
	if len(e.path) == 0 {
		return ""
	}
	return e.path[len(e.path)-1]
}

// in reports whether the object is in the schema, which is also the session's own.
func (e effect) in(schema sqltext.Schema) bool {
	return len(e.path) == 1 || slices.Equal(e.path, []sqltext.Ident{schema.Database, schema.Name, e.name()})
}

func (s Statement) effect() effect {
	c := &cursor{s.SQL}
	var e effect
	switch {
	case c.take("CREATE"):
		e.readCreate(c)
	case c.take("ALTER", "TABLE"):
		e.readAlter(c)
	case c.take("DROP"):
		e.verb, e.kind, e.repeatable = drop, readKind(c), c.take("IF", "EXISTS")
		e.path = c.path()
	case c.take("TRUNCATE"), c.take("DELETE", "FROM"), c.take("UPDATE"), c.take("INSERT", "OVERWRITE", "INTO"):
		_, _ = c.take("TABLE"), c.take("IF", "EXISTS")
		e.verb, e.kind, e.path = overwrite, Table, c.path()
	case c.take("MERGE", "INTO") && changesRows(*c):
		e.verb, e.kind, e.path = overwrite, Table, c.path()
	}
	return e
}

// changesRows reports whether the rest of a MERGE updates or deletes.
func changesRows(c cursor) bool {
	for c.seek("THEN") {
		if c.takeAny("UPDATE", "DELETE") {
			return true
		}
	}
	return false
}

// innerDamage returns what the statements in an EXECUTE IMMEDIATE destroy, as far as they are written out in it.
func (s Statement) innerDamage() []effect {
	c := cursor{s.SQL}
	if !c.take("EXECUTE", "IMMEDIATE") || c.peek().Kind != sqltext.String {
		return nil
	}
	var effects []effect
	for block := (cursor{c.next().Content()}); block.sql != ""; {
		start := block.sql
		block.seek(";")
		part := cursor{strings.TrimSuffix(start[:len(start)-len(block.sql)], ";")}
		for more := true; more; more = part.seek("BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT") {
			inner := Statement{SQL: part.sql}
			if e := inner.effect(); e.destroys() {
				effects = append(effects, e)
			}
			effects = append(effects, inner.innerDamage()...)
		}
	}
	return effects
}

// destroys reports whether the effect removes or overwrites rows.
func (e effect) destroys() bool {
	return e.verb == dropColumn || e.verb == overwrite || (e.verb == drop || e.replaces) && e.kind != Task && e.kind != View
}

func readKind(c *cursor) Kind {
	c.takeAny("TRANSIENT", "SECURE")
	return Kind(strings.ToLower(string(c.name())))
}

func (e *effect) readCreate(c *cursor) {
	e.replaces = c.take("OR", "REPLACE") || c.take("OR", "ALTER")
	e.verb, e.kind = create, readKind(c)
	e.repeatable = c.take("IF", "NOT", "EXISTS") || e.replaces
	e.path = c.path()
	if e.kind == Table && c.take("(") {
		for _, item := range c.items() {
			if column, ok := item.column(); ok {
				e.columns = append(e.columns, column)
			}
		}
	}
	for token := c.next(); token.Text != "" && !token.Is("AS"); token = c.next() {
		if token.Is("COMMENT") && c.take("=") {
			e.marked = IsMarked(c.next().Content())
		}
	}
}

func (e *effect) readAlter(c *cursor) {
	c.take("IF", "EXISTS")
	e.kind, e.path = Table, c.path()
	switch {
	case c.take("RENAME"):
		e.verb = rename
	case c.take("SWAP", "WITH"):
		e.verb, e.partner = rename, c.path()
	case c.take("ADD"):
		if !c.take("COLUMN") && isOtherClause(*c) {
			return
		}
		e.verb, e.repeatable = addColumn, c.take("IF", "NOT", "EXISTS")
		for _, item := range c.items() {
			item.take("IF", "NOT", "EXISTS")
			if column, ok := item.column(); ok {
				e.columns = append(e.columns, column)
			}
		}
	case c.take("DROP"):
		if !c.take("COLUMN") && isOtherClause(*c) {
			return
		}
		e.verb, e.repeatable = dropColumn, c.take("IF", "EXISTS")
		for _, item := range c.items() {
			e.columns = append(e.columns, Column{Name: item.name()})
		}
	}
}

// isOtherClause reports that an ADD or a DROP goes on with something other than a column.
func isOtherClause(c cursor) bool {
	return c.takeAny("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "ROW", "ALL", "SEARCH", "CLUSTERING") ||
		c.take("DATA", "METRIC") || c.take("STORAGE", "LIFECYCLE")
}
