package params

import (
	"math"
	"slices"
	"strings"
)

// Names of the parameters that change what the stand-in does.
const (
	Autocommit                   = "AUTOCOMMIT"
	ErrorOnNondeterministicMerge = "ERROR_ON_NONDETERMINISTIC_MERGE"
	LockTimeout                  = "LOCK_TIMEOUT"
	QueryTag                     = "QUERY_TAG"
	QuotedIdentifiersIgnoreCase  = "QUOTED_IDENTIFIERS_IGNORE_CASE"
	RowsPerResultSet             = "ROWS_PER_RESULTSET"
	StatementTimeout             = "STATEMENT_TIMEOUT_IN_SECONDS"
	SuspendTaskAfterNumFailures  = "SUSPEND_TASK_AFTER_NUM_FAILURES"
	TaskAutoRetryAttempts        = "TASK_AUTO_RETRY_ATTEMPTS"
	Timezone                     = "TIMEZONE"
	UserTaskTimeout              = "USER_TASK_TIMEOUT_MS"
	UserTaskWarehouseSize        = "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE"
)

// Type is a parameter's type, as SHOW PARAMETERS spells it.
type Type string

// The types of parameter.
const (
	Boolean Type = "BOOLEAN"
	Number  Type = "NUMBER"
	String  Type = "STRING"
)

// scope says where, besides the account, a parameter may be set.
type scope int

const (
	sessionsAndTasks scope = iota
	tasksOnly
	accountOnly
)

type definition struct {
	name, fallback, description string
	kind                        Type
	scope                       scope
	least, most                 int64    // a Number's range
	choices                     []string // a String's values, if they are limited
}

const secondsInWeek = 604800

func flag(name, fallback, description string) definition {
	return definition{name: name, fallback: fallback, description: description, kind: Boolean}
}

func number(name, fallback string, least, most int64, description string) definition {
	return definition{name: name, fallback: fallback, description: description, kind: Number, least: least, most: most}
}

func text(name, fallback, description string, choices ...string) definition {
	return definition{name: name, fallback: fallback, description: description, kind: String, choices: choices}
}

func (d definition) in(s scope) definition {
	d.scope = s
	return d
}

// OfSessions reports whether a name is that of a session parameter.
func OfSessions(name string) bool {
	return slices.ContainsFunc(definitions,
		func(d definition) bool { return d.name == name && d.scope == sessionsAndTasks })
}

// definitions is sorted by name, and never written to.
var definitions = []definition{
	flag("ABORT_DETACHED_QUERY", "false", "Abort the queries of a client that has gone away"),
	flag("ALLOW_BIND_VALUES_ACCESS", "true", "Show bound values in query history").in(accountOnly),
	flag(Autocommit, "true", "Commit each statement outside an explicit transaction"),
	text("BINARY_INPUT_FORMAT", "HEX", "Input format of binary values", "HEX", "BASE64", "UTF8", "UTF-8"),
	text("BINARY_OUTPUT_FORMAT", "HEX", "Display format of binary values", "HEX", "BASE64"),
	number("CLIENT_MEMORY_LIMIT", "1536", 0, math.MaxInt32, "Memory that a driver may use for results, in MB"),
	flag("CLIENT_METADATA_REQUEST_USE_CONNECTION_CTX", "false", "Limit metadata requests to the current schema"),
	flag("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false", "Let a driver send telemetry outside the session"),
	number("CLIENT_PREFETCH_THREADS", "4", 1, 10, "Threads that a driver uses to fetch results"),
	flag("CLIENT_REQUEST_MFA_TOKEN", "false", "Ask for a token that stands in for a second factor"),
	number("CLIENT_RESULT_CHUNK_SIZE", "160", 16, 160, "Largest chunk of a result, in MB"),
	flag("CLIENT_RESULT_COLUMN_CASE_INSENSITIVE", "false", "Match result columns by name in any case"),
	flag("CLIENT_SESSION_KEEP_ALIVE", "false", "Keep an idle session alive"),
	number("CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", "3600", 900, 3600, "Seconds between heartbeats"),
	flag("CLIENT_STORE_TEMPORARY_CREDENTIAL", "false", "Let a driver cache a sign-in token"),
	flag("CLIENT_TELEMETRY_ENABLED", "false", "Let a driver send telemetry"),
	text("CLIENT_TIMESTAMP_TYPE_MAPPING", "TIMESTAMP_LTZ", "Type of a bound timestamp", "TIMESTAMP_LTZ",
		"TIMESTAMP_NTZ"),
	flag("CLIENT_VALIDATE_DEFAULT_PARAMETERS", "false",
		"Refuse a sign-in whose database, schema or warehouse is unusable"),
	text("DATE_INPUT_FORMAT", "AUTO", "Input format of dates"),
	text("DATE_OUTPUT_FORMAT", "YYYY-MM-DD", "Display format of dates"),
	flag(ErrorOnNondeterministicMerge, "true", "Fail a MERGE in which several source rows change one target row"),
	flag("ERROR_ON_NONDETERMINISTIC_UPDATE", "false",
		"Fail an UPDATE in which several source rows change one target row"),
	text("FEATURE_RBAC_INHERITED_GRANTS", "DISABLED", "Allow GRANT INHERITED", "ENABLED", "DISABLED").in(accountOnly),
	text("GO_QUERY_RESULT_FORMAT", "ARROW", "Result format for the Go driver", "ARROW", "JSON"),
	number(LockTimeout, "43200", 0, math.MaxInt32, "Seconds to wait for a lock; 0 does not wait"),
	text("LOG_LEVEL", "OFF", "Least severity that is logged", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL",
		"OFF"),
	number("MULTI_STATEMENT_COUNT", "1", 0, math.MaxInt32, "Statements in a request; 0 allows any number"),
	text("PYTHON_CONNECTOR_QUERY_RESULT_FORMAT", "ARROW", "Result format for the Python driver", "ARROW", "JSON"),
	text("QUERY_RESULT_FORMAT", "ARROW", "Result format", "ARROW", "JSON"),
	text(QueryTag, "", "Text of up to 2000 characters that is recorded with each query"),
	flag(QuotedIdentifiersIgnoreCase, "false", "Fold quoted names to upper case"),
	text("READ_CONSISTENCY_MODE", "SESSION", "Whose commits a query is sure to see", "SESSION",
		"GLOBAL").in(accountOnly),
	number(RowsPerResultSet, "0", 0, math.MaxInt32, "The most rows in a result; 0 is no limit"),
	number("STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", "0", 0, math.MaxInt32,
		"Seconds that a statement may queue; 0 is no limit"),
	number(StatementTimeout, "172800", 0, secondsInWeek, "Seconds that a statement may run; 0 is the maximum"),
	number(SuspendTaskAfterNumFailures, "10", 0, math.MaxInt32,
		"Failures in a row that suspend a task; 0 is never").in(tasksOnly),
	number(TaskAutoRetryAttempts, "0", 0, 30, "Times that a failed run is tried again").in(tasksOnly),
	text("TIMESTAMP_INPUT_FORMAT", "AUTO", "Input format of timestamps"),
	text("TIMESTAMP_LTZ_OUTPUT_FORMAT", "", "Display format of TIMESTAMP_LTZ; empty for TIMESTAMP_OUTPUT_FORMAT"),
	text("TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3", "Display format of TIMESTAMP_NTZ"),
	text("TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM", "Display format of timestamps"),
	text("TIMESTAMP_TYPE_MAPPING", "TIMESTAMP_NTZ", "What TIMESTAMP means", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ",
		"TIMESTAMP_TZ"),
	text("TIMESTAMP_TZ_OUTPUT_FORMAT", "", "Display format of TIMESTAMP_TZ; empty for TIMESTAMP_OUTPUT_FORMAT"),
	text(Timezone, "America/Los_Angeles", "Time zone"),
	text("TIME_INPUT_FORMAT", "AUTO", "Input format of times"),
	text("TIME_OUTPUT_FORMAT", "HH24:MI:SS", "Display format of times"),
	text(UserTaskWarehouseSize, "Medium", "Size of the first runs of a serverless task",
		"XSMALL", "X-SMALL", "SMALL", "MEDIUM", "LARGE", "XLARGE", "X-LARGE", "XXLARGE", "X2LARGE",
		"2X-LARGE").in(tasksOnly),
	number("USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", "30", 10, secondsInWeek,
		"Least seconds between triggered runs").in(tasksOnly),
	number(UserTaskTimeout, "3600000", 0, secondsInWeek*1000,
		"Milliseconds that a run may take; 0 is the maximum").in(tasksOnly),
	flag("USE_CACHED_RESULT", "true", "Reuse the result of an identical query"),
}

func lookup(name string) (definition, bool) {
	i, found := slices.BinarySearchFunc(definitions, strings.ToUpper(name), func(d definition, name string) int {
		return strings.Compare(d.name, name)
	})
	if !found {
		return definition{}, false
	}
	return definitions[i], true
}

func (d definition) appliesTo(level Level) bool {
	switch d.scope {
	case accountOnly:
		return level == Account
	case tasksOnly:
		return level != Session
	default:
		return true
	}
}

// TypeOf returns the type of a parameter, or "" for an unknown name.
func TypeOf(name string) Type {
	d, _ := lookup(name)
	return d.kind
}

// Known reports whether a parameter of that name, in any case, may be set at the level.
func Known(level Level, name string) bool {
	d, found := lookup(name)
	return found && d.appliesTo(level)
}
