package params

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on the machine
	"unicode/utf8"

	"histmig/internal/snowsim/result"
)

const longestQueryTag = 2000

// check returns the setting as it is stored: the name in upper case, booleans in lower case, numbers in plain digits.
func check(level Level, s Setting) (Setting, error) {
	d, found := lookup(s.Name)
	if !found || !d.appliesTo(level) {
		return Setting{}, invalidParameter(s.Name)
	}
	value, valid := d.normalize(s.Value)
	if !valid || level == Task && d.name == Autocommit && value == "false" {
		return Setting{}, InvalidValue(d.name, s.Value)
	}
	return Setting{Name: d.name, Value: value}, nil
}

func (d definition) normalize(value string) (string, bool) {
	switch {
	case d.kind == Boolean:
		value = strings.ToLower(value)
		return value, value == "true" || value == "false"
	case d.kind == Number:
		n, err := strconv.ParseInt(value, 10, 64)
		return strconv.FormatInt(n, 10), err == nil && d.least <= n && n <= d.most
	case d.choices != nil:
		value = strings.ToUpper(value)
		return value, slices.Contains(d.choices, value)
	case d.name == Timezone:
		_, valid := Zone(value)
		return value, valid
	case d.name == QueryTag:
		return value, utf8.RuneCountInString(value) <= longestQueryTag
	default:
		return value, true
	}
}

// Zone returns the time zone that the TIMEZONE parameter knows by exactly that name.
func Zone(name string) (*time.Location, bool) {
	// Go also takes "", "Local", and whatever lies in the machine's zone directory, such as localtime and posix/UTC.
	if name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' || strings.Contains(name, "//") {
		return nil, false
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil
}

// InvalidValue is Snowflake's error for a value that a parameter or property does not take.
func InvalidValue(name, value string) *result.Error {
	return result.Errorf(1008, "22023", "SQL compilation error:\ninvalid value [%s] for parameter '%s'", value, name)
}

func invalidParameter(name string) *result.Error {
	return result.Errorf(1006, "22023", "SQL compilation error:\ninvalid parameter '%s'", strings.ToUpper(name))
}
