package dialect

import "strings"

func (p *parser) show() Statement {
	if p.accept("GRANTS") {
		if p.expectOne("TO", "ON") == "TO" {
			return &ShowGrants{To: true, Object: p.object(RoleKind, UserKind)}
		}
		return &ShowGrants{Object: p.securable()}
	}
	s := &Show{Terse: p.accept("TERSE"), Limit: -1}
	if p.at("NOTIFICATION", "INTEGRATIONS") {
		p.next()
	}
	s.What = p.expectOne("TABLES", "VIEWS", "OBJECTS", "SCHEMAS", "DATABASES", "WAREHOUSES", "TASKS", "INTEGRATIONS",
		"ALERTS", "COLUMNS", "PARAMETERS", "ROLES")
	if p.accept("LIKE") {
		pattern := p.stringLiteral()
		s.Like = &pattern
	}
	if !among(" DATABASES WAREHOUSES INTEGRATIONS ROLES ", s.What) && p.accept("IN") {
		s.In = p.showScope(s.What)
	}
	if among(" COLUMNS PARAMETERS INTEGRATIONS WAREHOUSES ", s.What) {
		return s
	}
	if p.accept("STARTS", "WITH") {
		s.StartsWith = p.stringLiteral()
	}
	if s.What == "TASKS" {
		p.accept("ROOT", "ONLY")
	}
	if p.accept("LIMIT") {
		s.Limit = p.integer()
		if p.accept("FROM") {
			s.From = p.stringLiteral()
		}
	}
	return s
}

// showScope reads what follows IN. A database or schema without a name is the current one.
func (p *parser) showScope(what string) Object {
	var kind ObjectKind
	unmarked := SchemaKind
	switch what {
	case "PARAMETERS":
		return p.object(SessionKind, AccountKind, TaskKind)
	case "COLUMNS":
		kind, unmarked = p.acceptKind(TableKind, ViewKind, SchemaKind, DatabaseKind, AccountKind), TableKind
	case "SCHEMAS":
		kind, unmarked = p.acceptKind(DatabaseKind, AccountKind), DatabaseKind
	default:
		kind = p.acceptKind(SchemaKind, DatabaseKind, AccountKind)
	}
	if (kind == SchemaKind || kind == DatabaseKind) && !p.atName(" STARTS LIMIT ") {
		return Object{Kind: kind}
	}
	if kind == "" {
		kind = unmarked
	}
	start := p.index
	name := p.nameOf(kind)
	for i := start; i < p.index; i++ {
		if t := p.tokens[i]; t.kind == wordToken && among(notShowWords, t.text) {
			p.index = i
			p.unexpected()
		}
	}
	return Object{kind, name}
}

func (p *parser) securable() Object {
	return p.object(AccountKind, DatabaseKind, SchemaKind, WarehouseKind, IntegrationKind, TableKind, ViewKind,
		AlertKind, StageKind, TaskKind)
}

func (p *parser) grant(revoke bool) Statement {
	preposition := "TO"
	if revoke {
		preposition = "FROM"
	}
	if databaseRole := p.accept("DATABASE", "ROLE"); databaseRole || p.accept("ROLE") {
		s := &GrantRole{Revoke: revoke, DatabaseRole: databaseRole, Role: p.objectName()}
		p.expect(preposition)
		s.To = p.object(RoleKind, UserKind)
		return s
	}
	s := &Grant{Revoke: revoke, Inherited: p.accept("INHERITED"), Privileges: commaSeparated(p, p.privilege)}
	p.expect("ON")
	switch {
	case s.Inherited:
		p.expect("ALL")
		s.All, s.On = p.objectsInherited()
	case p.accept("ALL"):
		s.All, s.On = p.objectsInContainer()
	case p.accept("FUTURE"):
		s.Future, s.On = p.objectsInContainer()
	default:
		s.On = p.securable()
	}
	p.expect(preposition)
	p.accept("ROLE")
	s.Role = p.nameOf(RoleKind).Last()
	if s.Privileges[0] == "OWNERSHIP" {
		s.CurrentGrants = p.acceptOne("COPY", "REVOKE")
		if s.CurrentGrants != "" {
			p.expect("CURRENT", "GRANTS")
		}
	} else if !revoke && s.Future == "" {
		s.GrantOption = p.accept("WITH", "GRANT", "OPTION")
	}
	return s
}

func (p *parser) privilege() string {
	if p.accept("ALL") {
		p.accept("PRIVILEGES")
		return "ALL"
	}
	words := []string{p.expectKind(wordToken)}
	for p.peek().kind == wordToken && !p.at("ON") {
		words = append(words, p.next().text)
	}
	return strings.Join(words, " ")
}

func (p *parser) objectsInContainer() (ObjectKind, Object) {
	plural := p.expectOne("TABLES", "VIEWS", "ALERTS", "TASKS")
	p.expect("IN")
	return ObjectKind(strings.TrimSuffix(plural, "S")), p.object(SchemaKind, DatabaseKind)
}

// objectsInherited reads the objects of an inherited grant. Their container must be able to hold them.
func (p *parser) objectsInherited() (ObjectKind, Object) {
	plural := p.expectOne("TABLES", "VIEWS", "TASKS", "SCHEMAS", "DATABASES", "WAREHOUSES", "INTEGRATIONS")
	containers := []ObjectKind{AccountKind}
	if plural == "SCHEMAS" {
		containers = append(containers, DatabaseKind)
	} else if among(" TABLES VIEWS TASKS ", plural) {
		containers = append(containers, DatabaseKind, SchemaKind)
	}
	p.expect("IN")
	return ObjectKind(strings.TrimSuffix(plural, "S")), p.object(containers...)
}
