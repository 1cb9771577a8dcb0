package adopt

import (
	"cmp"
	_ "embed" // for twinsSQL
	"fmt"
	"strings"
	"text/template"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

const (
	// reach is how far apart two copies of one row may be dated. It is the margin of the archives' own copy.
	reach = 31 * days.Day
	// longestRun is how long a query or a task's run can last. One that the old table froze may be running still.
	longestRun = 7 * days.Day
)

//go:embed twins.sql.tmpl
var twinsSQL string

var templates = template.Must(template.New("").Parse(twinsSQL))

// statement is what the SQL templates refer to. With a zero range it reads both tables whole, and is about the rows
// that have no time.
type statement struct {
	c *carrier
	r days.Range

	Old, Archive sqltext.Object
	Installed    bool
	Fields       []archive.Field
	ID           sqltext.Ident
	Key, Sure    string
	Pairings     []string
}

func (c *carrier) render(name string, r days.Range) string {
	k := c.kind
	s := statement{
		c:         c,
		r:         r,
		Old:       c.old,
		Archive:   c.copy.Table,
		Installed: c.installed,
		Fields:    c.fields,
		ID:        k.id,
		Key:       k.key,
		Sure:      k.sure,
		Pairings:  k.pairings,
	}
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, name, s); err != nil {
		panic(err) // the templates are embedded, and no input picks a path through them
	}
	return b.String()
}

// side is a statement as it reads one of the two tables.
type side struct {
	statement
	Table sqltext.Object
}

func (s statement) OldSide() side      { return side{s, s.Old} }
func (s statement) NewSide() side      { return side{s, s.Archive} }
func (s statement) Compared() string   { return sqltext.JoinIdents(s.c.kind.compared, ", ") }
func (s statement) DetailsKey() string { return archive.Hash(s.c.copy.Archive, s.c.kind.details) }
func (s statement) Frozen() string     { return "IFF(" + s.c.kind.frozen + ", 1, 0)" }
func (s statement) Superseded() string { return cmp.Or(s.c.kind.superseded, "FALSE") }
func (s statement) Earliest() string   { return sqltext.Timestamp(days.Earliest()) }
func (s statement) Now() string        { return sqltext.Timestamp(s.c.now) }
func (s statement) ViewStart() string  { return sqltext.Timestamp(s.c.now.Add(-archive.Retention)) }
func (s statement) SliceRows() int64   { return s.c.sliceRows }
func (s statement) Window() string     { return s.window(reach) }
func (s statement) OwnWindow() string  { return s.window(0) }
func (s statement) Settled() string    { return sqltext.Timestamp(s.c.now.Add(-archive.Settling)) }

func (s statement) FrozenSettled() string {
	return sqltext.Timestamp(s.c.now.Add(-archive.Settling - longestRun))
}

func (s statement) RowKey() string {
	if s.ID == "" {
		return s.DetailsKey()
	}
	return "COALESCE(" + s.Key + ", " + s.DetailsKey() + ")"
}

func (s statement) RowTime() string {
	return fmt.Sprintf("IFF(%s >= %s, %[1]s, %[3]s)::TIMESTAMP_LTZ",
		s.c.copy.Time, sqltext.Timestamp(days.Earliest()), s.c.kind.fallbackTime)
}

func (s statement) InRange() string {
	if s.r.To.IsZero() {
		return "row_time IS NULL"
	}
	return fmt.Sprintf("row_time >= %s\n    AND row_time < %s", sqltext.Timestamp(s.r.From), sqltext.Timestamp(s.r.To))
}

// window goes by the time column itself, which prunes, and so takes in all the rows that are dated by another.
func (s statement) window(margin time.Duration) string {
	if s.r.To.IsZero() {
		return "TRUE"
	}
	return fmt.Sprintf("(%s IS NULL\n      OR %[1]s < %[2]s\n      OR %[1]s >= %[3]s\n        AND %[1]s < %[4]s)",
		s.c.copy.Time,
		sqltext.Timestamp(days.Earliest()), sqltext.Timestamp(s.r.From.Add(-margin)),
		sqltext.Timestamp(s.r.To.Add(margin)))
}

// Apart is the same for all pairs of a kind that does not measure them.
func (s statement) Apart() string { return cmp.Or(s.c.kind.apart, "0") }
