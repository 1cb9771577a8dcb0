package migration

import (
	"regexp"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// ViewDefinition is a view as a migration makes it.
type ViewDefinition struct {
	Name sqltext.Ident
	// Create is the migration's statement.
	Create string
}

// Views returns the marked views that the binary's migrations up to a version make. One that a local migration
// mentions is left out, since that may have changed it on purpose.
func (s *Set) Views(at Versions, schema sqltext.Schema) []ViewDefinition {
	values := placeholder()
	values.Schema = schema
	var views []ViewDefinition
	for _, m := range s.Between(nil, at) {
		for _, statement := range m.declares.statements {
			changed := func(v ViewDefinition) bool { return statement.mayChange(v.Name, m.Track) }
			views = slices.DeleteFunc(views, changed)
		}
		if m.Track == Local || !slices.ContainsFunc(m.declares.effects, effect.makesView) {
			continue
		}
		statements, _ := m.Up.render(values) // it has been rendered before, when the set was checked
		for _, statement := range statements {
			e := statement.effect()
			if e.makesView() {
				views = append(views, ViewDefinition{Name: e.name(), Create: statement.SQL})
			}
		}
	}
	return views
}

// mayChange reports whether a statement of that track may change the view. A local CREATE of something else only
// reads it.
func (s Statement) mayChange(view sqltext.Ident, track Track) bool {
	e := s.effect()
	if e.name() == view {
		return true
	}
	return track == Local && e.verb != create && s.mentioned([]sqltext.Ident{view})[view]
}

func (e effect) makesView() bool { return e.verb == create && e.kind == View && e.marked }

// Differs reports whether a view that was made by that statement has another query. Hidden text does not differ.
func (v ViewDefinition) Differs(statement string) bool {
	same := func(a, b sqltext.Token) bool { return a.Text == b.Text || a.Is(b.Text) }
	return statement != "" && !slices.EqualFunc(queryOf(v.Create), queryOf(statement), same)
}

func queryOf(statement string) []sqltext.Token {
	tokens, _ := sqltext.Tokenize(strings.TrimRight(statement, "; \r\n")) // text that cannot be read equals nothing
	as := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Is("AS") })
	return tokens[as+1:]
}

var viewHead = regexp.MustCompile(
	`(?s)^CREATE (?:OR REPLACE )?VIEW (?:IF NOT EXISTS )?(.*?)(?:\s+COPY GRANTS)?\s+COMMENT = `)

// Replace returns the statement that puts the view back over an edited one, and keeps the grants on it.
func (v ViewDefinition) Replace() string {
	return viewHead.ReplaceAllString(v.Create, "CREATE OR REPLACE VIEW $1\n  COPY GRANTS\n  COMMENT = ")
}
