package archive

import (
	"fmt"
	"os"
	"strings"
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
	return migration.Archive{Name: "A", Source: schema.Object("V"), Mode: mode, Time: "AT", Key: []sqltext.Ident{"ID"}, Columns: []migration.Column{
		{Name: "ID", From: "ID", Type: text}, {Name: "AT", From: "AT", Type: instant}, {Name: "X", From: "X", Type: value}, {Name: "X2", From: "X", Type: value},
	}}
}

// The file holds what SHOW TASKS gave for an account that the first release deployed.
func TestATaskOfTheFirstReleaseIsLeftAsItIs(t *testing.T) {
	released, err := os.ReadFile("testdata/released_login_task.sql")
	if err != nil {
		t.Fatal(err)
	}
	for schedule, same := range map[string]bool{"0 6 * * MON": true, "0 6 * * *": true, "0 6,18 * * MON": false, "0 * * * *": false} {
		c := NewCopy(embedded(t)[0], schema, nil, chosen(t, settings.Setting{Name: "schedule", Value: schedule}))
		if fresh := c.TaskBody(); !strings.Contains(fresh, "(archived.EVENT_ID IS NOT DISTINCT FROM fresh.EVENT_ID)") {
			t.Errorf("a new task lacks the parentheses:\n%s", fresh)
		}
		if c.Deployed = string(released); (c.TaskBody() == strings.TrimSpace(c.Deployed)) != same {
			t.Errorf("%s gives:\n%s", schedule, c.TaskBody())
		}
	}
}

func TestEachBodyWritesTheColumnsThatAreNotExcluded(t *testing.T) {
	for _, a := range embedded(t) {
		c := NewCopy(a, schema, nil, chosen(t))
		written := fmt.Sprint(WrittenBy(c.TaskBody()), " ")
		for _, column := range a.Columns {
			if has := strings.Contains(strings.NewReplacer("[", " ", "]", " ").Replace(written), " "+column.Name.String()+" "); has == c.Excludes(column.Name) {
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
				t.Errorf("%s without %s: the old body leaks %s, and the new one %v", mode, excluded, got, c.Leaked(c.TaskBody()))
			}
		}
	}
}

func TestAValueIsConvertedOnlyWhereNoDigitIsLost(t *testing.T) {
	number := func(scale int) sqltext.Type { return sqltext.ParseType("NUMBER", []int{38, scale}) }
	named := func(name string) sqltext.Type { return sqltext.ParseType(name, nil) }
	for _, c := range []struct {
		mode          migration.Mode
		archive, view sqltext.Type
		value         string
		drifts        bool
	}{
		{migration.Revise, number(9), number(9), "X::NUMBER(38,9)", false},
		{migration.Revise, number(0), number(0), "X", false},
		{migration.Revise, number(9), named("VARCHAR"), "X::NUMBER(38,9)", false},
		{migration.Revise, named("FLOAT"), named("VARIANT"), "X::FLOAT", false},
		{migration.Revise, number(0), named("FLOAT"), "", true},
		{migration.Revise, number(0), number(9), "", true},
		{migration.Snapshot, named("VARIANT"), named("BOOLEAN"), "X::VARIANT", false},
		{migration.Append, number(9), named("VARCHAR"), "", true},
		{migration.Append, named("VARCHAR"), number(0), "TO_VARCHAR(X)", true},
	} {
		a := small(c.mode, c.archive)
		view := sqltext.Columns{{Name: "ID", Type: a.Columns[0].Type}, {Name: "AT", Type: a.Columns[1].Type}, {Name: "X", Type: c.view}}
		got := NewCopy(a, schema, view, chosen(t))
		if unheeded := got.Unheeded(NewCopy(a, schema, nil, chosen(t)).TaskBody()); len(unheeded) != len(got.Drift) || len(got.Unheeded(got.TaskBody())) > 0 {
			t.Errorf("of %v, a body from before has not followed %v", got.Drift, unheeded)
		}
		if value := append(got.Fields, Field{})[2].Value; value != c.value || (len(got.Drift) > 0) != c.drifts {
			t.Errorf("%s of a %s into a %s gives %q, with drift %v", c.mode, c.view, c.archive, value, got.Drift)
		}
	}
}

func TestOnlyAVeryLateViewWidensTheOverlap(t *testing.T) {
	for latency, want := range map[time.Duration]time.Duration{0: time.Hour, 48 * time.Hour: time.Hour, 171 * time.Hour: 195 * time.Hour} {
		a := small(migration.Append, sqltext.Type{})
		a.Latency = latency
		if got := NewCopy(a, schema, nil, chosen(t, settings.Setting{Name: "overlap", Value: "1h"})).Overlap; got != want {
			t.Errorf("a latency of %s gives %s", latency, got)
		}
	}
}
