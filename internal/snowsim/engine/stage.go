//go:build cgo

package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// place is a location whose stage the role may use.
type place struct {
	// dir holds the stage's files, and shown is what LIST puts before their names.
	dir, shown string
	prefix     string
}

// place checks for a privilege that an internal stage needs. An external one, which has a URL, needs USAGE.
func (x *execution) place(l dialect.Location, internal access.Privilege) (place, error) {
	e, err := x.find(dialect.Object{Kind: dialect.StageKind, Name: l.Stage})
	if err != nil {
		return place{}, err
	}
	folder := strings.NewReplacer("/", "%2F", `\`, "%5C").Replace(strings.Join(e.fullName(), "."))
	p := place{dir: filepath.Join(x.stages, folder), shown: strings.ToLower(e.Name) + "/", prefix: l.Path}
	if !fs.ValidPath(l.Path+"x") || strings.Contains(l.Path, `\`) {
		return p, unsupported("a path with . or .. or an empty folder in it")
	}
	if e.subtype != "" {
		p.shown = strings.TrimSuffix(e.subtype, "/") + "/"
		return p, x.require(e.Object, access.Usage)
	}
	return p, x.require(e.Object, internal)
}

func (p place) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

// files returns the names that start with the prefix, in order.
func (p place) files() (names []string, err error) {
	start := cmp.Or(p.prefix[:max(strings.LastIndexByte(p.prefix, '/'), 0)], ".")
	err = fs.WalkDir(os.DirFS(p.dir), start, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && strings.HasPrefix(name, p.prefix) {
			names = append(names, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return names, err
}

func (x *execution) list(s *dialect.List) (*result.Result, error) {
	p, err := x.place(s.Location, access.Read)
	if err != nil {
		return nil, err
	}
	names, err := p.files()
	columns := slices.Insert(textColumns("name", "md5", "last_modified"), 1,
		newColumn("size", dialect.TypeOf(result.Fixed)))
	answer := &result.Result{Kind: result.Show, Columns: resultColumns(columns)}
	for _, name := range names {
		if info, err := os.Stat(p.path(name)); err == nil {
			answer.Rows = append(answer.Rows, []result.Value{
				result.String(p.shown + name), result.Int(info.Size()), result.Null(),
				result.String(info.ModTime().UTC().Format(http.TimeFormat)),
			})
		}
	}
	return answer, err
}

// copyOptions are the options of a COPY, with those of its FILE_FORMAT among them.
type copyOptions map[string]dialect.Property

// readCopyOptions takes the names in allowed, and in FILE_FORMAT those that formats lists for its TYPE.
func readCopyOptions(given []dialect.Property, allowed string, formats map[string]string) (copyOptions, error) {
	options := copyOptions{}
	take := func(properties []dialect.Property, names string) error {
		for _, p := range properties {
			options[p.Name] = p
			if !slices.Contains(strings.Fields(names), p.Name) {
				return compileError(1008, "22023", "invalid parameter '%s'", p.Name)
			}
		}
		return nil
	}
	if err := take(given, "FILE_FORMAT "+allowed); err != nil {
		return nil, err
	}
	format := options["FILE_FORMAT"].List
	i := slices.IndexFunc(format, func(p dialect.Property) bool { return p.Name == "TYPE" })
	if i < 0 || formats[strings.ToUpper(format[i].Value)] == "" {
		return nil, unsupported("a file format other than TYPE = PARQUET or JSON")
	}
	return options, take(format, "TYPE "+formats[strings.ToUpper(format[i].Value)])
}

func (o copyOptions) word(name string) string { return strings.ToUpper(o[name].Value) }

func (o copyOptions) on(name string) bool { return o.word(name) == "TRUE" }

// checkStageGrant refuses a privilege that belongs to the other kind of stage.
func (x *execution) checkStageGrant(s *dialect.Grant, p access.Privilege, stage access.Object) (applies bool,
	err error) {
	external := x.catalog.get(stage).subtype != ""
	switch {
	case p != access.Ownership && external != (p == access.Usage):
		if s.Privileges[0] == "ALL" {
			return false, nil
		}
		return false, compileError(3038, "42601",
			"Cannot grant or revoke %s on this stage: USAGE is for external ones, READ and WRITE for internal ones.", p)
	case p == access.Write && !s.Revoke && !x.access.Holds(s.Role, access.Read, stage):
		return false, compileError(3511, "23001",
			"Privilege order violation for stage '%s'. READ should be granted before/simultaneously with WRITE.",
			stage.Name)
	}
	return true, nil
}
