package days

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads Go's durations, and days: "90s", "5m", "14d", "1d12h". It refuses one outside least to most.
func ParseDuration(text string, least, most time.Duration) (time.Duration, error) {
	dayText, restText := cutDays(strings.ToLower(strings.TrimSpace(text)))
	count, dayErr := strconv.ParseUint(dayText, 10, 16)
	rest, restErr := time.ParseDuration(restText)
	if dayErr != nil || restErr != nil {
		return 0, fmt.Errorf("%q is not a duration: write a number and a unit, as in 90s, 5m, 2h or 14d", text)
	}
	total := time.Duration(count)*Day + rest
	if rest < 0 || rest > most || total < least || total > most { // the bound on rest keeps the sum from overflowing
		return 0, fmt.Errorf("%s is out of range: give %s to %s", text, FormatDuration(least), FormatDuration(most))
	}
	return total, nil
}

// cutDays returns the number of days and the rest of a duration. A part that is left out is "0".
func cutDays(text string) (days, rest string) {
	days, rest, hasDays := strings.Cut(text, "d")
	switch {
	case !hasDays:
		return "0", text
	case rest == "":
		return days, "0"
	}
	return days, rest
}

// FormatDuration writes a duration in the largest unit that divides it.
func FormatDuration(d time.Duration) string {
	units := []struct {
		size time.Duration
		name string
	}{{Day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}}
	for _, unit := range units {
		if d >= unit.size && d%unit.size == 0 {
			return strconv.FormatInt(int64(d/unit.size), 10) + unit.name
		}
	}
	return d.String()
}
