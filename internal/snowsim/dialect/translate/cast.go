package translate

import (
	"fmt"
	"slices"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// convertible reports whether Snowflake has any conversion between two types.
func convertible(from, to dialect.Type) bool {
	switch {
	case from.IsNull(), from.Kind == to.Kind, from.Kind == result.Variant, to.Kind == result.Variant,
		to.Kind == result.Text:
		return true
	case to.IsNumeric(), to.Kind == result.Boolean:
		return from.IsNumeric() || from.Kind == result.Text || from.Kind == result.Boolean
	case isSpelled(to):
		return from.Kind == result.Text || to.Kind == result.Time && from.IsTimestamp()
	case to.IsTemporal():
		return from.IsTemporal() || from.Kind == result.Text
	}
	return false
}

func cannotConvert(from, to dialect.Type) *result.Error {
	return compileError(1038, "22023", "Can not convert parameter of type [%s] into expected type [%s]", from, to)
}

func (t *translator) explicitCast(v value, to dialect.Type, try bool) value {
	switch {
	case try && v.Kind != result.Text && !v.IsNull():
		panic(compileError(1065, "22023", "Function TRY_CAST cannot be used with arguments of types %s and %s", v.Type,
			to))
	case try:
		return typed(to, "%s", t.tryCast(v, to))
	case v.Kind == result.Fixed && to.IsTimestamp():
		v = t.fromEpoch(v, 0, to.Kind)
	}
	return t.cast(v, to, "")
}

// tryCast converts text, giving NULL for what does not convert.
func (t *translator) tryCast(v value, to dialect.Type) value {
	v = t.text(v)
	switch {
	case isSpelled(to):
		return trySpelled(v, to.Kind)
	case to.IsTemporal():
		return t.parseTime(v, "", to.Kind, true)
	case to.Kind == result.Text:
		return typed(to, "(CASE WHEN length(%[1]s) <= %[2]d THEN %[1]s END)", v, to.Length)
	case to.Kind == result.Boolean:
		return typed(to, "(CASE WHEN lower(%[1]s) IN ('true', 't', 'yes', 'y', 'on', '1') THEN TRUE"+
			" WHEN lower(%[1]s) IN ('false', 'f', 'no', 'n', 'off', '0') THEN FALSE END)", v)
	case to.Kind == result.Real:
		return typed(to, "TRY_CAST(replace(%s, '_', '?') AS DOUBLE)", v)
	case to.Kind == result.Fixed:
		// DuckDB would read 1_000.
		return asFixed(fmt.Sprintf("TRY_CAST(replace(%s, '_', '?') AS DECIMAL(%d,%d))", v, to.Precision, to.Scale), to)
	}
	panic(cannotConvert(v.Type, to))
}

// asFixed gives a DECIMAL of scale 0 the integer type that whole numbers have in translated SQL.
func asFixed(decimal string, t dialect.Type) value {
	if t.Scale == 0 {
		return typed(t, "CAST(%s AS HUGEINT)", decimal)
	}
	return value{sql: decimal, Type: t}
}

// cast converts v to a type and enforces the type's size. blame goes before the message for text that is too long.
func (t *translator) cast(v value, to dialect.Type, blame string) value {
	if to.Kind == result.Fixed {
		return t.toFixed(v, to)
	}
	measured := v.Kind == result.Text && v.Length <= to.Length || to.Length >= dialect.DefaultLength
	v = t.convert(v, to.Kind)
	switch {
	case to.Kind == result.Text && !measured:
		return typed(to, "(CASE WHEN length(%[1]s) > %[2]d THEN %[3]s ELSE %[1]s END)", v, to.Length,
			raise(100078, "22000", blame+"String '%s' is too long and would be truncated", v.sql))
	case to.Kind == result.Time:
		v = cutTime(v, to.Scale)
	case to.IsTimestamp() && to.Scale < min(v.Scale, 6):
		unit := microsInDigit(to.Scale)
		v = t.shift(v, func(sql string) string {
			if micros, ok := microsOf(sql); ok {
				return Instant(time.UnixMicro(micros / unit * unit))
			}
			return fmt.Sprintf("make_timestamp(epoch_us(%s) // %d * %[2]d)", sql, unit)
		})
	}
	v.Type = to
	return v
}

// floatDigits is enough decimals beyond a scale to tell which way a FLOAT rounds.
const floatDigits = 30

func (t *translator) toFixed(v value, to dialect.Type) value {
	if v.Kind == result.Variant {
		v = t.text(v)
	}
	if v.Kind == result.Text {
		if number, ok := numberLiteral(v); ok {
			return t.toFixed(number, to)
		}
		return orRaise(v, t.tryCast(v, to), 100038, "22018", "Numeric value '%s' is not recognized")
	}
	switch {
	case v.IsNull():
		return nullOf(to)
	case !convertible(v.Type, to):
		panic(cannotConvert(v.Type, to))
	case v.Kind == result.Boolean:
		v = typed(dialect.Number(1, 0), "CAST(%s AS BIGINT)", v)
	case v.Kind == result.Real && to.Scale > 0:
		// Snowflake rounds the exact binary value. DuckDB would multiply first, and so round twice.
		v = of(result.Text, "printf('%%.%df', %s)", to.Scale+floatDigits, v)
	}
	if v.Kind != result.Fixed || v.Scale != to.Scale || v.Precision > to.Precision {
		return asFixed(fmt.Sprintf("CAST(%s AS DECIMAL(%d,%d))", v, to.Precision, to.Scale), to)
	}
	v.Type = to
	return v
}

func numberLiteral(text value) (value, bool) {
	if text.literal == nil {
		return value{}, false
	}
	return numberValue(*text.literal)
}

// orRaise fails with a message about text wherever its conversion gave NULL.
func orRaise(text, converted value, code int, state, message string) value {
	return typed(converted.Type, "coalesce(%s, CASE WHEN %s IS NOT NULL THEN %s END)",
		converted, text, raise(code, state, message, text.sql))
}

// rescale gives a NUMBER more digits after the point.
func rescale(v value, scale int) value {
	if v.Scale == scale {
		return v
	}
	return typed(dialect.Number(v.Precision-v.Scale+scale, scale), "CAST(%s AS DECIMAL(38,%d))", v, scale)
}

// convert converts v to a kind of type, without regard to sizes.
func (t *translator) convert(v value, kind result.Type) value {
	to := dialect.TypeOf(kind)
	switch {
	case v.Kind == kind:
		return v
	case v.IsNull():
		return nullOf(to)
	case !convertible(v.Type, to):
		panic(cannotConvert(v.Type, to))
	case kind == result.Text:
		return t.toText(v)
	case to.IsSemiStructured():
		return typed(to, "%s", t.toJSON(v))
	case v.Kind == result.Variant:
		return t.convert(t.text(v), kind)
	case kind == result.Fixed:
		return t.toFixed(v, to)
	case isSpelled(to):
		return t.toSpelled(v, kind)
	case to.IsTemporal():
		return t.toTime(v, kind)
	case v.Kind == result.Text && kind == result.Boolean:
		return orRaise(v, t.tryCast(v, to), 100037, "22018", "Boolean value '%s' is not recognized")
	case v.Kind == result.Text:
		return orRaise(v, t.tryCast(v, to), 100038, "22018", "Numeric value '%s' is not recognized")
	}
	return typed(to, "CAST(%s AS %s)", v, Storage(to))
}

func (t *translator) toText(v value) value {
	if n, ok := wholeOf(v.sql); ok {
		return of(result.Text, "'%d'", n)
	}
	switch {
	case v.plain != "":
		return of(result.Text, "%s", v.plain)
	case v.Kind == result.Time:
		return formatTimeOfDay(v, t.outputFormat(v.Kind))
	case v.IsTemporal():
		return t.formatTime(v, t.outputFormat(v.Kind))
	case v.Kind == result.Real:
		return of(result.Text, "printf('%%.10g', %s)", v)
	case v.IsSemiStructured():
		return of(result.Text, "json_extract_string(%s, '$')", v)
	}
	return of(result.Text, "CAST(%s AS VARCHAR)", v)
}

func (t *translator) text(v value) value { return t.convert(v, result.Text) }

func (t *translator) boolean(v value) value { return t.convert(v, result.Boolean) }

func (t *translator) integer(v value) value { return t.toFixed(v, dialect.TypeOf(result.Fixed)) }

// number converts an operand of arithmetic. Text counts as a FLOAT, unless it is a constant.
func (t *translator) number(v value) value {
	switch {
	case v.IsNumeric():
		return v
	case v.IsNull():
		return nullOf(dialect.Number(1, 0))
	case v.Kind == result.Boolean:
		panic(cannotConvert(v.Type, dialect.TypeOf(result.Fixed)))
	}
	if number, ok := numberLiteral(v); ok {
		return number
	}
	return t.convert(v, result.Real)
}

// unify converts values to the one type that can hold them all.
func (t *translator) unify(values ...value) []value {
	precedence := []result.Type{"", result.Text, result.Variant, result.Object, result.Array, result.Fixed, result.Real,
		result.Boolean, result.Date, result.TimestampNTZ, result.TimestampLTZ, result.TimestampTZ,
		result.Time, result.Binary}
	kind := slices.MaxFunc(values, func(a, b value) int {
		return slices.Index(precedence, a.Kind) - slices.Index(precedence, b.Kind)
	}).Kind
	if kind == result.Variant && slices.ContainsFunc(values, func(v value) bool { return v.Kind == result.Text }) {
		kind = result.Text
	}
	common, digits := dialect.Type{Kind: kind}, 0
	common.Structured = slices.ContainsFunc(values, func(v value) bool { return v.Structured })
	values = each(values, func(v value) value {
		if v.IsNull() {
			return v
		}
		if v.Structured != common.Structured {
			panic(cannotConvert(v.Type, common))
		}
		v = t.widen(v, kind)
		common.Scale, common.Length = max(common.Scale, v.Scale), max(common.Length, v.Length)
		digits = max(digits, v.Precision-v.Scale)
		return v
	})
	if kind == result.Fixed {
		common = dialect.Number(digits+common.Scale, common.Scale)
	}
	return each(values, func(v value) value {
		if v.IsNull() {
			return nullOf(common)
		}
		if kind == result.Fixed {
			v = rescale(v, common.Scale)
		}
		v.Type = common
		return v
	})
}

// widen is convert, except that text keeps a fraction when it becomes a NUMBER.
func (t *translator) widen(v value, kind result.Type) value {
	if kind != result.Fixed || v.Kind == kind {
		return t.convert(v, kind)
	}
	if number, ok := numberLiteral(v); ok {
		return number
	}
	return t.toFixed(v, dialect.Number(18, 5))
}
