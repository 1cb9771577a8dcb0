package archive

import (
	"cmp"
	_ "embed" // for compareSQL
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

//go:embed compare.sql.tmpl
var compareSQL string

// templates are parsed at their first use.
var templates = map[migration.Mode]func() *template.Template{
	migration.Append:   ofMode(""),
	migration.Revise:   ofMode(migrations.Revise),
	migration.Snapshot: ofMode(migrations.Snapshot),
}

func ofMode(replacements string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.Must(commonTemplates().Clone()).Parse(replacements))
	})
}

var commonTemplates = sync.OnceValue(func() *template.Template {
	common := template.New("").Funcs(template.FuncMap{
		"literal": sqltext.Literal,
		"names":   func(names []sqltext.Ident) string { return sqltext.JoinIdents(names, ", ") },
		"before":  before,
	})
	return template.Must(common.Parse(migrations.Fit + migrations.Copy + compareSQL))
})

// before returns SQL for an earlier time, in the largest unit that fits. A task's session is in UTC.
func before(d time.Duration, instant string) string {
	unit, length := "SECOND", time.Second
	switch {
	case d%days.Day == 0:
		unit, length = "DAY", days.Day
	case d%time.Minute == 0:
		unit, length = "MINUTE", time.Minute
	}
	return fmt.Sprintf("DATEADD(%s, -%d, %s)", unit, d/length, instant)
}

func render[Data statement | block](mode migration.Mode, name string, data Data) string {
	var b strings.Builder
	if err := templates[cmp.Or(mode, migration.Append)]().ExecuteTemplate(&b, name, data); err != nil {
		panic(err) // the templates are embedded, and the tests take every path through them
	}
	return b.String()
}

// statement is what the SQL templates refer to.
type statement struct {
	Copy
	From, To string
	Reach    string // where the task's next whole read starts
	Undated  string // if set, the condition that picks the view's rows in place of the range
	InTask   bool
	Frequent bool // the task runs several times a day
	Fills    bool // a NULL is reason enough to update a row
}

func (c Copy) over(r days.Range) statement {
	return statement{Copy: c, From: sqltext.Timestamp(r.From), To: sqltext.Timestamp(r.To)}
}

func (s statement) render(name string) string { return render(s.Mode, name, s) }

func (statement) Earliest() string       { return sqltext.Timestamp(days.Earliest()) }
func (statement) RetentionDays() int     { return int(Retention / days.Day) }
func (s statement) Partition() string    { return sqltext.JoinIdents(s.Identity(), ", ") }
func (s statement) KeyList() string      { return s.KeyOf("") }
func (s statement) IdentityHash() string { return Hash(s.Archive, s.RowKey()) }
func (s statement) SelectList() string   { return join(s.Fields, ", ", Field.Selected) }

func (s statement) IsVolatile(name sqltext.Ident) bool { return slices.Contains(s.Volatile, name) }

// Recent is how far behind the newest row a short run reads: far enough for nearly every late row.
func (s statement) Recent() time.Duration {
	return min(cmp.Or(s.Latency, 3*time.Hour), 6*time.Hour, s.Overlap)
}

// MarginDays spares a frequent task most of the month of keys, which is the greater part of a short run's cost. It
// still covers the overlap and the longest query. With the time in its identity, no row can come again with another.
func (s statement) MarginDays() int {
	switch {
	case !s.Frequent:
		return int(margin / days.Day)
	case slices.Contains(s.Identity(), s.Time):
		return 1
	}
	width := min(max(s.Overlap, 8*days.Day), margin)
	return int((width + days.Day - 1) / days.Day)
}

func (s statement) KeyOf(alias string) string {
	return join(s.Key, ", ", func(key sqltext.Ident) string { return qualify(alias, key) })
}

// KeyLabel returns an expression that shows a person which key a row of the view has.
func (s statement) KeyLabel() string {
	return join(s.Identity(), " || ', ' || ", func(name sqltext.Ident) string {
		if s.IsPersonal(name) {
			return sqltext.Literal(name.String() + " not shown")
		}
		return fmt.Sprintf("%s || COALESCE(TO_VARCHAR(%s), 'NULL')", sqltext.Literal(name.String()+" = "), name)
	})
}

func (s statement) ColumnList() string {
	return join(s.Columns, ", ", func(c migration.Column) string { return c.Name.String() })
}

// Written returns the columns of a new row.
func (s statement) Written() (names []sqltext.Ident) {
	for _, field := range s.Fields {
		names = append(names, field.Name)
	}
	return append(names, s.versionColumns()...)
}

func (s statement) versionColumns() []sqltext.Ident {
	if s.Mode == migration.Snapshot {
		return []sqltext.Ident{migration.SeenAt, migration.Gone}
	}
	return nil
}

// PersonalNames returns the fields that an erasure freezes.
func (s statement) PersonalNames() (names []sqltext.Ident) {
	for _, field := range s.fields(s.IsPersonal) {
		names = append(names, field.Name)
	}
	return names
}

// ArchivedValues lists the fields of the row "archived".
func (s statement) ArchivedValues() string {
	return join(s.Fields, ", ", func(f Field) string { return qualify("archived", f.Name) })
}

func (s statement) fields(keep func(sqltext.Ident) bool) []Field {
	return slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return !keep(f.Name) })
}

// Values returns the fields that a row can lack and still be the same row.
func (s statement) Values() []Field {
	return s.fields(func(name sqltext.Ident) bool { return !s.IsEssential(name) })
}

// Fillable returns the values that verify --fix fills in where they are NULL.
func (s statement) Fillable() []Field {
	return s.fields(func(name sqltext.Ident) bool { return !s.IsEssential(name) && name != migration.Extra })
}

// Essentials returns the fields that identify or date a row.
func (s statement) Essentials() []Field { return s.fields(s.IsEssential) }

func (s statement) ComparedNames() string {
	return join(s.fields(s.IsCompared), ", ", func(f Field) string { return f.Name.String() })
}

// tellsApart reports whether a column tells rows of one key apart.
func (s statement) tellsApart(name sqltext.Ident) bool {
	return name == s.Time || s.IsCompared(name) && !s.IsEssential(name)
}

// ComparedValues lists the values of the view that tell rows of one key apart.
func (s statement) ComparedValues() string {
	return join(s.fields(s.tellsApart), ", ", func(f Field) string { return f.Value })
}

// Revises reports whether another value in a column makes the archived row stale.
func (s statement) Revises(name sqltext.Ident) bool { return s.IsCompared(name) }

// Revised returns a column's value after a revision. A NULL in the view replaces nothing, or a column that Snowflake
// drops would take the archived values with it. A name that follows a rename stays as it was first seen.
func (s statement) Revised(name sqltext.Ident) string {
	switch {
	case name == migration.Extra:
		return revisedExtra(s.rescues())
	case slices.Contains(s.Renamed, name):
		return s.Filled(name)
	case !s.KeepsExtra():
		return fmt.Sprintf("COALESCE(fresh.%s, archived.%[1]s)", name)
	}
	column, _ := s.Column(name)
	rescued := fmt.Sprintf("GET(fresh.HISTMIG_EXTRA, %s)", column.From.Literal())
	return fmt.Sprintf("COALESCE(fresh.%s, IFF(%s IS NULL, archived.%[1]s, NULL))", name, rescued)
}

func (s statement) Filled(name sqltext.Ident) string {
	return fmt.Sprintf("COALESCE(archived.%s, %s)", name, s.Fresh(name))
}

// Fresh returns the value that is taken from the view's row.
func (s statement) Fresh(name sqltext.Ident) string {
	if s.InTask {
		return qualify("fresh", name)
	}
	return s.asOthersSee(name)
}
