package migration

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

const maxNameLength = 100

// Addition is a column to add to an archive.
type Addition struct {
	Archive sqltext.Ident
	Column  Column
}

// Folder is a folder to write the next migration in.
type Folder struct {
	Set  *Set
	path string
	next int
}

// OpenFolder reads dir, which need not exist yet. A folder that starts as the embedded track does is taken as a
// working copy of that track; any other, as the local one.
func OpenFolder(embedded fs.FS, dir string) (*Folder, error) {
	set, err := Read(embedded, nil)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return &Folder{Set: set, path: dir, next: 1}, nil
	}
	files := os.DirFS(dir)
	track := Local
	if holdsCopyOf(files, set.Track(Embedded)[0].Up) {
		track = Embedded
		set, err = Read(files, nil)
	} else {
		set, err = Read(embedded, files)
	}
	if err != nil {
		return nil, err
	}
	return &Folder{Set: set, path: dir, next: set.Latest()[track] + 1}, nil
}

func holdsCopyOf(dir fs.FS, file File) bool {
	found, err := readFile(dir, file.Name)
	return err == nil && found.Checksum == file.Checksum
}

// CleanName turns a title into the name part of a file name.
func CleanName(title string) (string, error) {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(title), "_"), "_")
	if name == "" || len(name) > maxNameLength || strings.ContainsAny(title, `/\`) {
		return "", fmt.Errorf("%q cannot name a file: use up to %d ASCII letters, digits and underscores, "+
			"as in add_agent_type", title, maxNameLength)
	}
	return name, nil
}

// Pair is the text of a migration's two files.
type Pair struct{ Up, Down string }

// Write writes the next pair and returns its paths.
func (f *Folder) Write(name string, pair Pair) ([]string, error) {
	if err := os.MkdirAll(f.path, 0o755); err != nil {
		return nil, err
	}
	stem := filepath.Join(f.path, fmt.Sprintf("%06d_%s", f.next, name))
	if err := os.WriteFile(stem+".up.sql", []byte(pair.Up), 0o644); err != nil {
		return nil, err
	}
	if err := os.WriteFile(stem+".down.sql", []byte(pair.Down), 0o644); err != nil {
		return nil, errors.Join(err, os.Remove(stem+".up.sql"))
	}
	return []string{stem + ".up.sql", stem + ".down.sql"}, nil
}

const (
	blankUp = `-- Say what changed. Every statement must be able to run twice; add one column a statement:
-- ALTER TABLE {{.Schema}}.QUERY_HISTORY ADD COLUMN IF NOT EXISTS NEW_COLUMN VARCHAR;
`
	blankDown = "-- Undo the up file. " +
		`What drops a table or a column goes inside the block, and runs only with --drop-data.
{{if .DropData}}
-- ALTER TABLE IF EXISTS {{.Schema}}.QUERY_HISTORY DROP COLUMN IF EXISTS NEW_COLUMN;
{{end}}
`
)

// BlankPair returns files that hold only a hint.
func BlankPair() Pair { return Pair{Up: blankUp, Down: blankDown} }

// PairAdding returns files that add columns to archives.
func PairAdding(additions []Addition) Pair {
	down := ""
	up := "-- Columns that the account's views have, and the archives lacked.\n"
	for _, a := range additions {
		if a.Column.From != a.Column.Name {
			up += fmt.Sprintf("-- histmig:from %s, %s\n", a.Column.Name, a.Column.From)
		}
		table := "{{.Schema}}." + inTemplate(a.Archive)
		column := inTemplate(a.Column.Name)
		up += fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s;\n", table, column, a.Column.Type)
		down = fmt.Sprintf("ALTER TABLE IF EXISTS %s DROP COLUMN IF EXISTS %s;\n", table, column) + down
	}
	return Pair{Up: up, Down: "{{if .DropData}}\n" + down + "{{end}}\n"}
}

func inTemplate(name sqltext.Ident) string {
	return strings.ReplaceAll(name.String(), "{{", `{{"{{"}}`)
}
