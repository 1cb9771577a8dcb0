// Package timefmt knows Snowflake's date and time formats, such as 'YYYY-MM-DD HH24:MI:SS.FF6 TZH:TZM'.
package timefmt

import (
	"strconv"
	"strings"
	"time"
)

// Element is a part of a format: a field such as YYYY or FF6, or literal text.
type Element struct{ Field, Literal string }

// Longer fields come before their prefixes.
const fields = "YYYY YY MMMM MON MM DD DY HH24 HH12 HH AM PM MI SS FF0 FF1 FF2 FF3 FF4 FF5 FF6 FF7 FF8 FF9 FF TZH TZM"

// Split divides a format into its elements.
func Split(format string) []Element {
	var elements []Element
	for format != "" {
		e, size := Element{Literal: format[:1]}, 1
		if quoted, _, closed := strings.Cut(format[1:], `"`); closed && format[0] == '"' {
			e.Literal, size = quoted, len(quoted)+2
		}
		for field := range strings.FieldsSeq(fields) {
			if len(format) >= len(field) && strings.EqualFold(format[:len(field)], field) {
				e, size = Element{Field: field}, len(field)
				break
			}
		}
		if last := len(elements) - 1; e.Field == "" && last >= 0 && elements[last].Field == "" {
			elements[last].Literal += e.Literal
		} else {
			elements = append(elements, e)
		}
		format = format[size:]
	}
	return elements
}

// Parse reads text in a format or, when format is "" or AUTO, in one that Snowflake detects. Text without an offset
// is a time in zone.
func Parse(text, format string, zone *time.Location) (time.Time, bool) {
	r := &reader{rest: strings.TrimSpace(text), year: 1970, month: 1, day: 1}
	if format != "" && !strings.EqualFold(format, "AUTO") {
		for _, e := range Split(format) {
			r.read(e)
		}
		return r.time(zone)
	}
	if n, err := strconv.ParseInt(r.rest, 10, 64); err == nil {
		return fromEpoch(n).In(zone), true
	}
	r.detect()
	return r.time(zone)
}

// fromEpoch guesses the unit from the size, as Snowflake does for an integer in a string.
func fromEpoch(n int64) time.Time {
	const limit = 31536000000
	switch {
	case n < limit:
		return time.Unix(n, 0)
	case n < limit*1e3:
		return time.UnixMilli(n)
	case n < limit*1e6:
		return time.UnixMicro(n)
	}
	return time.Unix(0, n)
}

type reader struct {
	rest                        string
	failed                      bool
	year, month, day            int
	hour, minute, second, nanos int
	meridiem                    string
	sign, offset                int // sign is 0 until an offset has been read
}

func (r *reader) detect() {
	switch {
	case strings.Contains(r.rest, "/"):
		r.readAll("MM", "/", "DD", "/", "YYYY")
	case strings.Index(r.rest, "-") < len("YYYY"):
		r.readAll("DD", "-", "MON", "-", "YYYY")
	default:
		r.readAll("YYYY", "-", "MM", "-", "DD")
	}
	if !r.skip("T") && !r.skip(" ") {
		return
	}
	r.readAll("HH24")
	if r.skip(":") {
		r.readAll("MI")
	}
	if r.skip(":") {
		r.readAll("SS")
	}
	if r.skip(".") {
		r.readAll("FF")
	}
	r.skip(" ")
	if r.rest != "" {
		r.readAll("TZH")
	}
	if r.skip(":") || r.rest != "" {
		r.readAll("TZM")
	}
}

func (r *reader) readAll(parts ...string) {
	for _, part := range parts {
		if len(part) == 1 {
			r.read(Element{Literal: part})
		} else {
			r.read(Element{Field: part})
		}
	}
}

func (r *reader) read(e Element) {
	switch e.Field {
	case "":
		r.failed = !r.skip(e.Literal) || r.failed
	case "YYYY":
		r.year = r.number(4)
	case "YY":
		r.year = 1970 + (r.number(2)+30)%100
	case "MM":
		r.month = r.number(2)
	case "MON":
		r.month = r.choose(12, func(i int) string { return time.Month(i + 1).String()[:3] }) + 1
	case "MMMM":
		r.month = r.choose(12, func(i int) string { return time.Month(i + 1).String() }) + 1
	case "DY":
		r.choose(7, func(i int) string { return time.Weekday(i).String()[:3] })
	case "DD":
		r.day = r.number(2)
	case "HH24", "HH12", "HH":
		r.hour = r.number(2)
	case "AM", "PM":
		r.choose(2, func(i int) string { r.meridiem = []string{"AM", "PM"}[i]; return r.meridiem })
	case "MI":
		r.minute = r.number(2)
	case "SS":
		r.second = r.number(2)
	case "TZH":
		r.readOffsetHours()
	case "TZM":
		if r.rest != "" {
			r.offset += 60 * r.number(2)
		}
	default:
		before := len(r.rest)
		r.nanos = r.number(9)
		for range 9 - (before - len(r.rest)) {
			r.nanos *= 10
		}
	}
}

func (r *reader) readOffsetHours() {
	r.sign = 1
	switch {
	case r.skip("Z"):
		return
	case r.skip("-"):
		r.sign = -1
	case !r.skip("+"):
		r.failed = true
	}
	r.offset = 3600 * r.number(2)
}

func (r *reader) skip(text string) bool {
	found := len(r.rest) >= len(text) && strings.EqualFold(r.rest[:len(text)], text)
	if found {
		r.rest = r.rest[len(text):]
	}
	return found
}

func (r *reader) choose(n int, name func(int) string) int {
	for i := range n {
		if r.skip(name(i)) {
			return i
		}
	}
	r.failed = true
	return 0
}

func (r *reader) number(maxDigits int) int {
	n, digits := 0, 0
	for ; digits < min(maxDigits, len(r.rest)) && '0' <= r.rest[digits] && r.rest[digits] <= '9'; digits++ {
		n = 10*n + int(r.rest[digits]-'0')
	}
	r.rest, r.failed = r.rest[digits:], r.failed || digits == 0
	return n
}

func (r *reader) time(zone *time.Location) (time.Time, bool) {
	if r.meridiem != "" {
		r.hour %= 12
	}
	if r.meridiem == "PM" {
		r.hour += 12
	}
	if r.sign != 0 {
		zone = time.FixedZone("", r.sign*r.offset)
	}
	date := time.Date(r.year, time.Month(r.month), r.day, 0, 0, 0, 0, time.UTC)
	valid := int(date.Month()) == r.month && date.Day() == r.day && r.hour < 24 && r.minute < 60 && r.second < 60
	t := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.nanos, zone)
	if skipped := (r.hour*60 + r.minute - t.Hour()*60 - t.Minute() + 24*60) % (24 * 60); skipped <= 120 {
		t = t.Add(time.Duration(skipped) * time.Minute) // a time that daylight saving skips means the one after the gap
	}
	return t, valid && !r.failed && r.rest == ""
}
