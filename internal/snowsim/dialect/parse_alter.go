package dialect

func (p *parser) alter() Statement {
	t := p.target(TableKind, ViewKind, TaskKind, AlertKind, IntegrationKind, SessionKind, AccountKind, UserKind)
	switch {
	case p.accept("SET"):
		s := &Alter{Target: t, Set: p.properties()}
		if s.Set == nil {
			p.unexpected()
		}
		return s
	case p.accept("UNSET"):
		return &Alter{Target: t, Unset: commaSeparated(p, func() string { return p.expectKind(wordToken) })}
	case (t.Kind == TableKind || t.Kind == ViewKind) && p.accept("RENAME", "TO"):
		return &Rename{Target: t, To: p.objectName()}
	case t.Kind == TableKind && p.accept("ADD", "ROW", "ACCESS", "POLICY"):
		s := &SetRowPolicy{Target: t, Policy: p.objectName()}
		p.expect("ON")
		parenthesized(p, p.targetColumn)
		return s
	case t.Kind == TableKind && p.accept("DROP", "ALL", "ROW", "ACCESS", "POLICIES"):
		return &SetRowPolicy{Target: t}
	case t.Kind == TableKind:
		return p.alterColumns(t)
	case t.Kind == AlertKind:
		return p.alterAlert(t)
	case t.Kind == TaskKind:
		return p.alterTask(t)
	case t.Kind == UserKind && (p.accept("ADD", "PAT") || p.accept("ADD", "PROGRAMMATIC", "ACCESS", "TOKEN")):
		return &AddToken{Target: t, Token: p.identifier(""), Properties: p.properties()}
	}
	p.unexpected()
	return nil
}

func (p *parser) alterTask(t Target) Statement {
	switch {
	case p.accept("MODIFY", "AS"):
		return &AlterTask{Target: t, Action: "AS", Text: p.taskBody()}
	case p.accept("MODIFY", "WHEN"):
		return &AlterTask{Target: t, Action: "WHEN", Text: p.taskCondition()}
	case p.accept("REMOVE", "WHEN"):
		return &AlterTask{Target: t, Action: "WHEN"}
	}
	return &AlterTask{Target: t, Action: p.expectOne("RESUME", "SUSPEND")}
}

func (p *parser) alterColumns(t Target) Statement {
	switch p.expectOne("ADD", "DROP", "RENAME", "ALTER", "MODIFY") {
	case "ALTER", "MODIFY":
		if p.at("(") {
			return &RetypeColumns{Target: t, Columns: parenthesized(p, p.retype)}
		}
		return &RetypeColumns{Target: t, Columns: commaSeparated(p, p.retype)}
	case "ADD":
		p.accept("COLUMN")
		column := func() ColumnDefinition { return p.columnDefinition(p.accept("IF", "NOT", "EXISTS")) }
		return &AddColumns{Target: t, Columns: commaSeparated(p, column)}
	case "DROP":
		p.accept("COLUMN")
		return &DropColumns{Target: t, FirstIfExists: p.accept("IF", "EXISTS"),
			Columns: commaSeparated(p, p.targetColumn)}
	}
	p.expect("COLUMN")
	s := &RenameColumn{Target: t, Column: p.targetColumn()}
	p.expect("TO")
	s.To = p.columnName()
	return s
}

func (p *parser) retype() Retype {
	p.accept("COLUMN")
	column := p.targetColumn()
	if p.accept("SET") {
		p.expect("DATA", "TYPE")
	} else {
		p.accept("TYPE")
	}
	return Retype{column, p.dataType()}
}

func (p *parser) commentOn() Statement {
	t := Target{IfExists: p.accept("IF", "EXISTS")}
	p.expect("ON")
	if p.accept("COLUMN") {
		column := p.columnRef()
		if len(column.Table) == 0 || len(column.Table) > 3 {
			p.unexpected()
		}
		t.Object = Object{TableKind, column.Table}
		p.expect("IS")
		return &CommentOnColumn{Target: t, Column: column, Comment: p.stringLiteral()}
	}
	t.Object = p.object(TableKind, ViewKind, TaskKind, SchemaKind, DatabaseKind)
	p.expect("IS")
	return &Alter{Target: t, Set: []Property{{Name: "COMMENT", Kind: StringProperty, Value: p.stringLiteral()}}}
}
