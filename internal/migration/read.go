package migration

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxFileSize   = 10_000_000
	maxFolderSize = 10 * maxFileSize
	maxEntries    = 10_000
	maxStatements = 250_000
	maxColumns    = 10_000
)

// File is one file, before rendering.
type File struct {
	Name     string
	Checksum string // SHA-256 of the text, without a byte-order mark and with LF line ends
	text     string
}

// NewFile returns a file from its name and content, as a folder or the ledger has them.
func NewFile(name, content string) (File, error) {
	file := File{Name: name}
	switch {
	case !fileName.MatchString(name):
		return file, misnamed(name)
	case !utf8.ValidString(content) || strings.Contains(content, "\x00"):
		return file, file.errorf(0, "the file is not UTF-8 text\nSave it as UTF-8")
	}
	file.text = strings.TrimPrefix(content, "\ufeff")
	file.text = strings.ReplaceAll(file.text, "\r\n", "\n")
	file.text = strings.ReplaceAll(file.text, "\r", "\n")
	sum := sha256.Sum256([]byte(file.text))
	file.Checksum = hex.EncodeToString(sum[:])
	return file, nil
}

// Text returns the text that Checksum is of.
func (f File) Text() string { return f.text }

// errorf returns an error that starts with the file and, unless it is 0, the line.
func (f File) errorf(line int, format string, args ...any) error {
	where := f.Name
	if line > 0 {
		where += ":" + strconv.Itoa(line)
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

// pairUp makes a track of files.
func pairUp(files []File, track Track) ([]Migration, error) {
	byVersion := map[int]*Migration{}
	for _, file := range files {
		if err := addFile(byVersion, file); err != nil {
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
		found := m.eitherFile()
		switch {
		case m.Version != i+1:
			return nil, found.errorf(0, "migration %d is missing: they are numbered from 1, with no gap\n"+
				"Add the missing pair, or renumber this one to %06[1]d", i+1)
		case m.Down.Name == "":
			return nil, found.errorf(0, "there is no %s\nAdd it; a file of comments says that there is nothing to undo",
				strings.TrimSuffix(found.Name, "up.sql")+"down.sql")
		case m.Up.Name == "":
			return nil, found.errorf(0, "there is no %s\n"+
				"Add it, or remove this file", strings.TrimSuffix(found.Name, "down.sql")+"up.sql")
		}
	}
	return migrations, nil
}

// eitherFile returns the up file, or the down file of a pair that lacks it.
func (m Migration) eitherFile() File { return cmp.Or(m.Up, m.Down) }

func addFile(byVersion map[int]*Migration, file File) error {
	parts := fileName.FindStringSubmatch(file.Name)
	if parts == nil {
		return misnamed(file.Name)
	}
	number, name, direction := parts[1], parts[2], parts[3]
	version, err := strconv.Atoi(number)
	if err != nil || version == 0 || version > maxEntries {
		return file.errorf(0, "migrations are numbered from 1, with no gap, and not by date\n"+
			"Give the pair the next free number, as histmig new does")
	}
	m := byVersion[version]
	if m == nil {
		m = &Migration{Version: version, Name: name}
		byVersion[version] = m
	}
	side := &m.Up
	if direction == "down" {
		side = &m.Down
	}
	if side.Name != "" || m.Name != name {
		return file.errorf(0, "%s has the same number\n"+
			"Give the pair that no account has applied the next free number", m.eitherFile().Name)
	}
	*side = file
	return nil
}

func readFile(dir fs.FS, name string) (File, error) {
	file := File{Name: name}
	info, err := fs.Stat(dir, name)
	switch {
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		return file, file.errorf(0, "not a regular file\nMove it away")
	case info.Size() > maxFileSize:
		return file, file.errorf(0, "the file is over 10 MB\n"+
			"A migration holds statements, not data: split it or move it away")
	}
	content, err := fs.ReadFile(dir, name)
	if err != nil {
		return file, err
	}
	return NewFile(name, string(content))
}
