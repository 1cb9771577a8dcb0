package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"histmig/internal/audit/offline"
	"histmig/internal/terminal"
)

// verifyExport reads no connection settings, and connects to nothing.
func verifyExport(in *invocation) (output, error) {
	allowed := []string{"export", "head", "strict", "json", "verbose", "dry-run", "settings", "env"}
	for _, o := range in.options {
		if in.context.IsSet(o.name) && !slices.Contains(allowed, o.name) {
			in.failf("--%s does not go with --export, which checks a whole folder and uses no account\n"+
				"Leave one of them out", o.name)
		}
	}
	head := in.head()
	root := parsed(&in.line, "export", openExport)
	if root != nil {
		defer func() { _ = root.Close() }()
	}
	if err := in.settle(); err != nil {
		return output{}, err
	}
	result, err := offline.Check(in.ctx, root, head)
	if err != nil {
		return output{}, err
	}
	in.progress.WarnAll(result.Warnings())
	if !result.Intact {
		err = problem{result.Failure()}
	}
	return present(result, err, (*offline.Result).Text)
}

func openExport(dir string) (*os.Root, error) {
	var root *os.Root
	_, err := os.Stat(dir + "/.") // fails on a pipe, for which OpenRoot would wait
	if err == nil {
		root, err = os.OpenRoot(dir)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot open the folder %s: %w\n"+
			"Download the export from its stage, and give the folder that holds manifests/",
			terminal.ShellWord(dir), failed.Err)
	}
	return root, err
}
