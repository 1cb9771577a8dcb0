package settings

import (
	"cmp"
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

type table = map[string]toml.Primitive

type fileReader struct {
	path string
	meta toml.MetaData
	keys []Key
}

// ParseFile reads every table of a file, also those of the environments that are not chosen. others are the keys that
// it may hold besides the settings. No error quotes a value of an unknown key, which may be a secret.
func ParseFile(path, text string, others []Key) (*File, error) {
	r := fileReader{path: path, keys: slices.DeleteFunc(slices.Concat(keys, others), func(k Key) bool { return k.Type == Unfiled })}
	var top table
	var err error
	if r.meta, err = userfile.DecodeTOML(text, &top); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	envs, err := r.tables(top, toml.Key{"env"})
	if err != nil {
		return nil, err
	}
	file := &File{Envs: map[string][]Entry{}}
	for _, name := range slices.Sorted(maps.Keys(envs)) {
		if file.Envs[name], err = r.section(envs[name], toml.Key{"env", name}); err != nil {
			return nil, err
		}
	}
	file.Top, err = r.section(top, nil)
	return file, err
}

// tables takes a table of tables out of parent.
func (r fileReader) tables(parent table, at toml.Key) (map[string]table, error) {
	name := at[len(at)-1]
	value, ok := parent[name]
	if !ok {
		return nil, nil
	}
	delete(parent, name)
	isTable := func(key ...string) bool { return r.meta.Type(key...) == "Hash" || r.meta.Type(key...) == "" }
	var found map[string]table
	err := r.meta.PrimitiveDecode(value, &found)
	if err != nil || !isTable(at...) || slices.ContainsFunc(slices.Collect(maps.Keys(found)), func(child string) bool { return !isTable(append(at, child)...) }) {
		return nil, fmt.Errorf("%s: %s holds only tables\nWrite each as [%[2]s.NAME], with its keys below it", r.path, at)
	}
	return found, nil
}

func (r fileReader) section(t table, at toml.Key) ([]Entry, error) {
	archives, err := r.tables(t, append(slices.Clone(at), "archive"))
	if err != nil {
		return nil, err
	}
	entries, err := r.entries(t, at, "")
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		under := append(slices.Clone(at), "archive", name)
		archive, nameErr := sqltext.ParseIdent(name)
		if nameErr != nil {
			return nil, fmt.Errorf("%s: %s: %w", r.path, under, nameErr)
		}
		if slices.ContainsFunc(entries, func(e Entry) bool { return e.Archive == archive }) {
			return nil, fmt.Errorf("%s: %s is the second table for %s\nPut its keys in one", r.path, under, archive)
		}
		own, ownErr := r.entries(archives[name], under, archive)
		if len(own) == 0 { // so that a misspelt archive is noticed before it has a key
			own = []Entry{{Archive: archive, Where: fmt.Sprintf("%s: %s", r.path, under)}}
		}
		entries, err = append(entries, own...), cmp.Or(err, ownErr)
	}
	return entries, err
}

var secretKeys = []string{"password", "passcode", "token", "private_key", "private_key_raw", "private_key_passphrase", "private_key_file_pwd"}

func (r fileReader) entries(t table, at toml.Key, archive sqltext.Ident) ([]Entry, error) {
	allowed := slices.DeleteFunc(slices.Clone(r.keys), func(k Key) bool { return archive != "" && !k.PerArchive })
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(t)) {
		where := fmt.Sprintf("%s: %s", r.path, append(slices.Clone(at), name))
		i := slices.IndexFunc(allowed, func(k Key) bool { return fileKey(k.Name) == name })
		if i < 0 && slices.Contains(secretKeys, strings.ToLower(name)) {
			return nil, fmt.Errorf("%s is a secret, and this file is meant for version control\n"+
				"Remove the line, and give it in a SNOWFLAKE_ variable or in the Snowflake CLI's connections.toml", where)
		} else if i < 0 {
			return nil, fmt.Errorf("%s is not a known key\nThe keys allowed there are: %s", where,
				strings.ReplaceAll(joined(allowed, func(k Key) string { return fileKey(k.Name) }), ",", ", "))
		}
		values, ok := r.values(t[name], allowed[i].Type)
		if !ok {
			return nil, fmt.Errorf("%s is empty or of the wrong type\nIt takes %s", where, allowed[i].Type)
		}
		if err := (Setting{allowed[i].Name, strings.Join(values, ",")}).Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		entries = append(entries, Entry{Name: allowed[i].Name, Archive: archive, Values: values, Where: where})
	}
	return entries, nil
}

func (r fileReader) values(value toml.Primitive, t Type) (values []string, ok bool) {
	var text string
	var on bool
	var number float64
	switch {
	case t == List:
		err := r.meta.PrimitiveDecode(value, &values)
		return values, err == nil
	case t == Switch && r.meta.PrimitiveDecode(value, &on) == nil:
		text = strconv.FormatBool(on)
	case t == Number && r.meta.PrimitiveDecode(value, &number) == nil:
		text = strconv.FormatFloat(number, 'f', -1, 64)
	case t == Text && r.meta.PrimitiveDecode(value, &text) != nil:
		return nil, false
	}
	return []string{text}, strings.TrimSpace(text) != ""
}

func fileKey(name string) string { return strings.ReplaceAll(name, "-", "_") }
