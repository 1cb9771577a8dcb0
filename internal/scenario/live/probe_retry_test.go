//go:build live

package live_test

import "histmig/internal/account/task"

func retries(s *scratch) finding {
	failing := task.Wanted(s.settings(), "SELECT 1 / 0")
	failing.Properties = append(failing.Properties, task.Property{Name: "TASK_AUTO_RETRY_ATTEMPTS", Value: "1"})
	live := s.define("PROBE_RETRY", failing)
	run := s.execute(live)
	if run == nil {
		return noRun()
	}
	attempts := s.column("SELECT TO_VARCHAR(ATTEMPT_NUMBER) FROM TABLE(%s.INFORMATION_SCHEMA.TASK_HISTORY(ROOT_TASK_ID => '%s')) WHERE QUERY_ID = '%s'",
		s.schema.Database, live.ID, run.QueryID)
	if len(attempts) != 1 || attempts[0] != "2" {
		return refuted.because("the run that was reported is attempt %v of 2", attempts)
	}
	return confirmed.because("the second attempt was reported")
}

func eitherOrder(s *scratch) finding {
	if err := s.try("CREATE OR ALTER TASK %s %s AS SELECT 1", s.schema.Object("PROBE_ORDER"), task.Wanted(s.settings(), "").Settings()); err != nil {
		return refuted.because("%v", err)
	}
	return confirmed.because("CREATE OR ALTER TASK took the timeout after the session parameters")
}
