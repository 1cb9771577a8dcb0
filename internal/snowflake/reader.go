package snowflake

import (
	"context"

	"histmig/internal/snowflake/sqltext"
)

// Reader is the part of a Session that reads. Code that is given one has no way to send a change.
type Reader interface {
	Query(ctx context.Context, query string, each func(Row) error) error
	QueryRow(ctx context.Context, query string, into ...any) error
	Show(ctx context.Context, command string, each func(Record) error) error
	Relations(ctx context.Context, schema sqltext.Schema) (Relations, error)
	ViewColumns(ctx context.Context, view sqltext.Object) (sqltext.Columns, error)
	TableColumns(ctx context.Context, table sqltext.Object) (sqltext.Columns, error)
}
