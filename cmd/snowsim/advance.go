//go:build cgo

package main

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const longestAdvance = 36500 * 24 * time.Hour

var leadingDays = regexp.MustCompile(`^(?:(\d{1,5})d)?(\d.*)?$`)

// runAdvance moves the clock of the account that the variables name, and prints its new time.
func runAdvance(args []string) error {
	if slices.Contains(args, "-h") || slices.Contains(args, "--help") {
		return flag.ErrHelp
	}
	if len(args) != 1 {
		return usageError{errors.New("advance needs one length of time, such as 36h or 7d")}
	}
	length, ok := parseLength(args[0])
	if !ok {
		return usageError{fmt.Errorf("%q is not a length of time from 0s to 36500d: write 90m, 36h, 7d or 1d12h",
			args[0])}
	}
	return runSQL([]string{fmt.Sprintf("SELECT SYSTEM$SNOWSIM_ADVANCE('%s') AS NOW", length)})
}

// parseLength reads a Go duration, which may start with a number of days.
func parseLength(text string) (time.Duration, bool) {
	parts := leadingDays.FindStringSubmatch(text)
	if parts == nil || text == "" {
		return 0, false
	}
	days, _ := strconv.Atoi(parts[1]) // none is 0
	rest, err := time.ParseDuration("0s" + parts[2])
	whole := time.Duration(days) * 24 * time.Hour
	return whole + rest, err == nil && rest <= longestAdvance-whole
}
