package forget

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/erasure"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Cut picks the first day to keep, from Snowflake's own time.
type Cut func(now time.Time) days.Date

// Expire deletes the days before the cut.
func Expire(ctx context.Context, r *run.Runner, cut Cut, order Order) (*Receipt, error) {
	start := func(j *job) work { return &expirer{job: j, before: cut(j.state.Now)} }
	return order.locked(ctx, r, chain.Expire, "Deletes the oldest days", start)
}

// expirer is one expiry.
type expirer struct {
	*job
	before days.Date
	parts  []*part
}

// part is the work on one archive.
type part struct {
	*evidence.Subject
	done      ArchiveReceipt
	entries   []chain.Entry
	statement string
}

func (e *expirer) plan(ctx context.Context, r *run.Runner) error {
	latest := days.DateOf(e.state.Now.Add(-archive.Retention))
	if e.before > latest {
		return fmt.Errorf("the days from %s on are still in Snowflake's views, and would be copied again\n"+
			"Give --keep 1y or more, or --before %[1]s or earlier", latest)
	}
	if err := e.checkHead(e.continues); err != nil {
		return err
	}
	belief := evidence.BeliefIn(e.chain, e.order.Head)
	for _, a := range e.archives {
		a.Believe(belief)
		e.parts = append(e.parts, &part{Subject: a.Subject, done: ArchiveReceipt{Name: a.Name}})
	}
	origin := r.Origin(e.state)
	err := readEach(ctx, r, e.parts, func(s snowflake.Reader, p *part) error { return e.planPart(ctx, s, p, origin) })
	e.parts = filter(e.parts, func(p *part) bool { return p.statement != "" })
	e.receipt.Before = e.before
	e.receipt.Remains = e.copies()
	e.tally(make(run.Errors, len(e.parts)))
	return err
}

// continues reports whether an entry may be from an earlier run of this command, and deletes no more than this one.
func (e *expirer) continues(link chain.Link) bool {
	return link.Kind == chain.Expire && link.Reason == e.order.Reason && link.Before <= e.before
}

// carryOut records the parts' entries, and then runs their statements.
func (e *expirer) carryOut(ctx context.Context, r *run.Runner) error {
	longer := e.chain
	for _, p := range e.parts {
		longer = longer.Append(p.entries...)
	}
	if err := r.AppendChain(ctx, e.state, longer[len(e.chain):]); err != nil {
		e.tally(slices.Repeat(run.Errors{err}, len(e.parts)))
		return err
	}
	if !r.DryRun {
		e.chain = longer
	}
	errs := run.Each(ctx, r, e.parts, func(r *run.Runner, p *part) error {
		return r.Exec(ctx, run.Statement{
			SQL:     p.statement + "\n  AND " + r.Ledger().ChainHas(longer.Head().Hash),
			Failure: "cannot change " + p.Table.String(),
			Advice:  erasure.Unfinished,
		})
	})
	e.tally(errs)
	return errs.Join(ctx)
}

// tally takes an error, or nil, for each part.
func (e *expirer) tally(errs run.Errors) {
	var done []ArchiveReceipt
	for i, p := range e.parts {
		done = append(done, p.done.unless(errs[i]))
	}
	e.receipt.tally(done)
}

const oldAndReplacedSQL = `%[1]s
  AND %[2]s NOT IN (
    SELECT %[2]s
    FROM %[3]s
    WHERE %[1]s
    QUALIFY RANK() OVER (PARTITION BY %[4]s ORDER BY %[5]s DESC) = 1 AND NOT COALESCE(%[6]s, FALSE))`

// expires returns the condition that a row is deleted. One with no time is not known to be old, and stays. So does the
// version of a snapshot that was in force at the cut: nothing later repeats it.
func (p *part) expires(before days.Date) string {
	old := p.Values.Before(before)
	if p.Mode != migration.Snapshot {
		return old
	}
	version, key := archive.Hash(p.Archive, p.RowKey()), sqltext.JoinIdents(p.Key, ", ")
	return fmt.Sprintf(oldAndReplacedSQL, old, version, p.Table, key, migration.SeenAt, migration.Gone)
}

func (e *expirer) planPart(ctx context.Context, s snowflake.Reader, p *part, origin chain.Origin) error {
	before := e.before
	if before <= digest.Undated || before < p.Seals.ExpiredBefore {
		return nil
	}
	condition := p.expires(before)
	count := fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s", p.Table, condition)
	if err := s.QueryRow(ctx, count, &p.done.Rows); err != nil {
		return fmt.Errorf("cannot read %s: %w", p.Table, err)
	}
	if p.done.Rows == 0 {
		return nil
	}
	old := days.Between(digest.Undated, before-1)
	if err := p.refuseIfStillShown(ctx, s, old); err != nil {
		return err
	}
	remainder := p.Values
	remainder.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s IS NULL OR NOT (%s))",
		p.Table, p.Values.DatedBy, condition)
	kept, err := remainder.Read(ctx, s, old)
	if err != nil {
		return err
	}
	order := p.Entry(chain.Expire, origin)
	order.Reason = e.order.Reason
	order.Rows = p.done.Rows
	order.Before = before
	var broken []days.Date
	err = p.Read(ctx, s, evidence.Reading{Ranges: []days.Range{old}}, func(d evidence.Day) {
		left := kept[d.Date]
		p.done.RowsKept += left.Rows
		if d.Values.Rows > left.Rows {
			p.done.Days++
		}
		if d.BreaksKeySeal() || d.Standing() == evidence.Broken {
			broken = append(broken, d.Date)
		}
		if left.Sum != p.impliedByExpiry(d) {
			order.Days = append(order.Days, chain.DayRecord{Date: d.Date, Sum: left.Sum, Erased: left.Marked})
		}
	})
	if err != nil {
		return err
	}
	if len(broken) > 0 {
		return e.refusal(p.Name, broken)
	}
	p.statement = fmt.Sprintf("DELETE FROM %s\nWHERE %s", p.Table, condition)
	if before > p.Seals.ExpiredBefore || len(order.Days) > 0 {
		p.entries = append(p.entries, order)
	}
	return nil
}

// impliedByExpiry returns what a day must hold after an expiry that does not list it.
func (p *part) impliedByExpiry(d evidence.Day) digest.Sum {
	if p.Seals.Expired(d.Date) {
		return d.Seal.Sum
	}
	return digest.Sum{}
}

// refuseIfStillShown fails if the view has a row of those days, as one does that keeps more than a year.
func (p *part) refuseIfStillShown(ctx context.Context, s snowflake.Reader, old days.Range) error {
	if !p.HasSource() || p.Mode == migration.Snapshot {
		return nil
	}
	var oldest sql.NullTime
	query := fmt.Sprintf("SELECT MIN(%s) FROM %s WHERE %[1]s >= %[3]s AND %[1]s < %[4]s",
		p.Dated(""), p.Source, sqltext.Timestamp(days.Earliest()), sqltext.Timestamp(old.To))
	if err := s.QueryRow(ctx, query, &oldest); err != nil {
		return fmt.Errorf("cannot read %s: %w", p.Source, err)
	}
	if oldest.Valid {
		return fmt.Errorf("%s still has rows from %s on, which would be copied again, so nothing was destroyed\n"+
			"Give --before %[2]s or earlier", p.Source, days.DateOf(oldest.Time))
	}
	return nil
}
