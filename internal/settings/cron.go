package settings

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/days"
)

// Cron is a five-field schedule in Snowflake's dialect, which is narrower than that of the cron libraries:
// they take lines that Snowflake would refuse halfway through a deploy.
type Cron struct {
	text                            string
	minutes, hours, days, months    cronSet
	weekdays, lastWeekdays          cronSet
	lastDay, everyDay, everyWeekday bool
}

type cronSet uint64

func (s cronSet) has(n int) bool { return s&(1<<n) != 0 }

type cronField struct {
	name      string
	low, high int
	names     string // of the values from low up
}

// cronHorizon is long enough to reach a 29 February from anywhere.
const cronHorizon = 9 * 366

// ParseCron reads "minute hour day month weekday".
func ParseCron(text string) (Cron, error) {
	fields := strings.Fields(strings.ToUpper(text))
	if len(fields) != 5 {
		return Cron{}, fmt.Errorf("%q has %d fields: write five, as in '0 6 * * MON' "+
			"(minute, hour, day, month, weekday); the zone goes in --timezone", text, len(fields))
	}
	c := Cron{text: strings.Join(fields, " ")}
	var errs [5]error
	c.minutes, errs[0] = cronField{"minute", 0, 59, ""}.parse(fields[0])
	c.hours, errs[1] = cronField{"hour", 0, 23, ""}.parse(fields[1])
	errs[2] = c.readDays(fields[2])
	c.months, errs[3] = cronField{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"}.parse(fields[3])
	errs[4] = c.readWeekdays(fields[4])
	if err := errors.Join(errs[:]...); err != nil {
		return Cron{}, err
	}
	if c.Next(time.Unix(0, 0), time.UTC).IsZero() {
		return Cron{}, fmt.Errorf("%q names a date that never comes", text)
	}
	return c, nil
}

// readDays reads the third field, where L is the last day of a month.
func (c *Cron) readDays(text string) (err error) {
	c.everyDay = text == "*"
	c.lastDay = text == "L"
	if !c.lastDay {
		c.days, err = cronField{"day", 1, 31, ""}.parse(text)
	}
	return err
}

// readWeekdays reads the fifth field, where 5L is the last Friday of a month.
func (c *Cron) readWeekdays(text string) (err error) {
	field := cronField{"weekday", 0, 6, "SUN MON TUE WED THU FRI SAT"}
	c.everyWeekday = text == "*"
	name, isLast := strings.CutSuffix(text, "L")
	if !isLast || name == "" {
		c.weekdays, err = field.parse(text)
		return err
	}
	weekday, err := field.value(name)
	c.lastWeekdays = 1 << weekday
	return err
}

func (f cronField) parse(text string) (cronSet, error) {
	var set cronSet
	for item := range strings.SplitSeq(text, ",") {
		span, stepText, stepped := strings.Cut(item, "/")
		low, high, err := f.span(span, stepped)
		if err != nil {
			return 0, err
		}
		step := 1
		if stepped {
			steps := cronField{name: f.name + " step", low: 1, high: f.high + 1 - f.low}
			step, err = steps.value(stepText)
			if err != nil {
				return 0, err
			}
		}
		for n := low; n <= high; n += step {
			set |= 1 << n
		}
	}
	return set, nil
}

func (f cronField) span(text string, stepped bool) (low, high int, err error) {
	if text == "*" {
		return f.low, f.high, nil
	}
	from, to, isRange := strings.Cut(text, "-")
	low, err = f.value(from)
	if err != nil {
		return 0, 0, err
	}
	switch {
	case isRange:
		high, err = f.value(to)
		if err == nil && high < low {
			err = fmt.Errorf("the %s range %s runs backwards: write it as two ranges", f.name, text)
		}
		return low, high, err
	case stepped:
		return low, f.high, nil
	}
	return low, low, nil
}

func (f cronField) value(text string) (int, error) {
	names := strings.Fields(f.names)
	if slices.Contains(names, text) {
		return f.low + slices.Index(names, text), nil
	}
	n, err := strconv.ParseUint(text, 10, 8)
	if err == nil && int(n) >= f.low && int(n) <= f.high {
		return int(n), nil
	}
	allowed := fmt.Sprintf("%d to %d", f.low, f.high)
	if len(names) > 0 {
		allowed += fmt.Sprintf(" or %s to %s", names[0], names[len(names)-1])
	}
	return 0, fmt.Errorf("%q is no %s: Snowflake takes %s", text, f.name, allowed)
}

func (c Cron) String() string { return c.text }

// Next returns the first tick after t. As in Snowflake, a time that a change of the clock skips has no tick, and one
// that it repeats has two.
func (c Cron) Next(t time.Time, zone *time.Location) time.Time {
	const widestOffset = 15 * time.Hour
	year, month, day := t.In(zone).Date()
	for i := range cronHorizon {
		date := time.Date(year, month, day+i, 0, 0, 0, 0, time.UTC)
		if !c.fires(date) {
			continue
		}
		end := date.Add(days.Day + widestOffset)
		for tick := date.Add(-widestOffset); tick.Before(end); tick = tick.Add(time.Minute) {
			local := tick.In(zone)
			onTime := c.hours.has(local.Hour()) && c.minutes.has(local.Minute())
			if onTime && local.Day() == date.Day() && tick.After(t) {
				return local
			}
		}
	}
	return time.Time{}
}

// fires reports whether the schedule runs on a date.
func (c Cron) fires(date time.Time) bool {
	year, month, day := date.Date()
	return c.firesOn(month, day, daysIn(year, month), int(date.Weekday()))
}

// firesOn is fires for a day of a month that has lastDay days. If both day fields are restricted, either is enough.
func (c Cron) firesOn(month time.Month, day, lastDay, weekday int) bool {
	byDay := c.days.has(day) || c.lastDay && day == lastDay
	byWeekday := c.weekdays.has(weekday) || c.lastWeekdays.has(weekday) && day+7 > lastDay
	if c.everyDay || c.everyWeekday {
		return c.months.has(int(month)) && byDay && byWeekday
	}
	return c.months.has(int(month)) && (byDay || byWeekday)
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// LongestGap returns the most whole days from one day with a run to the next.
func (c Cron) LongestGap() time.Duration {
	longest := 1
	sinceRun := 0
	for i := range cronHorizon / 366 * 12 {
		first := time.Date(2024, time.January+time.Month(i), 1, 0, 0, 0, 0, time.UTC)
		month, weekday, lastDay := first.Month(), int(first.Weekday()), daysIn(first.Year(), first.Month())
		for day := 1; day <= lastDay; day++ {
			sinceRun++
			if c.firesOn(month, day, lastDay, (weekday+day-1)%7) {
				longest = max(longest, sinceRun)
				sinceRun = 0
			}
		}
	}
	return time.Duration(longest) * days.Day
}
