package migration

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	fileName = regexp.MustCompile(`^([0-9]+)_([A-Za-z0-9_-]+)\.(up|down)\.sql$`)
	// A file that looks meant as a migration is never skipped in silence.
	looksLikeMigration = regexp.MustCompile(`(?is)^[0-9]|^[^.].*\.sql$`)
	// Editors and merge tools name a copy after its original.
	copyOfMigration = regexp.MustCompile(`^[0-9]+_[A-Za-z0-9_-]+\.(?:up|down)\b`)
	plainName       = regexp.MustCompile(`^[\w./~-]+$`)
)

// shown quotes a name that could be taken for part of a message, or start a line of its own.
func shown(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

var errCrowded = errors.New("the folder holds over 10,000 files\nPoint --dir at a folder of migrations only")

// list stops past the limit, so that a wrong --dir fails at once.
func list(dir fs.FS, name string, limit int) ([]fs.DirEntry, error) {
	root, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	folder, ok := root.(fs.ReadDirFile)
	if !ok {
		return nil, errors.New("not a folder")
	}
	var all []fs.DirEntry
	for len(all) <= limit {
		entries, err := folder.ReadDir(1000)
		all = append(all, entries...)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(all, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
			return all, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errCrowded
}

// readFolder reads the files that are meant as migrations, and warns of those that it passes over.
func readFolder(dir fs.FS) (files []File, warnings []string, err error) {
	entries, err := list(dir, ".", maxEntries)
	if err != nil {
		return nil, nil, err
	}
	size := 0
	subFolders := search{dir: dir, budget: maxEntries}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !looksLikeMigration.MatchString(name):
			warnings = append(warnings, subFolders.look(entry)...)
		case fileName.MatchString(name):
			file, err := readFile(dir, name)
			if err != nil {
				return nil, nil, err
			}
			size += len(file.text)
			if size > maxFolderSize {
				return nil, nil, file.errorf(0, "the migrations come to over 100 MB\n"+
					"They hold statements, not data: load that with COPY")
			}
			files = append(files, file)
		default:
			original, isCopy := originalOf(name, entries)
			if !isCopy {
				return nil, nil, misnamed(name)
			}
			warnings = append(warnings, fmt.Sprintf("%s is not read: it is taken for a copy of %s\n"+
				"Delete it, or move it away", shown(name), original))
		}
	}
	return files, warnings, nil
}

// originalOf returns the migration, among sorted entries, of which name is a copy.
func originalOf(name string, entries []fs.DirEntry) (original string, found bool) {
	stem := copyOfMigration.FindString(name)
	if stem == "" {
		return "", false
	}
	original = stem + ".sql"
	_, found = slices.BinarySearchFunc(entries, original, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return original, found
}

func misnamed(name string) error {
	return fmt.Errorf("%s: not the name of a migration\n"+
		"Name it like 000001_add_column.up.sql or .down.sql, or move it away", shown(name))
}

// search looks through sub-folders, until it has seen as many entries as its budget.
type search struct {
	dir    fs.FS
	budget int
}

// look searches under an entry, and returns a warning if it may hold migrations.
func (s *search) look(entry fs.DirEntry) []string {
	if s.budget < 0 {
		return nil
	}
	found, err := s.find(".", entry)
	switch {
	case found != "":
		return []string{fmt.Sprintf("the sub-folder %s holds migrations, and only those directly in --dir are read\n"+
			"Move them up, or point --dir at that folder", shown(found))}
	case errors.Is(err, errCrowded):
		s.budget = -1
		return []string{fmt.Sprintf("the sub-folders from %s on hold over 10,000 files, "+
			"and any migrations among them are not read\n"+
			"Point --dir at a folder of migrations only", shown(entry.Name()))}
	case err != nil:
		return []string{fmt.Sprintf("the sub-folder %s cannot be listed, and any migrations in it are not read\n"+
			"Move it away", shown(entry.Name()))}
	}
	return nil
}

// find returns the first folder, at or under the entry, that has a migration's file.
func (s *search) find(parent string, entry fs.DirEntry) (string, error) {
	name := path.Join(parent, entry.Name())
	isFolder := entry.IsDir()
	if entry.Type()&fs.ModeSymlink != 0 && parent == "." { // a deeper link could lead in a circle
		info, err := fs.Stat(s.dir, name)
		isFolder = err == nil && info.IsDir()
	}
	if !isFolder || strings.HasPrefix(entry.Name(), ".") {
		return "", nil
	}
	entries, err := list(s.dir, name, s.budget)
	s.budget = max(s.budget-len(entries), 0)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return copyOfMigration.MatchString(e.Name()) }) {
		return name, nil
	}
	for _, entry := range entries {
		found, err := s.find(name, entry)
		if found != "" || err != nil {
			return found, err
		}
	}
	return "", err
}
