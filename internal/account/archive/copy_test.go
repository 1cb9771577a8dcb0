package archive

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

var schema = sqltext.Schema{Database: "AUDIT", Name: "HISTORY"}

func chosen(t *testing.T, stored ...settings.Setting) settings.Settings {
	t.Helper()
	s, err := settings.Overrides{}.Resolve(stored, "WH")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func embedded(t *testing.T) []migration.Archive {
	t.Helper()
	set, err := migration.Read(migrations.Files, nil)
	if err == nil {
		set, err = set.Using(set.Optional()...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return set.Catalog(set.Latest()).Archives
}

// small has a key, a time, a value, and a sibling of that value.
func small(mode migration.Mode, value sqltext.Type) migration.Archive {
	text, instant := sqltext.ParseType("VARCHAR", nil), sqltext.ParseType("TIMESTAMP_LTZ", nil)
	return migration.Archive{
		Name: "A", Source: schema.Object("V"), Mode: mode, Time: "AT", Key: []sqltext.Ident{"ID"},
		Columns: []migration.Column{
			{Name: "ID", From: "ID", Type: text},
			{Name: "AT", From: "AT", Type: instant},
			{Name: "X", From: "X", Type: value},
			{Name: "X2", From: "X", Type: value},
		},
	}
}

func TestEachBodyWritesTheColumnsThatAreNotExcluded(t *testing.T) {
	for _, a := range embedded(t) {
		c := NewCopy(a, schema, nil, chosen(t))
		written := WrittenBy(c.TaskBody())
		for _, column := range a.Columns {
			has := slices.Contains(written, column.Name)
			if has == c.Excludes(column.Name) {
				t.Errorf("%s.%s is written: %v", a.Name, column.Name, has)
			}
		}
	}
}

func TestExcludingAColumnOfTheViewExcludesItsSibling(t *testing.T) {
	for _, mode := range []migration.Mode{migration.Append, migration.Revise, migration.Snapshot} {
		a := small(mode, sqltext.ParseType("VARCHAR", nil))
		everything := NewCopy(a, schema, nil, chosen(t)).TaskBody()
		for excluded, want := range map[string]string{"a.x": "[X X2]", "a.x2": "[X2]", "a.id,a.at": "[]", "b.x": "[]"} {
			c := NewCopy(a, schema, nil, chosen(t, settings.Setting{Name: "exclude", Value: excluded}))
			if got := fmt.Sprint(c.Leaked(everything)); got != want || len(c.Leaked(c.TaskBody())) > 0 {
				t.Errorf("%s without %s: the old body leaks %s, and the new one %v",
					mode, excluded, got, c.Leaked(c.TaskBody()))
			}
		}
	}
}

func TestABodyIsTheSameWhateverTheViewHas(t *testing.T) {
	changed := sqltext.Columns{{Name: "NEW", Type: sqltext.ParseType("VARCHAR", nil)}}
	for _, a := range embedded(t) {
		if NewCopy(a, schema, changed, chosen(t)).TaskBody() != NewCopy(a, schema, nil, chosen(t)).TaskBody() {
			t.Errorf("the body of %s follows the view", a.Name)
		}
	}
}

func TestEveryArchiveKeepsExtraAndErasesItWithItsPersonalColumns(t *testing.T) {
	for _, a := range embedded(t) {
		c := NewCopy(a, schema, nil, chosen(t))
		if !c.KeepsExtra() || c.IsPersonal(migration.Extra) != c.CanBeErased() {
			t.Errorf("%s keeps it: %v, and has the personal columns %v", a.Name, c.KeepsExtra(), a.Personal)
		}
	}
}

func TestABodyFromBeforeAnExclusionLeaksIntoExtra(t *testing.T) {
	logins := embedded(t)[0]
	before := NewCopy(logins, schema, nil, chosen(t)).TaskBody()
	c := NewCopy(logins, schema, nil, chosen(t, settings.Setting{Name: "exclude", Value: "login_history.secret"}))
	if got := fmt.Sprint(c.Leaked(before), c.Leaked(c.TaskBody())); got != "[SECRET] []" {
		t.Errorf("the old body and the new leak %s", got)
	}
}

func TestOnlyATypeThatMayNotFitNeedsAColumnOfItsOwn(t *testing.T) {
	number := func(scale int) sqltext.Type { return sqltext.ParseType("NUMBER", []int{38, scale}) }
	named := func(name string) sqltext.Type { return sqltext.ParseType(name, nil) }
	for _, c := range []struct {
		archive, view sqltext.Type
		added         string
	}{
		{number(9), number(2), ""},
		{number(9), named("VARCHAR"), ""},
		{named("VARCHAR"), number(0), ""},
		{named("VARIANT"), named("BOOLEAN"), ""},
		{number(0), named("FLOAT"), "X_FLOAT"},
		{number(0), number(9), "X_NUMBER"},
	} {
		view := sqltext.Columns{{Name: "X", Type: c.view}}
		added := ""
		for _, addition := range NewCopy(small(migration.Revise, c.archive), schema, view, chosen(t)).Additions() {
			added += addition.Column.Name.String()
		}
		if added != c.added {
			t.Errorf("a %s for a %s adds %q, want %q", c.view, c.archive, added, c.added)
		}
	}
}

func TestOnlyAVeryLateViewWidensTheOverlap(t *testing.T) {
	const hour = time.Hour
	oneHour := chosen(t, settings.Setting{Name: "overlap", Value: "1h"})
	for latency, want := range map[time.Duration]time.Duration{0: hour, 48 * hour: hour, 171 * hour: 195 * hour} {
		a := small(migration.Append, sqltext.Type{})
		a.Latency = latency
		if got := NewCopy(a, schema, nil, oneHour).Overlap; got != want {
			t.Errorf("a latency of %s gives %s", latency, got)
		}
	}
}
