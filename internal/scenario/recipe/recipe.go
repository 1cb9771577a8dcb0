// Package recipe writes the SQL of a hand-made archive, as teams have built it since May 2023, faults and all.
// Tests adopt it, and benchmarks run it beside histmig. Its names are unqualified: it goes to the session's schema.
package recipe

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/sample"
)

// Part is one task of the recipe, and the table that it fills.
type Part struct {
	// Table is the archive's name. The parts for loads share one.
	Table string
	Task  string

	columns []sample.Column
	key     string // the column that NOT IN compares
	madeKey string // the key's value, if the source has none
	source  string
	filter  string
}

// Logins returns the part that copies the LOGIN_HISTORY view.
func Logins() Part {
	return Part{
		Table: "LOGIN_HISTORY", Task: "BACKUP_LOGIN_HISTORY", key: "EVENT_ID",
		columns: sample.Login.Columns()[:14], source: "SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY",
	}
}

// Queries returns the part that copies the QUERY_HISTORY view.
func Queries() Part {
	columns := sample.Query.Columns()
	return Part{
		Table: "QUERY_HISTORY", Task: "BACKUP_QUERY_HISTORY", key: "QUERY_ID",
		columns: slices.Concat(columns[:8], columns[9:64]), source: "SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY",
	}
}

// Loads returns the part that copies one table's loads from the COPY_HISTORY function. table is a plain name, which
// may be qualified, and the table must exist when the task runs.
func Loads(table string) Part {
	return Part{
		Table: "COPY_HISTORY", Task: "BACKUP_COPY_HISTORY_FOR_" + strings.ReplaceAll(table, ".", "_"),
		key:     "COPY_HISTORY_ID",
		columns: sample.Copy.FunctionColumns()[:20], madeKey: nameAndSecond("FILE_NAME", "LAST_LOAD_TIME"),
		source: "TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => '" + table +
			"', START_TIME => DATEADD(MONTH, -1, CURRENT_TIMESTAMP())))",
	}
}

// Runs returns the part that copies the TASK_HISTORY function, which gives it the newest 100 rows.
func Runs() Part {
	columns := slices.Clone(sample.Task.FunctionColumns()[:18])
	for i, column := range columns {
		if strings.HasPrefix(column.Type, "TIMESTAMP") {
			columns[i].Type = "TIMESTAMP_TZ"
		} else if column.Name == "ERROR_CODE" {
			columns[i].Type = "NUMBER"
		}
	}
	return Part{
		Table: "TASK_HISTORY", Task: "BACKUP_TASK_HISTORY", key: "TASK_HISTORY_ID",
		columns: columns, madeKey: nameAndSecond("NAME", "QUERY_START_TIME"),
		source: "TABLE(INFORMATION_SCHEMA.TASK_HISTORY())", filter: "\n  AND QUERY_START_TIME IS NOT NULL",
	}
}

func nameAndSecond(name, time string) string {
	return fmt.Sprintf("%s || '_' || TO_VARCHAR(DATE_PART(EPOCH_SECOND, %s))", name, time)
}

// Whole returns every part, with a task for each of the loaded tables.
func Whole(loaded ...string) []Part {
	parts := []Part{Logins(), Queries(), Runs()}
	for _, table := range loaded {
		parts = append(parts, Loads(table))
	}
	return parts
}

// Columns returns the names of the columns that the part takes from its source, in order.
func (p Part) Columns() []string {
	names := make([]string, len(p.columns))
	for i, column := range p.columns {
		names[i] = column.Name
	}
	return names
}

// CreateTable returns the statement that makes the part's table, unless another part has.
func (p Part) CreateTable() string {
	var lines []string
	if p.madeKey != "" {
		lines = append(lines, p.key+" VARCHAR PRIMARY KEY")
	}
	for _, column := range p.columns {
		lines = append(lines, column.Name+" "+column.Type)
	}
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n  %s\n)", p.Table, strings.Join(lines, ",\n  "))
}

// Insert returns the task's body: by position, the source's rows whose key is NOT IN the whole archive.
func (p Part) Insert() string {
	values, key := p.Columns(), p.key
	if p.madeKey != "" {
		values, key = slices.Insert(values, 0, p.madeKey), p.madeKey
	}
	return fmt.Sprintf("INSERT INTO %s\nSELECT\n  %s\nFROM %s\nWHERE %s NOT IN (SELECT %s FROM %[1]s)%[6]s",
		p.Table, strings.Join(values, ",\n  "), p.source, key, p.key, p.filter)
}

// CreateTask returns the statement that makes the part's task, suspended. integration may be empty.
func (p Part) CreateTask(warehouse, integration string) string {
	if integration != "" {
		integration = "\n  ERROR_INTEGRATION = " + integration
	}
	return fmt.Sprintf("CREATE TASK %s\n  WAREHOUSE = %s\n  SCHEDULE = 'USING CRON 0 6 * * MON Asia/Tokyo'\n  USER_TASK_TIMEOUT_MS = 300000%s\nAS %s",
		p.Task, warehouse, integration, p.Insert())
}

// Script returns all that a person runs to set the parts up: each is created, executed once and resumed.
func Script(warehouse, integration string, parts ...Part) string {
	var statements []string
	for _, p := range parts {
		statements = append(statements, p.CreateTable(), p.CreateTask(warehouse, integration), "EXECUTE TASK "+p.Task,
			"ALTER TASK "+p.Task+" RESUME")
	}
	return strings.Join(statements, ";\n") + ";\n"
}
