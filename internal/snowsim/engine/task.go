//go:build cgo

package engine

import (
	"context"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

func taskObject(n tasks.Name) access.Object {
	o := access.Task(n.Database, n.Schema, n.Task)
	if n.Alert {
		o.Kind = access.KindAlert
	}
	return o
}

func taskName(o access.Object) tasks.Name {
	return tasks.Name{Database: o.Database, Schema: o.Schema, Task: o.Name, Alert: o.Kind == access.KindAlert}
}

func taskNamed(name dialect.Name) dialect.Object {
	return dialect.Object{Kind: dialect.TaskKind, Name: name}
}

// seesTask also serves for a task that is gone, whose runs its owner still sees.
func (x *execution) seesTask(t tasks.Task) bool {
	return x.sees(x.role, taskObject(t.Name)) || t.Owner != "" && x.access.Inherits(x.role, access.Role(t.Owner))
}

func (x *execution) findTask(name dialect.Name, privileges ...access.Privilege) (tasks.Task, error) {
	return x.findScheduled(taskNamed(name), privileges...)
}

// findScheduled finds a task or an alert.
func (x *execution) findScheduled(named dialect.Object, privileges ...access.Privilege) (tasks.Task, error) {
	o, err := x.locate(named)
	if err != nil {
		return tasks.Task{}, err
	}
	task, exists := x.scheduler.Get(taskName(o))
	if !exists || !x.seesTask(task) {
		return task, notFound(o)
	}
	return task, x.require(o, privileges...)
}

// onTask acts on a task or an alert that the role has a privilege on. It returns nil and no error when IF EXISTS
// applies.
func (x *execution) onTask(t dialect.Target, p access.Privilege,
	act func(tasks.Target) (*result.Result, error)) (*result.Result, error) {
	task, err := x.findScheduled(t.Object, p)
	if err == nil {
		return act(tasks.Target{Name: task.Name, IfExists: t.IfExists})
	}
	if o, _ := x.qualify(t.Object); t.IfExists && isMissing(err, o) {
		return nil, nil
	}
	return nil, err
}

func orDone(answer *result.Result, err error) (*result.Result, error) {
	if answer == nil {
		return done(err)
	}
	return answer, err
}

func taskProperties(properties []dialect.Property) []tasks.Property {
	var converted []tasks.Property
	for _, p := range properties {
		converted = append(converted,
			tasks.Property{Name: p.Name, Value: p.Value, Literal: p.Kind == dialect.StringProperty})
	}
	return converted
}

func (x *execution) createTask(s *dialect.CreateTask) (*result.Result, error) {
	spec := tasks.Spec{Properties: taskProperties(s.Properties), Condition: s.Condition, Body: s.Body,
		Check: x.checkDefinition}
	for _, name := range s.After {
		spec.After = append(spec.After, name.String())
	}
	return x.schedule(s.Creation, spec)
}

// schedule creates a task or an alert.
func (x *execution) schedule(s dialect.Creation, spec tasks.Spec) (*result.Result, error) {
	o, err := x.locateNew(s.Object, s.Lifetime)
	if err != nil {
		return nil, err
	}
	spec.Name, spec.Owner, spec.User = taskName(o), x.role, x.user
	spec.DatabaseID, spec.SchemaID = x.catalog.get(access.Database(o.Database)).id,
		x.catalog.get(access.Schema(o.Database, o.Schema)).id
	switch {
	case s.OrReplace:
		spec.Mode = tasks.OrReplace
	case s.OrAlter:
		spec.Mode = tasks.OrAlter
	case s.IfNotExists:
		spec.Mode = tasks.IfNotExists
	}
	old, existed := x.scheduler.Get(spec.Name)
	switch {
	case existed && !x.seesTask(old):
		return nil, existsUnseen(o)
	case existed && (s.OrReplace || s.OrAlter) && !x.holds(x.role, access.Ownership, o):
		return nil, insufficient(o)
	}
	answer, err := x.scheduler.Create(spec)
	if err == nil && (!existed || s.OrReplace) {
		x.access.Created(o, x.role)
	}
	return answer, err
}

// checkDefinition checks that the role may give a task its warehouse and its integrations.
func (x *execution) checkDefinition(t tasks.Task) error {
	switch {
	case t.Warehouse == "" && !x.holds(x.role, access.ExecuteManagedTask, access.Account()):
		return result.Errorf(91089, "23001",
			"WAREHOUSE not specified and missing serverless task privilege to create task %s. "+
				"To create it as a user-managed task, specify a WAREHOUSE. To create it as a serverless task, execute the CREATE TASK "+
				"command with a role that has been granted the 'EXECUTE MANAGED TASK' account-level privilege.",
			t.Name.Task)
	case t.Warehouse != "" &&
		(x.catalog.get(access.Warehouse(t.Warehouse)) == nil || !x.sees(x.role, access.Warehouse(t.Warehouse))):
		return noSuchWarehouse(t)
	}
	for _, name := range []string{t.ErrorIntegration, t.SuccessIntegration} {
		switch o := access.Integration(name); {
		case name == "":
		case !x.mayUse(x.role, o):
			return notFound(o)
		case x.catalog.get(o).subtype != "QUEUE":
			return result.Errorf(91085, "22023",
				"Integration '%s' is not a valid notification integration for UserTasks.", name)
		}
	}
	return nil
}

func noSuchWarehouse(t tasks.Task) error {
	return result.Errorf(91083, "42601", "Nonexistent warehouse %s was specified.", t.Warehouse)
}

// checkOwner checks that a task's owner may run it.
func (a *Account) checkOwner(t tasks.Task) error {
	var missing string
	switch warehouse := access.Warehouse(t.Warehouse); {
	case !a.holds(t.Owner, access.ExecuteTask, access.Account()):
		missing = "EXECUTE TASK privilege"
	case t.Warehouse == "" && !a.holds(t.Owner, access.ExecuteManagedTask, access.Account()):
		missing = "EXECUTE MANAGED TASK privilege"
	case t.Warehouse != "" && a.catalog.get(warehouse) == nil:
		return noSuchWarehouse(t)
	case t.Warehouse != "" && !a.mayUse(t.Owner, warehouse):
		missing = "USAGE privilege on the task's warehouse"
	default:
		return nil
	}
	return result.Errorf(91089, "23001", "Cannot execute task, %s must be granted to owner role", missing)
}

func (x *execution) alterTask(s *dialect.AlterTask) (*result.Result, error) {
	privilege := access.Ownership
	if s.Action == "RESUME" || s.Action == "SUSPEND" {
		privilege = access.Operate
	}
	return orDone(x.onTask(s.Target, privilege, func(target tasks.Target) (*result.Result, error) {
		switch s.Action {
		case "RESUME":
			target.Check = x.checkOwner
			return x.scheduler.Resume(target)
		case "SUSPEND":
			return x.scheduler.Suspend(target)
		case "AS":
			return x.scheduler.ModifyBody(target, s.Text)
		}
		return x.scheduler.ModifyCondition(target, s.Text)
	}))
}

func (x *execution) setTaskProperties(s *dialect.Alter) (*result.Result, error) {
	return orDone(x.onTask(s.Target, access.Ownership, func(target tasks.Target) (*result.Result, error) {
		target.Check = x.checkDefinition
		if s.Set == nil {
			return x.scheduler.Unset(target, s.Unset)
		}
		return x.scheduler.Set(target, taskProperties(s.Set))
	}))
}

func (x *execution) dropTask(t dialect.Target) (*result.Result, error) {
	answer, err := x.onTask(t, access.Ownership, func(target tasks.Target) (*result.Result, error) {
		defer x.access.Forget(taskObject(target.Name))
		return x.scheduler.Drop(target)
	})
	if answer == nil && err == nil {
		return alreadyDropped(t.Name), nil
	}
	return answer, err
}

func (x *execution) executeTask(s *dialect.ExecuteTask) (*result.Result, error) {
	task, err := x.findTask(s.Task, access.Operate)
	if err != nil {
		return nil, err
	}
	return x.scheduler.Execute(x.ctx, tasks.Target{Name: task.Name, Check: x.checkOwner},
		tasks.Request{User: x.user, Config: s.Config, RetryLast: s.RetryLast, Await: s.Await})
}

// runTask runs a task's body in a session of its own.
func (a *Account) runTask(ctx context.Context, run tasks.Run, parameters params.Stack) (returnValue string, err error) {
	t := run.Task
	if t.Name.Alert {
		return a.runAlert(ctx, run, parameters)
	}
	if err := a.checkOwner(t); err != nil {
		return "", err
	}
	s := a.newSession(taskSession, state{
		user: "SYSTEM", role: t.Owner, warehouse: t.Warehouse, database: t.Name.Database, schema: t.Name.Schema,
	})
	s.inherited = parameters
	defer s.Close()
	if t.Condition != "" {
		met, err := s.run(ctx, run.QueryID, "SELECT 1 WHERE "+t.Condition)
		if err != nil {
			return "", err
		}
		if len(met.Rows) == 0 {
			return "", tasks.ErrConditionFalse
		}
	}
	_, err = s.run(ctx, run.QueryID, t.Body)
	return "", err
}
