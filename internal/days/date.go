package days

import (
	"fmt"
	"time"
)

// Date is a UTC day, as the number of days since 1970-01-01.
type Date int32

// DateOf returns the UTC day of an instant.
func DateOf(t time.Time) Date { return Date(t.Truncate(Day).Unix() / int64(Day/time.Second)) }

// Time returns the day's first instant.
func (d Date) Time() time.Time { return time.Unix(int64(d)*int64(Day/time.Second), 0).UTC() }

func (d Date) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText writes the day as 2026-03-01.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads the day as 2026-03-01.
func (d *Date) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	if err != nil {
		return fmt.Errorf("%.40q is not a day, written as 2026-03-01", text)
	}
	*d = DateOf(t)
	return nil
}

// Between returns the range from the start of one day to the end of another.
func Between(first, last Date) Range { return Range{From: first.Time(), To: (last + 1).Time()} }

// Runs returns days that are in order as ranges, one for each run without a gap.
func Runs(dates []Date) []Range {
	var runs []Range
	for i, date := range dates {
		if i > 0 && dates[i-1] == date-1 {
			runs[len(runs)-1].To = (date + 1).Time()
		} else {
			runs = append(runs, Between(date, date))
		}
	}
	return runs
}

// Holds reports whether a day starts within the range.
func (r Range) Holds(d Date) bool { return !d.Time().Before(r.From) && d.Time().Before(r.To) }

// Clip returns the parts of some ranges that lie within this one.
func (r Range) Clip(ranges []Range) []Range {
	var parts []Range
	for _, part := range ranges {
		if part.From.Before(r.From) {
			part.From = r.From
		}
		if part.To.After(r.To) {
			part.To = r.To
		}
		if part.From.Before(part.To) {
			parts = append(parts, part)
		}
	}
	return parts
}
