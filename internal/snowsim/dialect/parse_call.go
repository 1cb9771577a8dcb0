package dialect

import "strconv"

func (p *parser) call() Expr {
	t := p.next()
	c := &Call{Name: t.text, Pos: t.pos}
	p.expect("(")
	c.Distinct = p.accept("DISTINCT")
	c.Star = !c.Distinct && p.accept("*")
	if c.Name == "POSITION" {
		c.Args = p.positionArguments()
	} else if !c.Star && !p.at(")") {
		c.Args = commaSeparated(p, p.expr)
	}
	p.expect(")")
	if among(" FIRST_VALUE LAST_VALUE ", c.Name) && !p.accept("RESPECT", "NULLS") {
		c.IgnoreNulls = p.accept("IGNORE", "NULLS")
	}
	if p.accept("WITHIN", "GROUP", "(") {
		c.WithinGroup = p.orderBy()
		p.expect(")")
	}
	if p.accept("OVER", "(") {
		c.Over = p.window()
	}
	return c
}

func (p *parser) positionArguments() []Expr {
	defer p.nest()()
	sought := p.sum()
	if p.expectOne("IN", ",") == "IN" {
		return []Expr{sought, p.sum()}
	}
	return append([]Expr{sought}, commaSeparated(p, p.expr)...)
}

func (p *parser) window() *Window {
	w := &Window{}
	if p.accept("PARTITION", "BY") {
		w.PartitionBy = commaSeparated(p, p.expr)
	}
	w.OrderBy = p.orderBy()
	if len(w.OrderBy) > 0 && p.accept("ROWS") {
		if p.accept("BETWEEN") {
			w.Frame = "ROWS BETWEEN " + p.frameBound()
			p.expect("AND")
			w.Frame += " AND " + p.frameBound()
		} else {
			w.Frame = "ROWS " + p.frameBound()
		}
	}
	p.expect(")")
	return w
}

func (p *parser) frameBound() string {
	if p.accept("CURRENT", "ROW") {
		return "CURRENT ROW"
	}
	distance := p.acceptOne("UNBOUNDED")
	if distance == "" {
		distance = strconv.Itoa(p.integer())
	}
	return distance + " " + p.expectOne("PRECEDING", "FOLLOWING")
}
