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
	if byFlag == "" && byVariable == "" {
		if err := checkDefault(name, values, stored, generic); err != nil {
			return Connection{}, err
		}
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

// checkDefault refuses the surprises in that order, by which a forgotten default connection would send a deploy
// somewhere else: it beats a variable, and its host outlasts another account's name.
func checkDefault(name string, stronger, stored, generic connValues) error {
	differs := func(other connValues, field connField) bool {
		return stored.has(field) && other.has(field) && !strings.EqualFold(stored[field].text, other[field].text)
	}
	advice := fmt.Sprintf("To go by the file, give --connection %q. "+
		"To leave the file out, point SNOWFLAKE_HOME at an empty folder", name)
	for _, field := range []connField{connAccount, connHost, connDatabase, connSchema} {
		if differs(generic, field) && !stronger.has(field) {
			return fmt.Errorf("%s and %s differ\n%s. Or give --%s",
				generic[field].origin, stored[field].origin, advice, field)
		}
	}
	if differs(stronger, connAccount) && stored.has(connHost) && !stronger.has(connHost) {
		return fmt.Errorf("%s names another account than the one that %s is for\n%s. Or give --host",
			stronger[connAccount].origin, stored[connHost].origin, advice)
	}
	return nil
}

func connVariables(prefix string, m Machine) connValues {
	return collect(func(key string) (text, origin string) {
		name := prefix + strings.ToUpper(key)
		return m.Getenv(name), name
	})
}
