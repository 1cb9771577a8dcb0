package archive

import (
	"fmt"
	"time"

	"histmig/internal/days"
	"histmig/internal/settings"
)

// lookAges are the ages, in days, at which a day is read again. A row that is up to 200 days late waits for the next
// of them, 67 days at most, and then for that look's turn, which comes every three weeks.
var lookAges = []int{67, 134, 201}

// pace is how a task on some schedule catches up, and looks for late rows.
type pace struct {
	GapHours int // the longest time between two runs, and at least a day
	// MissedAfterHours is the time with no new span after which a run must have failed.
	MissedAfterHours int
	// LongestSpanHours stops the spans from growing in an empty stretch until the first with rows is too large.
	LongestSpanHours int

	LookAges    string // as rows of VALUES
	LooksPerRun int
	// A look is due LookAfterDays after its last, and goes in short spans after LookBehindDays.
	LookAfterDays, LookBehindDays int
	// OldestLookDays keeps a look off the days that the view is about to forget, whose seals it could not account for.
	OldestLookDays int
}

func paceOf(schedule settings.Cron) pace {
	const turnDays = 21
	gap := schedule.LongestGap()
	gapDays := int(gap / days.Day)
	return pace{
		GapHours:         int(gap / time.Hour),
		MissedAfterHours: int(gap * 3 / 2 / time.Hour),
		LongestSpanHours: int(max(gap, 14*days.Day) / time.Hour),
		LookAges:         join(lookAges, ", ", func(age int) string { return fmt.Sprintf("(%d)", age) }),
		LooksPerRun:      min(len(lookAges), (len(lookAges)*gapDays+turnDays-1)/turnDays),
		LookAfterDays:    13,
		LookBehindDays:   turnDays + 2*gapDays,
		OldestLookDays:   330,
	}
}
