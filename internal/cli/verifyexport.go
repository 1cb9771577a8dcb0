package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"histmig/internal/audit/offline"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/terminal"
)

// verifyExport reads no connection settings, and connects to nothing.
func verifyExport(in *invocation) (output, error) {
	allowed := []string{"export", "head", "from", "to", "strict", "json", "verbose", "dry-run", "settings", "env"}
	for _, o := range in.options {
		if in.context.IsSet(o.name) && !slices.Contains(allowed, o.name) {
			in.failf("--%s does not go with --export, which uses no account\n"+
				"Leave one of them out", o.name)
		}
	}
	head := in.head()
	scope := in.exportScope()
	root := parsed(&in.line, "export", openExport)
	if root != nil {
		defer func() { _ = root.Close() }()
	}
	if err := in.settle(); err != nil {
		return output{}, err
	}
	result, err := offline.Check(in.ctx, root, head, scope)
	if err != nil {
		return output{}, err
	}
	in.progress.WarnAll(result.Warnings())
	if !result.Intact {
		err = problem{result.Failure()}
	}
	return present(result, err, (*offline.Result).Text)
}

func (in *invocation) exportScope() offline.Scope {
	names, err := settings.ParseNames(strings.Join(in.context.Args().Slice(), ","))
	if err != nil {
		in.failf("%w", err)
	} else if in.context.Args().Present() && len(names) == 0 {
		in.failf("the archive's name is empty; is a shell variable empty?")
	}
	scope := offline.Scope{Archives: names}
	if in.has("from") {
		scope.From = days.DateOf(parsed(&in.line, "from", parseDay))
	}
	if in.has("to") {
		scope.To = max(days.DateOf(parsed(&in.line, "to", parseDay)), 1) // 0 would leave it open
	}
	if in.has("to") && scope.To < scope.From {
		in.failf("--to is before --from\nSwap them")
	}
	return scope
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
