package sample

import (
	_ "embed"
	"strings"
)

// columnList has a paragraph for each source: its name, then a column and its type on each line.
//
//go:embed columns.txt
var columnList string

// View is the name of a view in SNOWFLAKE.ACCOUNT_USAGE.
type View string

// The four views.
const (
	Login View = "LOGIN_HISTORY"
	Query View = "QUERY_HISTORY"
	Copy  View = "COPY_HISTORY"
	Task  View = "TASK_HISTORY"
)

// Column is a column of a view or a table function.
type Column struct {
	Name string
	Type string // as DESCRIBE VIEW spells it: NUMBER(38,0), VARCHAR(3), TIMESTAMP_LTZ(6), FLOAT, VARIANT...
}

// Views returns the four views.
func Views() []View {
	return []View{Login, Query, Copy, Task}
}

// Columns returns the view's columns, in order.
func (v View) Columns() []Column {
	return columnsOf("ACCOUNT_USAGE." + string(v))
}

// FunctionColumns returns the columns of the INFORMATION_SCHEMA function of the same name, for Copy and Task.
func (v View) FunctionColumns() []Column {
	return columnsOf("INFORMATION_SCHEMA." + string(v))
}

// TimeColumn returns the column that dates the view's rows, by which they are ordered and expire.
func (v View) TimeColumn() string {
	switch v {
	case Login:
		return "EVENT_TIMESTAMP"
	case Query:
		return "END_TIME"
	case Copy:
		return "LAST_LOAD_TIME"
	case Task:
		return "COMPLETED_TIME"
	default:
		return ""
	}
}

func columnsOf(source string) []Column {
	var columns []Column
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(columnList, "\r", ""), "\n\n") {
		if words := strings.Fields(paragraph); words[0] == source {
			for i := 1; i < len(words); i += 2 {
				columns = append(columns, Column{Name: words[i], Type: words[i+1]})
			}
		}
	}
	return columns
}
