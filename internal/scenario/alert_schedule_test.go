//go:build cgo

package scenario_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

const (
	createIntegration = "CREATE NOTIFICATION INTEGRATION OPS TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ops@example.com')"
	messages          = "SELECT MESSAGE FROM SNOWSIM.OUTBOX.NOTIFICATIONS"
)

// The stand-in's scheduler says when a task runs, so the alert's calendar is checked against one that shares no code
// with it.
func TestOnAnyScheduleTheAlertIsSilentUntilARunIsMissedAndThenTellsWithinTwoDays(t *testing.T) {
	t.Parallel()
	const zoneName = "America/New_York"
	lines := []string{"0 2 * * *", "0 2 * * SUN", "30 1 * * SUN", "0 0,23 * * *", "0 9 * * MON-FRI", "0 0 1 * *",
		"59 23 L * *", "0 6 * * FRIL", "0 6 10 * WED", "0 6 15 */3 *"}
	zone, _ := time.LoadLocation(zoneName)
	r := rig.New(t, snowsim.Options{})
	year := r.Now().Year() + 1
	until := func(month time.Month, day int) { r.Pass(time.Date(year, month, day, 12, 0, 0, 0, zone).Sub(r.Now())) }
	schema, stored := sqltext.Schema{Database: snowsim.Database, Name: snowsim.Schema},
		[]settings.Setting{{Name: "timezone", Value: zoneName}, {Name: "notify", Value: "OPS"}}
	var archives []migration.Archive
	for i, line := range lines {
		archives = append(archives, migration.Archive{Name: sqltext.Ident(fmt.Sprintf("A%d_", i))})
		stored = append(stored, settings.Setting{Name: settings.Own(archives[i].Name, settings.Schedule), Value: line})
	}
	chosen, err := settings.Overrides{}.Resolve(stored, snowsim.Warehouse)
	if err != nil {
		t.Fatal(err)
	}
	r.Script(createIntegration)
	r.Script(ledger.Statements{Schema: schema}.CreateSpans())
	r.Script(task.DefineAlertSQL(schema, *task.WantedAlert(schema, archives, chosen)))
	each := func(statement func(sqltext.Object) string) {
		for _, a := range archives {
			r.Script(statement(schema.Object(a.Task())))
		}
	}
	for _, a := range archives {
		r.Script(task.DefineSQL(schema.Object(a.Task()), task.Wanted(chosen.For(a), "SELECT 1")))
	}

	// Both changes of the clock.
	for _, span := range []struct {
		month time.Month
		day   int
	}{{time.March, 5}, {time.October, 27}} {
		r.Script("ALTER ALERT HISTMIG_WATCH SUSPEND")
		each(task.SuspendSQL)
		until(span.month, span.day)
		each(task.ExecuteSQL)
		each(task.ResumeSQL)
		r.Script("ALTER ALERT HISTMIG_WATCH RESUME")
		until(span.month, span.day+16)
		if sent := r.Rows(messages); len(sent) > 0 {
			t.Fatalf("a false alarm: %s", sent[0])
		}
	}

	stopped := r.Now()
	each(task.SuspendSQL)
	r.Pass(67 * days.Day)
	for i, a := range archives {
		missed := chosen.For(a).Schedule.Next(stopped, zone)
		first := r.Rows("SELECT MIN(SENT_AT) FROM SNOWSIM.OUTBOX.NOTIFICATIONS WHERE CONTAINS(MESSAGE, '%s')",
			a.Name)[0]
		told, _ := time.Parse(time.DateTime, first)
		if delay := told.Sub(missed); delay < 0 || delay > 34*time.Hour {
			t.Errorf("%s: missed a run at %s, and was first told of at %s UTC", lines[i], missed, first)
		}
	}
	if states := strings.Join(r.Rows("SELECT DISTINCT STATE FROM TABLE(INFORMATION_SCHEMA.ALERT_HISTORY()) ORDER BY 1"),
		" "); states != "SCHEDULED TRIGGERED" {
		t.Errorf("the alert's runs are %s", states)
	}
}

func TestAFailureThatTheNextRunMendsIsToldOfOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{})
	r.Script(createIntegration)
	r.Histmig("up", "--to", "1", "--notify", "ops", "--schedule", "0 3,6 * * *", "--timezone", "UTC")
	r.Pass(r.Now().Truncate(days.Day).Add(days.Day).Sub(r.Now()))
	r.Script("ALTER TABLE LOGIN_HISTORY RENAME TO ASIDE")
	r.Pass(4 * time.Hour)
	r.Script("ALTER TABLE ASIDE RENAME TO LOGIN_HISTORY")
	r.Pass(3 * days.Day)
	if sent := r.Rows(messages); len(sent) != 1 || !strings.Contains(sent[0], "03:00 UTC") ||
		!strings.Contains(sent[0], "has succeeded since") {
		t.Errorf("the alert sent %q", sent)
	}
}

func TestAWeeklyRunThatTheClockSkipsFailsNoCheck(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{})
	change := time.Date(r.Now().Year()+1, time.March, 8, 12, 0, 0, 0, time.UTC)
	for change.Weekday() != time.Sunday {
		change = change.Add(days.Day)
	}
	r.Pass(change.Add(-9 * days.Day).Sub(r.Now()))
	r.Script(createIntegration)
	r.Histmig("up", "--notify", "ops", "--schedule", "0 2 * * SUN", "--timezone", "America/New_York")
	r.Pass(15 * days.Day) // the row of the last run has waited 13 days
	r.Histmig("status", "--check", "--strict")
	if sent := r.Rows(messages); len(sent) > 0 {
		t.Errorf("a false alarm: %s", sent[0])
	}
}
