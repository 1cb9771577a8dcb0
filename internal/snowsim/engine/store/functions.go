//go:build cgo

package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"histmig/internal/snowsim/dialect/timefmt"
	"histmig/internal/snowsim/dialect/translate"
)

// function is a DuckDB function of text arguments, written in Go.
type function struct {
	config duckdb.ScalarFuncConfig
	call   duckdb.RowExecutorFn
}

// Config implements duckdb.ScalarFunc.
func (f function) Config() duckdb.ScalarFuncConfig { return f.config }

// Executor implements duckdb.ScalarFunc.
func (f function) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: f.call}
}

func defineFunctions(conn *sql.Conn) error {
	text, textErr := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	timestamp, timestampErr := duckdb.NewTypeInfo(duckdb.TYPE_TIMESTAMP)
	if err := errors.Join(textErr, timestampErr); err != nil {
		return err
	}
	define := func(name string, arguments int, returns duckdb.TypeInfo, call duckdb.RowExecutorFn) error {
		config := duckdb.ScalarFuncConfig{InputTypeInfos: slices.Repeat([]duckdb.TypeInfo{text}, arguments),
			ResultTypeInfo: returns}
		return duckdb.RegisterScalarUDF(conn, name, function{config, call})
	}
	return errors.Join(
		define(translate.ParseInstant, 3, timestamp, timeParser(time.Time.UTC)),
		define(translate.ParseWall, 3, timestamp, timeParser(wallClock)),
		define(translate.NormalJSON, 1, text, normalJSON),
	)
}

func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func timeParser(half func(time.Time) time.Time) duckdb.RowExecutorFn {
	var zones sync.Map // LoadLocation reads a file each time
	return func(args []driver.Value) (any, error) {
		zone, known := zones.Load(args[2])
		if !known {
			var err error
			zone, err = time.LoadLocation(args[2].(string))
			if err != nil {
				return nil, err
			}
			zones.Store(args[2], zone)
		}
		if t, ok := timefmt.Parse(args[0].(string), args[1].(string), zone.(*time.Location)); ok {
			return half(t), nil
		}
		return nil, nil
	}
}

func normalJSON(args []driver.Value) (any, error) {
	text := args[0].(string)
	if !json.Valid([]byte(text)) {
		return nil, nil
	}
	var document any
	var normal strings.Builder
	decoder, encoder := json.NewDecoder(strings.NewReader(text)), json.NewEncoder(&normal)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	err := encoder.Encode(document)
	text = stringOrNumber.ReplaceAllStringFunc(strings.TrimSpace(normal.String()), withoutTrailingZeros)
	return escape.ReplaceAllStringFunc(text, asDuckDBEscapes), err
}

var stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d+\.[\d.eE+-]+`)

// withoutTrailingZeros writes 1.50 as 1.5, and leaves a string or a number with an exponent alone.
func withoutTrailingZeros(token string) string {
	if strings.ContainsAny(token, `"eE`) {
		return token
	}
	return strings.TrimSuffix(strings.TrimRight(token, "0"), ".")
}

var escape = regexp.MustCompile(`\\(u[0-9a-f]{4}|.)`)

// asDuckDBEscapes gives a string one text, whichever of the two has printed it.
func asDuckDBEscapes(escaped string) string {
	switch escaped {
	case `\u2028`:
		return "\u2028"
	case `\u2029`:
		return "\u2029"
	}
	return escaped[:2] + strings.ToUpper(escaped[2:])
}
