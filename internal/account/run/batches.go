package run

import (
	"context"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

// Batch is a statement that works through a known number of rows.
type Batch struct {
	SQL  string
	Rows int64
}

// Batches returns a batch for each slice.
func Batches(slices []archive.Slice, statement func(days.Range) string) []Batch {
	var batches []Batch
	for _, slice := range slices {
		batches = append(batches, Batch{SQL: statement(slice.Range), Rows: slice.Rows})
	}
	return batches
}

// ExecBatches sends batches in order under a progress bar, and returns how many rows changed, also after a failure.
func (r *Runner) ExecBatches(ctx context.Context, label, failure string, batches []Batch) (changed int64, err error) {
	if len(batches) == 0 {
		return 0, nil
	}
	if r.script != nil {
		r.Comment("The rows for %s, in %s", label, terminal.Plural(len(batches), "statement"))
		for _, batch := range batches {
			r.script.add(batch.SQL)
		}
		return 0, nil
	}
	var total int64
	for _, batch := range batches {
		total += batch.Rows
	}
	bar := r.Progress.Bar(label, total)
	defer bar.Close()
	for _, batch := range batches {
		rows, err := r.execBatch(ctx, Statement{SQL: batch.SQL, Failure: failure})
		changed += rows
		if err != nil {
			return changed, err
		}
		bar.Add(batch.Rows)
	}
	return changed, nil
}

// execBatch takes a block's count from what it returns. Snowflake reports none for a block.
func (r *Runner) execBatch(ctx context.Context, batch Statement) (changed int64, err error) {
	if !strings.HasPrefix(batch.SQL, "EXECUTE IMMEDIATE") {
		return r.ExecCount(ctx, batch)
	}
	err = r.sendOrPrint(ctx, batch, func(s *snowflake.Session) (err error) {
		changed, err = s.Call(ctx, batch.SQL)
		return err
	})
	return changed, err
}
