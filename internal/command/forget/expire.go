package forget

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Expire deletes the days before the one that cut picks, from Snowflake's own time.
func Expire(ctx context.Context, w action.Writer, cut func(now time.Time) days.Date, order Order) (*Receipt, error) {
	return run(ctx, w, chain.Expire, order, "Deletes the oldest days", func(ctx context.Context, j *job) error {
		before := cut(j.state.Now)
		if latest := days.DateOf(j.state.Now.Add(-archive.Retention)); before > latest {
			return fmt.Errorf("the days from %s on are still in Snowflake's views, and would be copied again\nGive --keep 1y or more, or --before %[1]s or earlier", latest)
		}
		j.receipt.Before, j.receipt.Remains = before, j.copies()
		err := j.each(ctx, func(ctx context.Context, s *snowflake.Session, p *part) error { return j.planExpiry(ctx, s, p, before) })
		if err != nil {
			return err
		}
		return j.carryOut(ctx)
	})
}

// doomed returns the condition that a row is deleted. One with no time is not known to be old, and stays. So does the
// version of a snapshot that was in force at the cut: nothing later repeats it.
func doomed(p *part, before days.Date) string {
	old := p.Values.Before(before)
	if p.Mode != migration.Snapshot {
		return old
	}
	return fmt.Sprintf(`%[1]s
  AND %[2]s NOT IN (
    SELECT %[2]s
    FROM %[3]s
    WHERE %[1]s
    QUALIFY RANK() OVER (PARTITION BY %[4]s ORDER BY %[5]s DESC) = 1 AND NOT COALESCE(%[6]s, FALSE))`,
		old, archive.Hash(p.Archive, p.RowKey()), p.Table, sqltext.JoinIdents(p.Key, ", "), migration.SeenAt, migration.Gone)
}

func (j *job) planExpiry(ctx context.Context, s *snowflake.Session, p *part, before days.Date) error {
	if before <= digest.Undated || before < p.Seals.ExpiredBefore {
		return nil
	}
	condition := doomed(p, before)
	if err := s.QueryRow(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s", p.Table, condition), &p.done.Rows); err != nil {
		return fmt.Errorf("cannot read %s: %w", p.Table, err)
	} else if p.done.Rows == 0 {
		return nil
	}
	old := days.Between(digest.Undated, before-1)
	if err := stillShown(ctx, s, p, old); err != nil {
		return err
	}
	remainder := p.Values
	remainder.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s IS NULL OR NOT (%s))", p.Table, p.Values.DatedBy, condition)
	kept, err := remainder.Read(ctx, s, old)
	if err != nil {
		return err
	}
	var listed []chain.DayRecord
	var broken []days.Date
	err = p.Read(ctx, s, verify.Reading{Ranges: []days.Range{old}}, func(d verify.Day) {
		left := kept[d.Date]
		if p.done.RowsKept += left.Rows; d.Values.Rows > left.Rows {
			p.done.Days++
		}
		if d.BreaksKeySeal() || d.State() == verify.Broken {
			broken = append(broken, d.Date)
		}
		if expired := p.Seals.Expired(d.Date); !expired && left.Rows > 0 || expired && left.Sum != d.Seal.Sum {
			listed = append(listed, chain.DayRecord{Date: d.Date, Sum: left.Sum, Erased: left.Marked})
		}
	})
	if err != nil {
		return err
	}
	p.statement = fmt.Sprintf("DELETE FROM %s\nWHERE %s", p.Table, condition)
	if e := j.entry(p, chain.Expire); before > p.Seals.ExpiredBefore || len(listed) > 0 {
		e.Before, e.Days = before, listed
		p.entries = append(p.entries, e)
	}
	return j.refusal(p, broken)
}

// stillShown fails if the view has a row of those days, as one does that keeps more than a year.
func stillShown(ctx context.Context, s *snowflake.Session, p *part, old days.Range) error {
	if !p.HasSource() || p.Mode == migration.Snapshot {
		return nil
	}
	var oldest sql.NullTime
	query := fmt.Sprintf("SELECT MIN(%s) FROM %s WHERE %[1]s >= %[3]s AND %[1]s < %[4]s", p.Dated(""), p.Source, sqltext.Timestamp(days.Earliest()), sqltext.Timestamp(old.To))
	if err := s.QueryRow(ctx, query, &oldest); err != nil {
		return fmt.Errorf("cannot read %s: %w", p.Source, err)
	} else if oldest.Valid {
		return fmt.Errorf("%s still has rows from %s on, which would be copied again, so nothing was destroyed\nGive --before %[2]s or earlier", p.Source, days.DateOf(oldest.Time))
	}
	return nil
}
