package offline

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
)

const (
	valuesAtOnce = 128
	largestRow   = 32 << 20
)

// row is the row being read.
type row struct {
	*digest.Row
	datedBy int // the column
	date    days.Date
	size    int
}

// values returns a function that hands a column's next value to set, unless it is NULL.
func values[T any](chunk file.ColumnChunkReader, read func(int64, []T, []int16, []int16) (int64, int, error), set func(T) error) func() error {
	batch, levels := make([]T, valuesAtOnce), make([]int16, valuesAtOnce)
	defined := chunk.Descriptor().MaxDefinitionLevel()
	var waiting []T
	var rows []int16
	return func() error {
		if len(rows) == 0 {
			n, filled, err := read(valuesAtOnce, batch, levels, nil)
			if err != nil || n == 0 {
				return fmt.Errorf("a page is damaged: %w", cmp.Or(err, errors.New("it ends early")))
			}
			rows, waiting = levels[:n], batch[:filled]
		}
		level := rows[0]
		if rows = rows[1:]; level != defined {
			return nil
		} else if len(waiting) == 0 {
			return errors.New("a page is damaged: it has too few values")
		}
		value := waiting[0]
		waiting = waiting[1:]
		return set(value)
	}
}

// field returns a function that sets the column from the file's next row.
func (r *row) field(i int, c manifest.Column, chunk file.ColumnChunkReader) func() error {
	logical := chunk.Descriptor().LogicalType()
	wrongType := fmt.Errorf("a %s is stored as %s (%s)", c.Type, chunk.Type(), logical)
	integer := func(int64) error { return wrongType }
	bytes := func([]byte) error { return wrongType }
	decimal, isDecimal := logical.(schema.DecimalLogicalType)
	signed, isInt := logical.(schema.IntLogicalType)
	switch {
	case c.Type == "NUMBER" && isDecimal:
		integer, bytes = r.number(i, c, int(decimal.Scale()))
	case c.Type == "NUMBER" && (logical.IsNone() || isInt && signed.IsSigned()):
		integer, _ = r.number(i, c, 0)
	case c.Type == "DATE" && logical.Equals(schema.DateLogicalType{}):
		integer = func(n int64) error {
			r.Date(i, days.Date(n))
			r.dated(i, days.Date(n).Time())
			return nil
		}
	case !isDecimal && c.Type != "NUMBER" && c.Type != "DATE" && c.Type != "FLOAT" && c.Type != "BOOLEAN":
		bytes = func(text []byte) error { return r.text(i, c.Type, text) }
	}
	only := func(name string, set func()) error {
		if set(); c.Type != name {
			return wrongType
		}
		return nil
	}
	switch typed := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, func(n int32) error { return integer(int64(n)) })
	case *file.Int64ColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, integer)
	case *file.ByteArrayColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, func(b parquet.ByteArray) error { return bytes(b) })
	case *file.FixedLenByteArrayColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, func(b parquet.FixedLenByteArray) error { return bytes(b) })
	case *file.Float64ColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, func(f float64) error { return only("FLOAT", func() { r.Float(i, f) }) })
	case *file.BooleanColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, func(b bool) error { return only("BOOLEAN", func() { r.Bool(i, b) }) })
	}
	return func() error { return wrongType }
}

func (r *row) dated(i int, t time.Time) {
	if i == r.datedBy {
		r.date = digest.DayOf(t)
	}
}

func (r *row) text(i int, kind string, text []byte) error {
	if r.size += len(text); r.size > largestRow {
		return errors.New("a row is past the limit of 32 MB")
	}
	layout, set := time.RFC3339Nano, (*digest.Row).Instant
	switch kind {
	case "VARCHAR", "TIME", "BINARY":
		r.Text(i, text)
		return nil
	case "VARIANT", "OBJECT", "ARRAY":
		r.JSON(i, text)
		return nil
	case "TIMESTAMP_TZ":
		set = (*digest.Row).Zoned
	case "TIMESTAMP_NTZ":
		layout, set = "2006-01-02T15:04:05.999999999", (*digest.Row).Wall
	}
	t, err := time.Parse(layout, string(text))
	if err != nil {
		return fmt.Errorf("%.40q is not a time", text)
	}
	set(r.Row, i, t)
	r.dated(i, t)
	return nil
}

// number returns the two ways to set a NUMBER, from a file that may have fewer decimals than the column.
func (r *row) number(i int, c manifest.Column, scale int) (integer func(int64) error, bytes func([]byte) error) {
	var n, span big.Int
	factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(max(c.Scale-scale, 0), c.Scale))), nil)
	set := func() error {
		if scale < 0 || scale > c.Scale {
			return fmt.Errorf("a number has %d decimals, and not %d", scale, c.Scale)
		}
		r.Number(i, n.Mul(&n, factor), c.Scale)
		return nil
	}
	integer = func(v int64) error {
		if scale == 0 && c.Scale == 0 {
			r.Int(i, v)
			return nil
		}
		n.SetInt64(v)
		return set()
	}
	return integer, func(b []byte) error {
		if len(b) == 0 || len(b) > 16 {
			return fmt.Errorf("a number has %d bytes", len(b))
		} else if n.SetBytes(b); b[0] >= 0x80 {
			n.Sub(&n, span.Lsh(span.SetInt64(1), uint(8*len(b))))
		}
		if n.IsInt64() {
			return integer(n.Int64())
		}
		return set()
	}
}
