package migration

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxFileSize = 10_000_000
	maxEntries  = 10_000
)

var (
	fileName = regexp.MustCompile(`^([0-9]{1,9})_([A-Za-z0-9_-]+)\.(up|down)\.sql$`)
	// A file that looks meant as a migration is never skipped in silence.
	looksLikeMigration = regexp.MustCompile(`(?i)^[0-9]|^[^.].*\.sql$`)
)

// File is one file, before rendering.
type File struct {
	Name     string
	Checksum string // SHA-256 of the text, without a byte-order mark and with LF line ends
	text     string
}

// errorf returns an error that starts with the file and, unless it is 0, the line.
func (f File) errorf(line int, format string, args ...any) error {
	where := f.Name
	if line > 0 {
		where += ":" + strconv.Itoa(line)
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

func readTrack(dir fs.FS, track Track) ([]Migration, error) {
	names, err := listFiles(dir)
	if err != nil {
		return nil, err
	}
	byVersion := map[int]*Migration{}
	for _, name := range names {
		if err := addFile(byVersion, dir, name); err != nil {
			return nil, err
		}
	}
	var migrations []Migration
	for _, m := range byVersion {
		m.Track = track
		migrations = append(migrations, *m)
	}
	slices.SortFunc(migrations, func(a, b Migration) int { return a.Version - b.Version })
	for i, m := range migrations {
		switch found := cmp.Or(m.Up, m.Down); {
		case m.Version != i+1:
			return nil, found.errorf(0, "migration %d is missing: they are numbered from 1, with no gap\n"+
				"Add the missing pair, or renumber this one to %06[1]d", i+1)
		case m.Down.Name == "":
			return nil, found.errorf(0, "there is no %s\nAdd it; a file of comments says that there is nothing to undo",
				strings.TrimSuffix(found.Name, "up.sql")+"down.sql")
		case m.Up.Name == "":
			return nil, found.errorf(0, "there is no %s\nAdd it, or remove this file", strings.TrimSuffix(found.Name, "down.sql")+"up.sql")
		}
	}
	return migrations, nil
}

// listFiles stops at the limit, so that a wrong --dir fails at once.
func listFiles(dir fs.FS) ([]string, error) {
	root, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	folder, ok := root.(fs.ReadDirFile)
	if !ok {
		return nil, errors.New("not a folder")
	}
	var names []string
	for seen := 0; ; {
		entries, err := folder.ReadDir(1000)
		if seen += len(entries); seen > maxEntries {
			return nil, errors.New("the folder holds over 10,000 files\nPoint --dir at a folder of migrations only")
		}
		for _, entry := range entries {
			if looksLikeMigration.MatchString(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		if errors.Is(err, io.EOF) {
			slices.Sort(names)
			return names, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func addFile(byVersion map[int]*Migration, dir fs.FS, name string) error {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil {
		return fmt.Errorf("%s: not the name of a migration\nName it like 000001_add_column.up.sql or .down.sql, or move it away", name)
	}
	file, err := readFile(dir, name)
	if err != nil {
		return err
	}
	version, _ := strconv.Atoi(parts[1]) // at most nine digits
	if version == 0 {
		return file.errorf(0, "migrations are numbered from 1\nRenumber it")
	}
	m := byVersion[version]
	if m == nil {
		m = &Migration{Version: version, Name: parts[2]}
		byVersion[version] = m
	}
	side := &m.Up
	if parts[3] == "down" {
		side = &m.Down
	}
	if side.Name != "" || m.Name != parts[2] {
		return file.errorf(0, "%s has the same number\nGive the pair that no account has applied the next free number", cmp.Or(m.Up, m.Down).Name)
	}
	*side = file
	return nil
}

func readFile(dir fs.FS, name string) (File, error) {
	file := File{Name: name}
	switch info, err := fs.Stat(dir, name); {
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		return file, file.errorf(0, "not a regular file\nMove it away")
	case info.Size() > maxFileSize:
		return file, file.errorf(0, "the file is over 10 MB\nA migration holds statements, not data: split it or move it away")
	}
	content, err := fs.ReadFile(dir, name)
	if err != nil {
		return file, err
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return file, file.errorf(0, "the file is not UTF-8 text\nSave it as UTF-8")
	}
	file.text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(content), "\ufeff"))
	sum := sha256.Sum256([]byte(file.text))
	file.Checksum = hex.EncodeToString(sum[:])
	return file, nil
}
