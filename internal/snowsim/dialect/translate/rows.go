package translate

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"histmig/internal/snowsim/result"
)

// Rows returns a relation that holds the given rows, none of whose columns is a TIMESTAMP_TZ. The rows travel as one
// JSON string, which DuckDB reads far faster than a VALUES list.
func Rows(columns []Column, rows [][]result.Value) Relation {
	var r Relation
	var types, lookUps []string
	objects := make([]map[string]string, len(rows))
	for i := range objects {
		objects[i] = map[string]string{}
	}
	for i, c := range columns {
		c.Stored = outputName(i)
		r.Columns = append(r.Columns, c)
		types = append(types, fmt.Sprintf("%q:%q", c.Stored, Storage(c.Type)))
		for j, row := range rows {
			if !row[i].Null {
				objects[j][c.Stored] = Constant{c.Type, row[i]}.Text()
			}
		}
		if c.Type.Kind == result.Text && repeatsMuch(objects, c.Stored) {
			lookUps = append(lookUps, numberTexts(objects, c.Stored))
		}
	}
	r.SQL = fmt.Sprintf("(SELECT unnest(from_json(%s, '[{%s}]'), max_depth := 2))",
		Quote(string(must(json.Marshal(objects)))), strings.Join(types, ","))
	if lookUps != nil {
		r.SQL = fmt.Sprintf("(SELECT * REPLACE (%s) FROM %s)", strings.Join(lookUps, ", "), r.SQL)
	}
	return r
}

// repeatsMuch reports whether a column is worth numberTexts, as a task's body is, which comes with each of its runs.
func repeatsMuch(objects []map[string]string, column string) bool {
	const worthwhile = 20_000
	seen := map[string]bool{}
	repeated := 0
	for _, object := range objects {
		text := object[column]
		if seen[text] {
			repeated += len(text)
		}
		seen[text] = true
	}
	return repeated > worthwhile
}

// numberTexts replaces each text of a column by a number, and returns the select item that brings the text back.
func numberTexts(objects []map[string]string, column string) string {
	numbers := map[string]int{}
	var texts []string
	for _, object := range objects {
		text, ok := object[column]
		if !ok {
			continue
		}
		if numbers[text] == 0 {
			texts = append(texts, Quote(text))
			numbers[text] = len(texts)
		}
		object[column] = strconv.Itoa(numbers[text])
	}
	return fmt.Sprintf("[%s][CAST(%s AS BIGINT)] AS %[2]s", strings.Join(texts, ", "), column)
}
