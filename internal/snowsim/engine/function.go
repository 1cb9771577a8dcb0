//go:build cgo

package engine

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

const (
	organizationName = "LOCAL"
	version          = "10.0.0"
)

func textConstant(text string) *translate.Constant {
	return &translate.Constant{Type: dialect.TypeOf(result.Text), Value: result.OptionalString(text)}
}

// function answers the functions that read or change the account. Each runs once a statement, not once a row.
func (x *execution) function(call *dialect.Call) (*translate.Constant, error) {
	st := x.session.current()
	if !x.mayUse(st.role, access.Warehouse(st.warehouse)) {
		st.warehouse = ""
	}
	if text, ok := map[string]string{
		"CURRENT_USER": st.user, "CURRENT_ROLE": st.role, "CURRENT_WAREHOUSE": st.warehouse,
		"CURRENT_DATABASE": x.database, "CURRENT_SCHEMA": x.schema,
		"CURRENT_ACCOUNT": x.access.Account, "CURRENT_ACCOUNT_NAME": x.access.Account,
		"CURRENT_ORGANIZATION_NAME": organizationName, "CURRENT_SESSION": strconv.FormatInt(x.session.id, 10),
		"CURRENT_VERSION": version,
	}[call.Name]; ok {
		return textConstant(text), translate.CheckArguments(call, 0, 0)
	}
	if f := notificationFunction(call.Name); f != nil {
		return x.withText(call, 1, 1, f)
	}
	switch call.Name {
	case "SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID":
		return x.withText(call, 0, 0, x.conditionQueryID)
	case "LAST_QUERY_ID":
		return x.withText(call, 0, 0, x.lastQueryID)
	case "SYSTEM$SNOWSIM_ADVANCE":
		return x.withText(call, 1, 1, x.advance)
	case "SYSTEM$WAIT":
		return x.withText(call, 1, 2, x.wait)
	case "SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS":
		return x.withText(call, 1, 1, x.cancelRuns)
	case "GET_DDL":
		return x.withText(call, 2, 2, x.getDDL)
	}
	return nil, nil
}

// withText calls a function of constant arguments, as text, that returns text.
func (x *execution) withText(call *dialect.Call, least, most int,
	f func(args []string) (string, error)) (*translate.Constant, error) {
	if err := translate.CheckArguments(call, least, most); err != nil || x.checking {
		return textConstant(""), err
	}
	values, err := x.evaluate(x.env(), call.Args...)
	if err != nil {
		return nil, err
	}
	var args []string
	for _, v := range values {
		if v.Value.Null {
			return textConstant(""), nil
		}
		args = append(args, v.Text())
	}
	text, err := f(args)
	return textConstant(text), err
}

func (x *execution) wait(args []string) (string, error) {
	unitName := strings.ToLower(append(args, "seconds")[1])
	unit, known := map[string]time.Duration{
		"days": 24 * time.Hour, "hours": time.Hour, "minutes": time.Minute, "seconds": time.Second,
		"milliseconds": time.Millisecond, "microseconds": time.Microsecond, "nanoseconds": time.Nanosecond,
	}[unitName]
	amount, err := strconv.ParseUint(args[0], 10, 31)
	if err != nil || !known {
		return "", params.InvalidValue("SYSTEM$WAIT", strings.Join(args, ", "))
	}
	const longest = 100 * 365 * 24 * time.Hour
	length := time.Duration(min(float64(amount)*float64(unit), float64(longest)))
	return fmt.Sprintf("waited %d %s", amount, unitName), x.clock.Sleep(x.ctx, length)
}

// advance is snowsim's own. It frees its statement from the timeout, which the clock may pass.
func (x *execution) advance(args []string) (string, error) {
	length, err := time.ParseDuration(args[0])
	switch {
	case !x.isAdmin(x.role) || x.session.kind != clientSession:
		return "", insufficient(access.Account())
	case err != nil || length < 0:
		return "", params.InvalidValue("SYSTEM$SNOWSIM_ADVANCE", args[0])
	}
	x.ctx = x.open
	err = x.Advance(x.ctx, length)
	return x.clock.Now().Format(time.RFC3339), err
}

func (x *execution) cancelRuns(args []string) (string, error) {
	name, err := dialect.ParseName(args[0], parseOptions(x.settings))
	if err != nil {
		return "", err
	}
	task, err := x.findTask(name, access.Operate)
	if err != nil {
		return "", err
	}
	if n := x.scheduler.Cancel(task.Name); n > 0 {
		return fmt.Sprintf("Marked %d task runs for cancellation. It may take a few minutes for cancellation to go through.", n), nil
	}
	return fmt.Sprintf("Task %s has no currently running executions.", task.Name.Task), nil
}
