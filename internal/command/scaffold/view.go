package scaffold

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/grant"
	"histmig/internal/account/run"
	"histmig/internal/account/trial"
	"histmig/internal/audit/digest"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Request names a view to archive. The other fields, where they are set, overrule what histmig knows or guesses.
type Request struct {
	View sqltext.Object
	Mode migration.Mode
	Time sqltext.Ident
	Key  []sqltext.Ident
}

// ParseView reads a view's name. One part is a view of ACCOUNT_USAGE, and two are a view of the database SNOWFLAKE.
func ParseView(text string) (sqltext.Object, error) {
	path, err := sqltext.ParsePath(text)
	usage := sqltext.AccountUsage()
	switch {
	case err != nil:
		return sqltext.Object{}, err
	case len(path) == 1:
		return usage.Object(path[0]), nil
	case len(path) == 2:
		return sqltext.Schema{Database: usage.Database, Name: path[0]}.Object(path[1]), nil
	}
	return sqltext.ParseObject(text)
}

// FromView writes a pair that archives a view. It writes nothing unless the key and the time hold for the view's rows.
func FromView(ctx context.Context, r *run.Runner, to Target, request Request) (*Result, error) {
	name, err := archiveName(r, to, request.View)
	if err != nil {
		return nil, err
	}
	var chosen proposal
	var counts trial.Counts
	err = r.Read(ctx, func(s snowflake.Reader) error {
		columns, err := readColumns(ctx, s, request.View)
		if err != nil {
			return err
		}
		proposals, err := propose(name, columns, request)
		if err != nil {
			return err
		}
		r.Progress.Printf("Trying the key and the time on the rows of %s", request.View)
		chosen, counts, err = firstThatHolds(ctx, s, proposals, columns)
		return err
	})
	if err != nil {
		return nil, err
	}
	if counts.Repeated > 0 && chosen.Mode != migration.Revise {
		r.Progress.Warnf("%s shows %s more than once, and the mode %s keeps one of each\n"+
			"The mode revise keeps them all", request.View, terminal.Plural(counts.Repeated, "row"), chosen.Mode)
	}
	draft := chosen.draft()
	result, err := to.write(draft.Pair())
	if err != nil {
		return nil, err
	}
	for _, column := range draft.Columns {
		result.add(draft.Name, column)
	}
	result.Archive = &NewArchive{
		Name:      draft.Name,
		Source:    draft.Source.String(),
		Mode:      draft.Mode,
		Time:      draft.Time,
		Key:       append([]sqltext.Ident{}, draft.Identity()...),
		Guessed:   chosen.guessed(),
		RowsTried: counts.Rows,
		next: fmt.Sprintf("If another role deploys, an administrator opens the view to it: %s\nThen run: %s\n",
			r.Suggest("grants"), r.Suggest("up")),
	}
	return result, nil
}

// archiveName returns the view's name or, if an archive of another view has that, the name of the files.
func archiveName(r *run.Runner, to Target, view sqltext.Object) (sqltext.Ident, error) {
	set := to.Folder.Set
	known := set.Known()
	for _, a := range known.Archives {
		if a.Source == view {
			return "", alreadyKept(r, set, a)
		}
	}
	for _, name := range []sqltext.Ident{view.Name, sqltext.Ident(strings.ToUpper(to.Name))} {
		if _, taken := known.Archive(name); !taken && r.Schema.Object(name) != view {
			return name, nil
		}
	}
	return "", fmt.Errorf("the archive cannot be called %s, since that name is taken\n"+
		"Give new another NAME, and the archive gets that", view.Name)
}

func alreadyKept(r *run.Runner, set *migration.Set, a migration.Archive) error {
	for _, track := range set.Optional() {
		if slices.Contains(set.ArchivesOf(track), a.Name) {
			return fmt.Errorf("histmig has an archive of %s, in the track %s\nTo turn it on, run: %s",
				a.Source, track, r.Suggest("up --with %s", track))
		}
	}
	return fmt.Errorf("a migration already archives %s, as %s\nTo add the columns that it lacks, run: %s",
		a.Source, a.Name, r.Suggest("new NAME --from-drift"))
}

// readColumns returns the view's columns. It fails if an archive could not hold one of them.
func readColumns(ctx context.Context, s snowflake.Reader, view sqltext.Object) (sqltext.Columns, error) {
	columns, err := s.ViewColumns(ctx, view)
	if snowflake.IsHidden(err) {
		return nil, hiddenView(ctx, s, view, err)
	}
	if err != nil {
		return nil, err
	}
	const advice = "Make a view of your own that renames or converts that column, and give that to --from-view"
	for _, column := range columns {
		_, nameErr := migration.ParseNames(column.Name.String())
		isOwn := strings.HasPrefix(string(column.Name), "HISTMIG_")
		if nameErr != nil || isOwn || strings.Contains(string(column.Name), "{{") {
			return nil, fmt.Errorf("%s has a column %q, whose name a migration cannot use\n%s",
				view, string(column.Name), advice)
		}
		if digest.Check(view, sqltext.Columns{column}) != nil {
			return nil, fmt.Errorf("%s.%s is a %s, which cannot be sealed or exported\n%s",
				view, column.Name, column.Type, advice)
		}
	}
	return columns, nil
}

func hiddenView(ctx context.Context, s snowflake.Reader, view sqltext.Object, cause error) error {
	var role string
	if err := s.QueryRow(ctx, "SELECT CURRENT_ROLE()", &role); err != nil {
		return errors.Join(cause, err)
	}
	known, _ := migration.KnownView(view, nil)
	return fmt.Errorf("role %s cannot read %s: %w\n%s\nThen run this command again",
		sqltext.Ident(role), view, cause, grant.HowToOpen(known, sqltext.Ident(role)))
}

// firstThatHolds tries the proposals in order. If none holds, the error shows why the first that was refused does not.
func firstThatHolds(
	ctx context.Context, s snowflake.Reader, proposals []proposal, view sqltext.Columns,
) (proposal, trial.Counts, error) {
	var refusal error
	for _, p := range proposals {
		declared, err := p.draft().Declared()
		if err != nil {
			return p, trial.Counts{}, err
		}
		t := trial.Trial{Archive: declared, View: view}
		counts, err := t.Count(ctx, s)
		if err != nil {
			return p, counts, err
		}
		if p.onlyIfDistinct && counts.Sharing+counts.Repeated > 0 {
			continue
		}
		err = t.Judge(ctx, s, counts)
		failure, failed := errors.AsType[*trial.Failure](err)
		if !failed {
			return p, counts, err
		}
		if refusal == nil {
			refusal = fmt.Errorf("%w\nNothing was written. %s", failure, p.remedy(failure))
		}
	}
	return proposal{}, trial.Counts{}, refusal
}

// remedy says which flags would mend a failed trial.
func (p proposal) remedy(failure *trial.Failure) string {
	if failure.Cause == trial.NoTime {
		return "Give --time with a column that every row has, or --mode snapshot, which needs none"
	}
	wider := sqltext.JoinIdents(append(slices.Clone(p.Key), failure.Differing[0]), ",")
	remedy := "Give a wider key, such as: --key " + terminal.ShellWord(wider)
	if p.Mode != migration.Snapshot {
		remedy += "\nOr give --mode revise and no --key, which keeps every row that the view has"
	}
	return remedy
}
