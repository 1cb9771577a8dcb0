// Package task defines, executes, waits for and resumes Snowflake's tasks.
package task

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Property is one "name = value" of a task, or a clause such as WHEN. Its value is SQL.
type Property struct{ Name, Value string }

// Definition is all that CREATE OR ALTER TASK says, which resets whatever it leaves out.
type Definition struct {
	Properties []Property
	Clauses    []Property // AFTER, EXECUTE AS USER and WHEN, in that order. Only a hand edit adds them
	Body       string

	// inherited holds a live task's other parameters. Snowflake need not store one that equals what it would inherit.
	inherited []Property
}

const initialSize = "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE"

// Wanted returns the definition of an archive's task. The task sets every parameter that its body depends on,
// since a run takes the others from the account.
func Wanted(chosen settings.Settings, body string) Definition {
	d := Definition{Body: body}
	if chosen.Serverless {
		d.set(initialSize, "'XSMALL'") // else Medium, until Snowflake has seen a few runs
	} else {
		d.set("WAREHOUSE", chosen.TaskWarehouse.String())
	}
	d.set("SCHEDULE", sqltext.Literal(fmt.Sprintf("USING CRON %s %s", chosen.Schedule, chosen.Timezone)))
	d.set("TIMEZONE", "'UTC'")
	d.set("TIMESTAMP_INPUT_FORMAT", "'AUTO'") // accounts are known to pass a time into a block's variable as text
	d.set("AUTOCOMMIT", "TRUE")
	d.set("QUOTED_IDENTIFIERS_IGNORE_CASE", "FALSE")
	d.set("USER_TASK_TIMEOUT_MS", strconv.FormatInt(chosen.TaskTimeout.Milliseconds(), 10))
	d.set("SUSPEND_TASK_AFTER_NUM_FAILURES", "0") // never: the cause may end while nobody is there to resume it
	if chosen.ErrorIntegration != "" {
		d.set("ERROR_INTEGRATION", chosen.ErrorIntegration.String())
	}
	d.set("COMMENT", sqltext.Literal(migration.ArchiveMark))
	return d
}

func (d *Definition) set(name, value string) {
	d.Properties = append(d.Properties, Property{name, value})
}

// The order of a task's properties, as documented. The two statements differ in the place of the timeout.
const (
	orderOfCreate = "WAREHOUSE USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE SCHEDULE CONFIG OVERLAP_POLICY * " +
		"USER_TASK_TIMEOUT_MS " + orderOfRest
	orderOfAlter = "WAREHOUSE USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE SCHEDULE CONFIG OVERLAP_POLICY " +
		"USER_TASK_TIMEOUT_MS * " + orderOfRest
	orderOfRest = "SUSPEND_TASK_AFTER_NUM_FAILURES ERROR_INTEGRATION SUCCESS_INTEGRATION LOG_LEVEL COMMENT " +
		"TASK_AUTO_RETRY_ATTEMPTS " +
		"USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS SERVERLESS_TASK_MIN_STATEMENT_SIZE " +
		"SERVERLESS_TASK_MAX_STATEMENT_SIZE"
)

// Settings returns what stands between a task's name and AS in CREATE TASK.
func (d Definition) Settings() string { return d.settingsIn(orderOfCreate) }

// settingsIn puts whatever the order does not name at its *. Those are session parameters, which alone take commas.
func (d Definition) settingsIn(order string) string {
	names := strings.Fields(order)
	var lines []string
	for _, name := range names {
		var here []string
		for _, p := range d.Properties {
			if p.Name == name || name == "*" && !slices.Contains(names, p.Name) {
				here = append(here, p.Name+" = "+p.Value)
			}
		}
		if len(here) > 0 {
			lines = append(lines, strings.Join(here, ",\n  "))
		}
	}
	for _, p := range d.Clauses {
		lines = append(lines, p.Name+" "+p.Value)
	}
	return strings.Join(lines, "\n  ")
}

// BodyChange names the change of a task's body.
const BodyChange = "body"

// Changes returns what it takes to turn d into wanted. For the body, Old and New hold the lines that differ.
func (d Definition) Changes(wanted Definition) []settings.Change {
	old, next := slices.Concat(d.Properties, d.Clauses), slices.Concat(wanted.Properties, wanted.Clauses)
	changes := []settings.Change{}
	for _, p := range next {
		if was := valueOf(old, p.Name); cmp.Or(was, valueOf(d.inherited, p.Name)) != p.Value {
			changes = append(changes, settings.Change{Name: p.Name, Old: was, New: p.Value})
		}
	}
	for _, p := range old {
		if valueOf(next, p.Name) == "" {
			changes = append(changes, settings.Change{Name: p.Name, Old: p.Value})
		}
	}
	if !sameBody(d.Body, wanted.Body) {
		changes = append(changes, settings.Change{Name: BodyChange, Old: linesOnlyIn(d.Body, wanted.Body),
			New: linesOnlyIn(wanted.Body, d.Body)})
	}
	return changes
}

// sameBody compares two bodies, whatever a SQL client did to the white space in them.
func sameBody(a, b string) bool {
	return snowflake.OneLine(strings.TrimRight(a, "; \r\n")) == snowflake.OneLine(strings.TrimRight(b, "; \r\n"))
}

func valueOf(properties []Property, name string) string {
	if i := slices.IndexFunc(properties, func(p Property) bool { return p.Name == name }); i >= 0 {
		return properties[i].Value
	}
	return ""
}

func linesOnlyIn(text, other string) string {
	skip := map[string]bool{"": true}
	for line := range strings.Lines(other) {
		skip[strings.Trim(line, " ,\r\n")] = true
	}
	var only []string
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " ,\r\n")
		if !skip[line] {
			only = append(only, line)
			skip[line] = true
		}
	}
	return strings.Join(only, "\n")
}

// DefineSQL creates the task, or changes it in place, which keeps its id, its history and its grants.
func DefineSQL(name sqltext.Object, d Definition) string {
	return fmt.Sprintf("CREATE OR ALTER TASK %s\n  %s\nAS %s", name, d.settingsIn(orderOfAlter), d.Body)
}

// SuspendSQL stops the task's schedule. A run in flight goes on.
func SuspendSQL(name sqltext.Object) string {
	return "ALTER TASK IF EXISTS " + name.String() + " SUSPEND"
}

// ResumeSQL starts the task's schedule.
func ResumeSQL(name sqltext.Object) string { return "ALTER TASK " + name.String() + " RESUME" }

// ExecuteSQL asks for one run now, and does not wait for it.
func ExecuteSQL(name sqltext.Object) string { return "EXECUTE TASK " + name.String() }
