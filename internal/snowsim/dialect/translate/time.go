package translate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/timefmt"
	"histmig/internal/snowsim/result"
)

// Functions that translated SQL calls, and that whoever runs it must define. Each gives NULL for text it cannot read.
const (
	// ParseInstant (text, format, zone) is the TIMESTAMP in UTC that timefmt.Parse finds.
	ParseInstant = "snowsim_instant"
	// ParseWall (text, format, zone) is that time's wall clock.
	ParseWall = "snowsim_wall"
	// NormalJSON (text) is the same JSON without spaces and with its keys sorted.
	NormalJSON = "snowsim_json"
)

// wallIn returns the wall clock in a zone at an instant.
func wallIn(zone, instant string) string {
	if zone == "'UTC'" {
		return instant
	}
	return fmt.Sprintf("timezone(%s, make_timestamptz(epoch_us(%s)))", zone, instant)
}

// instantIn is the inverse of wallIn.
func instantIn(zone, wall string) string {
	if zone == "'UTC'" {
		return wall
	}
	return fmt.Sprintf("make_timestamp(epoch_us(timezone(%s, %s)))", zone, wall)
}

func (t *translator) zone() string { return Quote(t.Zone.String()) }

func withOffset(instant, wall string) value {
	v := of(result.TimestampTZ, "(CASE WHEN %[1]s IS NOT NULL THEN struct_pack(instant := %[1]s, wall := %[2]s) END)",
		instant, wall)
	v.instant, v.wall = instant, wall
	return v
}

// half takes a TIMESTAMP_TZ apart. Without the cast, half of a constant NULL would have no type.
func half(v value, name string) string {
	return fmt.Sprintf("CAST(struct_extract(%s, '%s') AS TIMESTAMP)", v, name)
}

// wall returns what a clock shows at a date or timestamp.
func (t *translator) wall(v value) string {
	switch {
	case v.wall != "":
		return v.wall
	case v.Kind == result.TimestampTZ:
		return half(v, "wall")
	case v.Kind == result.TimestampLTZ:
		return wallIn(t.zone(), v.sql)
	case v.Kind == result.Date:
		return "CAST(" + v.sql + " AS TIMESTAMP)"
	}
	return v.sql
}

// instant returns a date or timestamp in UTC. One without a zone is taken to be in the session's.
func (t *translator) instant(v value) string {
	switch {
	case v.instant != "":
		return v.instant
	case v.Kind == result.TimestampTZ:
		return half(v, "instant")
	case v.Kind == result.TimestampLTZ:
		return v.sql
	}
	return instantIn(t.zone(), t.wall(v))
}

// epoch is instant, except that a time without a zone is taken to be in UTC.
func (t *translator) epoch(v value) string {
	if v.Kind == result.Date || v.Kind == result.TimestampNTZ {
		return t.wall(v)
	}
	return t.instant(v)
}

// offset returns the microseconds by which a time's wall clock is ahead of UTC.
func (t *translator) offset(v value) string {
	return fmt.Sprintf("(epoch_us(%s) - epoch_us(%s))", t.wall(v), t.epoch(v))
}

func timeOf(kind result.Type, instant, wall string) value {
	switch kind {
	case result.Date:
		return of(kind, "CAST(%s AS DATE)", wall)
	case result.TimestampNTZ:
		return of(kind, "%s", wall)
	case result.TimestampLTZ:
		return of(kind, "%s", instant)
	}
	return withOffset(instant, wall)
}

// shift applies a change that is the same in every time zone to a timestamp.
func (t *translator) shift(v value, change func(string) string) value {
	if v.Kind == result.TimestampTZ {
		return withOffset(change(t.instant(v)), change(t.wall(v)))
	}
	return value{sql: change(v.sql), Type: v.Type}
}

// onWall applies a change to a time's wall clock. A TIMESTAMP_TZ keeps its offset.
func (t *translator) onWall(v value, change func(string) string) value {
	wall := change(t.wall(v))
	instant := instantIn(t.zone(), wall)
	if v.Kind == result.TimestampTZ {
		instant = fmt.Sprintf("make_timestamp(epoch_us(%s) - %s)", wall, t.offset(v))
	}
	changed := timeOf(v.Kind, instant, wall)
	changed.Type = v.Type
	return changed
}

func (t *translator) toTime(v value, kind result.Type) value {
	if v.Kind == result.Text {
		return t.parseTime(v, "", kind, false)
	}
	return timeOf(kind, t.instant(v), t.wall(v))
}

func (t *translator) parseTime(text value, format string, kind result.Type, try bool) value {
	zone := t.Zone
	if kind == result.Date || kind == result.TimestampNTZ {
		zone = time.UTC
	}
	layout := cmp.Or(format, t.inputFormat(kind))
	if text.literal != nil {
		if parsed, ok := timefmt.Parse(*text.literal, layout, zone); ok {
			return timeOf(kind, Instant(parsed), wallClock(parsed))
		}
	}
	parse := func(function string) string {
		v := of(result.TimestampNTZ, "%s(%s, %s, %s)", function, text, Quote(layout), Quote(zone.String()))
		switch {
		case try:
		case format != "":
			v = orRaise(text, v, 100096, "22007", "Can't parse '%s' as timestamp with format '"+format+"'")
		case kind == result.Date:
			v = orRaise(text, v, 100040, "22007", "Date '%s' is not recognized")
		default:
			v = orRaise(text, v, 100035, "22007", "Timestamp '%s' is not recognized")
		}
		return v.sql
	}
	return timeOf(kind, parse(ParseInstant), parse(ParseWall))
}

// fromEpoch reads a number as a count of 10^-scale seconds since 1970.
func (t *translator) fromEpoch(v value, scale int, kind result.Type) value {
	micros := fmt.Sprintf("%s * %s", unscaled(v), powerOfTen(max(0, 6-scale-v.Scale)))
	if excess := scale + v.Scale - 6; excess > 0 {
		micros += " // " + powerOfTen(excess)
	}
	instant := "make_timestamp(CAST(" + micros + " AS BIGINT))"
	if folded, ok := foldEpoch(v, scale); ok {
		instant = folded
	}
	if kind == result.TimestampNTZ {
		return timeOf(kind, instant, instant)
	}
	return timeOf(kind, instant, wallIn(t.zone(), instant))
}

func (t *translator) inputFormat(kind result.Type) string {
	if kind == result.Date {
		return t.Parameter("DATE_INPUT_FORMAT")
	}
	return t.Parameter("TIMESTAMP_INPUT_FORMAT")
}

func (t *translator) outputFormat(kind result.Type) string {
	if format := t.Parameter(strings.ToUpper(string(kind)) + "_OUTPUT_FORMAT"); format != "" {
		return format
	}
	return t.Parameter("TIMESTAMP_OUTPUT_FORMAT")
}

func (t *translator) formatTime(v value, format string) value {
	strftime := map[string]string{"YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MON": "%b", "MM": "%m", "DD": "%d",
		"DY":   "%a",
		"HH24": "%H", "HH12": "%I", "HH": "%H", "AM": "%p", "PM": "%p", "MI": "%M", "SS": "%S", "FF3": "%g",
		"FF6": "%f"}
	var parts []string
	var pattern string
	flush := func(next ...string) {
		if pattern != "" {
			parts = append(parts, fmt.Sprintf("strftime(%s, %s)", t.wall(v), Quote(pattern)))
		}
		parts, pattern = append(parts, next...), ""
	}
	elements := timefmt.Split(format)
	for i := 0; i < len(elements); i++ {
		switch e := elements[i]; {
		case e.Field == "" || strftime[e.Field] != "":
			pattern += strftime[e.Field] + strings.ReplaceAll(e.Literal, "%", "%%")
		case e.Field == "TZH" || e.Field == "TZM":
			sql, used := t.formatOffset(v, elements[i:])
			flush(sql)
			i += used - 1
		default:
			flush(fmt.Sprintf("left(strftime(%s, '%%f000'), %c)", t.wall(v), (e.Field + "9")[2]))
		}
	}
	flush("''")
	return of(result.Text, "(%s)", strings.Join(parts, " || "))
}

// formatOffset writes the offset that elements start with. Snowflake writes a whole offset of zero as Z.
func (t *translator) formatOffset(v value, elements []timefmt.Element) (sql string, used int) {
	offset := t.offset(v)
	minutes := fmt.Sprintf("lpad(CAST(abs(%s) // 60000000 %% 60 AS VARCHAR), 2, '0')", offset)
	if elements[0].Field == "TZM" {
		return minutes, 1
	}
	hours := fmt.Sprintf("(CASE WHEN %[1]s < 0 THEN '-' ELSE '+' END || lpad(CAST(abs(%[1]s) // 3600000000 AS VARCHAR), 2, '0'))", offset)
	var separator string
	used = 1
	if len(elements) > 1 && elements[1].Literal == ":" {
		separator, used = ":", 2
	}
	if len(elements) <= used || elements[used].Field != "TZM" {
		return hours, 1
	}
	return fmt.Sprintf("(CASE WHEN %s = 0 THEN 'Z' ELSE %s || '%s' || %s END)", offset, hours, separator, minutes),
		used + 1
}

func timeFunction(name string) function {
	switch name {
	case "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "GETDATE":
		return function{0, 1, func(c *call) value {
			if len(c.Args) == 0 {
				return c.now(result.TimestampLTZ, c.Zone)
			}
			to := dialect.Type{Kind: result.TimestampLTZ, Scale: c.constantInt(0, 0, dialect.TimeScale)}
			return c.cast(c.now(to.Kind, c.Zone), to, "")
		}}
	case "CURRENT_DATE":
		return function{0, 0, func(c *call) value { return c.now(result.Date, c.Zone) }}
	case "SYSDATE":
		return function{0, 0, func(c *call) value { return c.now(result.TimestampNTZ, time.UTC) }}
	case "TO_DATE", "DATE", "TRY_TO_DATE":
		return toTimeFunction(result.Date)
	case "TO_TIMESTAMP", "TO_TIMESTAMP_NTZ", "TRY_TO_TIMESTAMP", "TRY_TO_TIMESTAMP_NTZ":
		return toTimeFunction(result.TimestampNTZ)
	case "TO_TIMESTAMP_LTZ", "TRY_TO_TIMESTAMP_LTZ":
		return toTimeFunction(result.TimestampLTZ)
	case "TO_TIMESTAMP_TZ", "TRY_TO_TIMESTAMP_TZ":
		return toTimeFunction(result.TimestampTZ)
	case "CONVERT_TIMEZONE":
		return function{2, 3, convertTimezone}
	}
	return calendarFunction(name)
}

func (t *translator) now(kind result.Type, zone *time.Location) value {
	return timeOf(kind, Instant(t.Now), wallClock(t.Now.In(zone)))
}

func toTimeFunction(kind result.Type) function {
	return function{1, 2, func(c *call) value {
		v, try := c.arg(0), strings.HasPrefix(c.Name, "TRY_")
		switch {
		case len(c.Args) == 1:
			return c.explicitCast(v, dialect.TypeOf(kind), try)
		case v.IsNull():
			return nullOf(dialect.TypeOf(kind))
		case v.Kind == result.Text:
			return c.parseTime(v, c.constantText(1), kind, try)
		case v.Kind == result.Fixed && kind != result.Date && !try:
			return c.fromEpoch(v, c.constantInt(1, 0, dialect.TimeScale), kind)
		}
		panic(invalidArguments(c.Name, c.args()...))
	}}
}

func convertTimezone(c *call) value {
	v := c.arg(len(c.Args) - 1)
	if len(c.Args) == 3 {
		instant := instantIn(c.textArg(0).sql, c.convert(v, result.TimestampNTZ).sql)
		return of(result.TimestampNTZ, "%s", wallIn(c.textArg(1).sql, instant))
	}
	instant := c.convert(v, result.TimestampLTZ).sql
	return withOffset(instant, wallIn(c.textArg(0).sql, instant))
}
