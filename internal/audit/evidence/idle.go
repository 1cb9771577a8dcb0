package evidence

import (
	"context"
	"maps"
	"slices"

	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/snowflake"
)

// An archive that is stopped or rolled back owes its view nothing, and goes by its seals. But its task may have brought
// a late row to a sealed day before it stopped. So the view still speaks for each day that differs from its seal,
// or from the one that it had under the head.

// viewSpeaksFor reports whether a day is compared with the view.
func (b *Subject) viewSpeaksFor(d Day) bool {
	return b.isRetained(d.Date) && (!b.idle || d.Seal != nil && !d.EqualsSeal() || d.reseal() != nil)
}

// unlessViewMovedOn leaves the view out of an idle archive's day that equals its seal, if the view has more. It then
// cannot confirm that seal, which is left to the keeper of the head.
func (b *Subject) unlessViewMovedOn(d Day) Day {
	if b.idle && d.EqualsSeal() && d.IsMendable() {
		d.Source = archive.SourceDay{}
		d.retained = false
		d.compared = nil
	}
	return d
}

// changedDays returns the days for which the view of an idle archive speaks.
func (b *Subject) changedDays(values valuesRead) []days.Date {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values.tallies)), func(date days.Date) bool {
		return !b.day(date, values).retained
	})
}

// readSource compares the view's rows in a range with the archive, on the days for which the view speaks.
func (b *Subject) readSource(
	ctx context.Context, s snowflake.Reader, r days.Range, values valuesRead,
) (sourceDays, error) {
	if b.HasSource() {
		return b.SourceDays(ctx, s, r)
	}
	changed := b.changedDays(values)
	if len(changed) == 0 {
		return nil, nil
	}
	all, err := b.SourceDays(ctx, s, firstToLast(days.Runs(changed)))
	source := sourceDays{}
	for _, date := range changed {
		source[date.Time()] = all[date.Time()]
	}
	return source, err
}

// lackingWhileIdle is Lacking for the days that the task left half changed. It takes in no other day.
func (b *Subject) lackingWhileIdle(ctx context.Context, s snowflake.Reader, r days.Range, size int64) (Lacking, error) {
	var lacking Lacking
	var values valuesRead
	var err error
	if !b.isDatedBySource() || !b.HasSeals() {
		return lacking, nil
	}
	values.tallies, err = b.Values.Read(ctx, s, r)
	if err != nil {
		return lacking, err
	}
	source, err := b.readSource(ctx, s, r, values)
	if err != nil {
		return lacking, err
	}
	lacking.Days = pick(source, func(_ days.Date, d archive.SourceDay) bool { return d.Missing > 0 || d.Fillable() })
	for _, run := range days.Runs(lacking.Days) {
		cut, err := b.Slices(ctx, s, run, size)
		if err != nil {
			return lacking, err
		}
		lacking.Rows = append(lacking.Rows, cut...)
	}
	lacking.Values = lacking.Rows
	return lacking, nil
}
