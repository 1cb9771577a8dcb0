package forget

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// planErasure finds the rows, and works out what their days will hold.
func (j *job) planErasure(ctx context.Context, s *snowflake.Session, p *part, e erasure) error {
	hits, err := e.keys().Read(ctx, s, days.Range{From: digest.Undated.Time(), To: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)})
	if err != nil || len(hits) == 0 {
		return err
	}
	dates := slices.Sorted(maps.Keys(hits))
	var keys []byte
	var rows, sealedRows int64
	end := p.Seals.End()
	for _, date := range dates {
		if rows, keys = rows+hits[date].Rows, append(keys, hits[date].Digest.String()...); date < end {
			sealedRows = rows
		}
	}
	p.done.Rows, p.done.Days, p.done.Columns, p.statement = rows, len(dates), e.Personal, e.statement(end, sealedRows)
	if p.otherNames, err = e.otherNames(ctx, s); err != nil {
		return fmt.Errorf("cannot read %s: %w", p.Table, err)
	}
	dates = slices.DeleteFunc(dates, func(d days.Date) bool { return d > max(end, days.DateOf(j.state.Now)) })
	var before []verify.Day
	if err := p.Read(ctx, s, verify.Reading{Ranges: days.Runs(dates), Closely: end > 0}, func(d verify.Day) { before = append(before, d) }); err != nil {
		return err
	}
	erased := *p.Subject
	erased.Values = e.after()
	after, err := erased.Revalue(ctx, s, before)
	if err != nil {
		return err
	}
	reseal, erase := j.entry(p, chain.Seal), j.entry(p, chain.Erase)
	var broken []days.Date
	reseal.Days, erase.Days, broken = j.judgeErasure(before, after)
	if erase.Keys = digest.Of(keys); len(reseal.Days) > 0 {
		p.entries = append(p.entries, reseal)
	}
	if len(erase.Days) > 0 || !j.isRecorded(erase) {
		p.entries = append(p.entries, erase)
	}
	return j.refusal(p, broken)
}

// judgeErasure takes each day as it is and as it will be. It returns the seals that are due beforehand, those that the
// erasure sets, and the days that forbid it.
func (j *job) judgeErasure(before, after []verify.Day) (resealed, erased []chain.DayRecord, broken []days.Date) {
	for i, d := range before {
		resumed := d.Seal != nil && d.Seal.Kind == chain.Erase
		if resumed && d.State() == verify.Broken && j.chain[d.Seal.Sequence-1].Reason == j.Reason {
			earlier := d // the order was recorded and not carried out, and then a late row came
			if earlier.Seal = d.Seal.Was; earlier.State() == verify.Outgrown {
				d = earlier
			}
		}
		record := after[i].Record()
		record.Complete = d.Record().Complete
		switch state := d.State(); {
		case d.BreaksKeySeal():
			broken = append(broken, d.Date)
		case state == verify.Unsealed, resumed && after[i].State() == verify.Kept:
		case state == verify.Kept:
			erased = append(erased, record)
		case state == verify.Outgrown:
			resealed, erased = append(resealed, d.Record()), append(erased, record)
		default:
			broken = append(broken, d.Date)
		}
	}
	return resealed, erased, broken
}

// isRecorded reports that a run which was stopped has put that very erasure in the chain.
func (j *job) isRecorded(e chain.Entry) bool {
	for _, link := range slices.Backward(j.chain) {
		if link.Kind == chain.Erase && link.Archive == e.Archive {
			return link.Keys == e.Keys && link.Reason == e.Reason
		}
	}
	return false
}
