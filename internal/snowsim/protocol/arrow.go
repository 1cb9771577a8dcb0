package protocol

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"histmig/internal/snowsim/result"
)

// The largest scales at which Snowflake packs a time into one int64, rather than seconds and a fraction.
const (
	packedScale      = 7
	packedZonedScale = 3
)

// arrowRows returns the rows as an Arrow stream. For no rows Snowflake sends no stream at all.
func arrowRows(res *result.Result) ([]byte, error) {
	if len(res.Rows) == 0 {
		return nil, nil
	}
	fields := make([]arrow.Field, len(res.Columns))
	for i, c := range res.Columns {
		fields[i] = arrow.Field{Name: c.Name, Type: arrowType(res, i), Nullable: true, Metadata: arrowMetadata(c)}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	defer builder.Release()
	for _, row := range res.Rows {
		for i, v := range row {
			appendValue(builder.Field(i), res.Columns[i], v)
		}
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	err := errors.Join(writer.Write(batch), writer.Close())
	return stream.Bytes(), err
}

func arrowMetadata(c result.Column) arrow.Metadata {
	return arrow.NewMetadata(
		[]string{"logicalType", "precision", "scale", "charLength", "byteLength"},
		[]string{
			strings.ToUpper(string(c.Type)), strconv.Itoa(c.Precision), strconv.Itoa(c.Scale),
			strconv.Itoa(c.Length), strconv.Itoa(arrowByteLength(c)),
		})
}

// arrowByteLength is how the Python connector tells the two forms of TIMESTAMP_TZ apart.
func arrowByteLength(c result.Column) int {
	switch {
	case c.Type != result.TimestampTZ:
		return byteLength(c)
	case c.Scale <= packedZonedScale:
		return 8
	}
	return 16
}

func arrowType(res *result.Result, column int) arrow.DataType {
	epoch := arrow.Field{Name: "epoch", Type: arrow.PrimitiveTypes.Int64}
	nanos := arrow.Field{Name: "fraction", Type: arrow.PrimitiveTypes.Int32}
	zone := arrow.Field{Name: "timezone", Type: arrow.PrimitiveTypes.Int32}
	switch c := res.Columns[column]; c.Type {
	case result.Fixed:
		return narrowest(res, column)
	case result.Real:
		return arrow.PrimitiveTypes.Float64
	case result.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case result.Binary:
		return arrow.BinaryTypes.Binary
	case result.Time:
		return arrow.PrimitiveTypes.Int64
	case result.Date:
		return arrow.FixedWidthTypes.Date32
	case result.TimestampLTZ, result.TimestampNTZ:
		if c.Scale <= packedScale {
			return arrow.PrimitiveTypes.Int64
		}
		return arrow.StructOf(epoch, nanos)
	case result.TimestampTZ:
		if c.Scale <= packedZonedScale {
			return arrow.StructOf(epoch, zone)
		}
		return arrow.StructOf(epoch, nanos, zone)
	default:
		return arrow.BinaryTypes.String
	}
}

// narrowest picks a NUMBER column's width from its values, not from its declared precision.
func narrowest(res *result.Result, column int) arrow.DataType {
	bits := 0
	for _, row := range res.Rows {
		if v := row[column]; !v.Null && v.Fixed.Sign() < 0 {
			bits = max(bits, new(big.Int).Not(v.Fixed).BitLen())
		} else if !v.Null {
			bits = max(bits, v.Fixed.BitLen())
		}
	}
	switch {
	case bits < 8:
		return arrow.PrimitiveTypes.Int8
	case bits < 16:
		return arrow.PrimitiveTypes.Int16
	case bits < 32:
		return arrow.PrimitiveTypes.Int32
	case bits < 64:
		return arrow.PrimitiveTypes.Int64
	}
	return &arrow.Decimal128Type{Precision: 38, Scale: int32(res.Columns[column].Scale)}
}

func appendValue(builder array.Builder, c result.Column, v result.Value) {
	if v.Null {
		builder.AppendNull()
		return
	}
	if c.Type == result.Time {
		v.Time = timeOfDay(v)
	}
	switch b := builder.(type) {
	case *array.BinaryBuilder:
		raw, _ := hex.DecodeString(v.Text) // it was checked when it became a BINARY
		b.Append(raw)
	case *array.Int8Builder:
		b.Append(int8(v.Fixed.Int64()))
	case *array.Int16Builder:
		b.Append(int16(v.Fixed.Int64()))
	case *array.Int32Builder:
		b.Append(int32(v.Fixed.Int64()))
	case *array.Int64Builder:
		if c.Type == result.Fixed {
			b.Append(v.Fixed.Int64())
		} else {
			b.Append(packed(v.Time, c.Scale))
		}
	case *array.Decimal128Builder:
		b.Append(decimal128.FromBigInt(v.Fixed))
	case *array.Float64Builder:
		b.Append(v.Real)
	case *array.BooleanBuilder:
		b.Append(v.Bool)
	case *array.Date32Builder:
		b.Append(arrow.Date32(epochDays(v.Time)))
	case *array.StructBuilder:
		appendTime(b, c, v.Time)
	case *array.StringBuilder:
		b.Append(v.Text)
	}
}

func appendTime(b *array.StructBuilder, c result.Column, t time.Time) {
	b.Append(true)
	epoch, rest := t.Unix(), []int32{fraction(t, c.Scale), zoneIndex(t)}
	if c.Type == result.TimestampTZ && c.Scale <= packedZonedScale {
		epoch, rest = packed(t, c.Scale), rest[1:]
	}
	b.FieldBuilder(0).(*array.Int64Builder).Append(epoch)
	for i := 1; i < b.NumField(); i++ {
		b.FieldBuilder(i).(*array.Int32Builder).Append(rest[i-1])
	}
}

func packed(t time.Time, scale int) int64 {
	return t.Unix()*int64(math.Pow10(scale)) + int64(t.Nanosecond())/int64(math.Pow10(9-scale))
}
