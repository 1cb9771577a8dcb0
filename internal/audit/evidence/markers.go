package evidence

import (
	"context"
	"fmt"
	"slices"

	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/erasuresql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// A seal pins a day's erased rows all together, so it cannot speak for the rest once the view has withdrawn one. The
// orders can: they say which of the view's rows must be erased, and what those must hold.

func (d Day) hasOtherErasedRows() bool {
	wasErased := d.mode == migration.Revise && d.Seal != nil && d.Seal.Erased > 0
	return wasErased && !d.EqualsSeal() && d.compared != nil && d.compared.Own != d.Seal.Own
}

// checkMarkers notes the days whose erased rows are exactly those that the chain's erasures make of the view's.
func (b *Subject) checkMarkers(ctx context.Context, s snowflake.Reader, found Comparisons, ranges []days.Range) error {
	p := pairing{Subject: b, ranges: ranges}
	view := erasuresql.NewTable(b.erasable, p.shownValues())
	if len(ranges) == 0 || !slices.ContainsFunc(b.erasures, view.Concerns) {
		return nil
	}
	erasure, err := view.Find(ctx, s, b.erasures)
	if err != nil {
		return err
	}
	shared := p.columnsWhere(func(name sqltext.Ident) bool { return p.isCompared(name) || view.IsPersonal(name) })
	var ordered map[days.Date]digestsql.Tally
	if !erasure.IsEmpty() {
		ordered, err = erasedRows(erasure.After(), shared).Read(ctx, s, ranges...)
		if err != nil {
			return err
		}
	}
	stored, err := erasedRows(b.Values, shared).Read(ctx, s, ranges...)
	for date, c := range found {
		wasRead := slices.ContainsFunc(ranges, func(r days.Range) bool { return r.Holds(date) })
		c.erasedAsOrdered = wasRead && stored[date].Sum == ordered[date].Sum
	}
	return err
}

// shownValues returns the view's rows in the archive's shape.
func (p pairing) shownValues() digestsql.Table {
	table := p.Values
	table.From = "(" + p.render("shown") + ")"
	table.Columns = p.columnsWhere(func(name sqltext.Ident) bool {
		return p.isWatched(name) || p.isCopied(name) && !slices.Contains(p.Volatile, name)
	})
	return table
}

// erasedRows returns some columns of a table's marked rows.
func erasedRows(table digestsql.Table, columns sqltext.Columns) digestsql.Table {
	table.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s)", table.Relation(), table.Marked)
	table.Columns = columns
	return table
}
