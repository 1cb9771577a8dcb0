package erasure

import (
	"context"
	"maps"
	"slices"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
)

// plan is what is to be written for one archive.
type plan struct {
	seals
	statement string
	changed   int64
	// isPastLastOrder is set if a row is of a later day than any erasure, where the audit believes no marker.
	isPastLastOrder bool
}

func allTime() days.Range {
	return days.Range{From: digest.Undated.Time(), To: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)}
}

func (j *Job) planArchive(ctx context.Context, s snowflake.Reader, a *Archive) error {
	a.plan = plan{}
	a.Rows = 0
	a.Days = 0
	e, err := a.table.Find(ctx, s, j.Orders)
	if err != nil || e.IsEmpty() {
		return err
	}
	hits, err := e.Hits().Count(ctx, s, allTime())
	if err != nil {
		return err
	}
	dates := slices.Sorted(maps.Keys(hits))
	sealedUntil := a.Seals.End()
	last := max(sealedUntil, days.DateOf(j.State.Now)) // the chain does not show the first release's seals
	maybeSealed := slices.DeleteFunc(slices.Clone(dates), func(date days.Date) bool { return date > last })
	a.plan.seals, err = a.sealsOf(ctx, s, e, maybeSealed)
	if err != nil {
		return err
	}
	if j.Foresees && len(a.plan.waiting) == len(a.plan.broken) {
		a.plan.waiting, a.plan.broken = nil, nil
	}
	if j.Refuse != nil && len(a.plan.broken) > 0 {
		return j.Refuse(a.Name, a.plan.broken)
	}
	var sealedRows int64
	for _, date := range dates {
		if date < sealedUntil {
			sealedRows += hits[date].Rows
		}
		if !slices.Contains(a.plan.waiting, date) {
			a.Rows += hits[date].Rows
			a.Days++
		}
	}
	if a.Rows > 0 {
		a.plan.isPastLastOrder = a.Mode != migration.Snapshot && slices.Max(dates) > a.ErasedUntil()
		a.plan.statement = e.Statement() + e.UnlessOn(a.plan.waiting) + e.WhileSealedRowsAre(sealedRows, sealedUntil)
	}
	return nil
}

// seals is what an erasure does to the seals of its days.
type seals struct {
	// beforehand are due anyway, for late rows. The erasure sets afterwards.
	beforehand, afterwards []chain.DayRecord
	// broken are the days that nothing accounts for, so they get no new seal.
	broken []days.Date
	// waiting are those of them that the source may yet account for. Erased now, they would be broken for good.
	waiting []days.Date
}

// sealsOf reads some days as they are, and as they will be.
func (a *Archive) sealsOf(
	ctx context.Context, s snowflake.Reader, e erasuresql.Erasure, dates []days.Date,
) (seals, error) {
	var found seals
	var before []evidence.Day
	reading := evidence.Reading{Ranges: days.Runs(dates), Closely: a.HasSeals()}
	if err := a.Read(ctx, s, reading, func(d evidence.Day) { before = append(before, d) }); err != nil {
		return found, err
	}
	erased := *a.Subject
	erased.Values = e.After()
	after, err := erased.Revalue(ctx, s, before)
	if err != nil {
		return found, err
	}
	for i := range before {
		found.add(before[i], after[i], a.HasSource())
	}
	return found, nil
}

// add decides on one day. The first case that applies does.
func (s *seals) add(before, after evidence.Day, hasSource bool) {
	record := after.Record()
	record.Complete = before.Record().Complete
	if isLateToStoppedOrder(before, after) {
		before.Seal = before.Seal.Was
	}
	switch {
	case before.BreaksKeySeal():
		s.broken = append(s.broken, before.Date)
	case before.Standing() == evidence.Unsealed:
		return
	case after.Standing() == evidence.Kept: // a stopped order has sealed it so, or the erased rows were copied anew
		return
	case before.Standing() == evidence.Kept:
		record.Complete = before.Seal.Complete
		s.afterwards = append(s.afterwards, record)
	case before.Standing() == evidence.Updated,
		after.Standing() == evidence.Updated && after.Values.Marked > before.Seal.Erased:
		s.beforehand = append(s.beforehand, before.Record())
		s.afterwards = append(s.afterwards, record)
	case after.Standing() == evidence.Updated: // as above, and a late row has come, which verify --seal takes in
		return
	case before.Source.Missing > 0, before.Source.Fillable(), !hasSource && before.Values.Rows > before.Seal.Rows:
		s.broken = append(s.broken, before.Date)
		s.waiting = append(s.waiting, before.Date)
	default:
		s.broken = append(s.broken, before.Date)
	}
}

// isLateToStoppedOrder reports that the day's last erasure was recorded and not carried out, that a late row came then,
// and that this erasure does at least as much.
func isLateToStoppedOrder(before, after evidence.Day) bool {
	if before.Standing() != evidence.Broken || before.Seal.Kind != chain.Erase {
		return false
	}
	earlier := before
	earlier.Seal = before.Seal.Was
	return earlier.Standing() == evidence.Updated && after.Values.Marked >= before.Seal.Erased
}
