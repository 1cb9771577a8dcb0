package forget

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const userName sqltext.Ident = "USER_NAME"

// undeclared returns the tables that have an archive's mark and rows, and that no migration at hand declares.
func undeclared(state *inspect.State) []sqltext.Ident {
	declared := state.Declared()
	return filter(slices.Sorted(maps.Keys(state.Relations)), func(name sqltext.Ident) bool {
		_, known := declared.Archive(name)
		return !known && isArchive(state.Relations[name]) && !state.Relations[name].Empty
	})
}

func warnOfUndeclared(progress *terminal.Progress, state *inspect.State) {
	for _, name := range undeclared(state) {
		progress.Warnf("%s is an archive that no migration at hand declares, so it is left as it is\n"+
			"Give its migrations with --dir. If it is only a copy, drop it or move it to another schema", name)
	}
}

// findSkipped notes the declared archives that the erasure cannot be carried out in.
func (e *eraser) findSkipped(ctx context.Context, r *run.Runner) error {
	for _, a := range e.archives {
		_, hasUserName := a.Values.Columns.Find(userName)
		if !hasUserName || e.whom.User == "" || a.Concerns(e.wanted) {
			continue
		}
		var names []string
		err := r.Read(ctx, func(s snowflake.Reader) (err error) {
			names, err = erasuresql.NamesIn(ctx, s, a.Values.Relation(), userName)
			return err
		})
		if err != nil {
			return err
		}
		r.Progress.Warnf("%s has a column USER_NAME, and no migration says that it names a person, "+
			"so it is left as it is\n"+
			"Add a migration for that archive with the line: -- histmig:person USER_NAME", a.Name)
		if slices.ContainsFunc(names, func(name string) bool { return len(e.wanted.Called(name)) > 0 }) {
			e.receipt.Skipped = append(e.receipt.Skipped, a.Name)
		}
	}
	return nil
}

// Incompleteness fails an order that was carried out, and had to skip an archive.
func (r *Receipt) Incompleteness() error {
	if len(r.Skipped) == 0 || r.DryRun {
		return nil
	}
	what := "the erasure is not complete: nothing was erased"
	if r.Kind == chain.Expire {
		what = "the expiry is not complete: nothing was deleted"
	}
	return fmt.Errorf("%s in %s\nDo as the warning says, and run the same command again",
		what, sqltext.JoinIdents(r.Skipped, ", "))
}
