package evidence

import (
	"context"
	"fmt"
	"slices"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// DifferingColumns names, for those of some days that the view still has, the columns in which a row is not the view's.
// A name that may only have followed a rename is given where no other column differs.
func (b *Subject) DifferingColumns(
	ctx context.Context, s snowflake.Reader, dates []days.Date,
) (map[days.Date][]sqltext.Ident, error) {
	found := map[days.Date][]sqltext.Ident{}
	dates = slices.DeleteFunc(slices.Clone(dates), func(date days.Date) bool { return !b.isRetained(date) })
	if len(dates) == 0 {
		return found, nil
	}
	p := pairing{Subject: b, ranges: shortened(days.Runs(dates)), ByColumn: true}
	fields := p.Fetched()
	err := s.Query(ctx, p.render("columns"), func(row snowflake.Row) error {
		var date time.Time
		differing := make([]int64, len(fields))
		into := []any{&date}
		for i := range differing {
			into = append(into, &differing[i])
		}
		if err := row.Scan(into...); err != nil {
			return err
		}
		var names, compared []sqltext.Ident
		for i, field := range fields {
			if differing[i] > 0 {
				names = append(names, field.Name)
			}
			if differing[i] > 0 && p.isCompared(field.Name) {
				compared = append(compared, field.Name)
			}
		}
		if len(compared) > 0 {
			names = compared
		}
		found[days.DateOf(date)] = names
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot compare the columns of %s with %s: %w", b.Table, b.Source, err)
	}
	return found, nil
}
