package dialect

import (
	"slices"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// acceptKind takes the keyword of one of the kinds, and returns "" when none comes next.
func (p *parser) acceptKind(kinds ...ObjectKind) ObjectKind {
	for _, kind := range kinds {
		if p.accept(string(kind)) || kind == IntegrationKind && p.accept("NOTIFICATION", "INTEGRATION") {
			return kind
		}
	}
	return ""
}

func (p *parser) kind(kinds ...ObjectKind) ObjectKind {
	kind := p.acceptKind(kinds...)
	if kind == "" {
		p.unexpected()
	}
	return kind
}

// nameOf reads a name with no more parts than an object of that kind has.
func (p *parser) nameOf(kind ObjectKind) Name {
	parts, start := 1, p.index
	switch kind {
	case AccountKind, SessionKind:
		return nil
	case SchemaKind:
		parts = 2
	case TableKind, ViewKind, AlertKind, StageKind, TaskKind:
		parts = 3
	}
	name := p.objectName()
	if len(name) > parts {
		p.index = start
		p.unexpected()
	}
	return name
}

func (p *parser) object(kinds ...ObjectKind) Object {
	kind := p.kind(kinds...)
	return Object{kind, p.nameOf(kind)}
}

func (p *parser) target(kinds ...ObjectKind) Target {
	kind := p.kind(kinds...)
	return Target{IfExists: p.accept("IF", "EXISTS"), Object: Object{kind, p.nameOf(kind)}}
}

func (p *parser) create(first token) Statement {
	c := Creation{OrReplace: p.accept("OR", "REPLACE")}
	c.OrAlter = !c.OrReplace && (p.at("OR", "ALTER", "TASK") || p.at("OR", "ALTER", "ALERT")) && p.accept("OR", "ALTER")
	if p.at("INTEGRATION") {
		p.unexpected()
	}
	switch {
	case p.accept("TRANSIENT"):
		c.Lifetime, c.Kind = Transient, p.kind(TableKind, SchemaKind, DatabaseKind)
	case p.acceptOne("TEMPORARY", "TEMP", "VOLATILE") != "":
		c.Lifetime, c.Kind = Temporary, p.kind(TableKind)
	default:
		c.Kind = p.kind(TableKind, ViewKind, AlertKind, StageKind, TaskKind, DatabaseKind, SchemaKind, WarehouseKind,
			IntegrationKind, RoleKind, UserKind)
	}
	c.IfNotExists = p.accept("IF", "NOT", "EXISTS")
	if c.IfNotExists && (c.OrReplace || c.OrAlter) {
		panic(result.Errorf(1003, "42000",
			"SQL compilation error:\noptions IF NOT EXISTS and OR REPLACE are incompatible."))
	}
	c.Name = p.nameOf(c.Kind)
	switch c.Kind {
	case TableKind:
		return p.createTable(c)
	case ViewKind:
		return p.createView(c, first)
	case TaskKind:
		return p.createTask(c)
	case AlertKind:
		return p.createAlert(c)
	}
	p.accept("WITH")
	return &Create{Creation: c, Properties: p.properties()}
}

func (p *parser) createTask(c Creation) Statement {
	s := &CreateTask{Creation: c, Properties: p.properties()}
	for i, property := range s.Properties { // unlike ALTER TASK, this is documented with commas only
		if i > 0 && !property.afterComma && params.OfSessions(property.Name) &&
			params.OfSessions(s.Properties[i-1].Name) {
			panic(result.Errorf(1003, "42000", "SQL compilation error:\nsyntax error: unexpected '%s'.", property.Name))
		}
	}
	if p.accept("AFTER") {
		s.After = commaSeparated(p, p.objectName)
	}
	if p.accept("WHEN") {
		s.Condition = p.taskCondition()
	}
	p.expect("AS")
	s.Body = p.taskBody()
	return s
}

func (p *parser) taskCondition() string {
	first := p.peek()
	p.expr()
	return p.since(first)
}

func (p *parser) taskBody() string {
	first := p.peek()
	p.statement()
	return p.since(first)
}

// properties reads any number of "name = value", with or without commas between them.
func (p *parser) properties() []Property {
	defer p.nest()()
	var list []Property
	for p.ahead(1).is("=") || len(list) > 0 && p.accept(",") {
		property := Property{afterComma: p.tokens[p.index-1].is(","), Name: p.expectKind(wordToken)}
		if slices.ContainsFunc(list, func(other Property) bool { return other.Name == property.Name }) {
			panic(result.Errorf(1421, "42601", "SQL compilation error:\nduplicate property '%s';", property.Name))
		}
		p.expect("=")
		p.propertyValue(&property)
		list = append(list, property)
	}
	return list
}

func (p *parser) propertyValue(property *Property) {
	switch t := p.peek(); {
	case t.kind == stringToken:
		property.Kind, property.Value = StringProperty, p.next().text
	case t.kind == numberToken, t.is("-"):
		property.Kind, property.Value = NumberProperty, p.acceptOne("-")+p.expectKind(numberToken)
	case p.accept("("):
		property.Kind = ListProperty
		if p.peek().kind == stringToken {
			property.List = commaSeparated(p, p.stringItem)
		} else {
			property.List = p.properties()
		}
		p.expect(")")
	default:
		property.Value = p.identifier("")
	}
}

// stringItem reads 'value' or, as in WEBHOOK_HEADERS, 'name' = 'value'.
func (p *parser) stringItem() Property {
	item := Property{Kind: StringProperty, Value: p.stringLiteral()}
	if p.accept("=") {
		item.Name, item.Value = item.Value, p.stringLiteral()
	}
	return item
}

// tableOptions reads COPY GRANTS and COMMENT, in either order.
func (p *parser) tableOptions() (copyGrants bool, comment string) {
	copyGrants = p.accept("COPY", "GRANTS")
	if p.accept("COMMENT", "=") {
		comment = p.stringLiteral()
	}
	return copyGrants || p.accept("COPY", "GRANTS"), comment
}

func (p *parser) createView(c Creation, first token) Statement {
	s := &CreateView{Creation: c}
	if p.at("(") {
		s.Columns = p.columnNames()
	}
	s.CopyGrants, s.Comment = p.tableOptions()
	p.expect("AS")
	s.Query = p.query()
	s.Text = p.since(first)
	return s
}

func (p *parser) createTable(c Creation) Statement {
	s := &CreateTable{Creation: c}
	s.Clone = p.accept("CLONE")
	if s.Clone || p.accept("LIKE") {
		s.Like = p.objectName()
	} else if p.at("(") {
		s.Columns = p.tableElements()
	}
	if p.accept("DEFAULT_DDL_COLLATION", "=") && p.stringLiteral() != "" { // no text here has a collation
		p.index--
		p.unexpected()
	}
	s.CopyGrants, s.Comment = p.tableOptions()
	untyped := slices.ContainsFunc(s.Columns, func(c ColumnDefinition) bool { return c.Type.IsNull() })
	if s.Like == nil && (p.at("AS") || s.Columns == nil || untyped) {
		p.expect("AS")
		s.Query = p.query()
	}
	return s
}

func (p *parser) tableElements() []ColumnDefinition {
	var columns []ColumnDefinition
	var key []*ColumnRef
	for p.expect("("); ; {
		if p.accept("CONSTRAINT") {
			p.identifier("")
		}
		switch {
		case p.accept("PRIMARY", "KEY"):
			key = parenthesized(p, p.targetColumn)
		case p.ahead(1).is(",") || p.ahead(1).is(")"):
			columns = append(columns, ColumnDefinition{Name: p.columnName()})
		default:
			columns = append(columns, p.columnDefinition(false))
		}
		if p.expectOne(",", ")") == ")" {
			break
		}
	}
	for _, ref := range key {
		i := slices.IndexFunc(columns, func(c ColumnDefinition) bool { return c.Name == ref.Column })
		if i < 0 {
			panic(ref.Invalid())
		}
		columns[i].PrimaryKey, columns[i].NotNull = true, true
	}
	return columns
}

// columnDefinition reads a column. One that is added IF NOT EXISTS can have neither a default nor a key.
func (p *parser) columnDefinition(ifNotExists bool) ColumnDefinition {
	c := ColumnDefinition{Name: p.columnName(), Type: p.dataType(), IfNotExists: ifNotExists}
	for {
		switch {
		case p.accept("NOT", "NULL"):
			c.NotNull = true
		case p.accept("NULL"):
		case p.accept("COMMENT"):
			c.Comment = p.stringLiteral()
		case !ifNotExists && p.accept("PRIMARY", "KEY"):
			c.PrimaryKey, c.NotNull = true, true
		case !ifNotExists && p.accept("DEFAULT"):
			first := p.peek()
			c.Default = p.sum()
			c.DefaultText = p.since(first)
		default:
			return c
		}
	}
}

func (p *parser) drop() Statement {
	t := p.target(TableKind, ViewKind, AlertKind, StageKind, TaskKind, DatabaseKind, SchemaKind, WarehouseKind,
		IntegrationKind, RoleKind, UserKind)
	if t.Kind == TableKind || t.Kind == SchemaKind || t.Kind == DatabaseKind {
		p.acceptOne("CASCADE", "RESTRICT")
	}
	return &Drop{Target: t}
}
