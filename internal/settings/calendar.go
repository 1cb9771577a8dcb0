package settings

import "math/bits"

// Calendar is the days on which a schedule runs, for whoever must work them out in another language.
type Calendar struct {
	Months, Days, Weekdays []int // Sunday is 0
	LastDay                bool  // in place of Days
	LastWeekday            bool  // Weekdays count only in the last 7 days of a month
	EitherDay              bool  // a day or a weekday is enough
	// LastMinute is the time of a day's last tick, from midnight.
	LastMinute int
}

// Calendar returns the days on which the schedule runs.
func (c Cron) Calendar() Calendar {
	return Calendar{
		Months:      c.months.list(),
		Days:        c.days.list(),
		Weekdays:    (c.weekdays | c.lastWeekdays).list(),
		LastDay:     c.lastDay,
		LastWeekday: c.lastWeekdays != 0,
		EitherDay:   !c.everyDay && !c.everyWeekday,
		LastMinute:  c.hours.last()*60 + c.minutes.last(),
	}
}

func (s cronSet) last() int { return bits.Len64(uint64(s)) - 1 }

func (s cronSet) list() (numbers []int) {
	for n := range s.last() + 1 {
		if s.has(n) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
