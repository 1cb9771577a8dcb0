package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/lost"
	"histmig/internal/days"
)

// Month is a calendar month, counted from January of the year 0.
type Month int

// monthOf returns the month that t has in its own zone.
func monthOf(t time.Time) Month { return Month(t.Year()*12 + int(t.Month()) - 1) }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m/12, m%12+1) }

// MarshalText writes the month as 2026-03.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func (m Month) start(zone *time.Location) time.Time {
	return time.Date(int(m/12), time.Month(m%12+1), 1, 0, 0, 0, 0, zone)
}

func (m Month) format(layout string) string { return m.start(time.UTC).Format(layout) }

func (m Month) sql() string { return fmt.Sprintf("TO_DATE('%s-01', 'YYYY-MM-DD')", m) }

// ParseMonth reads 2026-03, or 2026-3.
func ParseMonth(text string) (Month, error) {
	t, err := time.Parse("2006-1", strings.TrimSpace(text))
	if err != nil || t.Year() < 2000 || t.Year() > 2099 {
		return 0, fmt.Errorf("%q is not a month from 2000 to 2099: write the year and the month, as 2026-03", text)
	}
	return monthOf(t), nil
}

// Range is the months to report. From and To are included, and each is 0 if it is left open.
type Range struct {
	From, To Month
	// Months is the length of a range with no From. With no To either it ends at the last complete month, and the
	// months since are shown as well.
	Months int
}

// calendar places one archive's months.
type calendar struct {
	first, last Month // the range
	named       bool  // the first month was asked for by name
	current     Month
	oldest      Month // the month of the archive's oldest row, or the current one
	forgotten   Month // the last month of which Snowflake had lost a part when the archive was made
	settled     Month // the last month that the task has copied whole; 0 if no run is known
	zone        *time.Location
	lost        lost.Times
}

func newCalendar(asked Range, zone *time.Location, now time.Time, s *Section) calendar {
	c := calendar{
		named:     asked.From != 0,
		zone:      zone,
		lost:      s.Lost,
		current:   monthOf(now.In(zone)),
		forgotten: monthOf(s.created.Add(-archive.Retention).In(zone)),
	}
	c.oldest = c.current
	if !s.Oldest.IsZero() {
		c.oldest = monthOf(s.Oldest.In(zone))
	}
	if !s.LastSuccess.IsZero() {
		c.settled = monthOf(s.LastSuccess.Add(-archive.Settling).In(zone)) - 1
	}
	countedFrom := cmp.Or(asked.To, c.settled, c.current-1)
	c.first = cmp.Or(asked.From, countedFrom-Month(asked.Months-1))
	c.last = cmp.Or(asked.To, max(c.current, c.first))
	return c
}

func (c calendar) complete(m Month) bool { return c.oldest < m && m <= c.settled && !c.hasLost(m) }

func (c calendar) hasLost(m Month) bool {
	return c.lost.Touches(days.Range{From: m.start(c.zone), To: (m + 1).start(c.zone)})
}

// stalled reports that a month of the range is still incomplete though the month after it has ended too.
func (c calendar) stalled() bool { return c.settled < min(c.last, c.current-2) }

// periods lays sums out over the range. Empty months from before the archive began are left out, unless named.
func (c calendar) periods(sums map[Month]Counts, none func() Counts) []Period {
	var periods []Period
	for m := c.first; m <= c.last; m++ {
		counts, found := sums[m]
		beforeArchive := !found && len(periods) == 0 && m < min(c.oldest, c.last)
		if beforeArchive && !c.named {
			continue
		}
		if !found {
			counts = none()
		}
		p := Period{Month: m, Complete: c.complete(m), Unchecked: c.complete(m) && m <= c.forgotten, Counts: counts}
		p.Lost = c.hasLost(m)
		before := sums[m-1].FailurePercent
		if before != nil && p.FailurePercent != nil {
			p.Change = new(*p.FailurePercent - *before)
		}
		periods = append(periods, p)
	}
	return periods
}
