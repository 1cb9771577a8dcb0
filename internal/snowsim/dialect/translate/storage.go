package translate

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

const timestampLayout = "2006-01-02 15:04:05.999999"

// Storage returns the DuckDB type that holds a column of type t. A TIMESTAMP_LTZ is held in UTC, a TIMESTAMP_TZ as its
// instant in UTC and its wall clock, and semi-structured data as JSON text.
func Storage(t dialect.Type) string {
	switch t.Kind {
	case result.Fixed:
		if t.Scale == 0 {
			return "BIGINT"
		}
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case result.Real:
		return "DOUBLE"
	case result.Boolean:
		return "BOOLEAN"
	case result.Date:
		return "DATE"
	case result.TimestampLTZ, result.TimestampNTZ:
		return "TIMESTAMP"
	case result.TimestampTZ:
		return "STRUCT(instant TIMESTAMP, wall TIMESTAMP)"
	}
	return "VARCHAR"
}

// Quote returns text as a DuckDB string.
func Quote(text string) string {
	quoted := "'" + strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "'", "''") + "'"
	if strings.Contains(text, "\x00") {
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

// Instant returns a time as a DuckDB constant, to compare with a stored TIMESTAMP_LTZ.
func Instant(t time.Time) string { return wallClock(t.UTC()) }

func wallClock(t time.Time) string { return "TIMESTAMP '" + t.Format(timestampLayout) + "'" }

func stringValue(text string) value {
	return value{sql: Quote(text), Type: dialect.Varchar(max(1, len([]rune(text)))), literal: &text}
}

func nullOf(t dialect.Type) value {
	if t.IsNull() {
		return value{sql: "NULL"}
	}
	return typed(t, "CAST(NULL AS %s)", Storage(t))
}

// numberValue returns the constant that text spells, and false when it spells no number.
func numberValue(text string) (value, bool) {
	text = strings.TrimSpace(text)
	if _, err := strconv.ParseFloat(text, 64); err != nil || strings.Trim(text, "0123456789+-.eE") != "" {
		return value{}, false
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return value{}, false
	}
	scale, _ := exact.FloatPrec()
	text = exact.FloatString(scale)
	precision := len(strings.TrimPrefix(text, "-")) - min(scale, 1)
	if precision > dialect.MaxPrecision {
		return of(result.Real, "CAST('%s' AS DOUBLE)", text), true
	}
	t := dialect.Number(precision, scale)
	storage := Storage(t)
	if scale == 0 && !exact.Num().IsInt64() {
		storage = "HUGEINT"
	}
	return value{sql: fmt.Sprintf("'%s'::%s", text, storage), Type: t, literal: &text}, true
}

// Text returns a constant as plain text: a number in full, a time as its wall clock.
func (c Constant) Text() string {
	switch {
	case c.Type.Kind == result.Fixed:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(c.Type.Scale)), nil)
		return new(big.Rat).SetFrac(c.Value.Fixed, unit).FloatString(c.Type.Scale)
	case c.Type.Kind == result.Real:
		return strconv.FormatFloat(c.Value.Real, 'g', -1, 64)
	case c.Type.Kind == result.Boolean:
		return strconv.FormatBool(c.Value.Bool)
	case c.Type.Kind == result.Date:
		return c.Value.Time.Format(time.DateOnly)
	case c.Type.Kind == result.TimestampTZ:
		return c.Value.Time.Format(timestampLayout)
	case c.Type.IsTemporal():
		return c.Value.Time.UTC().Format(timestampLayout)
	}
	return c.Value.Text
}

func (c Constant) value() value {
	var v value
	switch {
	case c.Value.Null:
		return nullOf(c.Type)
	case c.Type.Kind == result.Text:
		v = stringValue(c.Value.Text)
	case c.Type.Kind == result.Fixed:
		v, _ = numberValue(c.Text())
		v = rescale(v, c.Type.Scale)
	case c.Type.Kind == result.TimestampTZ:
		v = withOffset(Instant(c.Value.Time), wallClock(c.Value.Time))
	case c.Type.IsTimestamp():
		v.sql = Instant(c.Value.Time)
	case c.Type.Kind == result.Boolean:
		v = truthValue(c.Value.Bool)
	default:
		v.sql = fmt.Sprintf("CAST(%s AS %s)", Quote(c.Text()), Storage(c.Type))
	}
	v.Type = c.Type
	return v
}

// raise returns SQL that fails, if it is reached, with an error that Raised reads back. Each %s in the message stands
// for one of the text expressions.
func raise(code int, state, message string, texts ...string) string {
	parts := strings.SplitN(fmt.Sprintf("<<%d %s %s>>", code, state, message), "%s", len(texts)+1)
	sql := Quote(parts[0])
	for i, text := range texts {
		sql += ", " + text + ", " + Quote(parts[i+1])
	}
	return "error(concat(" + sql + "))"
}

var raised = regexp.MustCompile(`(?s)^[\w ]+: <<(\d+) (\w{5}) (.*?)>>`)

// Raised returns the Snowflake error that translated SQL raised, or nil when DuckDB's message holds none.
func Raised(message string) *result.Error {
	match := raised.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	code, _ := strconv.Atoi(match[1])
	return &result.Error{Code: code, State: match[2], Message: match[3]}
}
