package dialect

import "slices"

// pipe reads a statement, and any that follow it after ->>.
func (p *parser) pipe() Statement {
	var steps []Step
	for len(steps) == 0 || p.accept("->>") {
		pos := p.peek().pos
		steps = append(steps, Step{Statement: p.statement(), Pos: pos})
	}
	if len(steps) == 1 {
		return steps[0].Statement
	}
	return &Pipe{Steps: steps}
}

func (p *parser) statement() Statement {
	defer p.nest()()
	if p.at("SELECT") || p.at("WITH") || p.at("(") {
		return p.query()
	}
	if p.at("DECLARE") || p.at("BEGIN") && !p.atBeginTransaction() {
		return p.block()
	}
	first := p.peek()
	switch word := p.expectKind(wordToken); word {
	case "INSERT":
		return p.insert()
	case "UPDATE":
		return p.update()
	case "DELETE":
		return p.delete()
	case "MERGE":
		return p.merge()
	case "COPY":
		return p.copyInto()
	case "LIST", "LS":
		return &List{Location: p.location()}
	case "TRUNCATE":
		p.accept("TABLE")
		return &Truncate{IfExists: p.accept("IF", "EXISTS"), Table: p.objectName()}
	case "START":
		p.expect("TRANSACTION")
		return &Transaction{Action: "BEGIN"}
	case "BEGIN":
		p.acceptOne("WORK", "TRANSACTION")
		return &Transaction{Action: word}
	case "COMMIT", "ROLLBACK":
		p.accept("WORK")
		return &Transaction{Action: word}
	case "CREATE":
		return p.create(first)
	case "ALTER":
		return p.alter()
	case "COMMENT":
		return p.commentOn()
	case "DROP":
		return p.drop()
	case "UNDROP":
		p.expect("TABLE")
		return &Undrop{Table: p.objectName()}
	case "USE":
		return p.use()
	case "SHOW":
		return p.show()
	case "DESCRIBE", "DESC":
		return &Describe{Object: p.object(TableKind, ViewKind, IntegrationKind, TaskKind)}
	case "GRANT", "REVOKE":
		return p.grant(word == "REVOKE")
	case "EXECUTE":
		return p.execute()
	case "CALL":
		return p.callSystemFunction()
	}
	p.index--
	p.unexpected()
	return nil
}

// use reads USE. Without a keyword, a name of one part is a database and one of two a schema.
func (p *parser) use() Statement {
	if p.accept("SECONDARY", "ROLES", "NONE") {
		return &UseNoSecondaryRoles{}
	}
	if kind := p.acceptKind(RoleKind, WarehouseKind, DatabaseKind, SchemaKind); kind != "" {
		return &Use{Object: Object{kind, p.nameOf(kind)}}
	}
	name := p.nameOf(SchemaKind)
	if len(name) == 1 {
		return &Use{Object: Object{DatabaseKind, name}}
	}
	return &Use{Object: Object{SchemaKind, name}}
}

func (p *parser) execute() Statement {
	if p.accept("ALERT") {
		return &ExecuteAlert{Alert: p.nameOf(AlertKind)}
	}
	if p.expectOne("TASK", "IMMEDIATE") == "IMMEDIATE" {
		if p.peek().kind != stringToken && !p.at(":") && !p.atName(notColumnWords) {
			p.unexpected()
		}
		return &ExecuteImmediate{SQL: p.primary()}
	}
	s := &ExecuteTask{Task: p.objectName(), RetryLast: p.accept("RETRY", "LAST")}
	if !s.RetryLast && p.accept("USING", "CONFIG", "=") {
		s.Config = p.stringLiteral()
	}
	s.Await = !s.RetryLast && p.accept("AWAIT")
	return s
}

// callSystemFunction reads CALL, which answers as a SELECT does. Users have no stored procedures.
func (p *parser) callSystemFunction() Statement {
	if p.at("SYSTEM$SEND_SNOWFLAKE_NOTIFICATION") {
		return &Notify{Call: p.call().(*Call)}
	}
	if !p.at("SYSTEM$WAIT") && !p.at("SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS") {
		p.unexpected()
	}
	item := SelectItem{Alias: p.peek().text}
	item.Expr = p.call()
	return &Query{Body: &Select{Items: []SelectItem{item}}, Limit: -1}
}

func (p *parser) targetColumn() *ColumnRef {
	pos := p.peek().pos
	return &ColumnRef{Column: p.columnName(), Pos: pos}
}

func (p *parser) targetTable() *Table {
	return &Table{Name: p.objectName(), Alias: p.alias(notTableWords)}
}

func (p *parser) insert() Statement {
	s := &Insert{Overwrite: p.accept("OVERWRITE")}
	p.expect("INTO")
	s.Table = p.objectName()
	if p.at("(") && !p.atSubquery() {
		s.Columns = parenthesized(p, p.targetColumn)
	}
	if p.at("VALUES") {
		s.Query = p.values()
	} else {
		s.Query = p.query()
	}
	return s
}

func (p *parser) assignments() []Assignment {
	p.expect("SET")
	return commaSeparated(p, func() Assignment {
		column := p.columnRef()
		p.expect("=")
		return Assignment{Column: column, Value: p.expr()}
	})
}

func (p *parser) update() Statement {
	s := &Update{Table: p.targetTable(), Set: p.assignments()}
	if p.accept("FROM") {
		s.From = p.sources()
	}
	s.Where = p.clause("WHERE")
	return s
}

func (p *parser) delete() Statement {
	p.expect("FROM")
	s := &Delete{Table: p.targetTable()}
	if p.accept("USING") {
		s.Using = p.sources()
	}
	s.Where = p.clause("WHERE")
	return s
}

func (p *parser) merge() Statement {
	p.expect("INTO")
	s := &Merge{Table: p.targetTable()}
	p.expect("USING")
	s.Using = p.table()
	p.expect("ON")
	s.On = p.expr()
	for len(s.Clauses) == 0 || p.at("WHEN") {
		s.Clauses = append(s.Clauses, p.mergeClause())
	}
	return s
}

func (p *parser) mergeClause() MergeClause {
	p.expect("WHEN")
	matched := !p.accept("NOT")
	p.expect("MATCHED")
	c := MergeClause{Condition: p.clause("AND")}
	p.expect("THEN")
	if matched {
		c.Action = p.expectOne("UPDATE", "DELETE")
		if c.Action == "UPDATE" {
			c.Set = p.assignments()
		}
		return c
	}
	c.Action = p.expectOne("INSERT")
	if p.at("(") {
		c.Columns = parenthesized(p, p.columnRef)
	}
	p.expect("VALUES")
	c.Values = parenthesized(p, p.expr)
	return c
}

func (p *parser) atBeginTransaction() bool {
	t := p.ahead(1)
	return t.kind == endToken || t.is(";") || t.is("WORK") || t.is("TRANSACTION")
}

func (p *parser) block() Statement {
	b := &Block{}
	if p.accept("DECLARE") {
		b.Steps = p.steps(p.blockDeclaration, "BEGIN")
	} else {
		p.expect("BEGIN")
	}
	body := p.stepsBefore(p.blockStatement, "END", "EXCEPTION")
	if p.accept("END") {
		b.Steps = append(b.Steps, body...)
		return b
	}
	p.expect("EXCEPTION", "WHEN", "OTHER", "THEN")
	guard := &Guard{Body: &Block{Steps: body}, Handler: &Block{Steps: p.steps(p.blockStatement, "END")}}
	b.Steps = append(b.Steps, Step{Statement: guard, Pos: body[0].Pos})
	return b
}

// steps reads one or more statements, each with its semicolon, and the word that ends them.
func (p *parser) steps(parse func() Statement, end string) []Step {
	steps := p.stepsBefore(parse, end)
	p.expect(end)
	return steps
}

func (p *parser) stepsBefore(parse func() Statement, ends ...string) []Step {
	var steps []Step
	for len(steps) == 0 || !slices.ContainsFunc(ends, p.peek().is) {
		pos := p.peek().pos
		steps = append(steps, Step{Statement: parse(), Pos: pos})
		p.expect(";")
	}
	return steps
}

func (p *parser) while() Statement {
	defer p.nest()()
	p.expect("(")
	loop := &While{Condition: p.expr()}
	p.expect(")")
	closing := "WHILE"
	if p.expectOne("DO", "LOOP") == "LOOP" {
		closing = "LOOP"
	}
	loop.Body = &Block{Steps: p.steps(p.blockStatement, "END")}
	p.expect(closing)
	return loop
}

// ifThen reads an IF with no ELSE.
func (p *parser) ifThen() Statement {
	defer p.nest()()
	p.expect("(")
	branch := &If{Condition: p.expr()}
	p.expect(")", "THEN")
	branch.Body = &Block{Steps: p.steps(p.blockStatement, "END")}
	p.expect("IF")
	return branch
}

func (p *parser) blockDeclaration() Statement {
	if !p.ahead(1).is("EXCEPTION") {
		return p.declaration()
	}
	exception := &Exception{Name: p.columnName()}
	p.expect("EXCEPTION", "(", "-")
	exception.Code = -p.integer()
	p.expect(",")
	exception.Message = p.stringLiteral()
	p.expect(")")
	return exception
}

func (p *parser) declaration() Statement {
	s := &Let{Name: p.columnName()}
	if !p.at("DEFAULT") && !p.at(":=") {
		s.Type = p.dataType()
	}
	if p.acceptOne("DEFAULT", ":=") != "" {
		s.Value = p.expr()
	}
	return s
}

func (p *parser) blockStatement() Statement {
	switch {
	case p.ahead(1).is(":="):
		name := p.columnName()
		p.next()
		return &Assign{Name: name, Value: p.expr()}
	case p.accept("LET"):
		return p.declaration()
	case p.accept("WHILE"):
		return p.while()
	case p.accept("IF"):
		return p.ifThen()
	case p.accept("RAISE"):
		return &Raise{Name: p.columnName()}
	case p.accept("RETURN"):
		return &Return{Value: p.expr()}
	}
	return p.statement()
}
