package tasks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

const (
	reachBack    = 7 * 24 * time.Hour
	reachAhead   = 8 * 24 * time.Hour
	defaultLimit = 100
	largestLimit = 10000
)

// Filter is the arguments of the TASK_HISTORY function. A zero field is an argument that was not given.
type Filter struct {
	Start, End                         time.Time // SCHEDULED_TIME_RANGE_START and _END, both included
	Limit                              *int64    // RESULT_LIMIT
	TaskName, DatabaseName, SchemaName string    // as given: any case matches, unless the text is in double quotes
	RootTaskID, GraphID, GroupID       string
	Alerts                             bool // their runs, instead of the tasks'
	ErrorOnly                          bool
	// Visible says whether the role may see a task's runs. The task may be gone. Nil shows all.
	Visible func(Task) bool
}

// History answers the TASK_HISTORY function, newest first. Staged runs are filtered and listed with the real ones.
func (s *Scheduler) History(filter Filter, staged ...Run) ([]Run, error) {
	now := s.options.Clock.Now()
	oldest := now.Add(-reachBack)
	if err := filter.check(oldest); err != nil {
		return nil, err
	}
	filter.Start = latest(filter.Start, oldest)
	runs := slices.DeleteFunc(append(s.runs(now), staged...), func(r Run) bool { return !filter.keeps(&r) })
	slices.SortStableFunc(runs, func(a, b Run) int {
		return cmp.Or(b.ScheduledTime.Compare(a.ScheduledTime), cmp.Compare(b.Attempt, a.Attempt))
	})
	limit := defaultLimit
	if filter.Limit != nil {
		limit = int(*filter.Limit)
	}
	return runs[:min(len(runs), limit)], nil
}

func (f Filter) check(oldest time.Time) error {
	tooOld := func(t time.Time) bool { return !t.IsZero() && !t.After(oldest) }
	switch {
	case tooOld(f.Start) || tooOld(f.End):
		return result.Errorf(codeUnpublished, "22023", "Cannot retrieve data from more than 7 days ago")
	case f.Limit != nil && (*f.Limit < 1 || *f.Limit > largestLimit):
		return params.InvalidValue("RESULT_LIMIT", strconv.FormatInt(*f.Limit, 10))
	case f.SchemaName != "" && f.DatabaseName == "":
		return result.Errorf(codeUnpublished, "22023", "SCHEMA_NAME requires DATABASE_NAME.")
	default:
		return nil
	}
}

func (f Filter) keeps(r *Run) bool {
	return r.Task.Name.Alert == f.Alerts && !r.ScheduledTime.Before(f.Start) &&
		(f.End.IsZero() || !r.ScheduledTime.After(f.End)) &&
		names(f.TaskName, r.Task.Name.Task) && names(f.DatabaseName, r.Task.Name.Database) &&
		names(f.SchemaName, r.Task.Name.Schema) &&
		(f.RootTaskID == "" || f.RootTaskID == r.Task.ID) && (f.GroupID == "" || f.GroupID == r.GroupID) &&
		f.GraphID == "" && // a standalone task has none
		(!f.ErrorOnly || r.State.isError()) && (f.Visible == nil || f.Visible(r.Task))
}

func names(argument, name string) bool {
	return argument == "" || strings.EqualFold(argument, name) ||
		argument == `"`+strings.ReplaceAll(name, `"`, `""`)+`"`
}

// runs returns what is scheduled, in flight and finished.
func (s *Scheduler) runs(now time.Time) []Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	var runs []Run
	for _, e := range s.tasks {
		if e.pending != nil {
			runs = append(runs, *e.pending)
		} else if !e.nextTick.IsZero() && e.nextTick.Sub(now) <= reachAhead {
			runs = append(runs, e.nextRun())
		}
	}
	for _, f := range s.flights {
		runs = append(runs, f.Run)
	}
	for _, run := range slices.Backward(s.finished) {
		runs = append(runs, *run)
	}
	return runs
}

func (s *Scheduler) record(run *Run) {
	for len(s.finished) > 0 && run.CompletedTime.Sub(s.finished[0].CompletedTime) > reachBack {
		s.finished = s.finished[1:]
	}
	s.finished = append(s.finished, run)
	if s.options.Finished != nil && !run.Task.Name.Alert {
		s.unreported = append(s.unreported, run)
	}
}
