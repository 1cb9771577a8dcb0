package settings

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"histmig/internal/snowflake/sqltext"
	"histmig/internal/userfile"
)

// Type is the kind of TOML value that a key of the file takes.
type Type string

// The types. Each is its name in messages.
const (
	Unfiled Type = ""
	Text    Type = "text in quotes"
	Switch  Type = "true or false"
	Number  Type = "a number"
	List    Type = "a list of text, in square brackets"
)

// Entry is one key of the file, with its value as a flag would give it.
type Entry struct {
	Name    string        // the flag's
	Archive sqltext.Ident // empty outside an [archive.NAME] table
	Values  []string
	Where   string // the file and the key, for messages
}

// File is a histmig.toml, checked.
type File struct {
	Top  []Entry
	Envs map[string][]Entry
}

// Environments names the file's [env.NAME] tables.
func (f *File) Environments() []string { return slices.Sorted(maps.Keys(f.Envs)) }

// In returns the top's entries that an environment leaves in force, and then the environment's. Exclusions add up.
func (f *File) In(env string) [][]Entry {
	replaced := func(entry Entry) bool {
		sameKey := func(other Entry) bool { return other.Name == entry.Name && other.Archive == entry.Archive }
		return entry.Name != Exclude && slices.ContainsFunc(f.Envs[env], sameKey)
	}
	return [][]Entry{slices.DeleteFunc(slices.Clone(f.Top), replaced), f.Envs[env]}
}

type table = map[string]toml.Primitive

type fileReader struct {
	path string
	meta toml.MetaData
	keys []Key
}

// ParseFile reads every table of a file, also those of the environments that are not chosen. others are the keys that
// it may hold besides the settings. No error quotes a value of an unknown key, which may be a secret.
func ParseFile(path, text string, others []Key) (*File, error) {
	var top table
	meta, err := userfile.DecodeTOML(text, &top)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	allowed := slices.DeleteFunc(slices.Concat(keys, others), func(k Key) bool { return k.Type == Unfiled })
	r := fileReader{path: path, meta: meta, keys: allowed}
	envs, err := r.takeTables(top, toml.Key{"env"})
	if err != nil {
		return nil, err
	}
	file := &File{Envs: map[string][]Entry{}}
	for _, name := range slices.Sorted(maps.Keys(envs)) {
		file.Envs[name], err = r.section(envs[name], toml.Key{"env", name})
		if err != nil {
			return nil, err
		}
	}
	file.Top, err = r.section(top, nil)
	return file, err
}

// takeTables takes a table of tables out of parent.
func (r fileReader) takeTables(parent table, at toml.Key) (map[string]table, error) {
	name := at[len(at)-1]
	value, ok := parent[name]
	if !ok {
		return nil, nil
	}
	delete(parent, name)
	var found map[string]table
	err := r.meta.PrimitiveDecode(value, &found)
	if err != nil || !r.holdsOnlyTables(at, found) {
		return nil, fmt.Errorf("%s: %s holds only tables\n"+
			"Write each as [%[2]s.NAME], with its keys below it", r.path, at)
	}
	return found, nil
}

func (r fileReader) holdsOnlyTables(at toml.Key, children map[string]table) bool {
	for name := range children {
		if !r.isTable(below(at, name)) {
			return false
		}
	}
	return r.isTable(at)
}

// isTable also holds for a table that is only implied by one below it, which has no type.
func (r fileReader) isTable(key toml.Key) bool {
	kind := r.meta.Type(key...)
	return kind == "Hash" || kind == ""
}

func below(at toml.Key, names ...string) toml.Key { return slices.Concat(at, names) }

// section reads the top of the file or one environment, with its [archive.NAME] tables.
func (r fileReader) section(t table, at toml.Key) ([]Entry, error) {
	archives, err := r.takeTables(t, below(at, "archive"))
	if err != nil {
		return nil, err
	}
	entries, err := r.entries(t, at, "")
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		under := below(at, "archive", name)
		where := fmt.Sprintf("%s: %s", r.path, under)
		archive, err := sqltext.ParseIdent(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		if slices.ContainsFunc(entries, func(e Entry) bool { return e.Archive == archive }) {
			return nil, fmt.Errorf("%s is the second table for %s\nPut its keys in one", where, archive)
		}
		own, err := r.entries(archives[name], under, archive)
		if err != nil {
			return nil, err
		}
		if len(own) == 0 { // so that a misspelt archive is noticed before it has a key
			own = []Entry{{Archive: archive, Where: where}}
		}
		entries = append(entries, own...)
	}
	return entries, nil
}

var secretKeys = []string{
	"password", "passcode", "token", "private_key", "private_key_raw", "private_key_passphrase", "private_key_file_pwd",
}

func (r fileReader) entries(t table, at toml.Key, archive sqltext.Ident) ([]Entry, error) {
	allowed := slices.DeleteFunc(slices.Clone(r.keys), func(k Key) bool { return archive != "" && !k.PerArchive })
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(t)) {
		where := fmt.Sprintf("%s: %s", r.path, below(at, name))
		i := slices.IndexFunc(allowed, func(k Key) bool { return fileKey(k.Name) == name })
		if i < 0 {
			return nil, unknownKey(name, where, allowed)
		}
		key := allowed[i]
		values, ok := r.values(t[name], key.Type)
		if !ok {
			return nil, fmt.Errorf("%s is empty or of the wrong type\nIt takes %s", where, key.Type)
		}
		setting := Setting{Name: key.Name, Value: strings.Join(values, ",")}
		if err := setting.Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		entries = append(entries, Entry{Name: key.Name, Archive: archive, Values: values, Where: where})
	}
	return entries, nil
}

func unknownKey(name, where string, allowed []Key) error {
	if slices.Contains(secretKeys, strings.ToLower(name)) {
		return fmt.Errorf("%s is a secret, and this file is meant for version control\n"+
			"Remove the line, and give it in a SNOWFLAKE_ variable or in the Snowflake CLI's connections.toml", where)
	}
	var names []string
	for _, key := range allowed {
		names = append(names, fileKey(key.Name))
	}
	return fmt.Errorf("%s is not a known key\nThe keys allowed there are: %s", where, strings.Join(names, ", "))
}

// values returns a value as a flag would give it. It fails on another type, and on blank text.
func (r fileReader) values(value toml.Primitive, t Type) (values []string, ok bool) {
	switch t {
	case List:
		err := r.meta.PrimitiveDecode(value, &values)
		return values, err == nil
	case Switch:
		var on bool
		err := r.meta.PrimitiveDecode(value, &on)
		return []string{strconv.FormatBool(on)}, err == nil
	case Number:
		var number float64
		err := r.meta.PrimitiveDecode(value, &number)
		return []string{strconv.FormatFloat(number, 'f', -1, 64)}, err == nil
	default:
		var text string
		err := r.meta.PrimitiveDecode(value, &text)
		return []string{text}, err == nil && strings.TrimSpace(text) != ""
	}
}

func fileKey(name string) string { return strings.ReplaceAll(name, "-", "_") }
