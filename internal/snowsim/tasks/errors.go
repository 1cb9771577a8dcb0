package tasks

import (
	"errors"
	"strings"

	"histmig/internal/snowsim/result"
)

// ErrConditionFalse is what Options.Run returns when the task's WHEN is not true. The run is then SKIPPED.
var ErrConditionFalse = errors.New("the task's condition is false")

// codeUnpublished stands in where Snowflake's message is known and its code is not.
const codeUnpublished = 91000

func refusal(format string, args ...any) error {
	return result.Errorf(codeUnpublished, "42601", format, args...)
}

// NotFound is the error for a task that does not exist, or that the role may not see.
func NotFound(name Name) error {
	return result.Errorf(2003, "02000", "SQL compilation error:\n%s '%s' does not exist or not authorized.",
		name.kind(), name)
}

// NotSuspended is the error for a change that a started task or alert does not take.
func NotSuspended(name Name) error {
	if name.Alert {
		return result.Errorf(91421, "22000", "Unable to update alert %s since it is not suspended.", name)
	}
	return result.Errorf(91421, "22000",
		"Unable to update graph with root task %s since that root task is not suspended.", name)
}

func invalidProperty(name string) error {
	return result.Errorf(1420, "22023", "SQL compilation error:\ninvalid property '%s' for 'TASK'",
		strings.ToUpper(name))
}

func graphsUnsupported() error {
	return result.Errorf(2, "0A000", "Unsupported feature 'task graphs': snowsim runs standalone tasks only.")
}
