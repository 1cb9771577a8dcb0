package translate

import (
	"fmt"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// A BINARY is held as its hexadecimal in capitals, and a TIME as text in this format. Both sort as their values do.
const timeOfDayFormat = "HH24:MI:SS.FF9"

func isSpelled(t dialect.Type) bool { return t.Kind == result.Binary || t.Kind == result.Time }

// spelledFunction returns the functions that make a BINARY or a TIME, or read the bytes of one.
func spelledFunction(name string) function {
	switch name {
	case "TO_BINARY":
		return conversion(result.Binary, "HEX")
	case "TO_TIME":
		return conversion(result.Time, timeOfDayFormat)
	case "HEX_ENCODE":
		return function{1, 1, func(c *call) value {
			if v := c.arg(0); v.Kind == result.Binary {
				return of(result.Text, "%s", v)
			}
			return of(result.Text, "hex(%s)", c.textArg(0))
		}}
	}
	return function{}
}

// conversion returns a function that takes no other format than the one that it would detect.
func conversion(kind result.Type, format string) function {
	return function{1, 2, func(c *call) value {
		if len(c.Args) > 1 && !strings.EqualFold(c.constantText(1), format) {
			panic(unsupported("%s with the format %s", c.Name, c.constantText(1)))
		}
		return c.convert(c.arg(0), kind)
	}}
}

// toSpelled converts text to a BINARY, and text or a timestamp to a TIME.
func (t *translator) toSpelled(v value, kind result.Type) value {
	switch {
	case v.IsTimestamp():
		return of(kind, "%s", t.formatTime(v, timeOfDayFormat))
	case kind == result.Binary:
		return orRaise(v, trySpelled(v, kind), 100115, "22000",
			"The following string is not a legal hex-encoded value: '%s'")
	}
	return orRaise(v, trySpelled(v, kind), 100108, "22007", "Time '%s' is not recognized")
}

// trySpelled gives NULL for text that is no such value.
func trySpelled(text value, kind result.Type) value {
	if kind == result.Binary {
		return of(kind, "(CASE WHEN regexp_full_match(%[1]s, '([0-9A-Fa-f]{2})*') THEN upper(%[1]s) END)", text)
	}
	const clock = `'([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?'`
	return of(kind, "(CASE WHEN regexp_full_match(%[1]s, %[2]s) "+
		"THEN %[1]s || substr('00:00:00.000000000', length(%[1]s) + 1) END)", text, clock)
}

// cutTime keeps that many decimals of a TIME's seconds.
func cutTime(v value, scale int) value {
	return typed(v.Type, "rpad(left(%s, %d), 18, '0')", v, len("00:00:00.")+scale)
}

// formatTimeOfDay knows the default format, and those that add decimals to it.
func formatTimeOfDay(v value, format string) value {
	for scale := 0; scale <= dialect.TimeScale; scale++ {
		known, length := "HH24:MI:SS", len("00:00:00")
		if scale > 0 {
			known += fmt.Sprintf(".FF%d", scale)
			length += 1 + scale
		}
		if strings.EqualFold(format, known) {
			return of(result.Text, "left(%s, %d)", v, length)
		}
	}
	panic(unsupported("TIME format %s", format))
}
