package tasks

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// cron is a parsed cron expression.
type cron struct {
	minutes, hours, days, months, weekdays numbers
	lastDay                                bool    // L
	lastWeekdays                           numbers // 5L
	eitherDay                              bool    // both day fields are restricted, so one match is enough
	zone                                   *time.Location
}

// numbers is a set of the numbers 0 to 63.
type numbers uint64

func (s numbers) has(n int) bool { return s&(1<<n) != 0 }

// field is the range of a cron field. names, if any, spell its values from the least.
type field struct {
	least, most int
	names       string
}

func parseCron(fields []string, zone *time.Location) (*cron, bool) {
	c := &cron{zone: zone, eitherDay: fields[2] != "*" && fields[4] != "*"}
	weekday := field{0, 6, "SUN MON TUE WED THU FRI SAT"}
	days, weekdays := strings.ToUpper(fields[2]), strings.ToUpper(fields[4])
	valid := field{0, 59, ""}.parse(fields[0], &c.minutes) &&
		field{0, 23, ""}.parse(fields[1], &c.hours) &&
		field{1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"}.parse(strings.ToUpper(fields[3]), &c.months)
	c.lastDay = days == "L"
	if !c.lastDay {
		valid = valid && field{1, 31, ""}.parse(days, &c.days)
	}
	if name, last := strings.CutSuffix(weekdays, "L"); last {
		n, known := weekday.value(name)
		if !known {
			return nil, false
		}
		c.lastWeekdays = 1 << n
		return c, valid
	}
	return c, valid && weekday.parse(weekdays, &c.weekdays)
}

func (f field) parse(list string, into *numbers) bool {
	for item := range strings.SplitSeq(list, ",") {
		span, stepText, stepped := strings.Cut(item, "/")
		first, last, valid := f.span(span, stepped)
		step := 1
		if valid && stepped {
			step, valid = field{1, f.most + 1, ""}.value(stepText)
		}
		if !valid {
			return false
		}
		for n := first; n <= last; n += step {
			*into |= 1 << n
		}
	}
	return true
}

func (f field) span(text string, stepped bool) (first, last int, valid bool) {
	if text == "*" {
		return f.least, f.most, true
	}
	from, to, ranged := strings.Cut(text, "-")
	first, valid = f.value(from)
	switch {
	case ranged:
		last, known := f.value(to)
		return first, last, valid && known && first <= last
	case stepped:
		return first, f.most, valid
	default:
		return first, first, valid
	}
}

func (f field) value(text string) (int, bool) {
	if i := slices.Index(strings.Fields(f.names), text); i >= 0 {
		return f.least + i, true
	}
	n, err := strconv.ParseUint(text, 10, 8)
	return int(n), err == nil && f.least <= int(n) && int(n) <= f.most
}

// next returns the first tick after t, or zero if there is none. It walks instants, not wall clocks, so as in Snowflake
// a time that daylight saving skips does not fire, and one that it repeats fires twice.
func (c *cron) next(t time.Time) time.Time {
	limit := t.AddDate(9, 0, 0) // leap days can be 8 years apart
	for t = t.Truncate(time.Minute).Add(time.Minute); t.Before(limit); {
		local := t.In(c.zone)
		hour, minute, _ := local.Clock()
		switch {
		case !c.hours.has(hour) || c.minutes>>minute == 0 || !c.firesOn(local):
			t = t.Add(time.Duration(60-minute) * time.Minute)
		case !c.minutes.has(minute):
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}

func (c *cron) firesOn(local time.Time) bool {
	year, month, day := local.Date()
	weekday := int(local.Weekday())
	daysLeft := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day() - day
	byDay := c.days.has(day) || c.lastDay && daysLeft == 0
	byWeekday := c.weekdays.has(weekday) || c.lastWeekdays.has(weekday) && daysLeft < 7
	return c.months.has(int(month)) && (byDay && byWeekday || c.eitherDay && (byDay || byWeekday))
}
