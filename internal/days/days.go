// Package days holds ranges of time, and durations as people write them.
package days

import "time"

// Day is 24 hours.
const Day = 24 * time.Hour

// Earliest is where a range starts when nothing bounds it. Unfinished queries are dated before it.
func Earliest() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

// Range is the time from From up to, but not including, To.
type Range struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}
