package task

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Run is one run of a task.
type Run struct {
	State        string    `json:"state"`
	QueryID      string    `json:"query_id,omitempty"`
	ErrorCode    string    `json:"error_code,omitempty"`
	ErrorMessage string    `json:"error_message,omitempty"`
	Scheduled    time.Time `json:"scheduled_at"`
	Completed    time.Time `json:"completed_at,omitzero"`

	task     sqltext.Ident
	taskID   string
	manual   bool
	group    string // shared by the attempts of one run
	attempt  int
	bodyHash string
}

// Succeeded reports whether there is a run and it succeeded.
func (r *Run) Succeeded() bool { return r != nil && r.State == "SUCCEEDED" }

// Ran reports whether the run was of that body.
func (r *Run) Ran(body string) bool {
	sum := sha256.Sum256([]byte(regexp.MustCompile(notInBodyHash).ReplaceAllString(body, "")))
	return r.bodyHash == hex.EncodeToString(sum[:])
}

// Summary returns the run's state and end for a table's cell, or a dash if there is no run.
func (r *Run) Summary() string {
	if r == nil {
		return "-"
	}
	return r.State + " " + terminal.Minute(r.Completed)
}

func (r *Run) unfinished() bool { return isUnfinished(r.State) }

func (r *Run) scheduled() time.Time { return r.Scheduled }

// History is what matters of a task's runs. Each may be nil.
type History struct {
	InFlight    *Run // it may be of an earlier task of the same name, which still writes to the table
	Last        *Run // the latest that ended, skipped ones aside
	LastSuccess *Run
	// CutShort is set if no success was found, and the role may see only the last 7 days.
	CutShort bool

	lastManual *Run
	lastRetry  *Run
}

// The function covers the whole account, matches the name in every schema, and cuts at 100 rows unless told otherwise.
// A started task's next run is listed too, and is in flight only once it is due.
const recentRunsOfOne = `SELECT ` + runColumns + `, QUERY_TEXT
  FROM TABLE(%s.INFORMATION_SCHEMA.TASK_HISTORY(TASK_NAME => %s, RESULT_LIMIT => 10000))
  WHERE DATABASE_NAME = %s AND SCHEMA_NAME = %s AND NAME = %[2]s`

const recentRunsQuery = `SELECT ` + runColumns + `, ` + bodyHash + `
FROM (
  %s
)
WHERE STATE <> 'SKIPPED'
  AND (SCHEDULED_TIME <= CURRENT_TIMESTAMP() OR SCHEDULED_FROM <> 'SCHEDULE')
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY ROOT_TASK_ID, NAME, STATE, SCHEDULED_FROM ORDER BY SCHEDULED_TIME DESC, ATTEMPT_NUMBER DESC) = 1
ORDER BY SCHEDULED_TIME DESC, ATTEMPT_NUMBER DESC, COMPLETED_TIME DESC`

const olderRunsQuery = `SELECT ` + runColumns + `, ` + bodyHash + `
FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY
WHERE ROOT_TASK_ID IN (%s)
  AND STATE <> 'SKIPPED'
QUALIFY ROW_NUMBER() OVER (PARTITION BY ROOT_TASK_ID, NAME, STATE ORDER BY SCHEDULED_TIME DESC, ATTEMPT_NUMBER DESC) = 1
ORDER BY SCHEDULED_TIME DESC, ATTEMPT_NUMBER DESC, COMPLETED_TIME DESC`

const runColumns = `NAME, STATE, QUERY_ID, ERROR_CODE, ERROR_MESSAGE, SCHEDULED_TIME, COMPLETED_TIME,
  ROOT_TASK_ID, SCHEDULED_FROM,
  GRAPH_RUN_GROUP_ID, ATTEMPT_NUMBER`

// The bodies themselves would make the result large enough to come in chunks, from a host that a firewall may block.
const (
	notInBodyHash = "[[:space:];]+"
	bodyHash      = `SHA2(REGEXP_REPLACE(QUERY_TEXT, '` + notInBodyHash + `', ''), 256)`
)

// Histories is the history of each task, by name.
type Histories map[sqltext.Ident]History

// surelyRecent is within the 7 days that the table function reaches back.
const surelyRecent = 6 * days.Day

// Histories reads the tasks' runs. The view, which lags and is slow, serves for those that the table function has lost.
func (tasks Tasks) Histories(ctx context.Context, s snowflake.Reader, now time.Time) (Histories, error) {
	found, err := tasks.recent(ctx, s)
	var unknown []sqltext.Ident
	var ids []string
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		if found[name].LastSuccess == nil && now.Sub(tasks[name].Created) > surelyRecent {
			unknown = append(unknown, name)
			ids = append(ids, sqltext.Literal(tasks[name].ID))
		}
	}
	if err != nil || len(ids) == 0 {
		return found, err
	}
	err = tasks.readRuns(ctx, s, fmt.Sprintf(olderRunsQuery, strings.Join(ids, ", ")), found)
	if !snowflake.IsHidden(err) {
		return found, err
	}
	for _, name := range unknown {
		history := found[name]
		history.CutShort = true
		found[name] = history
	}
	return found, nil
}

func (tasks Tasks) recent(ctx context.Context, s snowflake.Reader) (Histories, error) {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		schema := tasks[name].Name.Schema
		parts = append(parts, fmt.Sprintf(recentRunsOfOne, schema.Database, name.Literal(), schema.Database.Literal(),
			schema.Name.Literal()))
	}
	found := Histories{}
	return found, tasks.readRuns(ctx, s, fmt.Sprintf(recentRunsQuery, strings.Join(parts, "\n  UNION ALL\n  ")), found)
}

// readRuns fills in what found lacks, from runs that come newest first.
func (tasks Tasks) readRuns(ctx context.Context, s snowflake.Reader, query string, found Histories) error {
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		run, err := scanRun(row)
		if err != nil || tasks[run.task] == nil {
			return err
		}
		keep := func(slot **Run, fits bool) {
			if *slot == nil && fits {
				*slot = run
			}
		}
		h, own := found[run.task], run.taskID == tasks[run.task].ID
		keep(&h.InFlight, run.unfinished())
		keep(&h.Last, own && !run.unfinished())
		keep(&h.LastSuccess, own && run.Succeeded())
		keep(&h.lastManual, own && run.manual)
		keep(&h.lastRetry, own && run.attempt > 1)
		found[run.task] = h
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read the runs of task %s: %w",
			sqltext.JoinIdents(slices.Sorted(maps.Keys(tasks)), ", "), err)
	}
	return nil
}

func scanRun(row snowflake.Row) (*Run, error) {
	var run Run
	var queryID, code, message, taskID, from, body, group sql.NullString
	var attempt sql.Null[int]
	var completed sql.NullTime
	err := row.Scan(&run.task, &run.State, &queryID, &code, &message, &run.Scheduled, &completed, &taskID, &from,
		&group, &attempt, &body)
	if err != nil {
		return nil, err
	}
	run.QueryID, run.ErrorCode, run.ErrorMessage = queryID.String, code.String, message.String
	run.Scheduled, run.Completed = run.Scheduled.UTC(), completed.Time.UTC()
	run.taskID, run.bodyHash, run.group, run.attempt = taskID.String, body.String, group.String, attempt.V
	// the docs and accounts spell it differently
	run.manual = strings.ReplaceAll(from.String, "_", " ") == "EXECUTE TASK"
	return &run, nil
}

// WithSuccessAt returns the history with an older run of which only the time is known.
func (h History) WithSuccessAt(at time.Time) History {
	h.LastSuccess = &Run{State: "SUCCEEDED", Scheduled: at, Completed: at}
	h.Last = cmp.Or(h.Last, h.LastSuccess)
	return h
}

// SucceededSince reports whether a run that succeeded has ended at or after a time.
func (h History) SucceededSince(t time.Time) bool {
	return h.LastSuccess != nil && !h.LastSuccess.Completed.Before(t)
}

// lateAfter is how long past its timeout a run may take to show before it counts as missed.
const lateAfter = time.Hour

// Overdue returns the first tick that should have made a run by now and did not. It is zero if there is none.
func (h History) Overdue(chosen settings.Settings, now time.Time) time.Time {
	if h.Last == nil || h.InFlight != nil {
		return time.Time{}
	}
	due := chosen.Schedule.Next(h.Last.Completed, chosen.Timezone)
	if now.Sub(due) > chosen.TaskTimeout+lateAfter {
		return due
	}
	return time.Time{}
}
