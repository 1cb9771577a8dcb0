package offline

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

const valuesAtOnce = 128

// rowReader hashes the rows of a row group, one after another.
type rowReader struct {
	*digest.Row
	names   []sqltext.Ident
	fields  []func() error // each sets its column from the next row
	datedBy int            // the column

	date days.Date // of the row being read
}

func newRowReader(group *file.RowGroupReader, columns []manifest.Column, datedBy sqltext.Ident) (*rowReader, error) {
	var names []sqltext.Ident
	for _, c := range columns {
		names = append(names, c.Name)
	}
	r := &rowReader{Row: digest.NewRow(names), names: names, datedBy: slices.Index(names, datedBy)}
	for i, c := range columns {
		chunk, err := group.Column(i)
		if err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
		r.fields = append(r.fields, r.field(i, c, chunk))
	}
	return r, nil
}

func (r *rowReader) next() (hashedRow, error) {
	r.date = digest.Undated
	for i, set := range r.fields {
		if err := set(); err != nil {
			return hashedRow{}, fmt.Errorf("in its column %s, %w", r.names[i], err)
		}
	}
	return hashedRow{r.date, r.Sum()}, nil
}

// readBatch is how Arrow reads values, with their levels of definition and of repetition.
type readBatch[T any] func(int64, []T, []int16, []int16) (rows int64, values int, err error)

// values returns a function that hands a column's next value to set, unless it is NULL.
func values[T any](chunk file.ColumnChunkReader, read readBatch[T], set func(T) error) func() error {
	batch := make([]T, valuesAtOnce)
	levels := make([]int16, valuesAtOnce)
	defined := chunk.Descriptor().MaxDefinitionLevel()
	var waiting []T
	var rows []int16
	return func() error {
		if len(rows) == 0 {
			n, filled, err := read(valuesAtOnce, batch, levels, nil)
			if err != nil || n == 0 {
				return fmt.Errorf("a page is damaged: %w", cmp.Or(err, errors.New("it ends early")))
			}
			rows = levels[:n]
			waiting = batch[:filled]
		}
		isNull := rows[0] != defined
		rows = rows[1:]
		if isNull {
			return nil
		}
		if len(waiting) == 0 {
			return errors.New("a page is damaged: it has too few values")
		}
		value := waiting[0]
		waiting = waiting[1:]
		return set(value)
	}
}

// field returns a function that sets the column from the file's next row.
func (r *rowReader) field(i int, c manifest.Column, chunk file.ColumnChunkReader) func() error {
	logical := chunk.Descriptor().LogicalType()
	wrongType := fmt.Errorf("a %s is stored as %s (%s)", c.Type, chunk.Type(), logical)
	integer := func(int64) error { return wrongType }
	bytes := func([]byte) error { return wrongType }
	float := func(float64) error { return wrongType }
	boolean := func(bool) error { return wrongType }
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
	case c.Type == "FLOAT":
		float = func(f float64) error {
			r.Float(i, f)
			return nil
		}
	case c.Type == "BOOLEAN":
		boolean = func(b bool) error {
			r.Bool(i, b)
			return nil
		}
	case !isDecimal && c.Type != "NUMBER" && c.Type != "DATE":
		bytes = func(text []byte) error { return r.text(i, c.Type, text) }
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
		return values(chunk, typed.ReadBatchInPage, float)
	case *file.BooleanColumnChunkReader:
		return values(chunk, typed.ReadBatchInPage, boolean)
	}
	return func() error { return wrongType }
}

func (r *rowReader) dated(i int, t time.Time) {
	if i == r.datedBy {
		r.date = digest.DayOf(t)
	}
}

func (r *rowReader) text(i int, kind string, text []byte) error {
	layout := time.RFC3339Nano
	set := r.Instant
	switch kind {
	case "VARCHAR", "TIME", "BINARY":
		r.Text(i, text)
		return nil
	case "VARIANT", "OBJECT", "ARRAY":
		r.JSON(i, text)
		return nil
	case "TIMESTAMP_TZ":
		set = r.Zoned
	case "TIMESTAMP_NTZ":
		layout = "2006-01-02T15:04:05.999999999"
		set = r.Wall
	}
	t, err := time.Parse(layout, string(text))
	if err != nil {
		return fmt.Errorf("%.40q is not a time", text)
	}
	set(i, t)
	r.dated(i, t)
	return nil
}

// number returns the two ways to set a NUMBER, from a file that may have fewer decimals than the column.
func (r *rowReader) number(i int, c manifest.Column, scale int) (func(int64) error, func([]byte) error) {
	var n, span big.Int
	missingDecimals := min(max(c.Scale-scale, 0), c.Scale)
	factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(missingDecimals)), nil)
	set := func() error {
		if scale < 0 || scale > c.Scale {
			return fmt.Errorf("a number has %d decimals, and not %d", scale, c.Scale)
		}
		r.Number(i, n.Mul(&n, factor), c.Scale)
		return nil
	}
	integer := func(v int64) error {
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
		}
		n.SetBytes(b)
		if b[0] >= 0x80 { // it is negative, in two's complement
			n.Sub(&n, span.Lsh(span.SetInt64(1), uint(8*len(b))))
		}
		if n.IsInt64() {
			return integer(n.Int64())
		}
		return set()
	}
}
