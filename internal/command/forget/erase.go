package forget

import (
	"context"
	"fmt"
	"slices"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Erase writes the marker over the personal columns of a user's or a query's rows, in every archive.
func Erase(ctx context.Context, w action.Writer, whom Whom, order Order) (*Receipt, error) {
	return run(ctx, w, chain.Erase, order, "Erases personal values", func(ctx context.Context, j *job) error {
		m := matcher{Whom: whom, salt: digest.Of([]byte(j.state.Account + j.Schema.String() + j.chain.Head().Hash.String())).String()[:16]}
		var concerned []*part
		for _, p := range j.parts {
			if j.erasure(p, m).applies() {
				concerned = append(concerned, p)
			} else if _, ok := p.Values.Columns.Find("USER_NAME"); ok && whom.User != "" {
				j.Progress.Warnf("%s has a column USER_NAME, and no migration says that it names a person, so it is left as it is\n"+
					"Add a migration for that archive with the line: -- histmig:person USER_NAME", p.Name)
			}
		}
		j.parts = concerned
		if err := j.copyWaiting(ctx); err != nil {
			return err
		}
		plan := func(ctx context.Context, s *snowflake.Session, p *part) error {
			return j.planErasure(ctx, s, p, j.erasure(p, m))
		}
		err := j.each(ctx, plan)
		if err != nil {
			return err
		}
		inLedger, err := j.planLedger(ctx, m)
		if err != nil {
			return err
		}
		for _, p := range j.parts {
			j.receipt.OtherNames = append(j.receipt.OtherNames, p.otherNames...)
		}
		j.receipt.Remains = j.remainsOf(whom)
		err = j.carryOut(ctx, inLedger...)
		for attempt := 1; err == nil && j.overtaken(); attempt++ {
			if attempt == attempts {
				return fmt.Errorf("rows keep arriving on sealed days of %s, so it was not erased\nRun the same command again", j.parts[0].Name)
			}
			j.Account.Renew()
			if err = j.each(ctx, plan); err == nil {
				err = j.write(ctx)
			}
		}
		j.tally(concerned)
		return err
	})
}

const attempts = 3

// overtaken keeps the parts whose statement changed nothing, as it does if a task has added a row since the plan.
func (j *job) overtaken() bool {
	j.parts = slices.DeleteFunc(slices.Clone(j.parts), func(p *part) bool { return j.DryRun || p.statement == "" || p.changed > 0 })
	seals := j.chain.Seals()
	for _, p := range j.parts {
		p.Seals, p.entries, p.statement = seals.Of(p.Name), nil, ""
	}
	return len(j.parts) > 0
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
	c.Personal, c.Person = slices.DeleteFunc(slices.Clone(c.Personal), lacks), slices.DeleteFunc(slices.Clone(c.Person), lacks)
	return erasure{Copy: c, matcher: m, values: p.Values}
}

// copyWaiting brings in what the views already show, which would otherwise arrive unerased.
func (j *job) copyWaiting(ctx context.Context) error {
	waiting := make([][]archive.Slice, len(j.parts))
	var lanes action.Together
	for _, p := range j.parts {
		lane := &action.Lane{}
		if live := j.state.Archives[p.Name].Task; live != nil {
			lane.Actions = append(lane.Actions, action.Await{Task: live, Timeout: j.chosen.For(p.Name).TaskTimeout})
		}
		lanes = append(lanes, lane)
	}
	err := j.each(ctx, func(ctx context.Context, s *snowflake.Session, p *part) (err error) {
		if _, installed := j.state.Installed().Archive(p.Name); p.HasSource() {
			waiting[slices.Index(j.parts, p)], err = p.Waiting(ctx, s, j.SliceRows)
		} else if installed && !slices.Contains(j.chosen.Without, p.Name) {
			err = j.state.Usable(p.Copy)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, p := range j.parts {
		lanes[i].Actions = append(lanes[i].Actions, action.Load(p.Copy, waiting[i], &p.done.RowsCopied))
		if j.DryRun && len(waiting[i]) > 0 {
			j.Progress.Warnf("%s has rows waiting, which a run would copy and erase too\nThis preview does not count them, so do not run its script", p.Name)
		}
	}
	defer j.Account.Renew() // what is read next must see every lane's writes
	return j.doer.Do(ctx, lanes)
}
