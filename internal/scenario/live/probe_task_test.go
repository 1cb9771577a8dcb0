//go:build live

package live_test

import (
	"errors"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const runWait = 10 * time.Minute

// defineTask creates a copy's task, suspended.
func (s *scratch) defineTask(c archive.Copy) *task.Task {
	s.t.Helper()
	return s.define(c.Task(), task.Wanted(s.settings(), c.TaskBody()))
}

// define creates any task, suspended.
func (s *scratch) define(called sqltext.Ident, wanted task.Definition) (live *task.Task) {
	s.t.Helper()
	name := s.schema.Object(called)
	s.exec("%s", task.DefineSQL(name, wanted))
	s.with(func(session *snowflake.Session) (err error) {
		live, err = task.Find(s.ctx, session, name)
		if err != nil {
			return err
		}
		return task.ReadParameters(s.ctx, session, live)
	})
	return live
}

// execute runs a task as a deploy does, and returns the run however it ended. It returns nil if none was found in time.
func (s *scratch) execute(live *task.Task) (run *task.Run) {
	s.t.Helper()
	s.with(func(session *snowflake.Session) error {
		before, err := live.AwaitIdle(s.ctx, session, runWait, func() {})
		if err != nil {
			return err
		}
		if _, err := session.Exec(s.ctx, task.ExecuteSQL(live.Name)); err != nil {
			return err
		}
		run, err = live.AwaitExecuted(s.ctx, session, before, runWait)
		if errors.As(err, new(*task.RunError)) || errors.As(err, new(*task.StillRunningError)) {
			return nil
		}
		return err
	})
	return run
}

// await reports whether something came true within the wait.
func (s *scratch) await(wait time.Duration, holds func() bool) bool {
	s.t.Helper()
	held, err := task.Poll(s.ctx, wait, func() (bool, error) { return holds(), nil })
	s.must(err)
	return held
}

func noRun() finding { return untold.because("no finished run was found within %s", runWait) }

func failedRun(run *task.Run) finding {
	return refuted.because("the run ended as %s: %s (error %s)", run.State, run.ErrorMessage, run.ErrorCode)
}

func taskBody(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_BODY")
	live := s.defineTask(c)
	for _, round := range []struct {
		what string
		rows map[int]time.Time
		want string
	}{
		{"an old row, a repeated one, one of 1970 and one in the future",
			map[int]time.Time{1: s.ago(300), 2: s.ago(1), 8: time.Unix(0, 0), 9: s.ago(-30)}, "1 2"},
		{"a late row within the overlap, and one before it", map[int]time.Time{3: s.ago(10), 7: s.ago(100)}, "1 2 3"},
	} {
		s.addLogin(c, 2, s.ago(1))
		for id, at := range round.rows {
			s.addLogin(c, id, at)
		}
		switch run := s.execute(live); {
		case run == nil:
			return noRun()
		case !run.Succeeded():
			return failedRun(run)
		}
		if got := s.archivedLogins(c); got != round.want {
			return refuted.because("of %s, the archive has the ids [%s], want [%s]", round.what, got, round.want)
		}
	}
	return confirmed.because("two runs, over repeated, late, 1970 and future rows")
}

func taskReadsBack(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_SHOWN")
	live := s.defineTask(c)
	if changes := live.Definition.Changes(task.Wanted(s.settings(), c.TaskBody())); len(changes) > 0 {
		return refuted.because("SHOW gives %s as %q, and it was defined as %q", changes[0].Name, changes[0].Old,
			changes[0].New)
	}
	switch run := s.execute(live); {
	case run == nil:
		return noRun()
	case !run.Ran(c.TaskBody()):
		return refuted.because("the QUERY_TEXT of run %s is not the task's body", run.QueryID)
	}
	return confirmed.because("SHOW TASKS, SHOW PARAMETERS and the run's QUERY_TEXT")
}

// findingTheRun makes runs end in turn well and badly, so that one mistaken for the one before it shows.
func findingTheRun(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_RUN")
	live := s.defineTask(c)
	for i, want := range []string{"SUCCEEDED", "FAILED", "SUCCEEDED"} {
		if want == "FAILED" {
			s.exec("DROP TABLE IF EXISTS %s", c.Source)
		} else {
			s.stage("LOGIN_HISTORY", c.Name)
			s.addLogin(c, 1, s.ago(1))
		}
		switch run := s.execute(live); {
		case run == nil:
			return refuted.because("run %d was not found within %s", i+1, runWait)
		case run.State != want:
			return refuted.because("run %d was found as %s, want %s. %s", i+1, run.State, want, run.ErrorMessage)
		case run.Succeeded() && s.archivedLogins(c) != "1":
			return refuted.because("run %d was found to have succeeded, and its row is not there", i+1)
		case !run.Succeeded() && run.ErrorMessage == "":
			return refuted.because("run %d failed without a message", i+1)
		}
	}
	return confirmed.because("a success, a failure and a success, each told from the last")
}
