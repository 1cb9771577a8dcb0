//go:build cgo

package engine

import (
	"regexp"
	"slices"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

// The scheduler keeps an alert as a task whose name says so, with the alert's action as its body.

const suspendAlertAfter = "SUSPEND_ALERT_AFTER_NUM_FAILURES"

var alertSchedule = regexp.MustCompile(`(?i)^(USING CRON .*|\d+ (M|MINUTES?))$`)

func alertNamed(name dialect.Name) dialect.Object {
	return dialect.Object{Kind: dialect.AlertKind, Name: name}
}

// alertProperties translates an alert's properties to a task's. An empty value stands for UNSET.
func alertProperties(properties []dialect.Property) ([]tasks.Property, error) {
	converted := taskProperties(properties)
	for i, p := range converted {
		switch p.Name {
		case "WAREHOUSE", "COMMENT", "CONFIG":
		case "SCHEDULE":
			if !alertSchedule.MatchString(p.Value) {
				return nil, params.InvalidValue(p.Name, p.Value)
			}
		case suspendAlertAfter:
			converted[i].Name = params.SuspendTaskAfterNumFailures
		default:
			return nil, invalidProperty(p.Name, access.KindAlert)
		}
	}
	return converted, nil
}

// checkAlertOwner checks that an alert's owner may run it.
func (a *Account) checkAlertOwner(t tasks.Task) error {
	var missing string
	switch {
	case !a.holds(t.Owner, access.ExecuteAlert, access.Account()):
		missing = "EXECUTE ALERT privilege"
	case t.Warehouse == "" && !a.holds(t.Owner, access.ExecuteManagedAlert, access.Account()):
		missing = "EXECUTE MANAGED ALERT privilege"
	case t.Warehouse != "" && !a.mayUse(t.Owner, access.Warehouse(t.Warehouse)):
		missing = "USAGE privilege on the alert's warehouse"
	default:
		return nil
	}
	return result.Errorf(3001, "42501", "Cannot execute alert, %s must be granted to owner role", missing)
}

func (x *execution) createAlert(s *dialect.CreateAlert) (*result.Result, error) {
	properties, err := alertProperties(s.Properties)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(properties, func(p tasks.Property) bool { return p.Name == "SCHEDULE" }) {
		return nil, unsupported("an alert on new data")
	}
	return x.schedule(s.Creation,
		tasks.Spec{Properties: properties, Condition: s.Condition, Body: s.Action, Check: x.checkAlertOwner})
}

func (x *execution) alterAlert(s *dialect.AlterAlert) (*result.Result, error) {
	privilege := access.Ownership
	if s.Text == "" {
		privilege = access.Operate
	}
	return orDone(x.onTask(s.Target, privilege, func(target tasks.Target) (*result.Result, error) {
		switch s.Change {
		case "RESUME":
			target.Check = x.checkAlertOwner
			return x.scheduler.Resume(target)
		case "SUSPEND":
			return x.scheduler.Suspend(target)
		case "ACTION":
			return x.scheduler.ModifyBody(target, s.Text)
		}
		return x.scheduler.ModifyCondition(target, s.Text)
	}))
}

func (x *execution) setAlertProperties(s *dialect.Alter) (*result.Result, error) {
	properties, err := alertProperties(changedProperties(s))
	if err != nil {
		return nil, err
	}
	return orDone(x.onTask(s.Target, access.Ownership, func(target tasks.Target) (*result.Result, error) {
		target.Check = x.checkAlertOwner
		if s.Set != nil {
			return x.scheduler.Set(target, properties)
		}
		var names []string
		for _, p := range properties {
			names = append(names, p.Name)
		}
		return x.scheduler.Unset(target, names)
	}))
}

func (x *execution) executeAlert(s *dialect.ExecuteAlert) (*result.Result, error) {
	alert, err := x.findScheduled(alertNamed(s.Alert), access.Operate)
	if err == nil {
		err = x.require(access.Account(), access.ExecuteAlert)
	}
	if err != nil {
		return nil, err
	}
	return x.scheduler.Execute(x.ctx, tasks.Target{Name: alert.Name, Check: x.checkAlertOwner},
		tasks.Request{User: x.user})
}

func (x *execution) showAlerts(s *dialect.Show, in access.Object) *result.Result {
	type alert = tasks.Task
	all := listing[alert]{
		timestamp("created_on", func(a alert) time.Time { return a.CreatedOn }),
		text("name", func(a alert) string { return a.Name.Task }),
		text("database_name", func(a alert) string { return a.Name.Database }),
		text("schema_name", func(a alert) string { return a.Name.Schema }),
		text("owner", func(a alert) string { return a.Owner }),
		optional("comment", func(a alert) string { return a.Comment }),
		optional("warehouse", func(a alert) string { return a.Warehouse }),
		text("schedule", func(a alert) string { return a.Schedule }),
		text("state", func(a alert) string { return either(a.Started, "started", "suspended") }),
		text("condition", func(a alert) string { return a.Condition }),
		text("action", func(a alert) string { return a.Body }),
		constant[alert]("owner_role_type", "ROLE"),
		optional("runbook", func(alert) string { return "" }),
		optional("config", func(a alert) string { return a.Config }),
		text("was_auto_suspended", func(alert) string { return "false" }),
	}
	if s.Terse {
		all = slices.Concat(all[:2], listing[alert]{constant[alert]("kind", "")}, all[2:4], all[7:9])
	}
	return all.show(x.scheduled(s, in, access.KindAlert))
}
