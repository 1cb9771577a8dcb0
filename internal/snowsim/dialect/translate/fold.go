package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// DuckDB takes longer to parse a small statement than to run it, so the commonest operations on constants are worked
// out here. A constant is known by its SQL. What is folded gets no literal, since Snowflake would not take it for one.

// largestFolded keeps every sum and product here far from the end of an int64.
const largestFolded = 200_000_000_000_000_000

func between(sql, prefix, suffix string) (string, bool) {
	rest, starts := strings.CutPrefix(sql, prefix)
	inner, ends := strings.CutSuffix(rest, suffix)
	return inner, starts && ends
}

func wholeOf(sql string) (int64, bool) {
	digits, ok := between(sql, "'", "'::BIGINT")
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, err == nil && -largestFolded < n && n < largestFolded
}

func wholeValue(t dialect.Type, n int64) value { return typed(t, "'%d'::BIGINT", n) }

// microsOf reads a constant TIMESTAMP that is not before 1970.
func microsOf(sql string) (int64, bool) {
	text, ok := between(sql, "TIMESTAMP '", "'")
	if !ok {
		return 0, false
	}
	at, err := time.Parse(timestampLayout, text)
	return at.UnixMicro(), err == nil && 0 <= at.UnixMicro() && at.UnixMicro() < largestFolded
}

// microsAfter returns the constant TIMESTAMP that is n units, each of that many microseconds, after a start.
func microsAfter(start, n, unit int64) (string, bool) {
	if max(n, -n) > largestFolded/unit {
		return "", false
	}
	micros := start + n*unit
	return Instant(time.UnixMicro(micros)), 0 <= micros && micros < largestFolded
}

func textOf(sql string) (string, bool) {
	inner, ok := between(sql, "'", "'")
	if !ok || strings.Contains(strings.ReplaceAll(inner, "''", ""), "'") {
		return "", false
	}
	return strings.ReplaceAll(inner, "''", "'"), true
}

func truthValue(holds bool) value {
	return of(result.Boolean, "%s", strings.ToUpper(strconv.FormatBool(holds)))
}

// known returns what DuckDB would answer for a constant.
func (v value) known() (result.Value, bool) {
	switch {
	case v.sql == "NULL", strings.HasPrefix(v.sql, "CAST(NULL ") && v.sql == nullOf(v.Type).sql:
		return result.Null(), true
	case v.Kind == result.Boolean:
		return result.Value{Bool: v.sql == "TRUE"}, v.sql == "TRUE" || v.sql == "FALSE"
	case v.Kind == result.Text:
		text, ok := textOf(v.sql)
		return result.Value{Text: text}, ok
	case v.Kind == result.Fixed && v.Scale == 0:
		n, ok := wholeOf(v.sql)
		return result.Int(n), ok
	case v.Kind == result.TimestampLTZ, v.Kind == result.TimestampNTZ:
		micros, ok := microsOf(v.sql)
		return result.Value{Time: time.UnixMicro(micros).UTC()}, ok
	}
	return result.Value{}, false
}

// knownRow returns nil unless all of the values are constants.
func knownRow(values []value) []result.Value {
	var row []result.Value
	for _, v := range values {
		cell, ok := v.known()
		if !ok {
			return nil
		}
		row = append(row, cell)
	}
	return row
}

func isNullCell(cell result.Value) bool { return cell.Null }

// mayBeNull leaves out the values that are known not to be, but for one if that is all of them.
func mayBeNull(values []value) []value {
	doubtful := slices.DeleteFunc(slices.Clone(values), func(v value) bool {
		cell, ok := v.known()
		return ok && !cell.Null
	})
	if len(doubtful) == 0 {
		return values[:1]
	}
	return doubtful
}

// rank is a constant whole number, or the microseconds of a constant TIMESTAMP.
func rank(v value) (int64, bool) {
	if v.Kind == result.Fixed {
		return wholeOf(v.sql)
	}
	return microsOf(v.sql)
}

func foldUnary(op string, v value) (value, bool) {
	cell, ok := v.known()
	switch {
	case !ok:
	case op == "IS NULL":
		return truthValue(cell.Null), true
	case cell.Null:
	case op == "NOT" && v.Kind == result.Boolean:
		return truthValue(!cell.Bool), true
	case op == "-" && v.Kind == result.Fixed && v.literal == nil:
		return wholeValue(v.Type, -cell.Fixed.Int64()), true
	}
	return value{}, false
}

// foldComparison takes values of one type.
func foldComparison(op string, left, right value) (value, bool) {
	a, aKnown := rank(left)
	b, bKnown := rank(right)
	if !aKnown || !bKnown {
		return value{}, false
	}
	holds, ok := map[string]bool{"=": a == b, "<>": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[op]
	return truthValue(holds), ok
}

func foldSum(op string, left, right value, sum dialect.Type) (value, bool) {
	a, aKnown := wholeOf(left.sql)
	b, bKnown := wholeOf(right.sql)
	if op == "-" {
		b = -b
	}
	return wholeValue(sum, a+b), aKnown && bKnown && (op == "+" || op == "-")
}

// foldExtreme works out LEAST or GREATEST of values of one type.
func foldExtreme(name string, values []value) (value, bool) {
	if slices.ContainsFunc(knownRow(values), isNullCell) {
		return nullOf(values[0].Type), true
	}
	if slices.ContainsFunc(values, func(v value) bool { _, ok := rank(v); return !ok }) {
		return value{}, false
	}
	byRank := func(left, right value) int {
		a, _ := rank(left)
		b, _ := rank(right)
		return cmp.Compare(a, b)
	}
	chosen := slices.MaxFunc(values, byRank)
	if name == "LEAST" {
		chosen = slices.MinFunc(values, byRank)
	}
	return typed(chosen.Type, "%s", chosen), true
}

// foldCoalesce takes values of one type.
func foldCoalesce(values []value) (value, bool) {
	first := slices.IndexFunc(knownRow(values), func(cell result.Value) bool { return !cell.Null })
	if first < 0 {
		return value{}, false
	}
	return typed(values[first].Type, "%s", values[first]), true
}

func foldConcat(parts []value) (string, bool) {
	var joined strings.Builder
	for _, part := range parts {
		text, ok := textOf(part.sql)
		if !ok {
			return "", false
		}
		joined.WriteString(text)
	}
	return Quote(joined.String()), true
}

// foldAdd adds a constant count of a unit of at most weeks to a TIMESTAMP, which need not be a constant.
func foldAdd(timestamp, count string, unit datePart) (string, bool) {
	const microsInDay = 86_400_000_000
	length := int64(unit.micros) + int64(unit.days)*microsInDay
	if _, isKnown := microsOf(timestamp); isKnown && count == nullOf(dialect.Number(1, 0)).sql {
		return "CAST(NULL AS TIMESTAMP)", true
	}
	n, ok := wholeOf(count)
	if !ok || length == 0 || max(n, -n) > largestFolded/length {
		return "", false
	}
	if start, ok := microsOf(timestamp); ok {
		return microsAfter(start, n, length)
	}
	if unit.days > 0 {
		return fmt.Sprintf("(%s + to_days(%d))", timestamp, n*int64(unit.days)), true
	}
	return fmt.Sprintf("(%s + to_microseconds(%d))", timestamp, n*length), true
}

// foldEpoch reads a constant whole number as a count of 10^-scale seconds since 1970.
func foldEpoch(v value, scale int) (string, bool) {
	n, ok := wholeOf(v.sql)
	if !ok || v.Scale != 0 || scale > 6 {
		return "", false
	}
	return microsAfter(0, n, microsInDigit(scale))
}

// microsInDigit is what the last digit of a time's fraction is worth, for a scale of at most 6.
func microsInDigit(scale int) int64 { return []int64{1e6, 1e5, 1e4, 1e3, 100, 10, 1}[scale] }
