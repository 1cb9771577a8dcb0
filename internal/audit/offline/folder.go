package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"histmig/internal/audit/manifest"
)

// mostFiles stops the walk of a folder that was given by mistake. Sixteen archives take centuries to write that many.
const mostFiles = 200_000

// listFiles follows no symbolic link.
func listFiles(ctx context.Context, root *os.Root) (files []string, err error) {
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		if len(files) > mostFiles {
			return fmt.Errorf("it has more than the limit of %d files\nGive the folder that holds only the export", mostFiles)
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
	} else if err != nil || !info.Mode().IsRegular() {
		return nil, 0, cmp.Or(err, errors.New("it is not a plain file"))
	}
	f, err := root.Open(name)
	return f, info.Size(), err
}

func readManifests(root *os.Root, files []string) (*manifest.Set, error) {
	var numbers []int
	for _, name := range files {
		if dir, base := path.Split(name); dir == manifest.Folder && manifest.NumberOf(base) > 0 {
			numbers = append(numbers, manifest.NumberOf(base))
		}
	}
	set := &manifest.Set{}
	if numbers == nil {
		return nil, fmt.Errorf("%s is missing", set.Next())
	} else if err := manifest.CheckNumbers(numbers); err != nil {
		return nil, err
	}
	for range numbers {
		var text []byte
		f, _, err := open(root, set.Next())
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(f, manifest.MaxSize+1))
			_ = f.Close() // it was only read
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", set.Next(), err)
		} else if err := set.Add(text); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// manifestAdvice knows the two usual slips: a folder too high up, and a download by GET, which drops the folders.
func manifestAdvice(files []string) string {
	first := manifest.Folder + manifest.Name(1)
	if i := slices.IndexFunc(files, func(name string) bool { return strings.HasSuffix(name, "/"+first) }); i >= 0 && !slices.Contains(files, first) {
		return "There is an export further down. Give its folder: " + strings.TrimSuffix(files[i], first)
	} else if slices.Contains(files, manifest.Name(1)) {
		return "Give the folder that holds " + manifest.Folder + ", and download the export with its folders"
	}
	return "Check the folder, and download the export again. If the stage has the same fault, export to a new path"
}
