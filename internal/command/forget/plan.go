package forget

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/evidence"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

func (j *job) planErasures(ctx context.Context, r *run.Runner, m matcher) error {
	return j.read(ctx, r, func(s snowflake.Reader, p *part) error { return j.planErasure(ctx, s, p, j.erasure(p, m)) })
}

// planErasure finds the rows, and works out what their days will hold.
func (j *job) planErasure(ctx context.Context, s snowflake.Reader, p *part, e erasure) error {
	allTime := days.Range{From: digest.Undated.Time(), To: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)}
	hits, err := e.keys().Read(ctx, s, allTime)
	if err != nil || len(hits) == 0 {
		return err
	}
	dates := slices.Sorted(maps.Keys(hits))
	sealedUntil := p.Seals.End()
	var keys []byte
	var rows, sealedRows int64
	for _, date := range dates {
		keys = append(keys, hits[date].Digest.String()...)
		rows += hits[date].Rows
		if date < sealedUntil {
			sealedRows = rows
		}
	}
	p.done.Rows = rows
	p.done.Days = len(dates)
	p.done.Columns = e.Personal
	p.statement = e.statement(sealedUntil, sealedRows)
	p.otherNames, err = e.otherNames(ctx, s)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", p.Table, err)
	}
	last := max(sealedUntil, days.DateOf(j.state.Now))
	dates = slices.DeleteFunc(dates, func(date days.Date) bool { return date > last })
	seals, err := j.sealsOfErasure(ctx, s, p, e, dates)
	if err != nil {
		return err
	}
	if len(seals.beforehand) > 0 {
		reseal := p.Entry(chain.Seal, j.origin)
		reseal.Days = seals.beforehand
		p.entries = append(p.entries, reseal)
	}
	order := j.orderEntry(p)
	order.Days = seals.afterwards
	order.Keys = digest.Of(keys)
	if len(order.Days) > 0 || !isRecorded(j.chain, order) {
		p.entries = append(p.entries, order)
	}
	return j.refusal(p, seals.broken)
}

// erasureSeals is what an erasure does to the seals of its days.
type erasureSeals struct {
	// beforehand are due anyway, for late rows. The erasure sets afterwards.
	beforehand, afterwards []chain.DayRecord
	// broken are the days that forbid it.
	broken []days.Date
}

// sealsOfErasure reads some days as they are, and as they will be.
func (j *job) sealsOfErasure(
	ctx context.Context, s snowflake.Reader, p *part, e erasure, dates []days.Date,
) (erasureSeals, error) {
	var seals erasureSeals
	var before []evidence.Day
	reading := evidence.Reading{Ranges: days.Runs(dates), Closely: p.HasSeals()}
	if err := p.Read(ctx, s, reading, func(d evidence.Day) { before = append(before, d) }); err != nil {
		return seals, err
	}
	erased := *p.Subject
	erased.Values = e.after()
	after, err := erased.Revalue(ctx, s, before)
	if err != nil {
		return seals, err
	}
	for i, d := range before {
		seals.add(j.withoutStoppedOrder(d), after[i])
	}
	return seals, nil
}

// withoutStoppedOrder goes back to a day's earlier seal if this order was recorded and not carried out, and then a late
// row came.
func (j *job) withoutStoppedOrder(d evidence.Day) evidence.Day {
	if d.Standing() != evidence.Broken || d.Seal.Kind != chain.Erase {
		return d
	}
	earlier := d
	earlier.Seal = d.Seal.Was
	if j.chain[d.Seal.Sequence-1].Reason == j.order.Reason && earlier.Standing() == evidence.Updated {
		return earlier
	}
	return d
}

func (s *erasureSeals) add(before, after evidence.Day) {
	record := after.Record()
	record.Complete = before.Record().Complete
	isRecorded := after.Standing() == evidence.Kept && after.Seal.Kind == chain.Erase
	switch {
	case before.BreaksKeySeal():
		s.broken = append(s.broken, before.Date)
	case before.Standing() == evidence.Unsealed, isRecorded:
		return
	case before.Standing() == evidence.Kept:
		s.afterwards = append(s.afterwards, record)
	case before.Standing() == evidence.Updated:
		s.beforehand = append(s.beforehand, before.Record())
		s.afterwards = append(s.afterwards, record)
	default:
		s.broken = append(s.broken, before.Date)
	}
}

// isRecorded reports that a run which was stopped has put that very erasure in the chain.
func isRecorded(c chain.Chain, order chain.Entry) bool {
	for _, link := range slices.Backward(c) {
		if link.Kind == chain.Erase && link.Archive == order.Archive {
			return link.Keys == order.Keys && link.Reason == order.Reason
		}
	}
	return false
}
