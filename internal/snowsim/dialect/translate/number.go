package translate

import (
	"fmt"
	"strconv"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

func (t *translator) arithmetic(op string, a, b value) value {
	if a.IsTemporal() || b.IsTemporal() {
		return t.dateArithmetic(op, a, b)
	}
	a, b = t.number(a), t.number(b)
	if op == "/" || op == "%" {
		b = divisor(b)
	}
	if a.Kind == result.Real || b.Kind == result.Real {
		a, b = t.convert(a, result.Real), t.convert(b, result.Real)
		return of(result.Real, "(%s %s %s)", a, op, b)
	}
	switch op {
	case "/":
		return divide(a, b)
	case "*":
		scale := min(a.Scale+b.Scale, max(a.Scale, b.Scale, 12))
		product := dialect.Number(a.Precision-a.Scale+b.Precision-b.Scale+scale, scale)
		if scale == 0 {
			return typed(product, "(%s * %s)", a, b)
		}
		return typed(product, "CAST(CAST(%s AS DECIMAL(38,%d)) * %s AS DECIMAL(38,%d))", a, a.Scale, b, scale)
	}
	pair := t.unify(a, b)
	sum := dialect.Number(pair[0].Precision+1, pair[0].Scale)
	if folded, ok := foldSum(op, pair[0], pair[1], sum); ok {
		return folded
	}
	return typed(sum, "(%s %s %s)", pair[0], op, pair[1])
}

// divisor fails on zero, for which DuckDB would give NULL.
func divisor(v value) value {
	if n, ok := wholeOf(v.sql); ok && n != 0 {
		return v
	}
	byZero := raise(100051, "22012", "Division by zero")
	return typed(v.Type, "(CASE WHEN %[1]s = 0 THEN %[2]s ELSE %[1]s END)", v, byZero)
}

func powerOfTen(n int) string { return "1" + strings.Repeat("0", n) }

func unscaled(v value) string {
	if v.Scale == 0 {
		return fmt.Sprintf("CAST(%s AS HUGEINT)", v)
	}
	return fmt.Sprintf("CAST(CAST(%s AS DECIMAL(38,%d)) * %s AS HUGEINT)", v, v.Scale, powerOfTen(v.Scale))
}

// divide is exact, where DuckDB would divide in floating point: it works out one digit too many, and rounds that off.
func divide(a, b value) value {
	scale := max(a.Scale, min(a.Scale+6, 12))
	return typed(dialect.Number(a.Precision-a.Scale+b.Scale+scale, scale),
		"CAST(CAST(%s * %s // %s AS DECIMAL(38,0)) * 0.%s1 AS DECIMAL(38,%d))",
		unscaled(a), powerOfTen(scale+1-a.Scale+b.Scale), unscaled(b), strings.Repeat("0", scale), scale)
}

func numberFunction(name string) function {
	switch name {
	case "ABS":
		return function{1, 1, func(c *call) value { v := c.number(c.arg(0)); return typed(v.Type, "abs(%s)", v) }}
	case "MOD":
		return function{2, 2, func(c *call) value { return c.arithmetic("%", c.arg(0), c.arg(1)) }}
	case "ROUND":
		return function{1, 2, round}
	case "FLOOR", "CEIL":
		return function{1, 1, round}
	case "POW", "POWER":
		return function{2, 2,
			func(c *call) value { return of(result.Real, "pow(%s, %s)", c.floatArg(0), c.floatArg(1)) }}
	case "LOG":
		return function{2, 2, func(c *call) value {
			return of(result.Real,
				"(CASE WHEN %[1]s <= 0 OR %[1]s = 1 OR %[2]s <= 0 THEN %[3]s ELSE ln(%[2]s) / ln(%[1]s) END)",
				c.floatArg(0), c.floatArg(1), raise(100044, "22000", "Invalid floating point operation: log"))
		}}
	case "DIV0":
		return function{2, 2, func(c *call) value {
			a, b := c.arg(0), c.arg(1)
			return c.choose([]value{c.compare("=", b, zero())}, []value{c.arithmetic("*", a, b)},
				c.arithmetic("/", a, b))
		}}
	case "TO_NUMBER", "TO_DECIMAL", "TRY_TO_NUMBER", "TRY_TO_DECIMAL":
		return function{1, 4, toNumber}
	case "TO_DOUBLE":
		return function{1, 1, func(c *call) value { return c.convert(c.arg(0), result.Real) }}
	case "SEQ4", "SEQ8":
		return function{0, 0, func(c *call) value {
			if c.scope.sequence == "" {
				panic(unsupported("%s without GENERATOR", c.Name))
			}
			return typed(dialect.Number(19, 0), "%s", c.scope.sequence)
		}}
	}
	return function{}
}

func (c *call) floatArg(i int) value { return c.convert(c.number(c.arg(i)), result.Real) }

func zero() value { return typed(dialect.Number(1, 0), "CAST(0 AS BIGINT)") }

func round(c *call) value {
	v, digits, args := c.number(c.arg(0)), 0, ""
	if len(c.Args) > 1 {
		digits = c.constantInt(1, -dialect.MaxPrecision, dialect.MaxPrecision-1)
		args = ", " + strconv.Itoa(digits)
	}
	sql := fmt.Sprintf("%s(%s%s)", strings.ToLower(c.Name), v, args)
	if v.Kind == result.Real {
		return typed(v.Type, "%s", sql)
	}
	if digits >= v.Scale {
		return v
	}
	rounded := dialect.Number(v.Precision+1, max(digits, 0))
	return asFixed(fmt.Sprintf("CAST(%s AS DECIMAL(38,%d))", sql, rounded.Scale), rounded)
}

func toNumber(c *call) value {
	v, try, to, next := c.arg(0), strings.HasPrefix(c.Name, "TRY_"), dialect.TypeOf(result.Fixed), 1
	if len(c.Args) > 1 && c.arg(1).Kind == result.Text {
		v, try, next = fromHexadecimal(c.text(v), c.constantText(1), try), false, 2
	}
	if len(c.Args) > next {
		to.Precision = c.constantInt(next, 1, dialect.MaxPrecision)
	}
	if len(c.Args) > next+1 {
		to.Scale = c.constantInt(next+1, 0, min(to.Precision, dialect.MaxPrecision-1))
	}
	return c.explicitCast(v, to, try)
}

func fromHexadecimal(text value, format string, try bool) value {
	if format == "" || len(format) > 16 || strings.Trim(format, "Xx") != "" {
		panic(unsupported("number format %s", format))
	}
	v := of(result.Fixed,
		"CAST(TRY_CAST('0x' || (CASE WHEN length(%[1]s) <= %[2]d THEN %[1]s END) AS UBIGINT) AS HUGEINT)",
		text, len(format))
	if try {
		return v
	}
	return orRaise(text, v, 100140, "22007", "Can't parse '%s' as number with format '"+format+"'")
}
