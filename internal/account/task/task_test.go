package task

import (
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

func chosenWith(t *testing.T, set ...settings.Setting) settings.Settings {
	t.Helper()
	chosen, err := settings.Overrides{}.Resolve(set, "WH")
	if err != nil {
		t.Fatal(err)
	}
	return chosen
}

func TestEachStatementHasItsPropertiesInItsDocumentedOrder(t *testing.T) {
	// As a live task's come: those of SHOW TASKS, then its parameters by name.
	d := Definition{Body: "SELECT 1", Clauses: []Property{{"WHEN", "TRUE"}}, Properties: []Property{
		{"WAREHOUSE", "W"}, {"COMMENT", "'c'"}, {"AUTOCOMMIT", "TRUE"}, {"SUSPEND_TASK_AFTER_NUM_FAILURES", "3"},
		{"TIMEZONE", "'UTC'"}, {"USER_TASK_TIMEOUT_MS", "1"},
	}}
	name := sqltext.Schema{Database: "D", Name: "S"}.Object("T")
	for got, want := range map[string]string{
		d.Settings(): "WAREHOUSE = W AUTOCOMMIT = TRUE, TIMEZONE = 'UTC' USER_TASK_TIMEOUT_MS = 1 " +
			"SUSPEND_TASK_AFTER_NUM_FAILURES = 3 COMMENT = 'c' WHEN TRUE",
		DefineSQL(name, d): "CREATE OR ALTER TASK D.S.T WAREHOUSE = W USER_TASK_TIMEOUT_MS = 1 AUTOCOMMIT = TRUE, " +
			"TIMEZONE = 'UTC' " +
			"SUSPEND_TASK_AFTER_NUM_FAILURES = 3 COMMENT = 'c' WHEN TRUE AS SELECT 1",
	} {
		got = snowflake.OneLine(got)
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestChangesNameWhatDiffersAndNothingElse(t *testing.T) {
	wanted := Wanted(chosenWith(t), "SELECT a,\n  b")
	without := func(d *Definition, name string) {
		d.Properties = slices.DeleteFunc(d.Properties, func(p Property) bool { return p.Name == name })
	}
	for _, c := range []struct {
		name string
		edit func(*Definition)
		want string
	}{
		{"white space", func(d *Definition) { d.Body = "SELECT a, b;\r\n" }, ""},
		{"a body", func(d *Definition) { d.Body = "SELECT a,\n  c" }, "body: c -> b"},
		{"a lost parameter", func(d *Definition) { without(d, "TIMEZONE") }, "TIMEZONE: (none) -> 'UTC'"},
		{"an inherited parameter", func(d *Definition) {
			without(d,
				"TIMEZONE")
			d.inherited = []Property{{"TIMEZONE", "'UTC'"}}
		}, ""},
		{"a further parameter", func(d *Definition) { d.set("QUERY_TAG", "'x'") }, "QUERY_TAG: 'x' -> (none)"},
		{"a condition", func(d *Definition) { d.Clauses = []Property{{"WHEN", "FALSE"}} }, "WHEN: FALSE -> (none)"},
	} {
		live := Wanted(chosenWith(t), wanted.Body)
		c.edit(&live)
		var got []string
		for _, change := range live.Changes(wanted) {
			got = append(got, change.String())
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestARunIsOverdueAnHourAndATimeoutAfterATickThatExists(t *testing.T) {
	chosen := chosenWith(t, settings.Setting{Name: "schedule", Value: "0 2 * * *"},
		settings.Setting{Name: "timezone", Value: "America/New_York"})
	at := func(text string) time.Time {
		parsed, _ := time.Parse("2006-01-02 15:04", text) // "" is the zero time
		return parsed
	}
	for _, c := range []struct {
		name, last, now, want string
		flying                *Run
	}{
		{name: "just in time", last: "2027-01-01 07:01", now: "2027-01-02 08:05"},
		{name: "just too late", last: "2027-01-01 07:01", now: "2027-01-02 08:06", want: "2027-01-02 07:00"},
		{name: "in flight", last: "2027-01-01 07:01", now: "2027-01-05 00:00", flying: &Run{}},
		{name: "02:00 does not exist", last: "2027-03-13 07:01", now: "2027-03-15 05:00"},
		{name: "the day after it", last: "2027-03-13 07:01", now: "2027-03-15 08:00", want: "2027-03-15 06:00"},
	} {
		if got := (History{Last: &Run{Completed: at(c.last)}, InFlight: c.flying}).Overdue(chosen,
			at(c.now)); !got.Equal(at(c.want)) {
			t.Errorf("%s: got %v, want %q", c.name, got, c.want)
		}
	}
}
