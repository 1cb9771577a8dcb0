package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"histmig/internal/audit/chain"
	"histmig/internal/command/verify"
	"histmig/internal/terminal"
	"histmig/internal/userfile"
)

// head reads the file that --head names. It returns nil without that flag.
func (l *line) head() *chain.Head { return parsed(l, "head", l.readHead) }

func (l *line) readHead(path string) (*chain.Head, error) {
	const advice = "Give the file that verify --write-head saved"
	text, err := userfile.Read(l.context.Context, path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w\n%s", terminal.ShellWord(path), err, advice)
	}
	head, err := chain.ParseHead(text)
	switch {
	case errors.Is(err, chain.ErrNewer):
		return nil, fmt.Errorf("%s: %w\nUpgrade histmig", terminal.ShellWord(path), err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w\n%s", terminal.ShellWord(path), err, advice)
	}
	return &head, nil
}

// headFile is where --write-head saves, and the head that is there now, if any.
type headFile struct {
	path     string
	replaces *chain.Head
}

func (f *headFile) String() string { return terminal.ShellWord(f.path) }

// parseHeadFile refuses before connecting what could not be written afterwards, or should not be.
func (l *line) parseHeadFile(path string) (*headFile, error) {
	f := &headFile{path: path}
	folder, err := os.Stat(filepath.Dir(path))
	if path == "" || err != nil || !folder.IsDir() {
		return nil, fmt.Errorf("%s is not a file in a folder that exists\nCheck the path", f)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		f.path = target
	}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file\n"+
			"Give a file's name, as in head.json. The result of --json holds the head too", f)
	case err == nil && info.Size() == 0:
		return f, nil
	}
	text, err := userfile.Read(l.context.Context, f.path)
	head, parseErr := chain.ParseHead(text)
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, fmt.Errorf("%s would be overwritten, and %w\nGive another name, or remove it", f, err)
	}
	f.replaces = &head
	return f, nil
}

// kept says that a fault has left the file as it was.
func (f *headFile) kept(cause error) error {
	return fmt.Errorf("%s was not overwritten, since %w\n"+
		"To start anew on purpose, write the head to another file", f, cause)
}

// save never replaces a head by that of another chain: the old one may be the only evidence of a forgery. reason is
// kept in the file if the audit has approved an order.
func (f *headFile) save(progress *terminal.Progress, result *verify.Result, reason string) error {
	if f.replaces != nil {
		if err := result.Chain.Extends(*f.replaces); err != nil {
			return f.kept(problem{err})
		}
	}
	if result.Head == nil {
		return fmt.Errorf("%s was not written, since there is no whole chain to take a head from\n"+
			"Add --seal. A day can be sealed once it has settled", f)
	}
	head := *result.Head
	head.LastErasure = result.Chain.LastErasure()
	isOrder := func(o verify.Order) bool { return o.Kind != chain.Restore }
	switch {
	case result.Audit != nil && slices.ContainsFunc(result.Audit.Since, isOrder):
		head.Approval = reason
	case f.replaces != nil && f.replaces.Hash == head.Hash:
		head.Approval = f.replaces.Approval
	}
	if err := f.replace(head.Text()); err != nil {
		return fmt.Errorf("cannot write the head to %s: %w\n"+
			"The seals are stored. Run verify --write-head again, with a file that can be written", f, err)
	}
	progress.Printf("Saved the head, entry %d, in %s. Keep it where the deploy role cannot write.", head.Sequence, f)
	return nil
}

// replace leaves the old file or the new one, whenever it is stopped.
func (f *headFile) replace(text []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(f.path), ".histmig-head")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(text)
	if err := cmp.Or(err, draft.Chmod(0o644), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.path)
}
