package tasks

import (
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/params"
)

const (
	shortestInterval = 10 * time.Second
	longestInterval  = 11520 * time.Minute
	invalidSchedule  = "Invalid schedule was specified. Please refer to the docs on what constitutes a valid schedule."
)

// schedule is a cron expression, an interval, or neither.
type schedule struct {
	cron     *cron
	interval time.Duration
}

func parseSchedule(text string) (schedule, error) {
	words := strings.Fields(text)
	if len(words) == 8 && strings.EqualFold(words[0], "USING") && strings.EqualFold(words[1], "CRON") {
		return cronSchedule(words[2:7], words[7])
	}
	interval, valid := parseInterval(text)
	switch {
	case !valid:
		return schedule{}, refusal(invalidSchedule)
	case interval < shortestInterval:
		return schedule{}, refusal("Cannot set schedule less than 10 seconds.")
	case interval > longestInterval:
		return schedule{}, refusal("Cannot set schedule greater than 11,520 minutes.")
	}
	return schedule{interval: interval}, nil
}

func cronSchedule(fields []string, zoneName string) (schedule, error) {
	if strings.EqualFold(zoneName, "UTC") {
		zoneName = "UTC"
	}
	zone, known := params.Zone(zoneName)
	if !known {
		return schedule{}, refusal("Invalid schedule was specified. %q is not a recognized time zone. "+
			"Please specify time zones accepted by the TIMEZONE parameter.", zoneName)
	}
	c, valid := parseCron(fields, zone)
	if !valid || c.next(time.Unix(0, 0)).IsZero() {
		return schedule{}, refusal(invalidSchedule)
	}
	return schedule{cron: c}, nil
}

func parseInterval(text string) (time.Duration, bool) {
	count, unitName, _ := strings.Cut(text, " ")
	var unit time.Duration
	switch strings.ToUpper(unitName) {
	case "S", "SECOND", "SECONDS":
		unit = time.Second
	case "M", "MINUTE", "MINUTES":
		unit = time.Minute
	case "H", "HOUR", "HOURS":
		unit = time.Hour
	}
	n, err := strconv.ParseUint(count, 10, 32)
	n = min(n, uint64(longestInterval/time.Second)+1) // too long in any unit, yet no overflow
	return time.Duration(n) * unit, err == nil && unit != 0
}

// next returns the first tick after now, or zero if there is none. An interval counts from base: a tick, or the RESUME.
func (s schedule) next(base, now time.Time) time.Time {
	switch {
	case s.cron != nil:
		return s.cron.next(now)
	case s.interval != 0:
		return now.Add(s.interval - now.Sub(base)%s.interval).In(base.Location())
	default:
		return time.Time{}
	}
}
