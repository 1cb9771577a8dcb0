package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"histmig/internal/audit/offline"
	"histmig/internal/command/export"
	"histmig/internal/terminal"
)

// verifyExport reads no connection settings, and connects to nothing.
func verifyExport(in *invocation) (output, error) {
	for _, o := range in.options {
		if in.context.IsSet(o.name) && !slices.Contains([]string{"export", "head", "strict", "json", "verbose", "dry-run", "settings", "env"}, o.name) {
			in.failf("--%s does not go with --export, which checks a whole folder and uses no account\nLeave one of them out", o.name)
		}
	}
	head, root := in.head(), parsed(&in.line, "export", openExport)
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
	in.warnOfStrays(result.Stray)
	for _, e := range result.Orders {
		in.progress.Warnf("entry %d, after the head, is an %s of %s in %s, by role %s: %s\nCheck that it was ordered",
			e.Sequence, e.Kind, terminal.Plural(e.Rows, "row"), e.Archive, e.Role, terminal.Inline(e.Reason))
	}
	for _, a := range result.Archives {
		if len(a.Resealed) > 0 {
			in.progress.Warnf("%s", export.ResealedWarning(a.Name, a.Resealed))
		}
	}
	if !result.Intact {
		err = faultsError("the export in "+shellWord(result.Export)+" fails its check", result.Faults)
	}
	return present(result, err, exportCheckText)
}

func openExport(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot open the folder %s: %w\nDownload the export from its stage, and give the folder that holds manifests/", shellWord(dir), failed.Err)
	}
	return root, err
}

func exportCheckText(r *offline.Result) string {
	if len(r.Archives) == 0 {
		return ""
	}
	var rows [][]string
	for _, a := range r.Archives {
		span := "none with rows"
		if a.SealedDays > 0 {
			span = a.From.String() + " to " + a.To.String()
		}
		rows = append(rows, []string{a.Name.String(), span, terminal.Count(int64(a.SealedDays)), terminal.Count(int64(a.Days)), terminal.Count(a.Rows), terminal.Count(int64(a.Files))})
	}
	text := terminal.Table([]string{"ARCHIVE", "SEALED", ">DAYS", ">MATCHING", ">ROWS", ">FILES"}, rows) + "\n" +
		terminal.Inline(fmt.Sprintf("The export is of %s in account %s, up to entry %d of %s UTC.", r.Head.Schema, r.Head.Account, r.Head.Sequence, terminal.Minute(r.Head.At))) + "\n"
	switch {
	case r.Intact && r.Audited != nil:
		text += fmt.Sprintf("Every sealed day has its sealed values, and the chain has the head, entry %d.\n", r.Audited.Sequence)
	case r.Intact:
		text += "Every sealed day has its sealed values. Without --head, that does not show that the chain is the real one.\n"
	}
	return text + faultsText(r.Faults) + replacedText(r.Replaced)
}
