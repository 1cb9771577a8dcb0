package protocol_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	sf "github.com/snowflakedb/gosnowflake"

	"histmig/internal/snowsim/protocol"
	"histmig/internal/snowsim/result"
)

type cell struct {
	column      result.Column
	value       result.Value
	text, arrow string
}

func cells() []cell {
	number := func(digits string, scale int, text, arrow string) cell {
		n, _ := new(big.Int).SetString(digits, 10)
		return cell{result.Column{Type: result.Fixed, Precision: 38, Scale: scale}, result.Value{Fixed: n}, text, arrow}
	}
	at := time.Date(2026, 3, 1, 12, 30, 45, 123456789, time.UTC)
	moment := func(kind result.Type, scale int, t time.Time, text, arrow string) cell {
		return cell{result.Column{Type: kind, Scale: scale}, result.Value{Time: t}, text, arrow}
	}
	india := at.In(time.FixedZone("", 19800))
	return []cell{
		number("-128", 0, "-128", "int8"),
		number("128", 0, "128", "int16"),
		number("-5", 2, "-0.05", "int8"),
		number("32768", 1, "3276.8", "int32"),
		number("9223372036854775807", 0, "9223372036854775807", "int64"),
		number("-99999999999999999999999999999999999999", 0, "-99999999999999999999999999999999999999",
			"decimal(38, 0)"),
		number("9223372036854775808", 2, "92233720368547758.08", "decimal(38, 2)"),
		{result.Column{Type: result.Real}, result.Value{Real: 0.1}, "0.1", "float64"},
		{result.Column{Type: result.Text}, result.Value{Text: "<東京>\n'"}, "<東京>\n'", "utf8"},
		{result.Column{Type: result.Text}, result.Value{}, "", "utf8"},
		{result.Column{Type: result.Object}, result.Value{Text: `{"a":1}`}, `{"a":1}`, "utf8"},
		moment(result.Date, 0, time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), "1969-12-31T00:00:00Z", "date32"),
		moment(result.TimestampNTZ, 0, at, "2026-03-01T12:30:45Z", "int64"),
		moment(result.TimestampLTZ, 6, at, "2026-03-01T21:30:45.123456+09:00", "int64"),
		moment(result.TimestampLTZ, 9, at, "2026-03-01T21:30:45.123456789+09:00",
			"struct<epoch: int64, fraction: int32>"),
		moment(result.TimestampTZ, 3, india, "2026-03-01T18:00:45.123+05:30", "struct<epoch: int64, timezone: int32>"),
		moment(result.TimestampTZ, 9, india, "2026-03-01T18:00:45.123456789+05:30",
			"struct<epoch: int64, fraction: int32, timezone: int32>"),
	}
}

// column answers with the cell that the statement numbers, after a NULL.
func column(_ context.Context, sql string) (*result.Result, error) {
	i, err := strconv.Atoi(sql)
	c := cells()[i]
	c.column.Name = "C"
	return &result.Result{Kind: result.Select, Columns: []result.Column{c.column},
		Rows: [][]result.Value{{{Null: true}}, {c.value}}}, err
}

func inBothFormats(t *testing.T, execute executor, test func(*testing.T, *sql.DB)) {
	for _, arrow := range []bool{false, true} {
		t.Run(fmt.Sprint("arrow=", arrow), func(t *testing.T) {
			test(t, serve(t, protocol.Options{Arrow: arrow}, execute).open(func(c *sf.Config) {
				c.Params = map[string]*string{"timezone": new("Asia/Tokyo")}
			}))
		})
	}
}

func scanAll[T any](t *testing.T, db *sql.DB, query string) (values []T) {
	t.Helper()
	rows, err := db.Query(query)
	must(t, err)
	for rows.Next() {
		var v T
		must(t, rows.Scan(&v))
		values = append(values, v)
	}
	must(t, rows.Err())
	return values
}

func TestEveryTypeReachesTheDriverIntact(t *testing.T) {
	inBothFormats(t, column, func(t *testing.T, db *sql.DB) {
		for i, c := range cells() {
			got := scanAll[sql.NullString](t, db, strconv.Itoa(i))
			if len(got) != 2 || got[0].Valid || got[1] != (sql.NullString{String: c.text, Valid: true}) {
				t.Errorf("%s(%d): got %v, want NULL and %q", c.column.Type, c.column.Scale, got, c.text)
			}
		}
	})
}

func TestArrowLayoutFollowsValuesAndScale(t *testing.T) {
	client := serve(t, protocol.Options{Arrow: true}, column).rawClient()
	for i, c := range cells() {
		reader, err := ipc.NewReader(bytes.NewReader(client.query(t.Context(), strconv.Itoa(i),
			strconv.Itoa(i)).Data.RowsetBase64))
		must(t, err)
		field := reader.Schema().Field(0)
		if scale, _ := field.Metadata.GetValue("scale"); fmt.Sprint(field.Type) != c.arrow ||
			scale != strconv.Itoa(c.column.Scale) {
			t.Errorf("%s: got %v at scale %s, want %s", c.text, field.Type, scale, c.arrow)
		}
	}
}

func TestJSONTimestampsHaveAsManyDecimalsAsTheirScale(t *testing.T) {
	client := serve(t, protocol.Options{}, column).rawClient()
	for i, c := range cells() {
		text := client.query(t.Context(), strconv.Itoa(i), strconv.Itoa(i)).Data.Rowset[1][0]
		seconds, _, _ := strings.Cut(text, " ")
		if _, decimals, _ := strings.Cut(seconds, "."); !c.value.Time.IsZero() && len(decimals) != c.column.Scale {
			t.Errorf("%s(%d): got %s", c.column.Type, c.column.Scale, text)
		}
	}
}

func TestBooleansInfinityEmptyResultsAndRowCounts(t *testing.T) {
	one := func(kind result.Type) []result.Column { return []result.Column{{Name: "C", Type: kind}} }
	answers := map[string]*result.Result{
		"flags": {Kind: result.Select, Columns: one(result.Boolean), Rows: [][]result.Value{{{Bool: true}}, {{}}}},
		"reals": {Kind: result.Select, Columns: one(result.Real),
			Rows: [][]result.Value{{{Real: math.Inf(-1)}}, {{Real: math.NaN()}}}},
		"none":  {Kind: result.Select, Columns: one(result.Text)},
		"merge": {Kind: result.Merge, Columns: one(result.Fixed), Rows: [][]result.Value{{{Fixed: big.NewInt(7)}}}},
	}
	answer := func(_ context.Context, sql string) (*result.Result, error) { return answers[sql], nil }
	inBothFormats(t, answer, func(t *testing.T, db *sql.DB) {
		got := fmt.Sprint(scanAll[bool](t, db, "flags"), scanAll[float64](t, db, "reals"),
			scanAll[string](t, db, "none"))
		if want := "[true false] [-Inf NaN] []"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		merged, err := db.Exec("merge")
		must(t, err)
		if n, err := merged.RowsAffected(); n != 7 {
			t.Errorf("rows affected: %d, %v", n, err)
		}
	})
}
