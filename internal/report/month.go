package report

import (
	"fmt"
	"time"

	"histmig/internal/archive"
)

// Month is a calendar month, counted from January of the year 0.
type Month int

// monthOf returns the month that t has in its own zone.
func monthOf(t time.Time) Month { return Month(t.Year()*12 + int(t.Month()) - 1) }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m/12, m%12+1) }

// MarshalText writes the month as 2026-03.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func (m Month) format(layout string) string {
	return time.Date(int(m/12), time.Month(m%12+1), 1, 0, 0, 0, 0, time.UTC).Format(layout)
}

func (m Month) sql() string { return fmt.Sprintf("TO_DATE('%s-01', 'YYYY-MM-DD')", m) }

// calendar places one archive's months.
type calendar struct {
	first, current Month // the range
	oldest         Month // the month of the archive's oldest row, or the current one
	settled        Month // the last month that the task has copied whole; 0 if no run is known
}

// newCalendar ends a range of that many months at the last settled one, and then extends it to now.
// oldest and lastSuccess are zero if there is none.
func newCalendar(months int, zone *time.Location, now, oldest, lastSuccess time.Time) calendar {
	c := calendar{current: monthOf(now.In(zone))}
	c.oldest = c.current
	if !oldest.IsZero() {
		c.oldest = monthOf(oldest.In(zone))
	}
	last := c.current - 1
	if !lastSuccess.IsZero() {
		c.settled = monthOf(lastSuccess.Add(-archive.Settling).In(zone)) - 1
		last = c.settled
	}
	c.first = last - Month(months-1)
	return c
}

func (c calendar) complete(m Month) bool { return c.oldest < m && m <= c.settled }

// stalled reports that a month is still incomplete though the month after it has ended too.
func (c calendar) stalled() bool { return c.settled < c.current-2 }

// periods lays sums out over the range, leaving out the empty months from before the archive began.
func (c calendar) periods(sums map[Month]Counts, none func() Counts) []Period {
	var periods []Period
	for m := c.first; m <= c.current; m++ {
		counts, found := sums[m]
		if !found && m < c.oldest && len(periods) == 0 {
			continue
		} else if !found {
			counts = none()
		}
		p := Period{Month: m, Complete: c.complete(m), Counts: counts}
		if now, before := counts.FailurePercent, sums[m-1].FailurePercent; now != nil && before != nil {
			p.Change = new(*now - *before)
		}
		periods = append(periods, p)
	}
	return periods
}
