package task

import (
	_ "embed" // for the templates
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// AlertName is the alert's, in the schema of the archives.
const AlertName sqltext.Ident = "HISTMIG_WATCH"

const (
	alertMark = "histmig alert"
	// A schedule's first tick of a day can be 23 hours before its last, which is the one that the condition looks for.
	// An alert in the morning of the same zone tells of both within 34 hours.
	alertSchedule = "USING CRON 17 9 * * * %s"
)

// The condition gives a row for each archive that may need attention. It reads no table, so that none can break it.
//
// TASK_HISTORY() sees 7 days, and a monthly task may have no row there. So the condition works out each schedule's
// latest tick, and wants a run that ended after it. After 6 days it leaves that question to the action. It compares
// times on the zone's own clock, and passes over a tick that does not survive the trip to UTC and back: daylight saving
// skipped it.
//
//go:embed condition.sql.tmpl
var conditionSQL string

// The action holds those rows against the spans, and sends a message if any is left, or if it cannot read the spans.
// As a string, its block has no semicolon at which a SQL client would cut the statement.
//
// Snowflake puts a message into a webhook's JSON as it is. So the message is one line with no quote or backslash, and
// no angle bracket, with which a chat would read a mention.
//
//go:embed action.sql.tmpl
var actionSQL string

// AlertDefinition is what CREATE ALERT says.
type AlertDefinition struct {
	// Warehouse is set only by hand. A serverless alert still runs when the tasks have lost their warehouse.
	Warehouse                   sqltext.Ident
	Schedule, Condition, Action string
}

// WantedAlert returns the alert for those archives, or nil if there is to be none.
func WantedAlert(schema sqltext.Schema, archives []migration.Archive, chosen settings.Settings) *AlertDefinition {
	c := condition{Schema: schema, Zone: sqltext.Literal(chosen.Timezone.String())}
	for _, a := range archives {
		if !slices.Contains(chosen.Without, a.Name) {
			c.add(a, chosen.For(a))
		}
	}
	if chosen.Notify == "" || len(c.Archives) == 0 {
		return nil
	}
	name, _ := json.Marshal(chosen.Notify.String()) // a string always can be
	c.Integration = sqltext.Literal("{" + string(name) + ": {}}")
	return &AlertDefinition{
		Schedule:  fmt.Sprintf(alertSchedule, chosen.Timezone),
		Condition: c.sql(conditionSQL),
		Action:    c.sql(actionSQL),
	}
}

// Differences names the parts in which d is not the wanted alert.
func (d AlertDefinition) Differences(wanted AlertDefinition) []string {
	var names []string
	for _, part := range [][3]string{
		{"warehouse", string(d.Warehouse), string(wanted.Warehouse)}, {"schedule", d.Schedule, wanted.Schedule},
		{"condition", d.Condition, wanted.Condition}, {"action", d.Action, wanted.Action},
	} {
		if !sameBody(part[1], part[2]) {
			names = append(names, part[0])
		}
	}
	return names
}

// DefineAlertSQL creates the alert, or changes it in place, which keeps its grants. It never suspends itself: that
// would be a silence that outlasts its cause.
func DefineAlertSQL(schema sqltext.Schema, d AlertDefinition) string {
	warehouse := ""
	if d.Warehouse != "" {
		warehouse = "\n  WAREHOUSE = " + d.Warehouse.String()
	}
	return fmt.Sprintf("CREATE OR ALTER ALERT %s\n  SCHEDULE = %s%s\n  COMMENT = '%s'\n"+
		"  SUSPEND_ALERT_AFTER_NUM_FAILURES = 0\nIF (EXISTS (\n%s\n))\nTHEN %s",
		schema.Object(AlertName), sqltext.Literal(d.Schedule), warehouse, alertMark, d.Condition, d.Action)
}

// condition is what the templates are filled from.
type condition struct {
	Schema      sqltext.Schema
	Zone        string // as SQL
	Integration string // as SQL
	Archives    []watched
	Schedules   []settings.Cron
}

type watched struct {
	Name, Task  sqltext.Ident
	Cron, Pause string
	PausedUntil int64 // in seconds from 1970
	IsSnapshot  bool
}

func (c *condition) add(a migration.Archive, chosen settings.Settings) {
	w := watched{Name: a.Name, Task: a.Task(), Cron: chosen.Schedule.String(), IsSnapshot: a.Mode == migration.Snapshot}
	if pause := chosen.Pause; !pause.Until.IsZero() {
		w.Pause, w.PausedUntil = pause.String(), pause.Until.Unix()
	}
	c.Archives = append(c.Archives, w)
	if !slices.Contains(c.Schedules, chosen.Schedule) {
		c.Schedules = append(c.Schedules, chosen.Schedule)
	}
}

// Spans returns the table in which the tasks record how far they have copied.
func (c condition) Spans() sqltext.Object { return c.Schema.Object(ledger.SpansTable) }

// RetentionDays returns how long a row can wait.
func (condition) RetentionDays() int { return int(archive.Retention / days.Day) }

// CalendarDays reaches back to each schedule's latest tick, also if daylight saving skipped one.
func (c condition) CalendarDays() int {
	var longest time.Duration
	for _, schedule := range c.Schedules {
		longest = max(longest, schedule.LongestGap())
	}
	return 2*int(longest/days.Day) + 6
}

// Local returns SQL for what the zone's clocks show at an instant. An alert cannot set its session's zone.
func (c condition) Local(instant string) string {
	return fmt.Sprintf("CAST(CONVERT_TIMEZONE(%s, %s) AS TIMESTAMP_NTZ)", c.Zone, instant)
}

func (c condition) sql(text string) string {
	var b strings.Builder
	funcs := template.FuncMap{"literal": sqltext.Literal, "fires": fires}
	parsed := template.Must(template.New("").Funcs(funcs).Parse(text))
	if err := parsed.Execute(&b, c); err != nil {
		panic(err) // the templates are embedded, and no value makes them fail
	}
	return strings.TrimSpace(b.String())
}

// fires returns the test of a row of the condition's calendar.
func fires(c settings.Calendar) string {
	among := func(column string, numbers []int, all int) string {
		if len(numbers) == all {
			return "TRUE"
		}
		var items []string
		for _, n := range numbers {
			items = append(items, strconv.Itoa(n))
		}
		return column + " IN (" + strings.Join(items, ", ") + ")"
	}
	byDay, byWeekday, joint := among("DAY_NUMBER", c.Days, 31), among("WEEKDAY_NUMBER", c.Weekdays, 7), "AND"
	if c.LastDay {
		byDay = "DAYS_LEFT = 0"
	}
	if c.LastWeekday {
		byWeekday = "(" + byWeekday + " AND DAYS_LEFT < 7)"
	}
	if c.EitherDay {
		joint = "OR"
	}
	return fmt.Sprintf("%s AND (%s %s %s)", among("MONTH_NUMBER", c.Months, 12), byDay, joint, byWeekday)
}
