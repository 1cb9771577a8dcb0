package forget

import (
	"context"
	"fmt"
	"slices"

	"histmig/internal/account/archive"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Erase writes the marker over the personal columns of a user's or a query's rows, in every archive.
func Erase(ctx context.Context, r *run.Runner, whom Whom, order Order) (*Receipt, error) {
	work := func(ctx context.Context, r *run.Runner, j *job) error { return j.erase(ctx, r, whom) }
	receipt, err := order.locked(ctx, r, chain.Erase, "Erases personal values", work)
	if err == nil && receipt.IsEmpty() {
		r.Progress.Warnf("no row was found to erase\nUnless it was erased before, check the spelling")
	}
	return receipt, err
}

func (j *job) erase(ctx context.Context, r *run.Runner, whom Whom) error {
	salt := digest.Of([]byte(j.state.Account + r.Schema.String() + j.chain.Head().Hash.String()))
	m := matcher{Whom: whom, salt: salt.String()[:16]}
	concerned := j.concerned(r.Progress, m)
	j.parts = concerned
	if err := j.copyWaiting(ctx, r); err != nil {
		return err
	}
	if err := j.planErasures(ctx, r, m); err != nil {
		return err
	}
	inLedger, err := j.planLedger(ctx, r, m)
	if err != nil {
		return err
	}
	for _, p := range j.parts {
		j.receipt.OtherNames = append(j.receipt.OtherNames, p.otherNames...)
	}
	j.receipt.Remains = j.remainsOf(whom)
	if err := j.carryOut(ctx, r, inLedger...); err != nil || r.DryRun {
		return err
	}
	err = j.retry(ctx, r, m)
	j.receipt.tally(concerned)
	return err
}

// concerned returns the parts that can have such rows, and warns of one that may have them undeclared.
func (j *job) concerned(progress *terminal.Progress, m matcher) []*part {
	var parts []*part
	for _, p := range j.parts {
		_, hasUserName := p.Values.Columns.Find("USER_NAME")
		switch {
		case j.erasure(p, m).applies():
			parts = append(parts, p)
		case hasUserName && m.User != "":
			progress.Warnf("%s has a column USER_NAME, and no migration says that it names a person, "+
				"so it is left as it is\n"+
				"Add a migration for that archive with the line: -- histmig:person USER_NAME", p.Name)
		}
	}
	return parts
}

const attempts = 3

// retry plans and erases again where the statement changed nothing, as it does if a task has added a row since the
// plan.
func (j *job) retry(ctx context.Context, r *run.Runner, m matcher) error {
	isDone := func(p *part) bool { return p.statement == "" || p.changed > 0 }
	for attempt := 1; ; attempt++ {
		j.parts = slices.DeleteFunc(slices.Clone(j.parts), isDone)
		if len(j.parts) == 0 {
			return nil
		}
		if attempt == attempts {
			return fmt.Errorf("rows keep arriving on sealed days of %s, so it was not erased\n"+
				"Run the same command again", j.parts[0].Name)
		}
		seals := j.chain.Seals()
		for _, p := range j.parts {
			p.Seals = seals.Of(p.Name)
			p.entries = nil
			p.statement = ""
		}
		r.Refresh()
		if err := j.planErasures(ctx, r, m); err != nil {
			return err
		}
		if err := j.write(ctx, r); err != nil {
			return err
		}
	}
}

// erasure goes by all migrations and not only the applied ones: a rollback leaves its columns, with their values.
func (j *job) erasure(p *part, m matcher) erasure {
	a, _ := j.state.Declared().Archive(p.Name)
	c := j.state.Copy(a, j.chosen)
	lacks := func(name sqltext.Ident) bool {
		_, ok := p.Values.Columns.Find(name)
		return !ok
	}
	c.Columns = slices.DeleteFunc(c.Columns, func(column migration.Column) bool { return lacks(column.Name) })
	c.Personal = slices.DeleteFunc(slices.Clone(c.Personal), lacks)
	c.Person = slices.DeleteFunc(slices.Clone(c.Person), lacks)
	return erasure{Copy: c, matcher: m, values: p.Values}
}

// copyWaiting brings in what the views already show, which would otherwise arrive unerased.
func (j *job) copyWaiting(ctx context.Context, r *run.Runner) error {
	waiting := make([][]archive.Slice, len(j.parts))
	err := j.read(ctx, r, func(s snowflake.Reader, p *part) (err error) {
		waiting[slices.Index(j.parts, p)], err = j.waitingFor(ctx, s, p, r.SliceRows)
		return err
	})
	if err != nil {
		return err
	}
	for i, p := range j.parts {
		if r.DryRun && len(waiting[i]) > 0 {
			r.Progress.Warnf("%s has rows waiting, which a run would copy and erase too\n"+
				"This preview does not count them, so do not run its script", p.Name)
		}
	}
	return run.Each(ctx, r, j.parts, func(r *run.Runner, p *part) (err error) {
		if live := j.state.Archives[p.Name].Task; live != nil {
			if _, err := r.AwaitIdle(ctx, live, j.chosen.For(p.Archive).TaskTimeout); err != nil {
				return err
			}
		}
		batches := run.Batches(waiting[slices.Index(j.parts, p)], p.LoadSQL)
		p.done.RowsCopied, err = r.ExecBatches(ctx, p.Name.String(), "cannot copy to "+p.Table.String(), batches)
		return err
	}).Join(ctx)
}

// waitingFor fails for an archive that is being copied, and whose view cannot be asked.
func (j *job) waitingFor(ctx context.Context, s snowflake.Reader, p *part, size int64) ([]archive.Slice, error) {
	_, installed := j.state.Installed().Archive(p.Name)
	switch {
	case p.HasSource():
		return p.Waiting(ctx, s, size)
	case installed && !slices.Contains(j.chosen.Without, p.Name) && j.state.RestoredFrom() == "":
		return nil, j.state.Usable(p.Copy)
	}
	return nil, nil
}
