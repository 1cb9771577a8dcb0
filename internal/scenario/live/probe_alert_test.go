//go:build live

package live_test

import (
	"os"
	"regexp"
	"strings"

	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const notifyVariable = "HISTMIG_LIVE_NOTIFY"

var handler = regexp.MustCompile(`(?s)EXCEPTION\s+WHEN.*?END;`)

// defineAlert creates a suspended alert over one archive, whose task is due every day.
func (s *scratch) defineAlert(name, integration sqltext.Ident) (*task.AlertDefinition, error) {
	s.clearSpans(name)
	chosen := s.settings()
	chosen.Notify = integration
	chosen.Schedule, _ = settings.ParseCron("0 6 * * *")
	wanted := task.WantedAlert(s.schema, []migration.Archive{{Name: name}}, chosen)
	return wanted, s.try("%s", task.DefineAlertSQL(s.schema, *wanted))
}

func (s *scratch) executeAlert() (run *task.AlertRun, failure error) {
	s.with(func(session *snowflake.Session) error {
		before, err := task.ReadAlertRuns(s.ctx, session, s.schema)
		if err != nil {
			return err
		}
		if _, err := session.Exec(s.ctx, task.ExecuteAlertSQL(s.schema)); err != nil {
			return err
		}
		run, failure = task.AwaitAlertExecuted(s.ctx, session, s.schema, before, runWait)
		return nil
	})
	return run, failure
}

func cannotDefineAlert(err error) finding {
	if snowflake.IsHidden(err) || strings.Contains(err.Error(), "privilege") {
		return untold.because("the role needs EXECUTE ALERT and EXECUTE MANAGED ALERT: %v", err)
	}
	return refuted.because("%v", err)
}

// alertRuns names an integration that does not exist, so that the action gets to its last step and sends nothing.
func alertRuns(s *scratch) finding {
	const absent = "HISTMIG_NO_SUCH_INTEGRATION"
	wanted, err := s.defineAlert("PROBE_ALERT", absent)
	if err != nil {
		return cannotDefineAlert(err)
	}
	var live *task.Alert
	s.with(func(session *snowflake.Session) (err error) {
		live, err = task.FindAlert(s.ctx, session, s.schema)
		return err
	})
	if !live.IsOwn() || len(live.Differences(*wanted)) > 0 {
		return refuted.because("SHOW ALERTS gives %+v", live)
	}
	unguarded := *wanted // the handler would hide an error of the statements that it guards
	unguarded.Action = handler.ReplaceAllString(wanted.Action, "END;")
	for _, definition := range []task.AlertDefinition{unguarded, *wanted} {
		s.exec("%s", task.DefineAlertSQL(s.schema, definition))
		_, err := s.executeAlert()
		if err == nil || !strings.Contains(err.Error(), "ACTION_FAILED") || !strings.Contains(err.Error(), absent) {
			return refuted.because("the action did not fail for its integration alone: %v", err)
		}
		s.exec("DROP TABLE IF EXISTS %s", s.schema.Object(ledger.SpansTable)) // so the second run needs its handler
	}
	s.clearSpans("PROBE_ALERT")
	copier := s.define("BACKUP_PROBE_ALERT", task.Wanted(s.settings(), "SELECT 1"))
	if !s.execute(copier).Succeeded() {
		return noRun()
	}
	if _, err := s.executeAlert(); err != nil {
		return refuted.because("after a run of the task: %v", err)
	}
	return confirmed.because("it tried to tell of a missing task, and was silent once the task had run")
}

func alertSends(s *scratch) finding {
	integration, err := sqltext.ParseIdent(os.Getenv(notifyVariable))
	if err != nil {
		return untold.because("%s names no integration", notifyVariable)
	}
	if err := task.CheckIntegration(s.ctx, s.session(), integration, s.identity.Role); err != nil {
		return refuted.because("%v", err)
	}
	if _, err := s.defineAlert("THIS_IS_A_TEST", integration); err != nil {
		return cannotDefineAlert(err)
	}
	if run, err := s.executeAlert(); err != nil || !run.Sent() {
		return refuted.because("no message was sent: %v", err)
	}
	return confirmed.because("%s took a message about THIS_IS_A_TEST: see that it arrives", integration)
}

// unsetRecipients looks at the email integrations that the role can see, and sends nothing.
func unsetRecipients(s *scratch) finding {
	found := untold.because("the role sees no email integration without DEFAULT_RECIPIENTS")
	session := s.session()
	for _, row := range s.show("SHOW INTEGRATIONS", "type", "name") {
		shown, isEmail := strings.CutPrefix(row, "EMAIL|")
		if !isEmail {
			continue
		}
		name, listed, set := sqltext.Ident(shown), false, false
		err := session.Show(s.ctx, "DESCRIBE NOTIFICATION INTEGRATION "+name.String(), func(r snowflake.Record) error {
			if r.Text("property") == "DEFAULT_RECIPIENTS" {
				listed, set = true, strings.Contains(r.Text("property_value"), "@")
			}
			return nil
		})
		if snowflake.IsHidden(err) {
			continue
		}
		s.must(err)
		if !listed {
			return refuted.because("DESCRIBE of %s has no such row", name)
		} else if !set {
			found = confirmed.because("DESCRIBE of %s has the row, with no address", name)
		}
	}
	return found
}
