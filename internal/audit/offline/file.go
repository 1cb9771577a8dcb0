package offline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake/sqltext"
)

// layout is what a part's files must look like.
type layout struct {
	*manifest.Part
	datedBy sqltext.Ident
}

// readFile adds the hashes of a file's rows to a tree.
func (r *reader) readFile(ctx context.Context, l layout, listed manifest.File, into *sharedTree) (err error) {
	defer func() { // Arrow's reader panics on much that is damaged
		switch failure := recover().(type) {
		case nil:
		case machineError:
			err = failure
		default:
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
		left -= group.NumRows()
		if left < 0 || group.NumRows() < 0 {
			break
		}
		// The pages are read twice: first to see that they are sound and what memory they take, and then for the rows.
		var need int64
		allocator.most = largestPage(group, size)
		err := within(ctx, r.pages, min(3*allocator.most, pageBudget), func() (err error) {
			need, err = measure(ctx, group, parsed.MetaData().Schema)
			return err
		})
		if err != nil {
			return err
		}
		err = within(ctx, r.pages, min(need, pageBudget), func() error { return l.hashRows(ctx, group, columns, into) })
		if err != nil {
			return err
		}
	}
	if left != 0 || parsed.NumRows() != listed.Rows {
		return fmt.Errorf("it does not have the %d rows that its manifest gives", listed.Rows)
	}
	return nil
}

// columnsOf returns the manifest's columns in the file's order. One more in the file would hold values that no seal
// covers.
func (l layout) columnsOf(parsed *file.Reader) (columns []manifest.Column, err error) {
	schema := parsed.MetaData().Schema
	left := slices.Clone(l.Columns)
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

// rowsAtOnce is how many hashes are gathered before the tree is locked to take them.
const rowsAtOnce = 1024

func (l layout) hashRows(
	ctx context.Context, group *file.RowGroupReader, columns []manifest.Column, into *sharedTree,
) error {
	rows, err := newRowReader(group, columns, l.datedBy)
	if err != nil {
		return err
	}
	dates := l.Days.Dates()
	hashed := make([]hashedRow, 0, rowsAtOnce)
	for left := group.NumRows(); left > 0; left-- {
		row, err := rows.next()
		if err != nil {
			return err
		}
		if !slices.Contains(dates, row.date) {
			return fmt.Errorf("it has a row of %s, a day that its manifest does not give", row.date)
		}
		hashed = append(hashed, row)
		if len(hashed) == rowsAtOnce {
			if err := errors.Join(into.add(hashed), context.Cause(ctx)); err != nil {
				return err
			}
			hashed = hashed[:0]
		}
	}
	return into.add(hashed)
}
