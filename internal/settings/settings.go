// Package settings declares what can be set about a deploy, and settles each value.
package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Settings is what a deploy is planned from.
type Settings struct {
	Schedule         Cron
	Timezone         *time.Location
	TaskTimeout      time.Duration
	TaskWarehouse    sqltext.Ident // remembered while Serverless, though unused
	Serverless       bool
	ErrorIntegration sqltext.Ident // empty for none
	Overlap          time.Duration
	Exclude          []ColumnName
	Notify           sqltext.Ident      // empty for none
	Hold             string             // the text of a legal hold; empty for none
	With             []string           // the optional tracks that are on
	Without          []sqltext.Ident    // the archives that are stopped
	Pins             migration.Versions // has only the tracks that are pinned
	Environment      string             // the file's [env.NAME] that was deployed; empty for none
	// Pause is zero but in the settings that For returns.
	Pause Pause

	own           []Setting // those of single archives
	scheduleGiven bool
	fromFile      []string // see Overrides.setByFile
}

// Pause is a stop of one archive that ends by itself.
type Pause struct {
	Until  time.Time `json:"until"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}

// Holds reports whether there is a pause, and it has not run out.
func (p Pause) Holds(now time.Time) bool { return p.Until.After(now) }

func (p Pause) String() string {
	return terminal.Inline(fmt.Sprintf("paused by %s until %s UTC: %s", p.By, terminal.Minute(p.Until), p.Reason))
}

// For returns the settings of one archive.
func (s Settings) For(archive migration.Archive) Settings {
	if archive.Mode == migration.Snapshot && s.hasDefaultSchedule() {
		s.Schedule, _ = ParseCron(defaultSnapshotSchedule)
	}
	return s.withOwn(archive.Name)
}

func (s Settings) hasDefaultSchedule() bool {
	return !s.scheduleGiven && s.Schedule.String() == defaultSchedule
}

func (s Settings) withOwn(archive sqltext.Ident) Settings {
	for _, setting := range s.own {
		owner, key := setting.split()
		if owner != archive {
			continue
		}
		_ = key.read(&s, setting.Value) // checked by Resolve
		if key.Name == TaskWarehouse {
			s.Serverless = false
		}
	}
	return s
}

// HasOwn reports whether any setting is given for that archive alone.
func (s Settings) HasOwn(archive sqltext.Ident) bool {
	return slices.ContainsFunc(s.own, func(own Setting) bool { return own.Archive() == archive })
}

// Stops reports whether an archive's task is meant to be suspended, for good or for now.
func (s Settings) Stops(archive sqltext.Ident, now time.Time) bool {
	return slices.Contains(s.Without, archive) || s.withOwn(archive).Pause.Holds(now)
}

// Setting is one setting as text, the form in which it is typed and stored.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

const ownPrefix = "archive."

// Own returns the stored name of a setting of one archive.
func Own(archive sqltext.Ident, name string) string { return ownPrefix + lower(archive) + "." + name }

// split returns the archive that a setting is for, if it is for one. The key is zero for a later release's setting.
func (s Setting) split() (archive sqltext.Ident, key Key) {
	rest, isOwn := strings.CutPrefix(s.Name, ownPrefix)
	dot := strings.LastIndex(rest, ".")
	if !isOwn || dot < 0 {
		return "", keyNamed(s.Name)
	}
	archive, _ = sqltext.ParseIdent(rest[:dot])
	return archive, keyNamed(rest[dot+1:])
}

func (s Setting) key() Key {
	_, key := s.split()
	return key
}

// Archive returns the archive that the setting is for. It is empty for a setting of the whole schema.
func (s Setting) Archive() sqltext.Ident {
	archive, _ := s.split()
	return archive
}

// Check reports whether the value is one that the setting may be given.
func (s Setting) Check() error {
	var alone Settings
	if err := s.key().read(&alone, s.Value); err != nil {
		return err
	}
	return CheckNotify(alone.Notify)
}

// List returns the settings as they are stored.
func (s Settings) List() []Setting {
	var list []Setting
	for _, key := range Keys() {
		value := key.write(s)
		if value != "" || key.always {
			list = append(list, Setting{key.Name, value})
		}
	}
	return append(list, s.own...)
}

// Change is a value before and after a deploy. Either is empty if there is none.
type Change struct {
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (c Change) String() string {
	return terminal.Inline(fmt.Sprintf("%s: %s -> %s", c.Name, cmp.Or(c.Old, "(none)"), cmp.Or(c.New, "(none)")))
}

func (c Change) key() Key { return Setting{Name: c.Name}.key() }

// Archive returns the archive that the change is for. It is empty for a setting of the whole schema.
func (c Change) Archive() sqltext.Ident { return Setting{Name: c.Name}.Archive() }

// NeedsTrial reports that Snowflake may refuse the value, so that it is stored only once it has been seen to work.
func (c Change) NeedsTrial() bool { return c.key().tried }

// IsDefault reports whether the new value is the default.
func (c Change) IsDefault() bool { return c.New == c.key().Default }

// Changes returns the settings that differ from the stored ones. One that is no longer set is stored as empty.
func (s Settings) Changes(stored []Setting) []Change {
	changes := []Change{}
	list := s.List()
	for _, setting := range list {
		old, isStored := find(stored, setting.Name)
		if !isStored || old != setting.Value {
			changes = append(changes, Change{Name: setting.Name, Old: old, New: setting.Value})
		}
	}
	for _, old := range stored {
		_, stillSet := find(list, old.Name)
		ofLaterRelease := old.key().Name == ""
		if !stillSet && old.Value != "" && !ofLaterRelease {
			changes = append(changes, Change{Name: old.Name, Old: old.Value})
		}
	}
	return changes
}

// Differences names the settings in which the stored ones differ, whoever set them.
func (s Settings) Differences(stored []Setting) []string {
	var names []string
	for _, change := range s.Changes(stored) {
		if change.Name != FromFile {
			names = append(names, change.Name)
		}
	}
	return names
}

// Value returns the stored value of a setting, or "".
func Value(stored []Setting, name string) string {
	value, _ := find(stored, name)
	return value
}

// find returns the last value of that name.
func find(list []Setting, name string) (string, bool) {
	for _, setting := range slices.Backward(list) {
		if setting.Name == name {
			return setting.Value, true
		}
	}
	return "", false
}

// Deployed reports whether a deploy has stored its settings.
func Deployed(stored []Setting) bool {
	_, ok := find(stored, Schedule)
	return ok
}

// Tracks returns the optional tracks that are stored as on.
func Tracks(stored []Setting) []string { return words(Value(stored, With)) }
