package dialect

import "strings"

// StageKind is the kind of a named stage.
const StageKind ObjectKind = "STAGE"

// StagedFiles is the table that the query of a Load selects from. No identifier spells it.
const StagedFiles = ""

// Location is "@stage/path". Path is a prefix of the files' names, not a folder.
type Location struct {
	Stage Name
	Path  string
}

// List is LIST.
type List struct {
	statement
	Location
}

// Unload is COPY INTO a stage.
type Unload struct {
	statement
	To      Location
	Query   *Query
	Options []Property
	Header  bool
}

// Load is COPY INTO a table. Its Insert selects from StagedFiles.
type Load struct {
	statement
	From    Location
	Insert  *Insert
	Options []Property
}

// scanLocation reads a location that is not in single quotes.
func scanLocation(s string) int {
	quoted := false
	return span(s, 1, func(c byte) bool {
		quoted = quoted != (c == '"')
		return quoted || strings.IndexByte(" \t\r\n,;()'", c) < 0
	})
}

func (p *parser) atLocation() bool {
	t := p.peek()
	return t.kind == locationToken || t.kind == stringToken && strings.HasPrefix(t.text, "@")
}

func (p *parser) location() Location {
	if !p.atLocation() {
		p.unexpected()
	}
	text, quoted := p.peek().text, false
	end := span(text, 1, func(c byte) bool {
		quoted = quoted != (c == '"')
		return quoted || c != '/'
	})
	name, err := ParseName(text[1:end], p.options)
	if err != nil {
		p.unexpected()
	}
	p.next()
	return Location{Stage: name, Path: strings.TrimPrefix(text[end:], "/")}
}

func (p *parser) copyInto() Statement {
	p.expect("INTO")
	if !p.atLocation() {
		return p.load()
	}
	s := &Unload{To: p.location()}
	p.expect("FROM")
	if p.at("(") {
		s.Query = p.subquery()
	} else {
		s.Query = &Query{Body: &Select{Items: []SelectItem{{}}, From: &Table{Name: p.objectName()}}, Limit: -1}
	}
	s.Options = p.properties()
	if last := len(s.Options) - 1; last >= 0 && s.Options[last].Name == "HEADER" {
		s.Header, s.Options = strings.EqualFold(s.Options[last].Value, "TRUE"), s.Options[:last]
	} else {
		s.Header = p.accept("HEADER")
	}
	return s
}

// load takes no WHERE, join or LIMIT in a transformation.
func (p *parser) load() Statement {
	files := &Table{Name: Name{StagedFiles}}
	selection := &Select{From: files, Items: []SelectItem{{Expr: &ColumnRef{Column: "$1", Position: 1}}}}
	s := &Load{Insert: &Insert{Table: p.objectName(), Query: &Query{Body: selection, Limit: -1}}}
	if p.at("(") {
		s.Insert.Columns = parenthesized(p, p.targetColumn)
	}
	p.expect("FROM")
	if p.accept("(", "SELECT") {
		selection.Items = commaSeparated(p,
			func() SelectItem { return SelectItem{Expr: p.expr(), Alias: p.alias(notColumnWords)} })
		p.expect("FROM")
		s.From, files.Alias = p.location(), p.alias(notTableWords)
		p.expect(")")
	} else {
		s.From = p.location()
	}
	s.Options = p.properties()
	return s
}
