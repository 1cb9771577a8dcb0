// Package params knows the parameters that an account, a session or a task may set.
//
// Keep one Layer for the account and one for each session; a task carries its own. A Layer is a value: Set and Unset
// return a new one, so a refused statement changes nothing. Read through a Stack, outermost layer first:
//
//	session, err := params.NewLayer(params.Session).Set(params.Setting{Name: "timezone", Value: "UTC"})
//	zone := params.Stack{account, session}.Location()
//
// Names are in any case. Values are text without quotes. Errors are *result.Error.
package params

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/result"
)

// Setting is a parameter and its value.
type Setting struct{ Name, Value string }

// Level is where a parameter was set, as SHOW PARAMETERS spells it. It is empty for a default.
type Level string

// The levels.
const (
	Account Level = "ACCOUNT"
	Session Level = "SESSION"
	Task    Level = "TASK"
)

// Layer holds what was set at one level. It is immutable.
type Layer struct {
	level    Level
	settings []Setting
}

// NewLayer returns a layer in which nothing is set.
func NewLayer(level Level) Layer {
	return Layer{level: level}
}

// Set returns the layer with the settings added. It refuses an unknown name (001006) and a bad value (001008), and
// then returns the layer as it was.
func (l Layer) Set(settings ...Setting) (Layer, error) {
	changed := l
	for _, s := range settings {
		checked, err := check(l.level, s)
		if err != nil {
			return l, err
		}
		changed.settings = append(changed.without(checked.Name), checked)
	}
	return changed, nil
}

// Unset returns the layer without the named parameters. It refuses an unknown name as Set does.
func (l Layer) Unset(names ...string) (Layer, error) {
	changed := l
	for _, name := range names {
		if !Known(l.level, name) {
			return l, invalidParameter(name)
		}
		changed.settings = changed.without(name)
	}
	return changed, nil
}

// Get returns a parameter's value, if this layer sets it.
func (l Layer) Get(name string) (value string, set bool) {
	for _, s := range l.settings {
		if strings.EqualFold(s.Name, name) {
			return s.Value, true
		}
	}
	return "", false
}

func (l Layer) without(name string) []Setting {
	return slices.DeleteFunc(slices.Clone(l.settings), func(s Setting) bool { return strings.EqualFold(s.Name, name) })
}

// Stack is layers over the defaults. A later layer overrides an earlier one.
type Stack []Layer

// Get returns the value in force, or "" for an unknown name.
func (s Stack) Get(name string) string {
	d, _ := lookup(name)
	value, _ := s.resolve(d)
	return value
}

// Bool returns the value in force of a Boolean parameter.
func (s Stack) Bool(name string) bool {
	return s.Get(name) == "true"
}

// Int returns the value in force of a Number parameter.
func (s Stack) Int(name string) int64 {
	n, _ := strconv.ParseInt(s.Get(name), 10, 64) // Set has checked it
	return n
}

// Location returns the time zone in force.
func (s Stack) Location() *time.Location {
	zone, _ := Zone(s.Get(Timezone)) // Set has checked it
	return zone
}

// StatementTimeout returns how long a statement may run.
func (s Stack) StatementTimeout() time.Duration {
	return orMaximum(time.Duration(s.Int(StatementTimeout)) * time.Second)
}

// TaskTimeout returns how long a task's run may take: the lower of the task's and the statement's limit.
func (s Stack) TaskTimeout() time.Duration {
	return min(orMaximum(time.Duration(s.Int(UserTaskTimeout))*time.Millisecond), s.StatementTimeout())
}

func orMaximum(timeout time.Duration) time.Duration {
	if timeout == 0 {
		return secondsInWeek * time.Second
	}
	return timeout
}

// Settings returns every session parameter with its value in force, by name: what a driver is told.
func (s Stack) Settings() []Setting {
	var settings []Setting
	for _, d := range definitions {
		if d.appliesTo(Session) {
			value, _ := s.resolve(d)
			settings = append(settings, Setting{Name: d.name, Value: value})
		}
	}
	return settings
}

// Show answers SHOW PARAMETERS for the level of the last layer. like is the LIKE clause; nil keeps every name.
func (s Stack) Show(like func(name string) bool) *result.Result {
	shown := &result.Result{Kind: result.Show}
	for _, name := range []string{"key", "value", "default", "level", "description", "type"} {
		shown.Columns = append(shown.Columns, result.Column{Name: name, Type: result.Text, Length: 16777216})
	}
	for _, d := range definitions {
		if len(s) > 0 && !d.appliesTo(s[len(s)-1].level) || like != nil && !like(d.name) {
			continue
		}
		value, level := s.resolve(d)
		shown.Rows = append(shown.Rows, []result.Value{
			{Text: d.name}, {Text: value}, {Text: d.fallback}, {Text: string(level)}, {Text: d.description},
			{Text: string(d.kind)},
		})
	}
	return shown
}

func (s Stack) resolve(d definition) (string, Level) {
	for _, layer := range slices.Backward(s) {
		if value, set := layer.Get(d.name); set {
			return value, layer.level
		}
	}
	return d.fallback, ""
}
