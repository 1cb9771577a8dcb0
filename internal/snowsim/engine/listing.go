//go:build cgo

package engine

import (
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// field is a column of a listing of Ts, with the way to fill it.
type field[T any] struct {
	name string
	kind result.Type
	cell func(T) result.Value
}

// listing is the layout of what SHOW, DESCRIBE or an INFORMATION_SCHEMA view returns.
type listing[T any] []field[T]

func text[T any](name string, get func(T) string) field[T] {
	return field[T]{name, result.Text, func(item T) result.Value { return result.String(get(item)) }}
}

// optional is text, with NULL for "".
func optional[T any](name string, get func(T) string) field[T] {
	return field[T]{name, result.Text, func(item T) result.Value { return result.OptionalString(get(item)) }}
}

// constant is a column that is the same in every row, NULL for "".
func constant[T any](name, value string) field[T] {
	return optional(name, func(T) string { return value })
}

// number is a column of whole numbers, NULL where get reports false.
func number[T any](name string, get func(T) (int64, bool)) field[T] {
	return field[T]{name, result.Fixed, func(item T) result.Value {
		if n, ok := get(item); ok {
			return result.Int(n)
		}
		return result.Null()
	}}
}

func timestamp[T any](name string, get func(T) time.Time) field[T] {
	return field[T]{name, result.TimestampLTZ,
		func(item T) result.Value { return result.Timestamp(get(item).Truncate(time.Millisecond)) }}
}

func (l listing[T]) fill(items []T) ([]translate.Column, [][]result.Value) {
	columns, rows := make([]translate.Column, len(l)), make([][]result.Value, len(items))
	for i, f := range l {
		columns[i] = newColumn(f.name, dialect.TypeOf(f.kind))
		for j, item := range items {
			rows[j] = append(rows[j], f.cell(item))
		}
	}
	return columns, rows
}

func (l listing[T]) show(items []T) *result.Result {
	columns, rows := l.fill(items)
	return &result.Result{Kind: result.Show, Columns: resultColumns(columns), Rows: rows}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
