package forget

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"histmig/internal/days"
)

var keptTime = regexp.MustCompile(`^([0-9]{1,5})(y|mo|d)$`)

// ParseKeep reads a time to keep, such as 7y, 18mo or 400d.
func ParseKeep(text string) (Cut, error) {
	match := keptTime.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return nil, fmt.Errorf("%q is not a time to keep: "+
			"write a whole number and y, mo or d, as in 7y, 18mo or 400d", text)
	}
	n, _ := strconv.Atoi(match[1])
	switch match[2] {
	case "y":
		return keepMonths(12 * n), nil
	case "mo":
		return keepMonths(n), nil
	}
	return func(now time.Time) days.Date { return days.DateOf(now) - days.Date(n) }, nil
}

// keepMonths counts by the calendar. Where the earlier month lacks the day, it keeps more and never less.
func keepMonths(n int) Cut {
	return func(now time.Time) days.Date {
		then := now.AddDate(0, -n, 0)
		if then.Day() != now.Day() {
			then = then.AddDate(0, 0, -then.Day())
		}
		return max(days.DateOf(then), 1)
	}
}
