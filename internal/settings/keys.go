package settings

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// The names of the settings that other packages speak of.
const (
	Schedule      = "schedule"
	TaskWarehouse = "task-warehouse"
	Serverless    = "serverless"
	Exclude       = "exclude"
	Include       = "include"
	With          = "with"
	Without       = "without"
	Notify        = "notify"
	Hold          = "hold"
	Timezone      = "timezone"
	Version       = "version"
	Environment   = "environment"
	FromFile      = "from-file"
	PausedUntil   = "paused-until"
	PausedBy      = "paused-by"
	PausedReason  = "paused-reason"
)

const none = "none"

const (
	defaultSchedule = "0 6 * * MON"
	// A snapshot never sees a change that comes and goes between two runs.
	defaultSnapshotSchedule = "0 6 * * *"
	// snapshotSchedule is stored only where the schedule was given as the default, which it would else be taken for.
	snapshotSchedule = "snapshot-schedule"
)

// Key declares a setting. Its flag, its variable, its key in the file, its stored name and its help follow from it.
type Key struct {
	Name       string
	Value      string // the placeholder of its value in help; empty for a switch
	Usage      string // empty if it has no flag
	Default    string
	Type       Type // Unfiled if it cannot stand in the file
	PerArchive bool

	always bool // stored also when it is empty
	sticky bool // the stored value holds even when the file that set it leaves it out
	tried  bool // see Change.NeedsTrial
	pins   migration.Track
	set    func(*Settings, string) error
	get    func(Settings) string
}

// Keys returns every setting, in the order in which they are shown.
func Keys() []Key { return keys }

var keys = []Key{
	{
		Name:       Schedule,
		Value:      "CRON",
		Usage:      "the tasks' five-field CRON line; if none is set, snapshots run daily",
		Default:    defaultSchedule,
		Type:       Text,
		PerArchive: true,
		tried:      true,
		set: func(s *Settings, v string) (err error) {
			s.Schedule, err = ParseCron(v)
			return err
		},
		get: func(s Settings) string { return s.Schedule.String() },
	},
	{
		Name:  snapshotSchedule,
		tried: true,
		set: func(s *Settings, _ string) error {
			s.scheduleGiven = true
			return nil
		},
		get: func(s Settings) string {
			if s.scheduleGiven && s.Schedule.String() == defaultSchedule {
				return defaultSchedule
			}
			return ""
		},
	},
	{
		Name:    Timezone,
		Value:   "ZONE",
		Usage:   "the ZONE of the schedule, and of the report's months",
		Default: "UTC",
		Type:    Text,
		tried:   true,
		set: func(s *Settings, v string) (err error) {
			s.Timezone, err = parseZone(v)
			return err
		},
		get: func(s Settings) string { return s.Timezone.String() },
	},
	{
		Name:       "task-timeout",
		Value:      "TIME",
		Usage:      "the TIME after which a run fails",
		Default:    "5m",
		Type:       Text,
		PerArchive: true,
		tried:      true,
		set: func(s *Settings, v string) (err error) {
			s.TaskTimeout, err = days.ParseDuration(v, time.Millisecond, 7*days.Day)
			return err
		},
		get: func(s Settings) string { return days.FormatDuration(s.TaskTimeout) },
	},
	{
		Name:       TaskWarehouse,
		Value:      "NAME",
		Usage:      "the NAME of the tasks' warehouse (default: the connection's)",
		Type:       Text,
		PerArchive: true,
		tried:      true,
		set: func(s *Settings, v string) (err error) {
			s.TaskWarehouse, err = sqltext.ParseIdent(v)
			return err
		},
		get: func(s Settings) string { return s.TaskWarehouse.String() },
	},
	{
		Name:    Serverless,
		Usage:   "run the tasks without a warehouse",
		Default: "false",
		Type:    Switch,
		tried:   true,
		set: func(s *Settings, v string) (err error) {
			s.Serverless, err = strconv.ParseBool(v)
			return err
		},
		get: func(s Settings) string { return strconv.FormatBool(s.Serverless) },
	},
	{
		Name:    "error-integration",
		Value:   "NAME",
		Usage:   "the NAME of the cloud queue's integration for failed runs",
		Default: none,
		Type:    Text,
		sticky:  true,
		tried:   true,
		set: func(s *Settings, v string) (err error) {
			s.ErrorIntegration, err = parseIntegration(v)
			return err
		},
		get: func(s Settings) string { return cmp.Or(integrationText(s.ErrorIntegration), none) },
	},
	{
		Name:       "overlap",
		Value:      "TIME",
		Usage:      "the TIME before the newest row in which late rows are looked for",
		Default:    "14d",
		Type:       Text,
		PerArchive: true,
		tried:      true,
		set: func(s *Settings, v string) (err error) {
			s.Overlap, err = days.ParseDuration(v, time.Second, 365*days.Day)
			return err
		},
		get: func(s Settings) string { return days.FormatDuration(s.Overlap) },
	},
	{
		Name:    Exclude,
		Value:   "ARCHIVE.COLUMN",
		Usage:   "stop copying ARCHIVE.COLUMN",
		Default: "query_history.bind_values",
		Type:    List,
		always:  true,
		sticky:  true,
		set: func(s *Settings, v string) (err error) {
			s.Exclude, err = ParseColumnNames(v)
			return err
		},
		get: func(s Settings) string { return joined(s.Exclude, ColumnName.String) },
	},
	{
		Name:  Include,
		Value: "ARCHIVE.COLUMN",
		Usage: "copy an excluded ARCHIVE.COLUMN from now on",
		Type:  List,
	},
	{
		Name:   With,
		Value:  "NAME",
		Usage:  "add the track NAME (security or cost), or start a stopped archive again",
		Type:   List,
		sticky: true,
		set: func(s *Settings, v string) error {
			s.With = words(v)
			return nil
		},
		get: func(s Settings) string { return strings.Join(s.With, ",") },
	},
	{
		Name:   Without,
		Value:  "NAME",
		Usage:  "stop the archive or track NAME, and keep its rows",
		Type:   List,
		sticky: true,
		set: func(s *Settings, v string) (err error) {
			s.Without, err = ParseNames(v)
			return err
		},
		get: func(s Settings) string { return joined(s.Without, lower) },
	},
	{
		Name:   Notify,
		Value:  "NAME",
		Usage:  "the NAME of the email or webhook integration to tell of a failed or missed run, or none",
		Type:   Text,
		sticky: true,
		tried:  true,
		set: func(s *Settings, v string) (err error) {
			s.Notify, err = parseIntegration(v)
			return err
		},
		get: func(s Settings) string { return integrationText(s.Notify) },
	},
	{
		Name:   Hold,
		Value:  "TEXT",
		Usage:  "place a legal hold, with TEXT as its reason; none lifts it",
		Type:   Text,
		sticky: true,
		set: func(s *Settings, v string) (err error) {
			s.Hold, err = parseHold(v)
			return err
		},
		get: func(s Settings) string { return s.Hold },
	},
	pinKey(migration.Embedded),
	pinKey("cost"),
	pinKey("security"),
	pinKey(migration.Local),
	{
		Name: Environment,
		set: func(s *Settings, v string) error {
			s.Environment = v
			return nil
		},
		get: func(s Settings) string { return s.Environment },
	},
	{
		Name:  FromFile,
		tried: true,
		get:   func(s Settings) string { return strings.Join(s.fromFile, ",") },
	},
	{
		Name:       PausedUntil,
		PerArchive: true,
		set: func(s *Settings, v string) (err error) {
			s.Pause.Until, err = time.Parse(time.RFC3339, v)
			return err
		},
	},
	{
		Name:       PausedBy,
		PerArchive: true,
		set: func(s *Settings, v string) error {
			s.Pause.By = v
			return nil
		},
	},
	{
		Name:       PausedReason,
		PerArchive: true,
		set: func(s *Settings, v string) error {
			s.Pause.Reason = v
			return nil
		},
	},
}

func pinKey(track migration.Track) Key {
	return Key{
		Name: pinName(track),
		Type: Number,
		pins: track,
		set: func(s *Settings, v string) error {
			version, err := parsePin(v)
			s.Pins = s.Pins.With(track, version)
			return err
		},
		get: func(s Settings) string {
			if version, pinned := s.Pins[track]; pinned {
				return strconv.Itoa(version)
			}
			return ""
		},
	}
}

func pinName(track migration.Track) string {
	if track == migration.Embedded {
		return Version
	}
	return string(track) + "-" + Version
}

// PinLine returns the line of the settings file that pins a track at a version.
func PinLine(track migration.Track, version int) string {
	return fileKey(pinName(track)) + " = " + strconv.Itoa(version)
}

func keyNamed(name string) Key {
	for _, key := range keys {
		if key.Name == name {
			return key
		}
	}
	return Key{}
}

func (k Key) read(s *Settings, value string) error {
	if k.set == nil {
		return nil
	}
	return k.set(s, strings.TrimSpace(value))
}

func (k Key) write(s Settings) string {
	if k.get == nil {
		return ""
	}
	return k.get(s)
}
