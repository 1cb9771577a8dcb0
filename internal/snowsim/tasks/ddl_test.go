package tasks_test

import (
	"testing"
	"time"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

func TestARefusedReplacementLeavesTheOldTask(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly)
		before := f.task().ID
		for _, c := range []struct {
			code  int
			pairs []string
		}{
			{1420, []string{"SEARCH_PATH=x"}},
			{1008, []string{"TIMEZONE=utc"}},
			{1008, []string{"AUTOCOMMIT=FALSE"}},
			{1008, []string{"OVERLAP_POLICY=SOMETIMES"}},
			{1008, []string{"CONFIG={"}},
			{2, []string{"FINALIZE=ROOT"}},
			{91000, []string{"COMMENT=a", "comment=b"}},
			{91000, []string{"WAREHOUSE=W", "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE=XSMALL"}},
			{91857, []string{"WAREHOUSE=W", "TARGET_COMPLETION_INTERVAL=5 MINUTES"}},
		} {
			equal(f, code(f.Create(spec(tasks.OrReplace, "new", c.pairs...))), c.code)
		}
		child, checked := spec(tasks.OrReplace, "new"), spec(tasks.OrReplace, "new")
		child.After = []string{"ROOT"}
		checked.Check = func(tasks.Task) error { return result.Errorf(91083, "42601", "no warehouse") }
		equal(f, code(f.Create(child)), 2)
		equal(f, code(f.Create(checked)), 91083)
		equal(f, code(f.Create(spec(tasks.Plain, "new"))), 2002)
		equal(f, f.ok(f.Create(spec(tasks.IfNotExists, "new"))), "LOAD already exists, statement succeeded.")
		equal(f, f.task().ID+f.task().Body, before+"ok")

		equal(f, f.ok(f.Create(spec(tasks.OrReplace, "new"))), "Task LOAD successfully created.")
		equal(f, f.task().ID == before || f.task().Started, false)
	})
}

func TestOrAlterKeepsTheIDAndResetsWhatIsOmitted(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly, "WAREHOUSE=wh", "USER_TASK_TIMEOUT_MS=1000")
		before := f.task()
		equal(f, before.Warehouse, "WH")
		equal(f, code(f.Create(spec(tasks.OrAlter, "new", hourly))), 91421)
		f.ok(f.Suspend(load()))
		f.ok(f.Create(spec(tasks.OrAlter, "new", hourly)))
		f.ok(f.Resume(load()))
		after := f.task()
		equal(f, after.ID, before.ID)
		equal(f, after.Version, 2)
		equal(f, after.Warehouse, "")
		equal(f, params.Stack{after.Parameters}.TaskTimeout(), time.Hour)
	})
}

func TestAlterNeedsASuspendedTaskAndIsAllOrNothing(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.start("ok", hourly)
		equal(f, code(f.Set(load(), properties("COMMENT=c"))), 91421)
		equal(f, code(f.Unset(load(), []string{"COMMENT"})), 91421)
		equal(f, code(f.ModifyBody(load(), "new")), 91421)
		f.ok(f.Suspend(load()))
		equal(f, code(f.Set(load(), properties("COMMENT=c", "NO_SUCH=1"))), 1420)
		equal(f, code(f.Unset(load(), []string{"SCHEDULE", "NO_SUCH"})), 1420)
		equal(f, f.task().Comment == "" && f.task().Schedule != "", true)

		unprivileged := load()
		unprivileged.Check = func(tasks.Task) error { return result.Errorf(91089, "23001", "not granted") }
		equal(f, code(f.Resume(unprivileged)), 91089)
		equal(f, code(f.Execute(f.Context(), unprivileged, tasks.Request{})), 91089)
		f.ok(f.Unset(load(), []string{"schedule"}))
		equal(f, code(f.Resume(load())), 91453)
		f.expectRuns("")
	})
}

func TestAMissingTaskIsAnErrorUnlessIfExists(t *testing.T) {
	scenario(t, func(f *fixture) {
		equal(f, code(f.Suspend(load())), 2003)
		equal(f, code(f.Drop(load())), 2003)
		lenient := tasks.Target{Name: load().Name, IfExists: true}
		equal(f, f.ok(f.Suspend(lenient)), "Statement executed successfully.")
		equal(f, f.ok(f.Drop(lenient)), "Drop statement executed successfully (LOAD already dropped).")
	})
}

func TestShowSpellsAMissingIntegrationAsTheWordNull(t *testing.T) {
	scenario(t, func(f *fixture) {
		shown := func(column string) string {
			answer := tasks.Show(f.List())
			equal(f, len(answer.Columns), 27)
			for i, c := range answer.Columns {
				if c.Name == column {
					return answer.Rows[0][i].Text
				}
			}
			return "no such column"
		}
		f.start("ok", "SCHEDULE=5 m", "ERROR_INTEGRATION=my_int")
		equal(f, shown("state")+"|"+shown("schedule")+"|"+shown("error_integration"), "started|5 m|my_int")
		f.ok(f.SetOwner(load(), "HEIR"))
		f.ok(f.Unset(load(), []string{"ERROR_INTEGRATION"}))
		equal(f, shown("state")+"|"+shown("last_suspended_reason")+"|"+shown("error_integration"),
			"suspended|GRANT_OWNERSHIP|null")
	})
}
