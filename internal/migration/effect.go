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
	retyped    []Column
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

// inOwnSchema is in for a statement that was rendered with placeholder values.
func (e effect) inOwnSchema() bool { return e.in(placeholder().Schema) }

func (e effect) object() Object { return Object{Kind: e.kind, Name: e.name()} }

func (e effect) dropsTable() bool { return e.verb == drop && e.kind == Table }

func (s Statement) effect() effect {
	c := &cursor{s.SQL}
	var e effect
	switch {
	case c.take("CREATE"):
		e.readCreate(c)
	case c.take("ALTER", "TABLE"):
		e.readAlter(c)
	case c.take("DROP"):
		e.readDrop(c)
	case c.take("TRUNCATE"), c.take("DELETE", "FROM"), c.take("UPDATE"), c.take("INSERT", "OVERWRITE", "INTO"):
		c.take("TABLE")
		c.take("IF", "EXISTS")
		e = effect{verb: overwrite, kind: Table, path: c.path()}
	case c.take("MERGE", "INTO") && changesRows(*c):
		e = effect{verb: overwrite, kind: Table, path: c.path()}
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
	for _, inner := range statementsInBlock(c.next().Content()) {
		e := inner.effect()
		if e.destroys() {
			effects = append(effects, e)
		}
		effects = append(effects, inner.innerDamage()...)
	}
	return effects
}

// statementsInBlock returns the text from each place in a scripting block where a statement may start, up to the
// next semicolon.
func statementsInBlock(sql string) []Statement {
	var statements []Statement
	block := cursor{sql}
	for block.sql != "" {
		start := block
		block.seek(";")
		part := cursor{strings.TrimSuffix(block.since(start), ";")}
		statements = append(statements, Statement{SQL: part.sql})
		for part.seek("BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT") {
			statements = append(statements, Statement{SQL: part.sql})
		}
	}
	return statements
}

// destroys reports whether the effect removes or overwrites rows.
func (e effect) destroys() bool {
	removesObject := e.verb == drop || e.replaces
	holdsRows := e.kind != Task && e.kind != View
	return e.verb == dropColumn || e.verb == overwrite || removesObject && holdsRows
}

func readKind(c *cursor) Kind {
	c.takeAny("TRANSIENT", "SECURE")
	return Kind(strings.ToLower(string(c.name())))
}

func (e *effect) readCreate(c *cursor) {
	e.replaces = c.take("OR", "REPLACE") || c.take("OR", "ALTER")
	e.verb = create
	e.kind = readKind(c)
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
	e.kind = Table
	e.path = c.path()
	switch {
	case c.take("RENAME"):
		e.verb = rename
	case c.take("SWAP", "WITH"):
		e.verb = rename
		e.partner = c.path()
	case c.take("ADD"):
		e.readAddColumn(c)
	case c.take("DROP"):
		e.readDropColumn(c)
	case c.takeAny("ALTER", "MODIFY"):
		e.readRetypes(c)
	}
}

// readRetypes reads the items NAME [[SET DATA] TYPE] TYPE, and passes over those that change something else.
func (e *effect) readRetypes(c *cursor) {
	c.take("(")
	for _, item := range c.items() {
		item.take("COLUMN")
		name := item.name()
		item.take("SET", "DATA")
		item.take("TYPE")
		column, ok := item.typed(name)
		if ok && (column.Type.Name == "VARCHAR" || column.Type.Name == "NUMBER") { // no other can be widened
			e.retyped = append(e.retyped, column)
		}
	}
}

func (e *effect) readAddColumn(c *cursor) {
	if c.atOtherClause() {
		return
	}
	c.take("COLUMN")
	e.verb = addColumn
	e.repeatable = c.take("IF", "NOT", "EXISTS")
	for _, item := range c.items() {
		item.take("IF", "NOT", "EXISTS")
		if column, ok := item.column(); ok {
			e.columns = append(e.columns, column)
		}
	}
}

func (e *effect) readDropColumn(c *cursor) {
	if c.atOtherClause() {
		return
	}
	c.take("COLUMN")
	e.verb = dropColumn
	e.repeatable = c.take("IF", "EXISTS")
	for _, item := range c.items() {
		e.columns = append(e.columns, Column{Name: item.name()})
	}
}

func (e *effect) readDrop(c *cursor) {
	e.verb = drop
	e.kind = readKind(c)
	e.repeatable = c.take("IF", "EXISTS")
	e.path = c.path()
}

// atOtherClause reports that an ADD or a DROP goes on with something other than a column.
func (c *cursor) atOtherClause() bool {
	return c.atAny("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "ROW", "ALL", "SEARCH", "CLUSTERING") ||
		c.at("DATA", "METRIC") || c.at("STORAGE", "LIFECYCLE")
}
