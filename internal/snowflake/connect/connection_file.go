package connect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"histmig/internal/userfile"
)

// tomlTable is a table as decoded. Other tools share these files, so keys and types are not known in advance.
type tomlTable = map[string]any

// connectionFile is the Snowflake CLI's config.toml or connections.toml. Its zero value is "no file".
type connectionFile struct {
	path        string
	defaultName string
	tables      map[string]tomlTable
}

// findConnectionFile reads the named file alone, or else the two in the Snowflake CLI's folder.
func findConnectionFile(named string, m Machine) (connectionFile, error) {
	if named != "" {
		return readConnectionFile(m.expandHome(named), m)
	}
	var found connectionFile
	dir := m.snowflakeFolder()
	if strings.HasPrefix(dir, "~/") { // there is no home
		return found, nil
	}
	for _, name := range []string{"config.toml", "connections.toml"} {
		file, err := readConnectionFile(filepath.Join(dir, name), m)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		if err != nil {
			return found, err
		}
		file.defaultName = cmp.Or(found.defaultName, file.defaultName)
		found = file
	}
	return found, nil
}

func (m Machine) home() string {
	if m.GOOS == "windows" {
		return m.Getenv("USERPROFILE")
	}
	return m.Getenv("HOME")
}

// expandHome does for a path in a file or a variable what a shell does for an argument.
func (m Machine) expandHome(path string) string {
	if m.home() != "" && (path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return filepath.Join(m.home(), path[1:])
	}
	return path
}

func (m Machine) snowflakeFolder() string {
	folder := "~/.snowflake"
	_, err := os.Stat(m.expandHome(folder))
	switch {
	case err == nil:
	case m.GOOS == "windows":
		folder = "~/AppData/Local/snowflake"
	case m.GOOS == "darwin":
		folder = "~/Library/Application Support/snowflake"
	default:
		folder = cmp.Or(m.Getenv("XDG_CONFIG_HOME"), "~/.config") + "/snowflake"
	}
	return m.expandHome(cmp.Or(strings.TrimSpace(m.Getenv("SNOWFLAKE_HOME")), folder))
}

// readConnectionFile takes either layout, [NAME] or [connections.NAME], whatever the file is called.
func readConnectionFile(path string, m Machine) (connectionFile, error) {
	text, err := userfile.Read(m.Context, path)
	if err != nil {
		return connectionFile{}, fmt.Errorf("cannot read %q: %w\n"+
			"Correct that, or name another file with --config-file", path, err)
	}
	var document tomlTable
	if _, err := userfile.DecodeTOML(text, &document); err != nil {
		return connectionFile{}, fmt.Errorf("%q: %w", path, err)
	}
	file := connectionFile{path: path, tables: map[string]tomlTable{}}
	var nested tomlTable
	for _, key := range slices.Sorted(maps.Keys(document)) {
		table, isTable := document[key].(tomlTable)
		name, isText := document[key].(string)
		switch {
		case isText && strings.EqualFold(key, "default_connection_name"):
			file.defaultName = strings.TrimSpace(name)
		case !isTable:
			m.warnf("%q in %q is ignored, because it stands above the first [connection]", key, path)
		case strings.EqualFold(key, "connections"):
			nested = table
		case key != "cli":
			file.tables[key] = table
		}
	}
	for name, value := range nested {
		if table, ok := value.(tomlTable); ok {
			file.tables[name] = table
		}
	}
	return file, nil
}

func (f connectionFile) names() []string { return slices.Sorted(maps.Keys(f.tables)) }

// lacks is the error for a connection that was asked for and is nowhere.
func (f connectionFile) lacks(name string) error {
	switch {
	case f.path == "":
		return fmt.Errorf("connection %q is not defined: found no connections.toml or config.toml\n"+
			"Name the file with --config-file, or its folder with SNOWFLAKE_HOME", name)
	case len(f.tables) == 0:
		return fmt.Errorf("%q defines no connection\nPut the settings under a line [%s]", f.path, name)
	default:
		return fmt.Errorf("%q has no connection %q\nPass --connection with one of %q", f.path, name, f.names())
	}
}

// connection returns the settings under name. Case matters only where it tells two connections apart.
func (f connectionFile) connection(name string, m Machine) (values connValues, found bool, err error) {
	if _, exact := f.tables[name]; !exact {
		differs := func(other string) bool { return !strings.EqualFold(strings.TrimSpace(other), name) }
		alike := slices.DeleteFunc(f.names(), differs)
		if len(alike) != 1 {
			return nil, false, nil
		}
		name = alike[0]
	}
	place := fmt.Sprintf("connection %q in %q", name, f.path)
	values, err = connValuesOf(f.tables[name], place, m)
	if values.has(connPassword, connToken, connKeyText, connPassphrase) && m.isOpenToOthers(f.path) {
		m.warnf("%q holds a secret and is open to other users; run: chmod 600 %q", f.path, f.path)
	}
	return values, true, err
}

func connValuesOf(table tomlTable, place string, m Machine) (connValues, error) {
	values := connValues{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		field, known := fieldOf(key)
		if !known {
			m.warnf("%q of %s is ignored: it is misspelt, or histmig has no such setting", key, place)
			continue
		}
		origin := key + " of " + place
		text, isText := table[key].(string)
		number, isNumber := table[key].(int64)
		if isNumber && field == connPort {
			text = strconv.FormatInt(number, 10)
		} else if !isText {
			return nil, fmt.Errorf("%s is not text\nPut its value in quotes", origin)
		}
		trimmed := strings.TrimSpace(text)
		if values.has(field) && trimmed != "" && trimmed != strings.TrimSpace(values[field].text) {
			return nil, fmt.Errorf("%s sets %s twice, in two spellings\nRemove one", place, field)
		}
		values.add(field, text, origin)
	}
	return values, nil
}

func (m Machine) isOpenToOthers(path string) bool {
	info, err := os.Stat(path)
	return err == nil && m.GOOS != "windows" && info.Mode().Perm()&0o077 != 0
}
