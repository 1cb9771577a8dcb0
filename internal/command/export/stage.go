// Package export has Snowflake write the sealed days to a stage, and load them back. No row passes through histmig.
package export

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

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
		return Stage{}, errors.New("this is a URL, and histmig takes only a named stage\nCreate a stage on it, and give DATABASE.SCHEMA.STAGE")
	}
	parts := stageAndPath.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		parts = []string{text, text, ""}
	}
	if parts[1] == "" {
		return Stage{}, errors.New("the stage's name is empty; is a shell variable empty?")
	}
	name, err := sqltext.ParseObject(parts[1])
	if err != nil || parts[2] == "" {
		return Stage{Name: name}, err
	}
	for folder := range strings.SplitSeq(parts[2], "/") {
		if !plainFolder.MatchString(folder) {
			return Stage{}, fmt.Errorf("%q cannot be a folder of the path\nUse letters, digits and _ - = . in it, and do not start it with a dot", folder)
		}
	}
	return Stage{Name: name, Path: parts[2] + "/"}, nil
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

func (s Stage) list(ctx context.Context, session *snowflake.Session, prefix string) (files []stagedFile, err error) {
	err = session.Show(ctx, "LIST "+s.at(prefix), func(r snowflake.Record) error {
		size, _ := strconv.ParseInt(r.Text("size"), 10, 64) // if it is not shown, the limit is applied on reading
		if name := r.Text("name"); !strings.HasSuffix(name, "/") {
			files = append(files, stagedFile{name, size})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the files of %s: %w%s", s, err, s.accessAdvice(err))
	}
	return files, nil
}

func (s Stage) accessAdvice(err error) string {
	if !snowflake.IsHidden(err) {
		return ""
	}
	return "\nCheck that the stage exists. An administrator opens it with the script from: histmig grants --stage " + s.Name.String()
}
