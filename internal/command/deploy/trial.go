package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/run"
	"histmig/internal/account/trial"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// tryNewArchives tries each local archive that the plan installs on its view's rows, while its file can still be
// edited. One whose view cannot be read yet is tried before its first load.
func (p *Plan) tryNewArchives(ctx context.Context, r *run.Runner) error {
	if !r.Connected() || p.To[migration.Local] <= p.From[migration.Local] {
		return nil
	}
	installed := p.state.Migrations.Catalog(p.From)
	var jobs []*job
	for _, j := range p.jobs {
		if _, isOld := installed.Archive(j.copy.Name); !isOld && !j.stopped && p.isLocal(j) {
			jobs = append(jobs, j)
		}
	}
	errs := run.Each(ctx, r, jobs, func(r *run.Runner, j *job) error { return p.try(ctx, r, j) })
	for i, j := range jobs {
		if snowflake.IsHidden(errs[i]) {
			errs[i] = nil
		} else {
			p.tried = append(p.tried, j.copy.Name)
		}
	}
	err := errs.Join(ctx)
	if errors.As(err, new(*trial.Failure)) {
		return fmt.Errorf("%w\nNothing was changed. Edit the file, then run: %s", err, p.state.Suggest("up"))
	}
	return err
}

// tryBeforeFirstLoad is for an archive whose migration has been applied with no trial.
func (p *Plan) tryBeforeFirstLoad(ctx context.Context, r *run.Runner, j *job) error {
	hasRows := p.state.Archives[j.copy.Name].Table != nil && !p.state.Relations[j.copy.Name].Empty
	if hasRows || j.History.LastSuccess != nil || slices.Contains(p.tried, j.copy.Name) || !p.isLocal(j) {
		return nil
	}
	err := p.try(ctx, r, j)
	if snowflake.IsHidden(err) {
		return nil // the load says how to open the view
	}
	if errors.As(err, new(*trial.Failure)) {
		version := p.declaring(j.copy.Name).Version
		return fmt.Errorf("%w\nNo row was copied. Run this, edit the file, and run up again: %s",
			err, p.state.Suggest("down --local --to %d --drop-data", version-1))
	}
	return err
}

// isLocal reports that only a local migration declares the archive.
func (p *Plan) isLocal(j *job) bool {
	_, shipped := p.state.Migrations.Catalog(p.To.With(migration.Local, 0)).Archive(j.copy.Name)
	return !shipped
}

func (p *Plan) declaring(archive sqltext.Ident) migration.Migration {
	local := p.state.Migrations.Track(migration.Local)
	return local[slices.IndexFunc(local, func(m migration.Migration) bool { return m.Declares(archive) })]
}

func (p *Plan) try(ctx context.Context, r *run.Runner, j *job) error {
	t := trial.Trial{Archive: j.copy.Archive}
	isExcluded := func(c migration.Column) bool { return j.copy.Excludes(c.Name) }
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), isExcluded)
	file := p.declaring(t.Name).Up.Name
	known, _ := migration.KnownView(t.Source, nil)
	if t.Mode == migration.Append && known.Mode != "" && known.Mode != migration.Append {
		r.Progress.Warnf("%s: the rows of %s change, and the mode append keeps only their first values\n"+
			"To keep the changes, declare the archive in the mode %s", file, t.Source, known.Mode)
	}
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
		t.View, err = s.ViewColumns(ctx, t.Source)
		if err != nil {
			return err
		}
		if err := p.refuseOtherHash(ctx, s, j, t.View); err != nil {
			return err
		}
		return t.Run(ctx, s)
	})
	if failure, ok := errors.AsType[*trial.Failure](err); ok {
		return fmt.Errorf("%s: %w\n%s", file, err, headerRemedy(failure))
	}
	return err
}

func headerRemedy(failure *trial.Failure) string {
	switch failure.Cause {
	case trial.NoTime:
		return "Let histmig:time name a column that every row has. If these rows get their time later, add the line: " +
			"-- histmig:allow undated"
	case trial.TooFewDecimals:
		return "Give the column that type, or NUMBER(38,9)"
	}
	return fmt.Sprintf("Only one row of each key would be kept. "+
		"Add %s to the key or its hash, or use the mode revise\n"+
		"If the first of each is all that you want, add the line: -- histmig:allow repeats", failure.Differing[0])
}
