package translate

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// datePart is a unit of time, or a field of a date. A unit has a length in exactly one of months, days and micros.
type datePart struct {
	name                 string // as DuckDB spells it
	aliases              string
	months, days, micros int
}

func (p datePart) isUnit() bool { return p.months+p.days+p.micros > 0 }

func findPart(name string) (datePart, bool) {
	parts := []datePart{
		{name: "year", aliases: "y yy yyy yyyy yr years yrs", months: 12},
		{name: "quarter", aliases: "q qtr qtrs quarters", months: 3},
		{name: "month", aliases: "mm mon mons months", months: 1},
		{name: "week", aliases: "w wk weekofyear woy wy weeks", days: 7},
		{name: "day", aliases: "d dd days dayofmonth", days: 1},
		{name: "hour", aliases: "h hh hr hours hrs", micros: 3600e6},
		{name: "minute", aliases: "m mi min minutes mins", micros: 60e6},
		{name: "second", aliases: "s sec seconds secs", micros: 1e6},
		{name: "millisecond", aliases: "ms msec milliseconds", micros: 1e3},
		{name: "microsecond", aliases: "us usec microseconds", micros: 1},
		{name: "dayofweek", aliases: "weekday dow dw"},
		{name: "dayofyear", aliases: "yearday doy dy"},
		{name: "epoch_second", aliases: "epoch epoch_seconds"},
		{name: "epoch_millisecond", aliases: "epoch_milliseconds"},
		{name: "epoch_microsecond", aliases: "epoch_microseconds"},
		{name: "epoch_nanosecond", aliases: "epoch_nanoseconds"},
	}
	name = strings.ToLower(name)
	for _, p := range parts {
		if p.name == name || slices.Contains(strings.Fields(p.aliases), name) {
			return p, true
		}
	}
	return datePart{}, false
}

// part reads an argument that is a date part, with or without quotes.
func (c *call) part(i int, unit bool) datePart {
	var name string
	if ref, ok := c.Args[i].(*dialect.ColumnRef); ok {
		name = ref.Column
	} else {
		name = c.constantText(i)
	}
	p, ok := findPart(name)
	if !ok || unit && !p.isUnit() {
		panic(c.invalidPart(name))
	}
	return p
}

func (c *call) invalidPart(name string) error {
	return compileError(2151, "22023", "['%s'] is not a valid date/time component for function %s.", name, c.Name)
}

// timeArg returns an argument that must be a date or a timestamp already.
func (c *call) timeArg(i int) value {
	v := c.arg(i)
	if !v.IsTemporal() && !v.IsNull() {
		panic(compileError(2016, "22000", "Function %s does not support %s argument type", c.Name, v.Type))
	}
	return c.temporal(v)
}

func (t *translator) temporal(v value) value {
	if v.IsTemporal() {
		return v
	}
	return t.convert(v, result.TimestampNTZ)
}

func calendarFunction(name string) function {
	switch name {
	case "DATEADD", "TIMEADD", "TIMESTAMPADD":
		return function{3, 3, func(c *call) value { return c.add(c.temporal(c.arg(2)), c.part(0, true), c.intArg(1)) }}
	case "DATEDIFF", "TIMEDIFF", "TIMESTAMPDIFF":
		return function{3, 3, func(c *call) value { return c.difference(c.part(0, true), c.arg(1), c.arg(2)) }}
	case "DATE_TRUNC":
		return function{2, 2, func(c *call) value { return c.truncate(c.timeArg(1), c.part(0, true)) }}
	case "DATE_PART":
		return function{2, 2, func(c *call) value { return c.extract(c.timeArg(1), c.part(0, false)) }}
	case "YEAR", "QUARTER", "MONTH", "DAY", "DAYOFWEEK", "HOUR", "MINUTE", "SECOND":
		return function{1, 1, func(c *call) value { p, _ := findPart(name); return c.extract(c.timeArg(0), p) }}
	case "ADD_MONTHS":
		return function{2, 2, addMonths}
	case "LAST_DAY":
		return function{1, 2, lastDay}
	}
	return fromPartsFunction(name)
}

// addMonths differs from DATEADD in that the last day of a month stays the last.
func addMonths(c *call) value {
	return c.onWall(c.temporal(c.arg(0)), func(wall string) string {
		return fmt.Sprintf("(CASE WHEN day(%[1]s + INTERVAL 1 DAY) = 1 THEN %[1]s + INTERVAL 1 DAY + %[2]s - INTERVAL 1 DAY ELSE %[1]s + %[2]s END)",
			wall, "to_months(CAST("+c.intArg(1)+" AS INTEGER))")
	})
}

func lastDay(c *call) value {
	unit, _ := findPart("month")
	if len(c.Args) > 1 {
		unit = c.part(1, true)
	}
	if unit.months == 0 && unit.name != "week" {
		panic(c.invalidPart(unit.name))
	}
	start := c.truncate(c.convert(c.timeArg(0), result.Date), unit)
	return of(result.Date, "(%s - 1)", c.add(start, unit, "1"))
}

// add moves a time by n units. Days and longer units move the wall clock, so a day may have 23 or 25 hours.
func (t *translator) add(v value, unit datePart, n string) value {
	by := func(interval string, length int) func(string) string {
		return func(sql string) string {
			if folded, ok := foldAdd(sql, n, unit); ok {
				return folded
			}
			return fmt.Sprintf("(%s + %s)", sql, fmt.Sprintf(interval, n, length))
		}
	}
	switch {
	case unit.months > 0:
		return t.onWall(v, by("to_months(CAST(%s * %d AS INTEGER))", unit.months))
	case unit.days > 0:
		return t.onWall(v, by("to_days(CAST(%s * %d AS INTEGER))", unit.days))
	case v.Kind == result.Date:
		v = t.convert(v, result.TimestampNTZ)
	}
	v = t.shift(v, by("to_microseconds(%s * %d)", unit.micros))
	v.Scale = dialect.TimeScale
	return v
}

func (t *translator) addInterval(v value, op, text string) value {
	v = t.temporal(v)
	for term := range strings.SplitSeq(text, ",") {
		words := append(strings.Fields(term), "second")
		n, isNumber := numberValue(words[0])
		unit, _ := findPart(words[min(1, len(words)-1)])
		if !isNumber || n.Scale > 0 || !unit.isUnit() || len(words) > 3 {
			panic(compileError(1003, "42000", "syntax error in the interval '%s'.", text))
		}
		v = t.add(v, unit, t.unary(op, n).sql)
	}
	return v
}

func (t *translator) dateArithmetic(op string, a, b value) value {
	day, _ := findPart("day")
	switch {
	case op == "-" && a.Kind == result.Date && b.Kind == result.Date:
		return t.difference(day, b, a)
	case (op == "+" || op == "-") && a.Kind == result.Date && b.Kind == result.Fixed:
		return t.add(a, day, t.unary(op, t.integer(b)).sql)
	}
	panic(invalidArguments(op, a, b))
}

// difference counts the boundaries of a unit between two times, not the whole units that have passed.
func (t *translator) difference(unit datePart, from, to value) value {
	if !from.IsTemporal() && !to.IsTemporal() {
		from = t.temporal(from)
	}
	pair := t.unify(from, to)
	if unit.micros > 0 {
		return typed(countType(),
			"((epoch_us(date_trunc('%[1]s', %[3]s)) - epoch_us(date_trunc('%[1]s', %[2]s))) // %[4]d)",
			unit.name, t.epoch(pair[0]), t.epoch(pair[1]), unit.micros)
	}
	return typed(dialect.Number(9, 0), "date_diff('%[1]s', date_trunc('%[1]s', %[2]s), date_trunc('%[1]s', %[3]s))",
		unit.name, t.wall(pair[0]), t.wall(pair[1]))
}

func (t *translator) truncate(v value, unit datePart) value {
	cut := func(sql string) string { return fmt.Sprintf("date_trunc('%s', %s)", unit.name, sql) }
	if unit.micros == 0 || v.Kind != result.TimestampLTZ {
		return t.onWall(v, cut)
	}
	// Going back from the wall clock would confuse the two hours that daylight saving repeats.
	return typed(v.Type, "(%s - (%s - %s))", v, t.wall(v), cut(t.wall(v)))
}

func (c *call) extract(v value, p datePart) value {
	switch p.name {
	case "epoch_second":
		return of(result.Fixed, "(epoch_us(date_trunc('second', %s)) // 1000000)", c.epoch(v))
	case "epoch_millisecond":
		if micros, ok := microsOf(c.epoch(v)); ok {
			return wholeValue(dialect.TypeOf(result.Fixed), micros/1000)
		}
		return of(result.Fixed, "(epoch_us(date_trunc('millisecond', %s)) // 1000)", c.epoch(v))
	case "epoch_microsecond":
		return of(result.Fixed, "epoch_us(%s)", c.epoch(v))
	case "epoch_nanosecond":
		return of(result.Fixed, "(CAST(epoch_us(%s) AS HUGEINT) * 1000)", c.epoch(v))
	case "millisecond", "microsecond":
		panic(c.invalidPart(p.name))
	}
	return typed(dialect.Number(4, 0), "date_part('%s', %s)", p.name, c.wall(v))
}
