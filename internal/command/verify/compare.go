package verify

import (
	"context"
	_ "embed" // for compareSQL
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

//go:embed compare.sql.tmpl
var compareSQL string

var compareTemplate = template.Must(template.New("").Parse(compareSQL))

// comparison is how a day's values stand against the source now. Its digests are set by detail.
type comparison struct {
	chain.Comparison
	erased int64
	// drifted counts the rows with a value that is not compared, and that the source does not show either.
	drifted int64
}

// compare counts the days' differences from the source. A day with no row is left out.
func (b *Subject) compare(ctx context.Context, s *snowflake.Session, ranges []days.Range) (map[days.Date]*comparison, error) {
	found := map[days.Date]*comparison{}
	if len(ranges) == 0 {
		return found, nil
	}
	err := s.Query(ctx, pairing{Subject: b, ranges: ranges}.render("counts"), func(row snowflake.Row) error {
		var date time.Time
		var c comparison
		err := row.Scan(&date, &c.Altered, &c.Unsourced, &c.erased, &c.drifted, &c.Values)
		found[days.DateOf(date)] = &c
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot compare the values of %s with %s: %w", b.Table, b.Source, err)
	}
	return found, nil
}

// detail adds the digests by which a later change can be traced to the source.
func (b *Subject) detail(ctx context.Context, s *snowflake.Session, found map[days.Date]*comparison, ranges []days.Range) error {
	p := pairing{Subject: b, ranges: ranges, Own: true}
	read := func(needed bool, t digestsql.Table, into func(*comparison) *digest.Hash) error {
		if !needed || len(ranges) == 0 {
			return nil
		}
		t.Marked = ""
		sums, err := t.Read(ctx, s, ranges...)
		for date, day := range sums {
			if c := found[date]; c != nil {
				*into(c) = day.Digest
			}
		}
		return err
	}
	own, uncompared, revisable := b.Values, b.Values, b.Values
	uncompared.Columns, revisable.Columns = nil, nil
	var present []string
	for _, c := range b.Values.Columns {
		compared := p.isCompared(c.Name)
		if compared {
			revisable.Columns = append(revisable.Columns, c)
		} else {
			present = append(present, c.Name.String()+" IS NOT NULL")
		}
		if !compared || slices.Contains(p.Identifying(), c.Name) {
			uncompared.Columns = append(uncompared.Columns, c)
		}
	}
	uncompared.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s)", b.Values.Relation(), strings.Join(present, " OR "))
	hasOwn := false
	for _, c := range found {
		hasOwn = hasOwn || c.Altered+c.Unsourced+c.erased > 0
	}
	if hasOwn && len(ranges) > 0 {
		own.From = p.render("own")
	}
	if err := read(hasOwn, own, func(c *comparison) *digest.Hash { return &c.Own }); err != nil {
		return err
	}
	if err := read(len(present) > 0, uncompared, func(c *comparison) *digest.Hash { return &c.Uncompared }); err != nil {
		return err
	}
	return read(b.Mode == migration.Revise, revisable, func(c *comparison) *digest.Hash { return &c.Revisable })
}

// pairing is what the SQL templates refer to.
type pairing struct {
	*Subject
	ranges []days.Range
	Own    bool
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

func (p pairing) isCompared(name sqltext.Ident) bool {
	return slices.Contains(p.Identifying(), name) ||
		p.IsCompared(name) && slices.ContainsFunc(p.Fields, func(f archive.Field) bool { return f.Name == name })
}

func (p pairing) Fetched() []archive.Field {
	return slices.DeleteFunc(slices.Clone(p.Fields), func(f archive.Field) bool { return slices.Contains(p.Volatile, f.Name) })
}

// Drifts returns the conditions for comparison.drifted. A volatile value differs all the time, and so says nothing.
func (p pairing) Drifts() (conditions []string) {
	for _, c := range p.Values.Columns {
		switch {
		case p.isCompared(c.Name), slices.Contains(p.Volatile, c.Name):
		case slices.ContainsFunc(p.Fields, func(f archive.Field) bool { return f.Name == c.Name }):
			conditions = append(conditions, p.Differs(c.Name))
		default:
			conditions = append(conditions, "archived."+c.Name.String()+" IS NOT NULL")
		}
	}
	return conditions
}

// isFinal reports that the source never revises a column. Where it may, another value is stale and not altered.
func (p pairing) isFinal(name sqltext.Ident) bool {
	return p.isCompared(name) && !slices.Contains(p.Identifying(), name) && (p.Mode != migration.Revise || p.IsEssential(name))
}

func (p pairing) Final() []archive.Field {
	return slices.DeleteFunc(slices.Clone(p.Fields), func(f archive.Field) bool { return !p.isFinal(f.Name) })
}

func (pairing) Differs(name sqltext.Ident) string {
	return fmt.Sprintf("(archived.%s IS NOT NULL AND (archived.%[1]s IS DISTINCT FROM fresh.%[1]s))", name)
}

// HoldsMarker returns "" for a column that cannot.
func (p pairing) HoldsMarker(name sqltext.Ident) string {
	if column, _ := p.Column(name); !p.IsPersonal(name) || !column.CanBeErased() {
		return ""
	}
	return fmt.Sprintf("EQUAL_NULL(TO_VARCHAR(archived.%s), %s)", name, sqltext.Literal(migration.Erased))
}

// OwnValue returns a column's value where the source does not hold it, and else NULL.
func (p pairing) OwnValue(name sqltext.Ident) string {
	condition := "fresh.HISTMIG_FOUND IS NULL"
	switch {
	case slices.Contains(p.Identifying(), name):
		return "archived." + name.String()
	case p.isFinal(name):
		condition = p.Differs(name)
	case p.IsPersonal(name):
		condition += " OR " + p.IsErased("archived")
	}
	return fmt.Sprintf("IFF(%s, archived.%s, NULL)", condition, name)
}
