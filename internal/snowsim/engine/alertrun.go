//go:build cgo

package engine

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

// runAlert returns the run's state in ALERT_HISTORY. Its session has no current schema, since none is documented.
func (a *Account) runAlert(ctx context.Context, run tasks.Run, parameters params.Stack) (string, error) {
	alert := run.Task
	if err := a.checkAlertOwner(alert); err != nil {
		return "FAILED", err
	}
	s := a.newSession(taskSession, state{user: "SYSTEM", role: alert.Owner, warehouse: alert.Warehouse})
	s.inherited = parameters
	defer s.Close()
	met, err := s.run(ctx, run.QueryID, alert.Condition)
	if err != nil {
		return "CONDITION_FAILED", err
	}
	if len(met.Rows) == 0 {
		return "CONDITION_FALSE", nil
	}
	s.condition = &keptResult{run.QueryID, met}
	if _, err := s.run(ctx, run.QueryID, alert.Body); err != nil {
		return "ACTION_FAILED", err
	}
	return "TRIGGERED", nil
}

func (x *execution) conditionQueryID([]string) (string, error) {
	if x.session.condition == nil {
		return "", unsupported("GET_CONDITION_QUERY_UUID outside the action of an alert")
	}
	return x.session.condition.queryID, nil
}

// alertHistory shows an alert's runs to its owner alone: MONITOR and OPERATE are not enough.
func (x *execution) alertHistory(args []dialect.Argument) (translate.Relation, error) {
	given, err := x.arguments("ALERT_HISTORY", args, map[string]result.Type{
		"SCHEDULED_TIME_RANGE_START": result.TimestampLTZ, "SCHEDULED_TIME_RANGE_END": result.TimestampLTZ,
		"RESULT_LIMIT": result.Fixed, "ALERT_NAME": result.Text,
	})
	if err != nil {
		return translate.Relation{}, err
	}
	filter := tasks.Filter{
		Alerts: true, Start: given["SCHEDULED_TIME_RANGE_START"].Time, End: given["SCHEDULED_TIME_RANGE_END"].Time,
		TaskName: given["ALERT_NAME"].Text,
		Visible: func(t tasks.Task) bool {
			return x.isAdmin(x.role) ||
				x.access.Inherits(x.role, access.Role(t.Owner))
		},
	}
	if limit, ok := given["RESULT_LIMIT"]; ok {
		filter.Limit = new(limit.Fixed.Int64())
	}
	runs, err := x.scheduler.History(filter)
	return translate.Rows(alertRunListing().fill(runs)), err
}

func alertRunListing() listing[tasks.Run] {
	type run = tasks.Run
	return listing[run]{
		text("NAME", func(r run) string { return r.Task.Name.Task }),
		text("DATABASE_NAME", func(r run) string { return r.Task.Name.Database }),
		text("SCHEMA_NAME", func(r run) string { return r.Task.Name.Schema }),
		text("CONDITION", func(r run) string { return r.Task.Condition }),
		optional("CONDITION_QUERY_ID", func(r run) string { return r.QueryID }),
		text("ACTION", func(r run) string { return r.Task.Body }),
		text("STATE", func(r run) string { return cmp.Or(r.ReturnValue, string(r.State)) }),
		number("SQL_ERROR_CODE", func(r run) (int64, bool) {
			code, err := strconv.ParseInt(r.ErrorCode, 10, 64)
			return code, err == nil
		}),
		optional("SQL_ERROR_MESSAGE", func(r run) string { return r.ErrorMessage }),
		timestamp("SCHEDULED_TIME", func(r run) time.Time { return r.ScheduledTime }),
		{"COMPLETED_TIME", result.TimestampLTZ, func(r run) result.Value { return r.Value("COMPLETED_TIME") }},
		text("SCHEDULED_FROM",
			func(r run) string { return either(r.From == tasks.FromSchedule, "SCHEDULE", "EXECUTE ALERT") }),
	}
}
