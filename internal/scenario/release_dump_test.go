//go:build cgo

package scenario_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/sample"
)

// dumpObjects returns the statements that create the schema's tables, views, tasks and alert.
func dumpObjects(r *rig.Rig) []string {
	var statements []string
	for _, kind := range []string{"TABLE", "VIEW", "TASK"} {
		for _, name := range r.Show("SHOW "+kind+"S", "name") {
			statements = append(statements, r.Rows("SELECT GET_DDL('%s', '%s')", kind, name)...)
		}
	}
	for _, sql := range r.Writes(0) {
		if strings.HasPrefix(sql, "CREATE OR ALTER ALERT") {
			return append(statements, sql+";")
		}
	}
	return statements
}

// dumpState returns the statements that fill the views and the schema's tables, and start what is started.
func dumpState(t *testing.T, r *rig.Rig) []string {
	var statements []string
	tables := r.Show("SHOW TABLES", "name")
	for _, view := range append(sample.Views(), "EVENTS", "KEYS") {
		tables = append(tables, "SNOWFLAKE.ACCOUNT_USAGE."+string(view))
	}
	for _, table := range tables {
		statements = append(statements, dumpRows(t, r, table, "SELECT * FROM "+table)...)
	}
	for _, kind := range []string{"TASK", "ALERT"} {
		for _, row := range r.Show("SHOW "+kind+"S", "name", "state") {
			if name, started := strings.CutSuffix(row, "|started"); started {
				statements = append(statements, fmt.Sprintf("ALTER %s %s RESUME;", kind, name))
			}
		}
	}
	return statements
}

// dumpRows returns the INSERT, if any, of a query's rows. It leaves out the columns that are NULL in all of them.
func dumpRows(t *testing.T, r *rig.Rig, table, query string) []string {
	answer := must(r.Exec(t.Context(), query))
	if len(answer.Rows) == 0 {
		return nil
	}
	var names, selected []string
	rows := make([][]string, len(answer.Rows))
	for i, column := range answer.Columns {
		if !slices.ContainsFunc(answer.Rows, func(row []result.Value) bool { return !row[i].Null }) {
			continue
		}
		names = append(names, column.Name)
		value := fmt.Sprint("$", len(names))
		if slices.Contains([]result.Type{result.Variant, result.Object, result.Array}, column.Type) {
			value = "PARSE_JSON(" + value + ")"
		}
		selected = append(selected, value)
		for j, row := range answer.Rows {
			rows[j] = append(rows[j], dumpValue(column, row[i]))
		}
	}
	if len(names) == 0 { // the row of a lock that is free
		return []string{fmt.Sprintf("INSERT INTO %s (%s) VALUES (NULL);", table, answer.Columns[0].Name)}
	}
	var values []string
	for _, row := range rows {
		values = append(values, "("+strings.Join(row, ", ")+")")
	}
	return []string{fmt.Sprintf("INSERT INTO %s (%s)\nSELECT %s FROM VALUES\n%s;",
		table, strings.Join(names, ", "), strings.Join(selected, ", "), strings.Join(values, ",\n"))}
}

func dumpValue(column result.Column, value result.Value) string {
	if value.Null {
		return "NULL"
	}
	switch column.Type {
	case result.Fixed, result.Boolean:
		return rig.CellText(column, value)
	case result.Real, result.Date:
		return "'" + rig.CellText(column, value) + "'"
	case result.TimestampLTZ, result.TimestampNTZ, result.TimestampTZ:
		return value.Time.UTC().Format("'2006-01-02 15:04:05.999999 +00:00'")
	}
	return sqltext.Literal(value.Text)
}
