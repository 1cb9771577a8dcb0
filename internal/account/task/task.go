package task

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Task is a task as the account has it.
type Task struct {
	Name            sqltext.Object
	ID              string
	Comment         string
	Created         time.Time
	Started         bool
	SuspendedItself bool
	// Definition lacks the task's parameters until ReadParameters.
	Definition Definition
}

// Tasks is a schema's tasks, by name.
type Tasks map[sqltext.Ident]*Task

// pageSize keeps a page of tasks below the 100 KB from which a result comes in chunks, since a body has up to 20 KB.
// Chunks come from a host that a firewall may block.
const pageSize = 5

// Part is the tasks that SHOW lists after one, and at least up to another. An empty name stands for the list's end.
type Part struct{ after, upTo sqltext.Ident }

// Parts cuts a schema's tasks into parts that can be listed side by side. They leave out no task, whatever there is,
// and each is one page if there are just the expected ones.
func Parts(expected []sqltext.Ident) []Part {
	sorted := slices.Sorted(slices.Values(expected))
	parts := []Part{{}}
	for i := pageSize - 1; i < len(sorted); i += pageSize {
		parts[len(parts)-1].upTo = sorted[i]
		parts = append(parts, Part{after: sorted[i]})
	}
	return parts
}

// List returns the tasks that the role can see in a schema.
func List(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (Tasks, error) {
	return Part{}.List(ctx, s, schema)
}

// List returns the tasks of the part that the role can see.
func (p Part) List(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (Tasks, error) {
	tasks := Tasks{}
	for after := p.after; ; {
		command := fmt.Sprintf("SHOW TASKS IN SCHEMA %s LIMIT %d", schema, pageSize)
		if after != "" {
			command += " FROM " + after.Literal()
		}
		names, err := tasks.read(ctx, s, schema, command)
		if err != nil || len(names) < pageSize || slices.Contains(names, p.upTo) {
			return tasks, err
		}
		after = names[len(names)-1]
	}
}

// read adds the tasks that a SHOW command lists, and returns their names in its order.
func (tasks Tasks) read(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, command string,
) (names []sqltext.Ident, err error) {
	err = s.Show(ctx, command, func(r snowflake.Record) error {
		name := sqltext.Ident(r.Text("name"))
		names = append(names, name)
		tasks[name] = &Task{
			Name:            schema.Object(name),
			ID:              r.Text("id"),
			Comment:         r.Text("comment"),
			Created:         r.Time("created_on"),
			Started:         strings.EqualFold(r.Text("state"), "started"),
			SuspendedItself: r.Text("last_suspended_reason") == "SUSPENDED_DUE_TO_ERRORS",
			Definition:      shownDefinition(r),
		}
		return nil
	})
	return names, err
}

// Find returns one task, which must exist.
func Find(ctx context.Context, s snowflake.Reader, name sqltext.Object) (*Task, error) {
	tasks := Tasks{}
	command := fmt.Sprintf("SHOW TASKS IN SCHEMA %s STARTS WITH %s", name.Schema, name.Name.Literal())
	_, err := tasks.read(ctx, s, name.Schema, command)
	if err == nil && tasks[name.Name] == nil {
		err = fmt.Errorf("SHOW TASKS does not list %s: it was dropped, or another role owns it", name)
	}
	return tasks[name.Name], err
}

func shownDefinition(r snowflake.Record) Definition {
	asName := func(text string) string { return sqltext.Ident(strings.Trim(text, `"`)).String() }
	asIs := func(text string) string { return text }
	shown := func(name, column string, toSQL func(string) string) []Property {
		// how "not set" shows
		if text := r.Text(column); text != "" && text != "null" && text != "NO_OVERLAP" && text != "[]" {
			return []Property{{name, toSQL(text)}}
		}
		return nil
	}
	d := Definition{Body: r.Text("definition")}
	for _, p := range [][]Property{
		shown("WAREHOUSE", "warehouse", asName),
		shown("SCHEDULE", "schedule", sqltext.Literal),
		shown("CONFIG", "config", sqltext.Literal),
		shown("OVERLAP_POLICY", "overlap_policy", asIs),
		shown("ERROR_INTEGRATION", "error_integration", asName),
		shown("SUCCESS_INTEGRATION", "success_integration", asName),
		shown("COMMENT", "comment", sqltext.Literal),
	} {
		d.Properties = append(d.Properties, p...)
	}
	d.Clauses = append(d.Clauses, shown("AFTER", "predecessors", jsonList)...)
	d.Clauses = append(d.Clauses, shown("EXECUTE AS USER", "execute_as_user", asName)...)
	d.Clauses = append(d.Clauses, shown("WHEN", "condition", asIs)...)
	return d
}

func jsonList(text string) string {
	var items []string
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		return text
	}
	return strings.Join(items, ", ")
}

var bareValue = regexp.MustCompile(`(?i)^(true|false|[0-9]+)$`)

// comparedParameters is the condition for a task's own parameters, and for the inherited ones that histmig would set.
func comparedParameters() string {
	var names []string
	for _, p := range Wanted(settings.Settings{Serverless: true}, "").Properties {
		names = append(names, sqltext.Literal(p.Name))
	}
	return fmt.Sprintf(`"level" = 'TASK' OR "key" IN (%s)`, strings.Join(names, ", "))
}

// ReadParameters adds the parameters of each task to its definition. SHOW TASKS leaves them out.
func ReadParameters(ctx context.Context, s snowflake.Reader, tasks ...*Task) error {
	commands := make([]string, len(tasks))
	for i, t := range tasks {
		commands[i] = "SHOW PARAMETERS IN TASK " + t.Name.String()
	}
	shown := make([][]snowflake.Record, len(tasks))
	const columns = `"key", "value", "level", "type"`
	err := snowflake.ShowEach(ctx, s, commands, columns, comparedParameters(), func(i int, r snowflake.Record) error {
		shown[i] = append(shown[i], r)
		return nil
	})
	for i, t := range tasks {
		slices.SortFunc(shown[i], func(a, b snowflake.Record) int { return cmp.Compare(a.Text("key"), b.Text("key")) })
		for _, r := range shown[i] {
			t.Definition.addParameter(r)
		}
	}
	return err
}

func (d *Definition) addParameter(r snowflake.Record) {
	p := Property{r.Text("key"), sqltext.Literal(r.Text("value"))}
	if r.Text("type") != "STRING" && bareValue.MatchString(r.Text("value")) {
		p.Value = strings.ToUpper(r.Text("value"))
	}
	if p.Name == initialSize { // a size has several spellings, such as X-Small
		p.Value = strings.ToUpper(strings.ReplaceAll(p.Value, "-", ""))
	}
	if r.Text("level") == "TASK" {
		d.Properties = append(d.Properties, p)
	} else {
		d.inherited = append(d.inherited, p)
	}
}

// Zone returns the time zone of the task's cron schedule. It is empty if it has none that histmig knows.
func (t *Task) Zone() string {
	words := strings.Fields(strings.Trim(valueOf(t.Definition.Properties, "SCHEDULE"), "'"))
	if len(words) < 3 || !strings.EqualFold(words[1], "CRON") {
		return ""
	}
	zone := settings.Setting{Name: settings.Timezone, Value: words[len(words)-1]}
	if zone.Check() != nil {
		return ""
	}
	return zone.Value
}

// State returns "started", "suspended" or, for a nil task, "missing".
func (t *Task) State() string {
	switch {
	case t == nil:
		return "missing"
	case t.Started:
		return "started"
	}
	return "suspended"
}
