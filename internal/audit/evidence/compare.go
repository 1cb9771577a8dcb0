package evidence

import (
	"context"
	"fmt"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Comparison is how a day's values stand against the source now. Its digests are set only where they are needed.
type Comparison struct {
	chain.Comparison
	// ownOtherwise counts the rows that are erased, or that hold a revisable value where the source has NULL.
	ownOtherwise int64
	withExtra    int64
	// drifted counts the rows with a value that is not compared, and that the source does not show either.
	drifted int64
	// driftedExtra counts those of them in which that value is HISTMIG_EXTRA, and foreignExtra those in which the source
	// does not show it in another column either.
	driftedExtra, foreignExtra int64
	// erasedAsOrdered is set if the erased rows were held against the orders, and agree with them.
	erasedAsOrdered bool
}

// Comparisons has no entry for a day with no row.
type Comparisons map[days.Date]*Comparison

// compare counts the days' differences from the source.
func (b *Subject) compare(ctx context.Context, s snowflake.Reader, ranges []days.Range) (Comparisons, error) {
	found := Comparisons{}
	if len(ranges) == 0 {
		return found, nil
	}
	err := s.Query(ctx, pairing{Subject: b, ranges: ranges}.render("counts"), func(row snowflake.Row) error {
		var date time.Time
		var c Comparison
		err := row.Scan(&date, &c.Altered, &c.Unsourced, &c.ownOtherwise, &c.withExtra, &c.drifted, &c.driftedExtra,
			&c.foreignExtra, &c.Values)
		found[days.DateOf(date)] = &c
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot compare the values of %s with %s: %w", b.Table, b.Source, err)
	}
	return found, nil
}

// addDigests adds the digests by which a later change can be traced to the source.
func (b *Subject) addDigests(ctx context.Context, s snowflake.Reader, found Comparisons, ranges []days.Range) error {
	if len(ranges) == 0 {
		return nil
	}
	p := pairing{Subject: b, ranges: ranges, Own: true}
	for _, part := range []struct {
		table *digestsql.Table
		into  func(*Comparison) *digest.Hash
	}{
		{p.ownValues(found), func(c *Comparison) *digest.Hash { return &c.Own }},
		{p.uncomparedValues(), func(c *Comparison) *digest.Hash { return &c.Uncompared }},
		{p.extraValues(found), func(c *Comparison) *digest.Hash { return &c.Extra }},
		{p.ifRevised(p.isCompared), func(c *Comparison) *digest.Hash { return &c.Revisable }},
		{p.ifRevised(p.identifies), func(c *Comparison) *digest.Hash { return &c.Lines }},
	} {
		if part.table == nil {
			continue
		}
		part.table.Marked = ""
		tallies, err := part.table.Read(ctx, s, ranges...)
		if err != nil {
			return err
		}
		for date, c := range found {
			*part.into(c) = tallies[date].Digest
		}
	}
	return nil
}

// ownValues returns what the archive holds and the source does not, or nil if there is nothing.
func (p pairing) ownValues(found Comparisons) *digestsql.Table {
	for _, c := range found {
		if c.Altered+c.Unsourced+c.ownOtherwise > 0 {
			table := p.Values
			table.From = p.render("own")
			return &table
		}
	}
	return nil
}

// uncomparedValues returns the values that the source cannot speak for, but for HISTMIG_EXTRA.
func (p pairing) uncomparedValues() *digestsql.Table {
	return p.valuesOf(func(name sqltext.Ident) bool { return !p.isCompared(name) && name != migration.Extra })
}

// extraValues returns HISTMIG_EXTRA, or nil if no day has a value there.
func (p pairing) extraValues(found Comparisons) *digestsql.Table {
	for _, c := range found {
		if c.withExtra > 0 {
			return p.valuesOf(func(name sqltext.Ident) bool { return name == migration.Extra })
		}
	}
	return nil
}

// valuesOf returns the rows that have a value in some uncompared columns, with just those and their keys. It is nil if
// there is no such column.
func (p pairing) valuesOf(wanted func(sqltext.Ident) bool) *digestsql.Table {
	selected := []string{sqltext.JoinIdents(p.Identifying(), ", ")}
	var present []string
	for _, c := range p.columnsWhere(wanted) {
		value := p.uncomparedValue(c.Name)
		selected = append(selected, value+" AS "+c.Name.String())
		present = append(present, value+" IS NOT NULL")
	}
	if len(present) == 0 {
		return nil
	}
	table := p.Values
	table.From = fmt.Sprintf("(SELECT %s FROM %s AS archived WHERE %s)",
		strings.Join(selected, ", "), p.Values.Relation(), strings.Join(present, " OR "))
	table.Columns = p.columnsWhere(func(name sqltext.Ident) bool { return p.identifies(name) || wanted(name) })
	return &table
}

// uncomparedValue leaves out an erasure's marker in a column that is only not copied now. Own has that marker either
// way, so the digests stay as they are when the view gains the column.
func (p pairing) uncomparedValue(name sqltext.Ident) string {
	if isMarker := p.HoldsMarker(name); isMarker != "" && p.IsCompared(name) {
		return fmt.Sprintf("IFF(%s, NULL, archived.%s)", isMarker, name)
	}
	return "archived." + name.String()
}

// ifRevised returns some columns, or nil if the source never revises its rows.
func (p pairing) ifRevised(wanted func(sqltext.Ident) bool) *digestsql.Table {
	if p.Mode != migration.Revise {
		return nil
	}
	table := p.Values
	table.Columns = p.columnsWhere(wanted)
	return &table
}
