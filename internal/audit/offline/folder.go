package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"histmig/internal/audit/manifest"
)

// mostFiles stops the walk of a folder that was given by mistake. Sixteen archives take centuries to write as many.
const mostFiles = 200_000

// listFiles follows no symbolic link.
func listFiles(ctx context.Context, root *os.Root) (files []string, err error) {
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		if len(files) > mostFiles {
			return fmt.Errorf("it has more than the limit of %d files\n"+
				"Give the folder that holds only the export", mostFiles)
		}
		return cmp.Or(err, context.Cause(ctx))
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", root.Name(), err)
	}
	return files, nil
}

// open refuses a link that leaves the folder, and a pipe or a device, which could keep it waiting.
func open(root *os.Root, name string) (*os.File, int64, error) {
	info, err := root.Stat(name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, 0, failed.Err
	}
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not a plain file")
	}
	f, err := root.Open(name)
	return f, info.Size(), err
}

func readManifests(root *os.Root, files []string) (*manifest.Set, error) {
	count, err := manifest.CountAmong(files)
	if err != nil {
		return nil, err
	}
	set := &manifest.Set{}
	if count == 0 {
		return nil, fmt.Errorf("%s is missing", set.Next())
	}
	for range count {
		text, err := readManifest(root, set.Next())
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", set.Next(), err)
		}
		if err := set.Add(text); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// readManifest reads one byte past the limit, so that the Set refuses a larger file.
func readManifest(root *os.Root, path string) ([]byte, error) {
	f, _, err := open(root, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, manifest.MaxSize+1))
}

// manifestAdvice knows the two usual slips: a folder too high up, and a download by GET, which drops the folders.
func manifestAdvice(files []string) string {
	first := manifest.Path(1)
	deeper := slices.IndexFunc(files, func(path string) bool { return strings.HasSuffix(path, "/"+first) })
	switch {
	case deeper >= 0 && !slices.Contains(files, first):
		return "There is an export further down. Give its folder: " + strings.TrimSuffix(files[deeper], first)
	case slices.Contains(files, manifest.Name(1)):
		return "Give the folder that holds " + manifest.Folder + ", and download the export with its folders"
	}
	return "Check the folder, and download the export again. If the stage has the same fault, export to a new path"
}
