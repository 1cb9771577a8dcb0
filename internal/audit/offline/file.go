package offline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake/sqltext"
)

// layout is what a part's files must look like.
type layout struct {
	*manifest.Part
	datedBy sqltext.Ident
}

// readFile first goes through the pages, to see that they are sound and what memory they take, and then through the rows.
func (r *reader) readFile(ctx context.Context, l layout, listed manifest.File, into *sums) (err error) {
	defer func() { // Arrow's reader panics on much that is damaged
		if failure := recover(); failure != nil {
			err = fmt.Errorf("it is damaged: %v", failure)
		}
	}()
	f, size, err := open(r.root, listed.Path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := checkFooter(ctx, f, size); err != nil {
		return err
	}
	allocator := &boundedAllocator{}
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled = true
	parsed, err := file.NewParquetReader(f, file.WithReadProps(properties))
	if err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	columns, err := l.columnsOf(parsed)
	if err != nil {
		return err
	}
	left := listed.Rows
	for i := range parsed.NumRowGroups() {
		group := parsed.RowGroup(i)
		if left -= group.NumRows(); left < 0 || group.NumRows() < 0 {
			break
		}
		var need int64
		allocator.most = largestPage(group)
		err := holding(ctx, r.pages, min(3*allocator.most, pageBudget), func() (err error) {
			need, err = measure(ctx, group, parsed.MetaData().Schema)
			return err
		})
		if err == nil {
			err = holding(ctx, r.pages, min(need, pageBudget), func() error { return l.hashRows(ctx, group, columns, into) })
		}
		if err != nil {
			return err
		}
	}
	if left != 0 || parsed.NumRows() != listed.Rows {
		return fmt.Errorf("it does not have the %d rows that its manifest gives", listed.Rows)
	}
	return nil
}

// columnsOf returns the manifest's columns in the file's order. One more in the file would be a value that no seal covers.
func (l layout) columnsOf(parsed *file.Reader) (columns []manifest.Column, err error) {
	schema, left := parsed.MetaData().Schema, slices.Clone(l.Columns)
	for n := range schema.NumColumns() {
		c := schema.Column(n)
		i := slices.IndexFunc(left, func(listed manifest.Column) bool { return string(listed.Name) == c.Name() })
		if i < 0 || c.MaxRepetitionLevel() > 0 {
			return nil, fmt.Errorf("it has a column %.60q that its manifest does not give", c.Name())
		}
		columns = append(columns, left[i])
		left = slices.Delete(left, i, i+1)
	}
	if len(left) > 0 {
		return nil, fmt.Errorf("it lacks the column %s", left[0].Name)
	}
	return columns, nil
}

func (l layout) hashRows(ctx context.Context, group *file.RowGroupReader, columns []manifest.Column, into *sums) error {
	var names []sqltext.Ident
	for _, c := range columns {
		names = append(names, c.Name)
	}
	row, fields := &row{Row: digest.NewRow(names), datedBy: slices.Index(names, l.datedBy)}, make([]func() error, len(columns))
	for i, c := range columns {
		chunk, err := group.Column(i)
		if err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		fields[i] = row.field(i, c, chunk)
	}
	dates, hashed := l.Dates(), make([]hashedRow, 0, 1024)
	for left := group.NumRows(); left > 0; left-- {
		row.date, row.size = digest.Undated, 0
		for i, next := range fields {
			if err := next(); err != nil {
				return fmt.Errorf("in its column %s, %w", names[i], err)
			}
		}
		if !slices.Contains(dates, row.date) {
			return fmt.Errorf("it has a row of %s, a day that its manifest does not give", row.date)
		}
		if hashed = append(hashed, hashedRow{row.date, row.Sum()}); len(hashed) == cap(hashed) || left == 1 {
			if err := errors.Join(into.add(hashed), context.Cause(ctx)); err != nil {
				return err
			}
			hashed = hashed[:0]
		}
	}
	return nil
}
