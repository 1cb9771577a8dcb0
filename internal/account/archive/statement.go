package archive

import (
	"cmp"
	_ "embed" // for compareSQL
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

//go:embed compare.sql.tmpl
var compareSQL string

var templates = map[migration.Mode]*template.Template{
	migration.Append:   parseMode(""),
	migration.Revise:   parseMode(migrations.Revise),
	migration.Snapshot: parseMode(migrations.Snapshot),
}

func parseMode(replacements string) *template.Template {
	return template.Must(template.Must(template.New("").Parse(migrations.Copy + compareSQL)).Parse(replacements))
}

// statement is what the SQL templates refer to.
type statement struct {
	Copy
	From, To string
	Reach    string // where the task's next whole read starts
	Frequent bool   // the task runs several times a day
	bareKeys bool
}

func (c Copy) over(r days.Range) statement {
	return statement{Copy: c, From: sqltext.Timestamp(r.From), To: sqltext.Timestamp(r.To)}
}

func (s statement) render(name string) string {
	var b strings.Builder
	if err := templates[cmp.Or(s.Mode, migration.Append)].ExecuteTemplate(&b, name, s); err != nil {
		panic(err) // the templates are embedded, and the tests take every path through them
	}
	return b.String()
}

func (statement) Earliest() string       { return sqltext.Timestamp(days.Earliest()) }
func (statement) RetentionDays() int     { return int(Retention / days.Day) }
func (s statement) OverlapSeconds() int  { return int(s.Overlap / time.Second) }
func (s statement) Partition() string    { return sqltext.JoinIdents(s.Identity(), ", ") }
func (s statement) KeyList() string      { return s.KeyOf("") }
func (s statement) IdentityHash() string { return Hash(s.Archive, s.RowKey()) }

func (s statement) IsVolatile(name sqltext.Ident) bool { return slices.Contains(s.Volatile, name) }
func (s statement) IsRenamed(name sqltext.Ident) bool  { return slices.Contains(s.Renamed, name) }

// RecentSeconds is how far behind the newest row a short run reads: far enough for nearly every late row.
func (s statement) RecentSeconds() int {
	return int(min(cmp.Or(s.Latency, 3*time.Hour), 6*time.Hour, s.Overlap) / time.Second)
}

// MarginDays spares a frequent task most of the month of keys, which is the greater part of a short run's cost. It still
// covers the overlap and the longest query, unless the time is in the identity, so that no row can come again with another.
func (s statement) MarginDays() int {
	switch {
	case !s.Frequent:
		return int(margin / days.Day)
	case slices.Contains(s.Identity(), s.Time):
		return 1
	}
	return int((min(max(s.Overlap, 8*days.Day), margin) + days.Day - 1) / days.Day)
}

func (s statement) SameKey(left, right string) string {
	if s.bareKeys {
		return s.matchKeys("%s IS NOT DISTINCT FROM %s", left, right)
	}
	return s.Copy.SameKey(left, right)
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
	if s.Mode == migration.Snapshot {
		names = append(names, migration.SeenAt, migration.Gone)
	}
	return names
}

func (s statement) fields(keep func(sqltext.Ident) bool) []Field {
	return slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return !keep(f.Name) })
}

// Values returns the fields that a row can lack and still be the same row.
func (s statement) Values() []Field {
	return s.fields(func(name sqltext.Ident) bool { return !s.IsEssential(name) })
}

// Essentials returns the other fields.
func (s statement) Essentials() []Field { return s.fields(s.IsEssential) }

func (s statement) ComparedNames() string {
	return join(s.fields(s.IsCompared), ", ", func(f Field) string { return f.Name.String() })
}

// ComparedValues lists the view's columns that tell rows of one key apart.
func (s statement) ComparedValues() string {
	compared := s.fields(func(name sqltext.Ident) bool { return name == s.Time || s.IsCompared(name) && !s.IsEssential(name) })
	return join(compared, ", ", func(f Field) string {
		column, _ := s.Column(f.Name)
		return column.From.String()
	})
}

func (statement) Filled(name sqltext.Ident) string {
	return fmt.Sprintf("COALESCE(archived.%s, fresh.%[1]s)", name)
}
