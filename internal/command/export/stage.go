// Package export has Snowflake write the sealed days to a stage, and load them back. No row passes through histmig.
package export

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Stage is a folder of a named stage.
type Stage struct {
	Name sqltext.Object
	Path string // empty, or with a slash at its end
}

var (
	stageAndPath = regexp.MustCompile(`^@?((?:[^"/]|"[^"]*")*)(?:/(.*?)/?)?$`)
	plainFolder  = regexp.MustCompile(`^[\w=-][\w.=-]*$`)
)

// ParseStage reads DB.SCHEMA.STAGE[/PATH], with or without the @ that SQL puts before it.
func ParseStage(text string) (Stage, error) {
	if strings.Contains(text, "://") {
		return Stage{}, errors.New("this is a URL, and histmig takes only a named stage\n" +
			"Create a stage on it, and give DATABASE.SCHEMA.STAGE")
	}
	typedName, path := text, "" // if a quote is left open, ParseObject says so
	if match := stageAndPath.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		typedName, path = match[1], match[2]
	}
	if typedName == "" {
		return Stage{}, errors.New("the stage's name is empty; is a shell variable empty?")
	}
	name, err := sqltext.ParseObject(typedName)
	if err != nil || path == "" {
		return Stage{Name: name}, err
	}
	for folder := range strings.SplitSeq(path, "/") {
		if !plainFolder.MatchString(folder) {
			return Stage{}, fmt.Errorf("%q cannot be a folder of the path\n"+
				"Use letters, digits and _ - = . in it, and do not start it with a dot", folder)
		}
	}
	return Stage{Name: name, Path: path + "/"}, nil
}

func (s Stage) String() string { return strings.TrimSuffix(s.Name.String()+"/"+s.Path, "/") }

// at returns a place in the folder, as SQL. To Snowflake it is a prefix, so a folder needs its slash.
func (s Stage) at(prefix string) string {
	return sqltext.Literal("@" + s.Name.String() + "/" + s.Path + prefix)
}

// stagedFile is a row of LIST. Its name starts with the stage's own, or with the bucket's URL.
type stagedFile struct {
	name string
	size int64
}

func (s Stage) list(ctx context.Context, r *run.Runner, prefix string) ([]stagedFile, error) {
	var files []stagedFile
	add := func(listed snowflake.Record) error {
		name := listed.Text("name")
		size, _ := strconv.ParseInt(listed.Text("size"), 10, 64) // if it is not shown, the limit is applied on reading
		if !strings.HasSuffix(name, "/") {
			files = append(files, stagedFile{name, size})
		}
		return nil
	}
	err := r.Read(ctx, func(reader snowflake.Reader) error { return reader.Show(ctx, "LIST "+s.at(prefix), add) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the files of %s: %w%s", s, err, s.accessAdvice(err))
	}
	return files, nil
}

func (s Stage) accessAdvice(err error) string {
	switch {
	case snowflake.IsStorageDenied(err):
		return "\nThe bucket has denied it. Check that its policy, and the key that encrypts it, " +
			"let the stage's storage integration list, read and write there"
	case snowflake.IsHidden(err):
		return "\nCheck that the stage exists. An administrator opens it with the script from: " +
			"histmig grants --stage " + s.Name.String()
	}
	return ""
}
