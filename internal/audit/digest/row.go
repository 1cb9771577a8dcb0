package digest

import (
	"cmp"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// A field is its column's prefix, one of these letters, the value's text and ";".
const (
	textTag    = "s"
	numberTag  = "n"
	floatTag   = "f"
	booleanTag = "b"
	dateTag    = "d"
	instantTag = "t"
	wallTag    = "w"
	zonedTag   = "z"
	jsonTag    = "j"
)

func prefix(name sqltext.Ident) string { return strconv.Itoa(len(name)) + ":" + string(name) + "=" }

// Row hashes one row after another. Its methods take a column by its place in the names given to NewRow, and a column
// that is not set is NULL.
type Row struct {
	prefixes []string
	order    []int
	fields   [][]byte
	text     []byte
}

// NewRow takes the names of the columns, in any order.
func NewRow(names []sqltext.Ident) *Row {
	r := &Row{fields: make([][]byte, len(names))}
	for i, name := range names {
		r.prefixes = append(r.prefixes, prefix(name))
		r.order = append(r.order, i)
	}
	slices.SortStableFunc(r.order, func(a, b int) int { return cmp.Compare(names[a], names[b]) })
	return r
}

// Sum returns the row's hash, and sets every column to NULL again.
func (r *Row) Sum() Hash {
	r.text = append(r.text[:0], rowLabel...)
	for _, i := range r.order {
		if len(r.fields[i]) > 0 {
			r.text = append(append(append(r.text, r.prefixes[i]...), r.fields[i]...), ';')
			r.fields[i] = r.fields[i][:0]
		}
	}
	return Of(r.text)
}

func (r *Row) start(column int, tag string) []byte { return append(r.fields[column][:0], tag...) }

// Text sets a VARCHAR, or a TIME or BINARY as AsText gives it.
func (r *Row) Text(column int, utf8 []byte) {
	field := strconv.AppendInt(r.start(column, textTag), int64(len(utf8)), 10)
	r.fields[column] = append(append(field, ':'), utf8...)
}

// JSON sets a VARIANT, OBJECT or ARRAY from the very text that TO_JSON gave.
func (r *Row) JSON(column int, text []byte) {
	hash := Of(text)
	r.fields[column] = hex.AppendEncode(r.start(column, jsonTag), hash[:])
}

// Int sets a NUMBER of scale 0.
func (r *Row) Int(column int, n int64) {
	r.fields[column] = strconv.AppendInt(r.start(column, numberTag), n, 10)
}

// Number sets a NUMBER to unscaled / 10^scale, where scale is the column's.
func (r *Row) Number(column int, unscaled *big.Int, scale int) {
	field := r.start(column, numberTag)
	digits, negative := strings.CutPrefix(unscaled.String(), "-")
	if negative {
		field = append(field, '-')
	}
	if scale > 0 {
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	r.fields[column] = append(field, digits...)
}

// Float sets a FLOAT. Its text is exact: a whole number of 53 bits, "p", and the power of two to multiply it by.
func (r *Row) Float(column int, f float64) {
	field := r.start(column, floatTag)
	switch {
	case f == 0:
		field = append(field, '0')
	case math.IsNaN(f):
		field = append(field, "nan"...)
	case math.IsInf(f, 1):
		field = append(field, "inf"...)
	case math.IsInf(f, -1):
		field = append(field, "-inf"...)
	default:
		fraction, exponent := math.Frexp(f)
		field = append(strconv.AppendInt(field, int64(fraction*(1<<53)), 10), 'p')
		field = strconv.AppendInt(field, int64(exponent-53), 10)
	}
	r.fields[column] = field
}

// Bool sets a BOOLEAN.
func (r *Row) Bool(column int, b bool) {
	r.fields[column] = strconv.AppendBool(r.start(column, booleanTag), b)
}

// Date sets a DATE.
func (r *Row) Date(column int, d days.Date) {
	r.fields[column] = d.Time().AppendFormat(r.start(column, dateTag), time.DateOnly)
}

// Instant sets a TIMESTAMP_LTZ.
func (r *Row) Instant(column int, t time.Time) {
	r.fields[column] = appendNanoseconds(r.start(column, instantTag), t)
}

// Wall sets a TIMESTAMP_NTZ, given as the instant at which a clock in UTC shows it.
func (r *Row) Wall(column int, t time.Time) {
	r.fields[column] = appendNanoseconds(r.start(column, wallTag), t)
}

// Zoned sets a TIMESTAMP_TZ, with the offset that t has.
func (r *Row) Zoned(column int, t time.Time) {
	_, offset := t.Zone()
	field := append(appendNanoseconds(r.start(column, zonedTag), t), ',')
	r.fields[column] = strconv.AppendInt(field, int64(offset), 10)
}

// appendNanoseconds counts from 1970. An int64 holds only the years 1678 to 2262.
func appendNanoseconds(text []byte, t time.Time) []byte {
	const second = int64(time.Second)
	if s := t.Unix(); math.MinInt64/second < s && s < math.MaxInt64/second {
		return strconv.AppendInt(text, t.UnixNano(), 10)
	}
	n := new(big.Int).Mul(big.NewInt(t.Unix()), big.NewInt(second))
	return n.Add(n, big.NewInt(int64(t.Nanosecond()))).Append(text, 10)
}
