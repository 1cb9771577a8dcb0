package tasks_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"histmig/internal/snowsim/tasks"
)

func TestTicksFireInTheBackground(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", "SCHEDULE=10 SECONDS")
		time.Sleep(25 * time.Second)
		f.expectRuns("SUCCEEDED SUCCEEDED SCHEDULED")
		f.clock.Advance(time.Hour)
		synctest.Wait()
		f.expectRuns("SUCCEEDED SUCCEEDED SUCCEEDED SCHEDULED")
	})
}

func TestAdvanceRunsAndReportsEveryTickOfTwoYears(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly)
		for i := range 4 {
			weekly := spec(tasks.Plain, "ok", "SCHEDULE=USING CRON 0 6 * * MON Asia/Tokyo")
			weekly.Name.Schema = fmt.Sprint(i)
			f.ok(f.Create(weekly))
			f.ok(f.Resume(tasks.Target{Name: weekly.Name}))
		}
		f.advance(104 * 7 * 24 * time.Hour)
		equal(f, f.bodies.Load(), 104*(7*24+4))
		equal(f, f.reported.Load(), f.bodies.Load())
	})
}

func TestExecuteIsAsynchronousAndLeavesATaskSuspended(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.ok(f.Create(spec(tasks.Plain, "ok")))
		f.execute()
		f.expectRuns("SCHEDULED")
		time.Sleep(time.Second)
		f.expectRuns("SUCCEEDED")
		run := f.history(tasks.Filter{})[0]
		equal(f, run.Value("SCHEDULED_FROM").Text, "EXECUTE TASK")
		equal(f, run.Value("ROOT_TASK_ID").Text, f.task().ID)
		equal(f, f.task().Started, false)
	})
}

func TestExecutesQueueBehindARunAndReplaceEachOther(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly)
		release := f.HoldRuns("load")
		f.advance(time.Hour)
		f.execute()
		f.execute()
		f.advance(time.Minute)
		f.expectRuns("EXECUTING SCHEDULED")
		equal(f, f.bodies.Load(), 0)
		release()
		f.advance(0)
		f.expectRuns("SUCCEEDED SUCCEEDED SCHEDULED")
	})
}

func TestAHeldRunSkipsTicksUntilItTimesOut(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly, "USER_TASK_TIMEOUT_MS=9000000")
		f.HoldRuns("LOAD")
		f.advance(4 * time.Hour)
		f.expectRuns("FAILED:000630 SKIPPED SKIPPED EXECUTING SCHEDULED")
		equal(f, f.Cancel(load().Name), 1)
		f.expectRuns("FAILED:000630 SKIPPED SKIPPED CANCELLED:000604 SCHEDULED")
		equal(f, f.bodies.Load(), 0)
	})
}

func TestASleepingBodyDoesNotHoldUpAdvance(t *testing.T) {
	for body, want := range map[string]string{"20m": "SUCCEEDED SCHEDULED", "40m": "FAILED:000630 SCHEDULED"} {
		scenario(t, func(f *fixture) {
			start := time.Now()
			f.start(body, hourly, "STATEMENT_TIMEOUT_IN_SECONDS=1800")
			f.advance(110 * time.Minute)
			f.expectRuns(want)
			equal(f, time.Since(start), 0)
		})
	}
}

func TestARunInFlightOutlivesItsTaskUnlessCancelled(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("30m", hourly)
		f.advance(time.Hour)
		f.ok(f.Create(spec(tasks.OrReplace, "50m")))
		f.execute()
		f.advance(0)
		f.ok(f.Drop(load()))
		f.advance(40 * time.Minute)
		f.expectRuns("SUCCEEDED EXECUTING")
		f.Cancel(load().Name)
		f.advance(2 * time.Hour)
		f.expectRuns("SUCCEEDED CANCELLED:000604")
	})
}

func TestAFalseConditionSkipsTheRunWithoutAQuery(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.ok(f.Create(spec(tasks.Plain, "ok")))
		f.ok(f.ModifyCondition(load(), "FALSE"))
		f.execute()
		f.advance(0)
		f.expectRuns("SKIPPED:0040003")
		equal(f, f.history(tasks.Filter{})[0].Value("QUERY_START_TIME").Null, true)
	})
}

func TestATaskSuspendsItselfOnceRetriedRunsKeepFailing(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("fail", hourly, "SUSPEND_TASK_AFTER_NUM_FAILURES=2", "TASK_AUTO_RETRY_ATTEMPTS=1")
		f.advance(5 * time.Hour)
		f.expectRuns("FAILED:002003 FAILED:002003 FAILED:002003 FAILED_AND_AUTO_SUSPENDED:002003")
		runs := f.history(tasks.Filter{})
		equal(f, runs[0].GroupID, runs[1].GroupID)
		equal(f, fmt.Sprintf("%d %s", runs[0].Attempt, runs[0].From), "2 AUTOMATIC RETRY")
		equal(f, f.task().LastSuspendedReason, "SUSPENDED_DUE_TO_ERRORS")

		f.ok(f.Resume(load()))
		f.advance(time.Hour)
		equal(f, f.task().Started, true)
	})
}

func TestAwaitAnswersWithTheEndOfTheRun(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.ok(f.Create(spec(tasks.Plain, "fail")))
		equal(f, code(f.Execute(f.Context(), load(), tasks.Request{Await: true})), 91770)
		equal(f, code(f.Execute(f.Context(), load(), tasks.Request{Await: true, RetryLast: true})), 91770)
		equal(f, f.history(tasks.Filter{})[0].Attempt, 2)
		f.ok(f.ModifyBody(load(), "5s"))
		equal(f, code(f.Execute(f.Context(), load(), tasks.Request{RetryLast: true})), 91000)
		equal(f, f.ok(f.Execute(f.Context(), load(), tasks.Request{Await: true})), "Task graph 'DB.S.LOAD' completed.")
		f.expectRuns("FAILED:002003 FAILED:002003 SUCCEEDED")
	})
}

func TestHistoryKeepsAWeekOfEverySchemaNewestFirst(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly)
		for schema, schedule := range map[string]string{"DAILY": "24 HOURS", "YEARLY": "USING CRON 0 0 1 1 * UTC"} {
			namesake := spec(tasks.Plain, "fail", "SCHEDULE="+schedule, "SUSPEND_TASK_AFTER_NUM_FAILURES=0")
			namesake.Name.Schema = schema
			f.ok(f.Create(namesake))
			f.ok(f.Resume(target(schema)))
		}
		f.advance(20*24*time.Hour + time.Minute)
		now, all := f.clock.Now(), new(int64(10000))
		for i, c := range []struct {
			filter tasks.Filter
			want   int
		}{
			{tasks.Filter{}, 100},
			{tasks.Filter{Limit: all, TaskName: "load"}, 168 + 1 + 7 + 1},
			{tasks.Filter{Limit: all, RootTaskID: f.task().ID, End: now}, 168},
			{tasks.Filter{DatabaseName: "db", SchemaName: "daily"}, 8},
			{tasks.Filter{ErrorOnly: true, Start: now.Add(-48 * time.Hour)}, 2},
			{tasks.Filter{Visible: func(t tasks.Task) bool { return t.Name.Schema == "YEARLY" }}, 0},
		} {
			if got := len(f.history(c.filter)); got != c.want {
				f.Errorf("filter %d: got %d rows, want %d", i, got, c.want)
			}
		}
		equal(f, f.history(tasks.Filter{Limit: new(int64(1))})[0].Task.Name.Schema, "DAILY")
		for _, filter := range []tasks.Filter{{Start: now.Add(-7 * 24 * time.Hour)}, {Limit: new(int64(0))},
			{SchemaName: "S"}} {
			if _, err := f.History(filter); err == nil {
				f.Errorf("%+v was accepted", filter)
			}
		}
	})
}
