package tasks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"histmig/internal/snowsim/result"
)

// State is where a run stands.
type State string

// The states of a run.
const (
	Scheduled              State = "SCHEDULED"
	Executing              State = "EXECUTING"
	Succeeded              State = "SUCCEEDED"
	Failed                 State = "FAILED"
	FailedAndAutoSuspended State = "FAILED_AND_AUTO_SUSPENDED"
	Cancelled              State = "CANCELLED"
	Skipped                State = "SKIPPED"
)

func (s State) isError() bool {
	return s == Failed || s == FailedAndAutoSuspended || s == Cancelled
}

// Origin is what brought a run about: SCHEDULED_FROM.
type Origin string

// The origins of a run.
const (
	FromSchedule       Origin = "SCHEDULE"
	FromExecuteTask    Origin = "EXECUTE TASK"
	FromManualRetry    Origin = "MANUAL RETRY"
	FromAutomaticRetry Origin = "AUTOMATIC RETRY"
)

// Run is one row of task history. Empty text and a zero time are NULL. Times are in whole milliseconds.
type Run struct {
	Task              Task // as it was when the run began
	State             State
	From              Origin
	ScheduledBy       string
	Config            string // from USING CONFIG
	GroupID           string // shared by the attempts of one run
	RunID             int64
	Attempt           int64
	QueryID           string
	ScheduledTime     time.Time
	QueryStartTime    time.Time
	CompletedTime     time.Time
	NextScheduledTime time.Time
	ReturnValue       string
	ErrorCode         string
	ErrorMessage      string
}

func newRun(e *entry, at time.Time, from Origin) Run {
	return Run{Task: e.Task, State: Scheduled, From: from, RunID: at.UnixMilli(), Attempt: 1, ScheduledTime: at}
}

func (r *Run) retry(at time.Time, from Origin) Run {
	return Run{
		Task: r.Task, State: Scheduled, From: from, Config: r.Config,
		GroupID: r.GroupID, RunID: r.RunID, Attempt: r.Attempt + 1, ScheduledTime: at,
	}
}

func cancelled(r Run) Run {
	r.State, r.ErrorCode, r.ErrorMessage = Cancelled, "000604", "SQL execution canceled"
	return r
}

// Value returns the run's cell in a column of the TASK_HISTORY view or function. It is NULL for a column that a
// standalone task does not fill.
func (r *Run) Value(column string) result.Value {
	switch column {
	case "NAME":
		return text(r.Task.Name.Task)
	case "DATABASE_NAME":
		return text(r.Task.Name.Database)
	case "SCHEMA_NAME":
		return text(r.Task.Name.Schema)
	case "TASK_DATABASE_ID":
		return number(r.Task.DatabaseID)
	case "TASK_SCHEMA_ID":
		return number(r.Task.SchemaID)
	case "ROOT_TASK_ID":
		return text(r.Task.ID)
	case "GRAPH_VERSION":
		return number(r.Task.Version)
	case "QUERY_TEXT":
		return text(r.Task.Body)
	case "CONDITION_TEXT":
		return text(r.Task.Condition)
	case "CONFIG":
		return text(cmp.Or(r.Config, r.Task.Config))
	case "STATE":
		return text(string(r.State))
	case "SCHEDULED_FROM":
		return text(string(r.From))
	case "SCHEDULED_BY_USER":
		return text(r.ScheduledBy)
	case "GRAPH_RUN_GROUP_ID":
		return text(r.GroupID)
	case "RUN_ID":
		return number(r.RunID)
	case "ATTEMPT_NUMBER":
		return number(r.Attempt)
	case "SCHEDULED_TIME":
		return instant(r.ScheduledTime)
	case "COMPLETED_TIME":
		return instant(r.CompletedTime)
	case "NEXT_SCHEDULED_TIME":
		return instant(r.NextScheduledTime)
	case "RETURN_VALUE":
		return text(r.ReturnValue)
	case "ERROR_CODE":
		return text(r.ErrorCode)
	case "ERROR_MESSAGE":
		return text(r.ErrorMessage)
	default:
		return r.queryValue(column)
	}
}

// queryValue covers the columns that only a run with a query has.
func (r *Run) queryValue(column string) result.Value {
	if r.QueryID != "" {
		switch column {
		case "QUERY_ID":
			return text(r.QueryID)
		case "QUERY_START_TIME":
			return instant(r.QueryStartTime)
		case "QUERY_HASH", "QUERY_PARAMETERIZED_HASH":
			sum := sha256.Sum256([]byte(r.Task.Body))
			return text(hex.EncodeToString(sum[:16]))
		case "QUERY_HASH_VERSION":
			return number(2)
		case "QUERY_PARAMETERIZED_HASH_VERSION":
			return number(1)
		}
	}
	return result.Value{Null: true}
}
