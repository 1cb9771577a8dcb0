package dialect

import "histmig/internal/snowsim/result"

func (p *parser) atSubquery() bool { return p.at("(", "SELECT") || p.at("(", "WITH") }

func (p *parser) subquery() *Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	p.subqueries++
	return q
}

func (p *parser) query() *Query {
	defer p.nest()()
	q := &Query{Limit: -1}
	if p.accept("WITH") {
		p.accept("RECURSIVE")
		q.With = commaSeparated(p, p.commonTable)
	}
	q.Body = p.union()
	q.OrderBy = p.orderBy()
	if inner, ok := q.Body.(*Query); ok && inner.top {
		q.Body, q.Limit = inner.Body, inner.Limit
	} else {
		p.limit(q)
	}
	return q
}

func (p *parser) limit(q *Query) {
	count := func(ifNull int) int {
		if p.accept("NULL") {
			return ifNull
		}
		return p.integer()
	}
	limited := p.accept("LIMIT")
	if limited {
		q.Limit = count(-1)
	}
	offset := p.accept("OFFSET")
	if offset {
		q.Offset = count(0)
	}
	if limited || !offset && !p.at("FETCH") {
		return
	}
	p.acceptOne("ROW", "ROWS")
	p.expect("FETCH")
	p.acceptOne("FIRST", "NEXT")
	q.Limit = count(-1)
	p.acceptOne("ROW", "ROWS")
	p.accept("ONLY")
}

func (p *parser) commonTable() CommonTable {
	table := CommonTable{Name: p.identifier(notTableWords)}
	if p.at("(") {
		table.Columns = p.columnNames()
	}
	p.expect("AS")
	table.Query = p.subquery()
	return table
}

func (p *parser) union() QueryBody {
	body := p.intersection()
	for {
		var op string
		switch {
		case p.accept("UNION", "ALL"):
			op = "UNION ALL"
		case p.accept("UNION", "DISTINCT"), p.accept("UNION"):
			op = "UNION"
		case p.accept("EXCEPT"), p.accept("MINUS"):
			op = "EXCEPT"
		default:
			return body
		}
		body = &SetOperation{Op: op, Left: body, Right: p.intersection()}
	}
}

func (p *parser) intersection() QueryBody {
	body := p.queryOperand()
	for p.accept("INTERSECT") {
		body = &SetOperation{Op: "INTERSECT", Left: body, Right: p.queryOperand()}
	}
	return body
}

func (p *parser) queryOperand() QueryBody {
	if p.at("(") {
		return p.subquery()
	}
	p.expect("SELECT")
	s := &Select{Distinct: p.acceptOne("DISTINCT", "ALL") == "DISTINCT"}
	var body QueryBody = s
	if p.ahead(1).kind == numberToken && p.accept("TOP") {
		body = &Query{Body: s, Limit: p.integer(), top: true}
	}
	before := p.subqueries
	s.Items = commaSeparated(p, p.selectItem)
	if p.accept("INTO") {
		if p.subqueries > before { // no page says so, but accounts refuse a subquery before INTO
			panic(result.Errorf(1003, "42000", "SQL compilation error:\nINTO clause is not allowed in this context"))
		}
		s.Into = commaSeparated(p, func() string { p.accept(":"); return p.identifier("") })
	}
	if p.accept("FROM") {
		s.From = p.sources()
	}
	s.Where = p.clause("WHERE")
	s.GroupByAll = p.accept("GROUP", "BY", "ALL")
	if !s.GroupByAll && p.accept("GROUP", "BY") {
		s.GroupBy = commaSeparated(p, p.expr)
	}
	s.Having = p.clause("HAVING")
	s.Qualify = p.clause("QUALIFY")
	return body
}

// clause reads the expression after a keyword, and returns nil when the keyword does not come next.
func (p *parser) clause(keyword string) Expr {
	if p.accept(keyword) {
		return p.expr()
	}
	return nil
}

func (p *parser) selectItem() SelectItem {
	var item SelectItem
	qualifiers := 0
	for p.ahead(2*qualifiers + 1).is(".") {
		qualifiers++
	}
	if !p.ahead(2 * qualifiers).is("*") {
		first := p.peek()
		item.Expr = p.expr()
		item.Text = p.since(first)
		item.Alias = p.alias(notColumnWords)
		return item
	}
	for !p.accept("*") {
		item.Table = append(item.Table, p.identifier(notTableWords))
		p.expect(".")
	}
	if p.accept("EXCLUDE") {
		if p.at("(") {
			item.Exclude = p.columnNames()
		} else {
			item.Exclude = []string{p.columnName()}
		}
	}
	return item
}

func (p *parser) orderBy() []OrderItem {
	if !p.accept("ORDER", "BY") {
		return nil
	}
	return commaSeparated(p, func() OrderItem {
		item := OrderItem{Expr: p.expr(), Descending: p.acceptOne("ASC", "DESC") == "DESC"}
		item.NullsFirst = item.Descending
		if p.accept("NULLS") {
			item.NullsFirst = p.expectOne("FIRST", "LAST") == "FIRST"
		}
		return item
	})
}

func (p *parser) sources() Source {
	var source Source = p.table()
	for {
		kind := p.joinKind()
		if kind == "" {
			return source
		}
		join := &Join{Kind: kind, Left: source, Right: p.table()}
		switch {
		case kind == "CROSS":
		case p.accept("USING"):
			join.Using = p.columnNames()
		default:
			p.expect("ON")
			join.On = p.expr()
		}
		source = join
	}
}

func (p *parser) joinKind() string {
	if p.accept(",") {
		return "CROSS"
	}
	if p.accept("JOIN") {
		return "INNER"
	}
	kind := p.acceptOne("INNER", "CROSS", "LEFT", "RIGHT", "FULL")
	if among(" LEFT RIGHT FULL ", kind) {
		p.accept("OUTER")
	}
	if kind != "" {
		p.expect("JOIN")
	}
	return kind
}

func (p *parser) table() *Table {
	t := &Table{}
	switch {
	case p.at("VALUES"):
		t.Query = p.values()
	case p.at("(", "VALUES"):
		p.next()
		t.Query = p.values()
		p.expect(")")
	case p.at("("):
		t.Query = p.subquery()
	case p.accept("LATERAL", "FLATTEN"):
		t.Name, t.Function, t.Args = Name{"FLATTEN"}, true, parenthesized(p, p.argument)
	case p.peek().kind == positionToken:
		t.Name, t.Function = Name{"$" + p.next().text}, true
	case p.accept("TABLE", "("):
		t.Name, t.Function = p.dottedName(), true
		if !p.accept("(", ")") {
			t.Args = parenthesized(p, p.argument)
		}
		p.expect(")")
	default:
		t.Name = p.objectName()
	}
	t.Alias = p.alias(notTableWords)
	if t.Alias != "" && p.at("(") {
		t.Columns = p.columnNames()
	}
	return t
}

func (p *parser) argument() Argument {
	var name string
	if p.ahead(1).is("=>") {
		name = p.expectKind(wordToken)
		p.next()
	}
	return Argument{Name: name, Value: p.expr()}
}

func (p *parser) values() *Query {
	p.expect("VALUES")
	rows := commaSeparated(p, func() []Expr { return parenthesized(p, p.expr) })
	return &Query{Body: &Values{Rows: rows}, Limit: -1}
}
