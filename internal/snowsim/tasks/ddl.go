package tasks

import (
	"strings"

	"github.com/google/uuid"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// Check looks at a task as a statement would leave it. Its error refuses the statement. It may be nil.
//
// For Create, Set and Unset, check that the warehouse and integrations exist and may be used. For Resume and Execute,
// check the owner's privileges.
type Check func(Task) error

// Mode says what Create does when the task exists.
type Mode int

// The forms of CREATE TASK.
const (
	Plain Mode = iota
	IfNotExists
	OrReplace
	OrAlter
)

// Spec is a CREATE TASK statement.
type Spec struct {
	Mode                 Mode
	Name                 Name
	DatabaseID, SchemaID int64
	Owner, User          string // the session's role and user
	Properties           []Property
	After                []string // refused
	Condition, Body      string
	Check                Check
}

// Target is the task that a statement acts on.
type Target struct {
	Name     Name
	IfExists bool
	Check    Check
}

const executed = "Statement executed successfully."

// Create makes, replaces or redefines a task. A refused statement changes nothing.
func (s *Scheduler) Create(spec Spec) (*result.Result, error) {
	wanted, err := spec.task()
	if err != nil {
		return nil, err
	}
	old, exists := s.Get(spec.Name)
	if exists && spec.Mode == OrAlter {
		wanted.Owner = old.Owner
	}
	if spec.Check != nil && (!exists || spec.Mode != IfNotExists) {
		if err := spec.Check(wanted); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.unlockChanged()
	switch e := s.find(spec.Name); {
	case e == nil:
	case spec.Mode == OrReplace:
		s.remove(e)
	case spec.Mode == IfNotExists:
		return status(spec.Name.Task + " already exists, statement succeeded."), nil
	case spec.Mode == Plain:
		return nil, result.Errorf(2002, "42710", "SQL compilation error:\nObject '%s' already exists.", spec.Name.Task)
	case e.Started:
		return nil, NotSuspended(spec.Name)
	default:
		e.Definition, e.committed = wanted.Definition, false
		return status(executed), nil
	}
	wanted.CreatedOn = s.now()
	s.tasks = append(s.tasks, &entry{Task: wanted})
	return status(spec.Name.kind() + " " + spec.Name.Task + " successfully created."), nil
}

func (spec Spec) task() (Task, error) {
	if len(spec.After) > 0 {
		return Task{}, graphsUnsupported()
	}
	for _, p := range spec.Properties {
		if spec.Mode == OrAlter && outsideOrAlter(p.Name) {
			return Task{}, invalidProperty(p.Name)
		}
	}
	t := Task{
		Definition: Definition{Parameters: params.NewLayer(params.Task), Condition: spec.Condition, Body: spec.Body},
		Name:       spec.Name, ID: uuid.NewString(), DatabaseID: spec.DatabaseID, SchemaID: spec.SchemaID,
		Owner: spec.Owner, CreatedBy: spec.User,
	}
	err := t.set(spec.Properties)
	return t, err
}

// outsideOrAlter reports whether the documented grammar of CREATE OR ALTER TASK leaves a property out.
func outsideOrAlter(name string) bool {
	switch strings.ToUpper(name) {
	case "LOG_LEVEL", "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", "TARGET_COMPLETION_INTERVAL",
		"SERVERLESS_TASK_MIN_STATEMENT_SIZE", "SERVERLESS_TASK_MAX_STATEMENT_SIZE":
		return true
	default:
		return false
	}
}

// Set is ALTER TASK SET. Like every change of a definition, it needs the task suspended.
func (s *Scheduler) Set(target Target, properties []Property) (*result.Result, error) {
	return s.redefine(target, func(d *Definition) error { return d.set(properties) })
}

// Unset is ALTER TASK UNSET.
func (s *Scheduler) Unset(target Target, names []string) (*result.Result, error) {
	return s.redefine(target, func(d *Definition) error { return d.unset(names) })
}

// ModifyBody is ALTER TASK MODIFY AS.
func (s *Scheduler) ModifyBody(target Target, body string) (*result.Result, error) {
	return s.redefine(target, func(d *Definition) error { d.Body = body; return nil })
}

// ModifyCondition is ALTER TASK MODIFY WHEN; and REMOVE WHEN, with an empty condition.
func (s *Scheduler) ModifyCondition(target Target, condition string) (*result.Result, error) {
	return s.redefine(target, func(d *Definition) error { d.Condition = condition; return nil })
}

func (s *Scheduler) redefine(target Target, change func(*Definition) error) (*result.Result, error) {
	return s.alter(target, func(e *entry) error {
		if e.Started {
			return NotSuspended(e.Name)
		}
		e.committed = false
		return change(&e.Definition)
	})
}

// Resume starts a task's schedule. An interval counts from now, even if the task was started already.
func (s *Scheduler) Resume(target Target) (*result.Result, error) {
	return s.alter(target, func(e *entry) error {
		if e.Schedule == "" && e.Condition == "" {
			return result.Errorf(91453, "22000",
				"Task %s should have a SCHEDULE, AFTER, FINALIZE or WHEN to be resumed.", e.Name)
		}
		if !e.Started {
			e.Started, e.failures = true, 0
		}
		now := s.now()
		e.commit(now)
		e.nextTick = e.ticks.next(now, now)
		return nil
	})
}

// Suspend stops a task's schedule. A run in flight, or one asked for by Execute, goes on.
func (s *Scheduler) Suspend(target Target) (*result.Result, error) {
	return s.alter(target, func(e *entry) error {
		e.suspend(s.now(), "USER_SUSPENDED")
		return nil
	})
}

// SetOwner hands a task to another role, which suspends it.
func (s *Scheduler) SetOwner(target Target, role string) (*result.Result, error) {
	return s.alter(target, func(e *entry) error {
		e.Owner = role
		e.suspend(s.now(), "GRANT_OWNERSHIP")
		return nil
	})
}

// Drop removes a task. A run in flight goes on, and its history stays. It calls no Check.
func (s *Scheduler) Drop(target Target) (*result.Result, error) {
	s.mu.Lock()
	defer s.unlockChanged()
	switch e := s.find(target.Name); {
	case e != nil:
		s.remove(e)
		return status(target.Name.Task + " successfully dropped."), nil
	case target.IfExists:
		return status("Drop statement executed successfully (" + target.Name.Task + " already dropped)."), nil
	default:
		return nil, NotFound(target.Name)
	}
}

// alter tries a change on a copy, has the copy checked outside the lock, and then makes the change.
func (s *Scheduler) alter(target Target, change func(*entry) error) (*result.Result, error) {
	changed, err := s.apply(target, change, false)
	if changed != nil && target.Check != nil {
		err = target.Check(changed.Task)
	}
	if err == nil && changed != nil {
		_, err = s.apply(target, change, true)
	}
	if err != nil {
		return nil, err
	}
	return status(executed), nil
}

// apply returns a changed copy of the task, or nil if there is none to change.
func (s *Scheduler) apply(target Target, change func(*entry) error, keep bool) (*entry, error) {
	s.mu.Lock()
	defer s.unlockChanged()
	e := s.find(target.Name)
	if e == nil && target.IfExists {
		return nil, nil
	}
	if e == nil {
		return nil, NotFound(target.Name)
	}
	changed := *e
	if err := change(&changed); err != nil {
		return nil, err
	}
	if keep {
		*e = changed
	}
	return &changed, nil
}
