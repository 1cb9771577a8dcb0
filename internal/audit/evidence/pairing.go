package evidence

import (
	_ "embed" // for compareSQL
	"fmt"
	"slices"
	"strings"
	"text/template"

	"histmig/internal/account/archive"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

//go:embed compare.sql.tmpl
var compareSQL string

var compareTemplate = template.Must(template.New("").Parse(compareSQL))

// pairing is what the SQL templates refer to.
type pairing struct {
	*Subject
	ranges []days.Range
	// At most one of these is set. They choose what a row of "paired" holds.
	Own, ByColumn bool
}

func (p pairing) render(name string) string {
	var text strings.Builder
	if err := compareTemplate.ExecuteTemplate(&text, name, p); err != nil {
		panic(err) // the templates are embedded, and the tests take every path through them
	}
	return text.String()
}

func (p pairing) InArchive() string { return p.Values.Within(p.ranges...) }

func (p pairing) InSource() string {
	return digestsql.Table{Columns: p.view, DatedBy: p.Time}.Within(p.ranges...)
}

// Identifying returns the columns by which rows are paired.
func (p pairing) Identifying() []sqltext.Ident {
	if slices.Contains(p.Key, p.Time) {
		return p.Key
	}
	return append(slices.Clone(p.Key), p.Time)
}

func (p pairing) identifies(name sqltext.Ident) bool { return slices.Contains(p.Identifying(), name) }

// Nth numbers the rows of one key and time, in an order that equal rows have in the view and in the archive.
func (p pairing) Nth() string {
	var all []sqltext.Ident
	for _, f := range p.Fetched() {
		all = append(all, f.Name)
	}
	list := func(names []sqltext.Ident) string { return sqltext.JoinIdents(names, ", ") }
	return fmt.Sprintf("ROW_NUMBER() OVER (PARTITION BY %s ORDER BY HASH(%s), HASH(%s))",
		list(p.Identifying()), list(p.LineValues()), list(all))
}

func (p pairing) isCompared(name sqltext.Ident) bool {
	return p.identifies(name) || p.IsCompared(name) && (p.isCopied(name) || p.isWatched(name))
}

// isWatched reports that a column of a revised archive is excluded or rolled back, and that the view has it still. It
// is compared all the same, so that the digests of a seal do not depend on the settings.
func (p pairing) isWatched(name sqltext.Ident) bool {
	kept, _ := p.Values.Columns.Find(name)
	shown, inView := p.view.Find(name)
	isAlike := inView && shown.Type.Name == kept.Type.Name
	return p.Mode == migration.Revise && isAlike && !p.isCopied(name) && p.IsCompared(name)
}

func (p pairing) Watched() (fields []archive.Field) {
	for _, c := range p.columnsWhere(p.isWatched) {
		fields = append(fields, archive.Field{Name: c.Name})
	}
	return fields
}

func (p pairing) columnsWhere(keep func(sqltext.Ident) bool) sqltext.Columns {
	return slices.DeleteFunc(slices.Clone(p.Values.Columns), func(c sqltext.Column) bool { return !keep(c.Name) })
}

func (p pairing) isCopied(name sqltext.Ident) bool {
	return slices.ContainsFunc(p.Fields, func(f archive.Field) bool { return f.Name == name })
}

func (p pairing) Fetched() []archive.Field {
	isVolatile := func(f archive.Field) bool { return slices.Contains(p.Volatile, f.Name) }
	return slices.DeleteFunc(slices.Clone(p.Fields), isVolatile)
}

// Drifts returns the conditions for Comparison.drifted. A volatile value differs all the time, and so says nothing.
func (p pairing) Drifts() (conditions []string) {
	for _, c := range p.Values.Columns {
		if !p.isCompared(c.Name) && !slices.Contains(p.Volatile, c.Name) {
			conditions = append(conditions, p.drifts(c.Name))
		}
	}
	return conditions
}

// ExtraDrifts is the one of them for HISTMIG_EXTRA.
func (p pairing) ExtraDrifts() string { return p.drifts(migration.Extra) }

// ExtraIsForeign is ExtraDrifts without the values that the view has in other columns. Only a revision brings those to
// a sealed day.
func (p pairing) ExtraIsForeign() string {
	if p.Mode != migration.Revise || !p.isCopied(migration.Extra) {
		return p.ExtraDrifts()
	}
	return fmt.Sprintf("(%s IS NOT NULL AND (%[1]s IS DISTINCT FROM fresh.HISTMIG_EXTRA))", p.ExtraBeyondColumns())
}

func (p pairing) drifts(name sqltext.Ident) string {
	if p.isCopied(name) {
		return p.Differs(name)
	}
	return p.holds(name)
}

// holds returns the condition that the archived row has a value in a column, which the table may lack.
func (p pairing) holds(name sqltext.Ident) string {
	if _, ok := p.Values.Columns.Find(name); !ok {
		return "FALSE"
	}
	return "archived." + name.String() + " IS NOT NULL"
}

// isFinal reports that the source never revises a column. Where it may, another value is stale and not altered.
func (p pairing) isFinal(name sqltext.Ident) bool {
	if !p.isCompared(name) || p.identifies(name) {
		return false
	}
	return p.Mode != migration.Revise || p.IsEssential(name)
}

func (p pairing) Final() []archive.Field {
	return slices.DeleteFunc(slices.Clone(p.Fields), func(f archive.Field) bool { return !p.isFinal(f.Name) })
}

func (p pairing) Differs(name sqltext.Ident) string {
	return fmt.Sprintf("(archived.%s IS NOT NULL AND %s)", name, p.distinct(name))
}

func (p pairing) distinct(name sqltext.Ident) string {
	condition := fmt.Sprintf("(archived.%s IS DISTINCT FROM fresh.%[1]s)", name)
	if rewritten := p.IsRewritten(name); rewritten != "" {
		condition += " AND NOT " + rewritten
	}
	return condition
}

// IsNotTheViews is Differs for a person who looks for the cause: it takes in a NULL, and leaves out what was erased.
func (p pairing) IsNotTheViews(name sqltext.Ident) string {
	condition := "fresh.HISTMIG_FOUND IS NOT NULL AND " + p.distinct(name)
	if p.IsPersonal(name) {
		condition += " AND NOT " + p.IsErased("archived")
	}
	return condition
}

// Revisable returns the fields that are compared, and that the source may revise.
func (p pairing) Revisable() []archive.Field {
	return slices.DeleteFunc(append(p.Watched(), p.Fields...), func(f archive.Field) bool {
		return !p.isRevisable(f.Name)
	})
}

func (p pairing) isRevisable(name sqltext.Ident) bool {
	return p.Mode == migration.Revise && p.isCompared(name) && !p.IsEssential(name)
}

// Outlives returns the condition that the archive has a value where the source has none. No revision removes such a
// value, and none can have brought it. Nor does one touch a watched column.
func (p pairing) Outlives(name sqltext.Ident) string {
	if p.isWatched(name) {
		return p.Differs(name)
	}
	return fmt.Sprintf("(archived.%s IS NOT NULL AND fresh.%[1]s IS NULL)", name)
}

// HasExtra returns the condition that a row has values in HISTMIG_EXTRA.
func (p pairing) HasExtra() string { return p.holds(migration.Extra) }

// HoldsMarker returns "" for a column that cannot.
func (p pairing) HoldsMarker(name sqltext.Ident) string {
	column, _ := p.erasable.Column(name)
	if !p.erasable.IsPersonal(name) || !column.CanBeErased() {
		return ""
	}
	return fmt.Sprintf("EQUAL_NULL(TO_VARCHAR(archived.%s), %s)", name, sqltext.Literal(migration.Erased))
}

// OwnValue returns a column's value where the source does not hold it, and else NULL.
func (p pairing) OwnValue(name sqltext.Ident) string {
	condition := "fresh.HISTMIG_FOUND IS NULL"
	switch {
	case p.identifies(name):
		return "archived." + name.String()
	case p.isFinal(name):
		condition = p.Differs(name)
	case p.erasable.IsPersonal(name):
		condition += " OR " + p.IsErased("archived")
	}
	if p.isRevisable(name) {
		condition += " OR " + p.Outlives(name)
	}
	return fmt.Sprintf("IFF(%s, archived.%s, NULL)", condition, name)
}
