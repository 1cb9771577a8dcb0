package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"histmig/internal/audit/chain"
	"histmig/internal/command/verify"
	"histmig/internal/userfile"
)

// head reads the file that --head names. It returns nil without that flag.
func (l *line) head() *chain.Head {
	return parsed(l, "head", func(path string) (*chain.Head, error) {
		text, err := userfile.Read(l.context.Context, path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w\nGive the file that verify --write-head saved", shellWord(path), err)
		}
		head, err := chain.ParseHead(text)
		if errors.Is(err, chain.ErrNewer) {
			return nil, fmt.Errorf("%s: %w\nUpgrade histmig", shellWord(path), err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w\nGive the file that verify --write-head saved", shellWord(path), err)
		}
		return &head, nil
	})
}

// headFile is where --write-head saves, and the head that is there now, if any.
type headFile struct {
	path     string
	replaces *chain.Head
}

// parseHeadFile refuses before connecting what could not be written afterwards, or should not be.
func parseHeadFile(path string) (*headFile, error) {
	if info, err := os.Stat(filepath.Dir(path)); path == "" || err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a file in a folder that exists\nCheck the path", shellWord(path))
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return &headFile{path: path}, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file\nGive a file's name, as in head.json. The result of --json holds the head too", shellWord(path))
	}
	text, err := userfile.Read(context.Background(), path) // a plain file keeps nobody waiting
	head, parseErr := chain.ParseHead(text)
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, fmt.Errorf("%s would be overwritten, and %w\nGive another name, or remove it", shellWord(path), err)
	}
	return &headFile{path: path, replaces: &head}, nil
}

// write never replaces a head by that of another chain: the old one may be the only evidence of a forgery.
func (f *headFile) write(r *verify.Result) error {
	if f.replaces != nil {
		if err := r.Chain.Extends(*f.replaces); err != nil {
			return problemf("%s was not overwritten, since %v\nKeep it as evidence. To start anew on purpose, write the head to another file", shellWord(f.path), err)
		}
	}
	if r.Head == nil {
		return fmt.Errorf("%s was not written, since there is no whole chain to take a head from\n"+
			"Add --seal. A day can be sealed once it has settled", shellWord(f.path))
	}
	draft, err := os.CreateTemp(filepath.Dir(f.path), ".histmig-head")
	if err == nil {
		defer func() { _ = os.Remove(draft.Name()) }()
		_, err = draft.Write(r.Head.Text())
		err = cmp.Or(err, draft.Chmod(0o644), draft.Sync(), draft.Close())
	}
	if err == nil {
		err = os.Rename(draft.Name(), f.path)
	}
	if err != nil {
		return fmt.Errorf("cannot write the head to %s: %w\nThe seals are stored. Run verify --write-head again, with a file that can be written", shellWord(f.path), err)
	}
	return nil
}

// auditFailure says why an audit did not pass. It returns nil if the only cause is an archive that could not be read.
func auditFailure(r *verify.Result, suggest func(string, ...any) string) error {
	var causes, advice lines
	causes.add(r.Audit.Fault != "", r.Audit.Fault)
	for _, a := range r.Archives {
		var failing []verify.Change
		for _, c := range a.Changed {
			if !c.Known {
				failing = append(failing, c)
				advice.add(c.Seal == verify.Unfinished, "An erase or an expire was stopped before its end: run the same command again")
				advice.add(c.Seal == verify.Broken && a.SealsAlone && c.Rows > c.SealedRows,
					"Without the source, late rows look like forged ones: have the deploy role run "+suggest("verify --seal")+", which seals only those")
			}
		}
		causes.add(len(failing) > 0, verify.Describe(a.Name.String(), failing))
		advice.add(a.Missing+a.Unfilled+a.Stale > 0, "To copy the missing rows and values, run: "+suggest("verify --fix"))
	}
	switch {
	case len(causes) > 0:
		advice.add(true, "Keep the head file. The archived QUERY_HISTORY shows who wrote to the schema, and Time Travel or an export has what was there: see docs/audit.md")
		return problemf("%s fails the audit: %s\n%s", r.Schema, strings.Join(causes, "; "), strings.Join(advice, "\n"))
	case r.DaysChecked == 0:
		return problemf("%s was not audited, since no day was checked\nCheck --from and --to", r.Schema)
	}
	return nil
}
