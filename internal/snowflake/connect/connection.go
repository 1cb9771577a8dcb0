// Package connect settles where histmig connects and how it signs in: flags, connection files, variables and keys.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Flags returns the value of a command-line flag, or "" if it is unset. No secret has a flag, since other users of
// a machine can see a command line.
type Flags func(name string) string

// Machine is what reading a connection needs of the process's surroundings.
type Machine struct {
	// Context ends the wait for a file that is a pipe.
	Context context.Context
	Getenv  func(string) string
	GOOS    string
	// Prompt asks for a secret, without echo. It is nil without a terminal.
	Prompt func(question string) (string, error)
	// Warn reports a likely mistake. It may be nil.
	Warn func(string)
}

func (m Machine) warnf(format string, args ...any) {
	if m.Warn != nil {
		m.Warn(fmt.Sprintf(format, args...))
	}
}

// Connection is the merged connection settings, complete or not. Its exported fields are as the user typed them.
type Connection struct {
	Role, Warehouse, Database, Schema string
	Audience                          string // of an ID token

	values connValues
}

// Format prints no secret, whatever the verb.
func (c Connection) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "{role %s, warehouse %s, schema %s.%s}", c.Role, c.Warehouse, c.Database, c.Schema)
}

// ReadConnection merges, as the Snowflake CLI does and strongest first: the flags, the variables
// SNOWFLAKE_CONNECTIONS_<NAME>_<KEY>, the connection's table in its file, and the variables SNOWFLAKE_<KEY>.
func ReadConnection(flag Flags, m Machine) (Connection, error) {
	file, err := findConnectionFile(strings.TrimSpace(flag("config-file")), m)
	if err != nil {
		return Connection{}, err
	}
	byFlag := strings.TrimSpace(flag("connection"))
	byVariable := strings.TrimSpace(m.Getenv("SNOWFLAKE_DEFAULT_CONNECTION_NAME"))
	chosen := cmp.Or(byFlag, byVariable, file.defaultName)
	name := cmp.Or(chosen, "default")
	stored, found, err := file.connection(name, m)
	if err != nil {
		return Connection{}, err
	}
	named := connVariables("SNOWFLAKE_CONNECTIONS_"+strings.ToUpper(name)+"_", m)
	if !found && len(named) == 0 && (chosen != "" || flag("config-file") != "") {
		return Connection{}, file.lacks(name)
	}
	generic := connVariables("SNOWFLAKE_", m)
	generic.add(connPassphrase, m.Getenv("PRIVATE_KEY_PASSPHRASE"), "PRIVATE_KEY_PASSPHRASE")

	values := collect(func(key string) (text, origin string) {
		name := strings.ReplaceAll(key, "_", "-")
		return flag(name), "--" + name
	})
	values.fillFrom(named)
	if chosen == "" {
		warnOfOverruledVariables(values, stored, generic, m)
	}
	values.fillFrom(stored)
	values.fillFrom(generic)
	return Connection{
		Role:      values[connRole].text,
		Warehouse: values[connWarehouse].text,
		Database:  values[connDatabase].text,
		Schema:    values[connSchema].text,
		Audience:  values[connAudience].text,
		values:    values,
	}, nil
}

// warnOfOverruledVariables covers the surprise in that order: a forgotten default connection beats a variable,
// and would send the deploy somewhere else.
func warnOfOverruledVariables(stronger, stored, generic connValues, m Machine) {
	for _, field := range []connField{connAccount, connHost, connDatabase, connSchema} {
		contested := stored.has(field) && generic.has(field) && !stronger.has(field)
		if contested && !strings.EqualFold(stored[field].text, generic[field].text) {
			m.warnf("%s is ignored, because %s comes first; pass --%s to overrule both",
				generic[field].origin, stored[field].origin, field)
		}
	}
}

func connVariables(prefix string, m Machine) connValues {
	return collect(func(key string) (text, origin string) {
		name := prefix + strings.ToUpper(key)
		return m.Getenv(name), name
	})
}
