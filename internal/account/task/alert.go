package task

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// longestSilence is a day on which the clocks go back, and time for a run to end.
const longestSilence = 27 * time.Hour

// Alert is what has the alert's name in the account.
type Alert struct {
	AlertDefinition
	// Foreign is set if histmig did not create it.
	Foreign bool
	Started bool
	Owner   sqltext.Ident
	AlertRuns
	// Unsendable is why the stored integration would deliver nothing, or nil.
	Unsendable error
}

// FindAlert returns the alert, without its runs. It is nil if the role sees none.
func FindAlert(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (found *Alert, err error) {
	show := fmt.Sprintf("SHOW ALERTS LIKE %s IN SCHEMA %s", AlertName.Literal(), schema)
	err = s.Show(ctx, show, func(r snowflake.Record) error {
		if sqltext.Ident(r.Text("name")) != AlertName {
			return nil
		}
		found = &Alert{
			AlertDefinition: AlertDefinition{
				Schedule:  r.Text("schedule"),
				Condition: r.Text("condition"),
				Action:    r.Text("action"),
			},
			Foreign: !strings.HasPrefix(r.Text("comment"), alertMark),
			Started: strings.EqualFold(r.Text("state"), "started"),
			Owner:   sqltext.Ident(r.Text("owner")),
		}
		if name := r.Text("warehouse"); name != "null" {
			found.Warehouse = sqltext.Ident(strings.Trim(name, `"`))
		}
		return nil
	})
	return found, err
}

// IsOwn reports whether there is an alert, and histmig created it.
func (a *Alert) IsOwn() bool { return a != nil && !a.Foreign }

// State returns "started", "suspended" or "missing".
func (a *Alert) State() string {
	switch {
	case !a.IsOwn():
		return "missing"
	case a.Started:
		return "started"
	}
	return "suspended"
}

// HiddenFrom reports whether a role that looked could not see the runs. Snowflake shows them only to the owner.
func (a *Alert) HiddenFrom(role sqltext.Ident) bool { return !a.listed && a.Owner != role }

// Fault says how the runs show that a started alert does not work. It is empty if they do not.
func (a *Alert) Fault(now time.Time) string {
	switch {
	case a.Last == nil:
		return "has no run on record"
	case a.Last.Failed():
		return fmt.Sprintf("is failing. Its last run ended as %s: %s", a.Last.State, a.Last.Error)
	case now.Sub(a.Last.Scheduled) > longestSilence:
		return "is overdue: it last ran " + terminal.Age(a.Last.Scheduled, now)
	}
	return ""
}

// AlertRun is one run of the alert.
type AlertRun struct {
	State     string    `json:"state"`
	Error     string    `json:"error_message,omitempty"`
	Scheduled time.Time `json:"scheduled_at"`
}

// Sent reports whether the run found something wrong, and sent its message. It may also have found that a task with
// no run in the past week has caught up, and sent none.
func (r *AlertRun) Sent() bool { return r.State == "TRIGGERED" }

// Unsent reports whether the run had a message, and could not send it.
func (r *AlertRun) Unsent() bool { return r != nil && r.State == "ACTION_FAILED" }

// Failed reports whether a run that has ended did not do its job.
func (r *AlertRun) Failed() bool { return !r.Sent() && r.State != "CONDITION_FALSE" }

func (r *AlertRun) unfinished() bool { return isUnfinished(r.State) }

func (r *AlertRun) scheduled() time.Time { return r.Scheduled }

// AlertRuns is what matters of the last 7 days' runs.
type AlertRuns struct {
	Last *AlertRun // the latest that ended, those that a suspension cancelled aside; may be nil

	lastManual *AlertRun
	listed     bool
}

const alertRunsQuery = `SELECT STATE, SQL_ERROR_MESSAGE, SCHEDULED_TIME, SCHEDULED_FROM
FROM TABLE(%s.INFORMATION_SCHEMA.ALERT_HISTORY(ALERT_NAME => %s, RESULT_LIMIT => 10000))
WHERE DATABASE_NAME = %s AND SCHEMA_NAME = %s
ORDER BY SCHEDULED_TIME DESC`

// ReadAlertRuns reads the alert's history.
func ReadAlertRuns(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (runs AlertRuns, err error) {
	query := fmt.Sprintf(alertRunsQuery, schema.Database, AlertName.Literal(), schema.Database.Literal(),
		schema.Name.Literal())
	err = s.Query(ctx, query, func(row snowflake.Row) error {
		var run AlertRun
		var message, from sql.NullString
		if err := row.Scan(&run.State, &message, &run.Scheduled, &from); err != nil {
			return err
		}
		run.Error = snowflake.OneLine(message.String)
		run.Scheduled = run.Scheduled.UTC()
		runs.listed = true
		if runs.Last == nil && !run.unfinished() && run.State != "CANCELLED" {
			runs.Last = &run
		}
		if runs.lastManual == nil && strings.HasPrefix(from.String, "EXECUTE") {
			runs.lastManual = &run
		}
		return nil
	})
	if err != nil {
		return runs, fmt.Errorf("cannot read the runs of alert %s: %w", AlertName, err)
	}
	return runs, nil
}

// ExecuteAlertSQL asks for one run now, and does not wait for it.
func ExecuteAlertSQL(schema sqltext.Schema) string {
	return "EXECUTE ALERT " + schema.Object(AlertName).String()
}

// AwaitAlertExecuted waits for the very run that EXECUTE ALERT made, the first since before, and fails unless it works.
func AwaitAlertExecuted(
	ctx context.Context, s snowflake.Reader, schema sqltext.Schema, before AlertRuns, wait time.Duration,
) (*AlertRun, error) {
	name := schema.Object(AlertName)
	run, err := awaitExecuted(ctx, wait, before.lastManual, func() (*AlertRun, error) {
		runs, err := ReadAlertRuns(ctx, s, schema)
		return runs.lastManual, err
	})
	switch {
	case err != nil:
		return nil, err
	case run == nil:
		return nil, fmt.Errorf("alert %s has not ended its run after %s\n--wait gives it longer",
			name, days.FormatDuration(wait))
	case run.Failed():
		return nil, fmt.Errorf("alert %s does not work: its run ended as %s: %s\n"+
			"Put the cause right, or go without it by --notify none", name, run.State, run.Error)
	}
	return run, nil
}
