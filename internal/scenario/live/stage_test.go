//go:build live

package live_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// createStage makes an internal stage in the schema, which the role may not be allowed to do.
func (s *scratch) createStage(name sqltext.Ident) (sqltext.Object, error) {
	stage := s.schema.Object(name)
	return stage, s.try("CREATE STAGE IF NOT EXISTS %s", stage)
}

func cannotStage(err error) finding { return untold.because("the role cannot create a stage: %v", err) }

// unloadJSON writes a document to one file of a stage.
func (s *scratch) unloadJSON(stage sqltext.Object, file, document string) error {
	return s.try("COPY INTO '@%s/%s' FROM (SELECT PARSE_JSON(%s)) FILE_FORMAT = (TYPE = JSON COMPRESSION = NONE) SINGLE = TRUE",
		stage, file, sqltext.Literal(document))
}

// download fetches a path of a stage a folder at a time, since GET drops the folders.
func (s *scratch) download(stage sqltext.Object, from, into string) error {
	var folders []string
	for _, name := range s.show(fmt.Sprintf("LIST '@%s/%s/'", stage, from), "name") {
		_, file, _ := strings.Cut(name, "/") // the stage's name comes first
		folders = append(folders, path.Dir(file))
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		local := filepath.Join(into, folder)
		s.must(os.MkdirAll(local, 0o700))
		if err := s.try("GET '@%s/%s/' %s", stage, folder,
			sqltext.Literal("file://"+filepath.ToSlash(local)+"/")); err != nil {
			return err
		}
	}
	return nil
}
