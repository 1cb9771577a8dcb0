package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"histmig/internal/days"
	"histmig/internal/settings"
)

// option is a flag. Its variable is read here and not by urfave/cli, to which an empty variable is a value.
type option struct {
	name     string
	value    string // the placeholder of its value; empty for a switch
	usage    string
	fallback string
	group    string
	variable bool // whether HISTMIG_<NAME> sets it too
	repeats  bool
	oneRun   bool // it speaks of one run, so its variable has no key in the settings file
	noFlag   bool // the flag of that name means something else in this command
}

func optionNamed(options []option, name string) (option, bool) {
	for _, o := range options {
		if o.name == name {
			return o, true
		}
	}
	return option{}, false
}

func variableOf(name string) string {
	return "HISTMIG_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// variableName returns the variable that beats the settings file. A connection's are read by package connect.
func (o option) variableName() string {
	switch {
	case o.name == "connection":
		return "SNOWFLAKE_DEFAULT_CONNECTION_NAME"
	case o.group == groupConnection:
		return strings.Replace(variableOf(o.name), "HISTMIG", "SNOWFLAKE", 1)
	}
	return variableOf(o.name)
}

func (o option) flag() cli.Flag {
	switch {
	case o.value == "":
		return &cli.BoolFlag{Name: o.name}
	case o.repeats:
		return &cli.StringSliceFlag{Name: o.name}
	}
	return &cli.StringFlag{Name: o.name}
}

// line reads the flags of one command line. It keeps the first error, for the command to check once.
type line struct {
	context *cli.Context
	options []option
	getenv  func(string) string
	err     error

	filePath string
	file     [][]settings.Entry // the top, then the chosen environment; nil with no file
	envs     []string           // those that the file has
}

// given returns the values of a flag, else of its variable, else of its key in the file, and where they came from.
func (l *line) given(name string) (values []string, source string) {
	o, known := optionNamed(l.options, name)
	if !known {
		return nil, "--" + name
	}
	entry, inFile := l.inFile(o)
	variable := strings.TrimSpace(l.getenv(o.variableName()))
	isSet := l.context.IsSet(name) && !o.noFlag
	switch {
	case isSet && o.repeats:
		return l.context.StringSlice(name), "--" + name
	case isSet:
		return []string{l.context.String(name)}, "--" + name
	case o.variable && variable != "":
		return []string{variable}, o.variableName()
	case inFile && variable == "":
		return entry.Values, entry.Where
	}
	return nil, "--" + name
}

func (l *line) has(name string) bool {
	values, _ := l.given(name)
	return len(values) > 0
}

// failf records a mistake, unless there has been one.
func (l *line) failf(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}

// parsed reads a flag, its variable or its default through parse. It returns the zero value if there is none.
func parsed[T any](l *line, name string, parse func(string) (T, error)) (value T) {
	values, source := l.given(name)
	o, _ := optionNamed(l.options, name)
	if len(values) == 0 && o.fallback != "" {
		values = []string{o.fallback}
	}
	if len(values) == 0 {
		return value
	}
	value, err := parse(strings.Join(values, ","))
	if err != nil {
		l.failf("%s: %w", source, err)
	}
	return value
}

func (l *line) text(name string) string {
	return parsed(l, name, func(text string) (string, error) { return text, nil })
}

func (l *line) on(name string) bool {
	return parsed(l, name, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, fmt.Errorf("%q is neither true nor false", text)
		}
		return on, nil
	})
}

func (l *line) duration(name string, least, most time.Duration) time.Duration {
	return parsed(l, name, func(text string) (time.Duration, error) { return days.ParseDuration(text, least, most) })
}

func (l *line) number(name string, least, most int) int { return parsed(l, name, between(least, most)) }

// argument reads the command's argument as a number. It returns 0 if there is none.
func (l *line) argument(name string, least, most int) int {
	if !l.context.Args().Present() {
		return 0
	}
	n, err := between(least, most)(l.context.Args().First())
	if err != nil {
		l.failf("the argument %s: %w", name, err)
	}
	return n
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}
}
