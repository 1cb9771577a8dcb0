//go:build cgo

package decade

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/snowflake/sqltext"
)

const (
	usage = "SNOWFLAKE.ACCOUNT_USAGE."
	roles = 12
)

// view is one of Snowflake's, as the story changes it.
type view struct {
	name              string
	revised, snapshot bool
	// fixed lists the columns that never change. The first holds a row's number, and the second its time.
	fixed []string
	// columns are those that change. The first two are declared by a migration.
	columns []column
	rows    []*row
}

type column struct {
	name string
	kind string // empty while the view lacks the column
}

type row struct {
	number int
	at     time.Time
	late   bool
	shown  values
	// acceptable holds what the archive may have: one state, or for a late row any that a run could have read.
	acceptable []values
}

// values has a row's text by the name of each column that is not NULL.
type values map[string]string

func newViews() []*view {
	changing := func(number, kind, text, textKind string) []column {
		return []column{{number, kind}, {text, textKind}, {name: "RISK_SCORE"}, {name: "REMARK"}}
	}
	return []*view{
		{
			name:    "LOGIN_HISTORY",
			fixed:   []string{"EVENT_ID", "EVENT_TIMESTAMP"},
			columns: changing("ERROR_CODE", "NUMBER", "CLIENT_IP", "VARCHAR"),
		},
		{
			name:    "METERING_DAILY_HISTORY",
			revised: true,
			fixed:   []string{"SERVICE_TYPE", "USAGE_DATE"},
			columns: changing("CREDITS_USED", "NUMBER(38,2)", "CREDITS_BILLED", "NUMBER(38,2)"),
		},
		{
			name:     "ROLES",
			snapshot: true,
			fixed:    []string{"NAME", "CREATED_ON", "ROLE_ID"},
			columns:  changing("ROLE_INSTANCE_ID", "NUMBER", "OWNER", "VARCHAR"),
		},
		{
			name:    "EVENTS",
			fixed:   []string{"NAME", "AT"},
			columns: changing("AMOUNT", "NUMBER", "NOTE", "VARCHAR"),
		},
	}
}

// changeColumn drops a column, adds one, or replaces one with another type. Earlier rows are NULL in a new one.
func (s *Story) changeColumn(v *view) {
	c := &v.columns[s.random.IntN(len(v.columns))]
	if c.kind != "" {
		s.r.Rows("ALTER TABLE %s%s DROP COLUMN %s", usage, v.name, c.name)
	}
	for _, r := range v.rows {
		delete(r.shown, c.name)
	}
	c.kind = pick(s, "", "NUMBER", "NUMBER(38,2)", "FLOAT", "VARCHAR", "VARCHAR", "BOOLEAN")
	if c.kind != "" {
		s.r.Rows("ALTER TABLE %s%s ADD COLUMN %s %s", usage, v.name, c.name, c.kind)
	}
}

func pick(s *Story, choices ...string) string { return choices[s.random.IntN(len(choices))] }

func (s *Story) values(v *view) values {
	made := values{}
	for _, c := range v.columns {
		n := fmt.Sprint(1 + s.random.IntN(999))
		switch c.kind {
		case "NUMBER":
			made[c.name] = n
		case "NUMBER(38,2)", "FLOAT":
			made[c.name] = n + pick(s, "", ".5", ".25")
		case "VARCHAR":
			made[c.name] = pick(s, n, "00"+n, n+".5", `it's "`+n+`" \`)
		case "BOOLEAN":
			made[c.name] = pick(s, "true", "false")
		}
	}
	return made
}

func (s *Story) remove(v *view, r *row) {
	s.r.Rows("DELETE FROM %s%s WHERE %s = '%d'", usage, v.name, v.fixed[0], r.number)
}

func (s *Story) insert(v *view, rows []*row) {
	present := slices.DeleteFunc(slices.Clone(v.columns), func(c column) bool { return c.kind == "" })
	names := slices.Clone(v.fixed)
	for _, c := range present {
		names = append(names, c.name)
	}
	var lines []string
	for _, r := range rows {
		cells := []string{fmt.Sprintf("'%d'", r.number), sqltext.Timestamp(r.at), fmt.Sprint(r.number % roles)}
		cells = cells[:len(v.fixed)]
		for _, c := range present {
			cells = append(cells, sqltext.Literal(r.shown[c.name])+"::"+c.kind)
		}
		lines = append(lines, "("+strings.Join(cells, ", ")+")")
	}
	s.r.Rows("INSERT INTO %s%s (%s) VALUES %s", usage, v.name, strings.Join(names, ", "), strings.Join(lines, ", "))
}
