//go:build cgo

package scenario_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

// value is one value: as SQL, and as a Row takes it.
type value struct {
	sql string
	set func(r *digest.Row, column int)
}

type columnKind struct {
	ddl  string
	draw func(*rand.Rand) value
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func drawText(random *rand.Rand) value {
	text := ""
	for range random.IntN(4) {
		text += oneOf(random, "a", " ", ";", "1:A=s", `\N`, "'", "\n", "\x00", "é", "e\u0301", "漢", "🙂", "\u202e", "@")
	}
	return value{sqltext.Literal(text), func(r *digest.Row, i int) { r.Text(i, []byte(text)) }}
}

func drawNumber(scale int) func(*rand.Rand) value {
	return func(random *rand.Rand) value {
		n := oneOf(random, 0, 1, 10, 1e9, math.MaxInt64, random.Int64()>>random.IntN(63)) * oneOf[int64](random, 1, -1)
		text := new(big.Rat).SetFrac64(n, int64(math.Pow10(scale))).FloatString(scale)
		if scale == 0 && random.IntN(2) == 0 {
			return value{text, func(r *digest.Row, i int) { r.Int(i, n) }}
		}
		return value{text, func(r *digest.Row, i int) { r.Number(i, big.NewInt(n), scale) }}
	}
}

func drawFloat(random *rand.Rand) value {
	power := math.Ldexp(1, random.IntN(2098)-1074)
	f := oneOf(random, 1.0, -1) * oneOf(random, math.Float64frombits(random.Uint64()), random.Float64(), power,
		math.Nextafter(power, 0),
		math.Nextafter(power, math.Inf(1)), power*math.Sqrt2,
		oneOf(random, 0, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64))
	return value{"'" + strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+") + "'",
		func(r *digest.Row, i int) { r.Float(i, f) }}
}

func drawTime(layout string, zoned bool, set func(*digest.Row, int, time.Time)) func(*rand.Rand) value {
	return func(random *rand.Rand) value {
		const year = 365 * 86400e6
		t := time.UnixMicro(oneOf(random, 0, -1, 1e6, random.Int64N(100*year), random.Int64N(8000*year)-300*year)).UTC()
		if zoned {
			t = t.In(time.FixedZone("", oneOf(random, 0, 3600, -12600, 20700)))
		}
		return value{"'" + t.Format(layout) + "'", func(r *digest.Row, i int) { set(r, i, t) }}
	}
}

func drawJSON(texts ...string) func(*rand.Rand) value {
	return func(random *rand.Rand) value {
		text := oneOf(random, texts...)
		return value{sqltext.Literal(text), func(r *digest.Row, i int) { r.JSON(i, []byte(text)) }}
	}
}

func columnKinds() []columnKind {
	const wall = "2006-01-02 15:04:05.000000"
	return []columnKind{
		{"VARCHAR", drawText}, {"NUMBER(38,0)", drawNumber(0)}, {"NUMBER(38,9)", drawNumber(9)}, {"FLOAT", drawFloat},
		{"BOOLEAN", func(random *rand.Rand) value {
			b := oneOf(random, true, false)
			return value{strconv.FormatBool(b), func(r *digest.Row, i int) { r.Bool(i, b) }}
		}},
		{"DATE", drawTime(time.DateOnly, false, func(r *digest.Row, i int, t time.Time) { r.Date(i, days.DateOf(t)) })},
		{"TIMESTAMP_LTZ", drawTime(wall+" -07:00", true, (*digest.Row).Instant)},
		{"TIMESTAMP_TZ", drawTime(wall+" -07:00", true, (*digest.Row).Zoned)},
		{"TIMESTAMP_NTZ", drawTime(wall, false, (*digest.Row).Wall)},
		{"VARIANT", drawJSON(`null`, `""`, `"null"`, `1`, `"1"`, `true`, `{"a":[1,"é\n"]}`)},
		{"OBJECT", drawJSON(`{}`, `{"a":null,"b":{"c":1.5}}`)}, {"ARRAY", drawJSON(`[]`, `[1,"🙂",[]]`)},
	}
}

func TestSQLAndGoAgreeOnEveryType(t *testing.T) {
	sim, err := snowsim.Start(snowsim.Options{})
	check(t, err)
	defer sim.Close()
	random := rand.New(rand.NewPCG(12, 5))
	table := digestsql.Table{Name: sqltext.Schema{Database: snowsim.Database, Name: snowsim.Schema}.Object("T"),
		DatedBy: "DAY"}
	var names []sqltext.Ident
	var selected []string
	for i, k := range columnKinds() {
		name, _, _ := strings.Cut(k.ddl, "(")
		names = append(names, sqltext.Ident(fmt.Sprintf("%s %d", oneOf(random, "A", "z", "é'@"), i)))
		table.Columns = append(table.Columns, sqltext.Column{Name: names[i], Type: sqltext.ParseType(name, nil)})
		cell := fmt.Sprintf("column%d", i+1)
		if name == "VARIANT" || name == "OBJECT" || name == "ARRAY" {
			cell = "PARSE_JSON(" + cell + ")"
		}
		selected = append(selected, fmt.Sprintf("%s::%s AS %s", cell, k.ddl, names[i]))
	}
	last := len(names)
	names, selected = append(names, "DAY"), append(selected, fmt.Sprintf("column%d::DATE AS DAY", last+1))
	table.Columns = append(table.Columns, sqltext.Column{Name: "DAY", Type: sqltext.Type{Name: "DATE"}})

	// Most days have one row, so that a failure names it. One has enough to fill groups.
	var tree digest.Tree
	var rows []string
	row := digest.NewRow(names)
	for n := range 900 {
		day := days.Date(20000 + min(n, 400))
		var cells []string
		for i, k := range columnKinds() {
			if v := k.draw(random); random.IntN(8) > 0 {
				v.set(row, i)
				cells = append(cells, v.sql)
			} else {
				cells = append(cells, "NULL")
			}
		}
		row.Date(last, day)
		rows = append(rows, fmt.Sprintf("(%s, '%s')", strings.Join(cells, ", "), day))
		check(t, tree.Add(day, row.Sum()))
	}
	want, err := tree.Sums()
	check(t, err)
	_, err = sim.Exec(t.Context(), fmt.Sprintf("CREATE TABLE T AS SELECT %s FROM VALUES %s",
		strings.Join(selected, ", "), strings.Join(rows, ", ")))
	check(t, err)
	check(t, digest.Check(table.Name, table.Columns))
	got, err := sim.Exec(t.Context(), digest.TreeSQL(table.Columns, table.DaySQL(), "FALSE", "T"))
	check(t, err)
	if len(got.Rows) != len(want) {
		t.Fatalf("%d days in SQL, and %d in Go", len(got.Rows), len(want))
	}
	for _, cells := range got.Rows {
		day := days.DateOf(cells[0].Time)
		if sum := want[day]; cells[1].Fixed.Int64() != sum.Rows || cells[2].Text != sum.Digest.String() {
			t.Fatalf("the sums differ on the day of %s", rows[day-20000])
		}
	}
}

func TestATypeWithNoExactTextIsRefusedByName(t *testing.T) {
	err := digest.Check(sqltext.Object{Name: "T"},
		sqltext.Columns{{Name: "PLACE", Type: sqltext.Type{Name: "GEOGRAPHY"}}})
	if err == nil || !strings.Contains(err.Error(), "PLACE is a GEOGRAPHY") {
		t.Errorf("got %v", err)
	}
}
