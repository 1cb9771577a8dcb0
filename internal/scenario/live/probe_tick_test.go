//go:build live

package live_test

import (
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/task"
	"histmig/internal/settings"
)

// displacedTicks puts the tick half a day ahead: near enough to be listed, and too far to come due.
func displacedTicks(s *scratch) finding {
	const ticksQuery = "SELECT STATE FROM TABLE(%s.INFORMATION_SCHEMA.TASK_HISTORY(ROOT_TASK_ID => '%s')) WHERE SCHEDULED_FROM = 'SCHEDULE'"
	chosen := s.settings()
	var err error
	chosen.Schedule, err = settings.ParseCron(fmt.Sprintf("0 %d * * *",
		time.Now().In(chosen.Timezone).Add(12*time.Hour).Hour()))
	s.must(err)
	live := s.define("PROBE_TICK", task.Wanted(chosen, "SELECT 1"))
	defer func() { _ = s.try("%s", task.SuspendSQL(live.Name)) }() // or else it goes with the schema
	var ticks []string
	comeTo := func(want ...string) bool {
		return s.await(time.Minute, func() bool {
			ticks = s.column(ticksQuery, s.schema.Database, live.ID)
			return slices.Equal(ticks, want)
		})
	}
	for _, by := range []string{"SUSPEND", "EXECUTE TASK"} {
		s.exec("%s", task.ResumeSQL(live.Name))
		if !comeTo("SCHEDULED") {
			return untold.because("a started task has the ticks %q, and not one to displace", ticks)
		}
		if by == "EXECUTE TASK" {
			if !s.execute(live).Succeeded() {
				return noRun()
			} else if !comeTo("SCHEDULED") && len(ticks) > 0 { // the next tick is listed again
				return refuted.because("after EXECUTE TASK, the ticks are %q", ticks)
			}
		}
		s.exec("%s", task.SuspendSQL(live.Name))
		if !comeTo() {
			return refuted.because("a minute after %s, a suspended task has the ticks %q", by, ticks)
		}
	}
	return confirmed.because("a listed tick left no row after SUSPEND, nor after EXECUTE TASK")
}
