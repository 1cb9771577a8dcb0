package evidence

import (
	"context"
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// Read gives each day's evidence to each, in order. It holds a few years at a time, so that memory does not follow the
// archive's age.
func (b *Subject) Read(ctx context.Context, s snowflake.Reader, r Reading, each func(Day)) error {
	if len(r.Ranges) == 0 {
		return nil
	}
	windows, err := b.windows(ctx, s, firstToLast(r.Ranges))
	if err != nil {
		return err
	}
	readAgain := func(sequences []int64) ([]string, error) {
		return ledger.ReadEntries(ctx, s, b.Table.Schema, sequences)
	}
	for _, window := range windows {
		part, subject := r, *b
		part.Ranges = window.Clip(r.Ranges)
		subject.Seals, err = b.Seals.Within(window, readAgain)
		if err != nil {
			return err
		}
		if err := subject.readAtOnce(ctx, s, part, each); err != nil {
			return err
		}
	}
	return nil
}

// windows cuts a range from its end. The time before the archive's first row or seal is not cut, since it takes no
// memory.
func (b *Subject) windows(ctx context.Context, s snowflake.Reader, all days.Range) ([]days.Range, error) {
	first := days.DateOf(all.To)
	if all.To.Sub(all.From) > chain.Recent && b.Values.Columns != nil {
		oldest, err := b.Values.First(ctx, s, days.Between(digest.Undated+1, first))
		if err != nil {
			return nil, err
		}
		first = oldest
	}
	first = b.Seals.ShedFrom(first)
	var windows []days.Range
	for cut := all.To.Add(-chain.Recent); cut.After(all.From) && cut.After(first.Time()); cut = cut.Add(-chain.Recent) {
		windows = append(windows, days.Range{From: cut, To: all.To})
		all.To = cut
	}
	windows = append(windows, all)
	slices.Reverse(windows)
	return windows, nil
}
