package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// startDelay is how long a run that Execute asked for stays SCHEDULED, so that a client has to poll as it would have to
// on Snowflake.
const startDelay = 50 * time.Millisecond

// Request is the rest of an EXECUTE TASK statement.
type Request struct {
	User      string // the session's
	Config    string // USING CONFIG; it stands in for the task's, whole
	RetryLast bool
	Await     bool
}

// Execute asks for a run. It waits behind a run in flight, and replaces one that is waiting. Only Await uses ctx, whose
// end stops the wait and not the run.
func (s *Scheduler) Execute(ctx context.Context, target Target, request Request) (*result.Result, error) {
	if request.Config != "" && !isJSONObject(request.Config) {
		return nil, params.InvalidValue("CONFIG", request.Config)
	}
	var asked Run
	_, err := s.alter(Target{Name: target.Name, Check: target.Check}, func(e *entry) (err error) {
		asked, err = s.request(e, request)
		if err == nil {
			pending := asked
			e.pending, e.dueAt = &pending, asked.ScheduledTime.Add(startDelay)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case request.Await:
		return s.await(ctx, asked)
	default:
		return status(target.Name.kind() + " " + target.Name.Task + " is scheduled to run immediately."), nil
	}
}

func (s *Scheduler) request(e *entry, request Request) (Run, error) {
	if request.Await && (e.inFlight > 0 || e.pending != nil) {
		return Run{}, refusal("Cannot await task %s while another run of it is in progress.", e.Name)
	}
	now := s.now().Add(time.Millisecond) // rounded up: never before a time that the client has just read
	e.commit(now)
	run := newRun(e, now, FromExecuteTask)
	run.GroupID, run.ScheduledBy, run.Config = uuid.NewString(), request.User, request.Config
	if request.RetryLast {
		if e.last == nil || !e.last.State.isError() || e.last.Task.Version != e.Version {
			return Run{}, refusal("Cannot retry task %s: its last run must have failed or been cancelled, "+
				"and the task must be unchanged since.", e.Name)
		}
		run = e.last.retry(now, FromManualRetry)
		run.ScheduledBy = request.User
	}
	return run, nil
}

func (s *Scheduler) await(ctx context.Context, asked Run) (*result.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	inGroup := func(r *Run) bool { return r != nil && r.GroupID == asked.GroupID }
	err := s.waitFor(ctx, func() bool {
		return !slices.ContainsFunc(s.tasks, func(e *entry) bool { return inGroup(e.pending) }) &&
			!slices.ContainsFunc(s.flights, func(f *flight) bool { return inGroup(&f.Run) })
	})
	if err != nil {
		return nil, err
	}
	ended := cancelled(asked) // unless it is found: it was replaced or dropped before it began
	for _, run := range s.finished {
		if inGroup(run) {
			ended = *run
		}
	}
	if ended.State.isError() {
		return nil, result.Errorf(91770, "22000", "Task graph '%s' with graph_run_group_id='%s' failed. "+
			"The first error task, named '%s' failed with error='%s: %s'.",
			asked.Task.Name, asked.GroupID, asked.Task.Name.Task, ended.ErrorCode, ended.ErrorMessage)
	}
	return &result.Result{
		Kind:    result.Select,
		Columns: []result.Column{textColumn("MESSAGE"), textColumn("GRAPH_RUN_GROUP_ID"), textColumn("STATUS")},
		Rows: [][]result.Value{{
			{Text: "Task graph '" + asked.Task.Name.String() + "' completed."}, {Text: asked.GroupID},
			{Text: string(ended.State)},
		}},
	}, nil
}
