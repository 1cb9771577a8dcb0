package adopt

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// carrier takes one old table's rows to its archive.
type carrier struct {
	kind      kind
	old       sqltext.Object
	copy      archive.Copy
	fields    []archive.Field
	installed bool       // whether the archive's table is there
	task      *task.Task // nil unless the archive's task is there
	timeout   time.Duration
	now       time.Time
	sliceRows int64
}

func newCarrier(state *inspect.State, chosen settings.Settings, table oldTable, sliceRows int64) *carrier {
	a, _ := state.Declared().Archive(table.name)
	archiveCopy := state.Copy(a, chosen)
	isExcluded := func(f archive.Field) bool { return archiveCopy.Excludes(f.Name) }
	return &carrier{
		kind:      table.kind,
		old:       table.at,
		copy:      archiveCopy,
		fields:    slices.DeleteFunc(slices.Clone(table.fields), isExcluded),
		installed: state.Archives[a.Name].Table != nil,
		task:      state.Archives[a.Name].Task,
		timeout:   chosen.For(a).TaskTimeout,
		now:       state.Now,
		sliceRows: sliceRows,
	}
}

// backlog is the settled old rows that have no twin.
type backlog struct {
	// slices come oldest first. The rows with no time come last, in a slice with a zero range.
	slices []archive.Slice
	// inViewFrom is the first hour with such a row that the view still covers. It is zero if there is none.
	inViewFrom time.Time
}

// carry measures the old table, carries its backlog over, and counts what it had lost.
func (c *carrier) carry(ctx context.Context, r *run.Runner) (Outcome, error) {
	outcome, due, err := c.measure(ctx, r)
	if err != nil {
		return outcome, err
	}
	if outcome.Waiting > 0 {
		r.Progress.Warnf("%s holds %s too new to carry over, which Snowflake's view may yet show\n"+
			"Before you drop it, wait ten days and run again: %s",
			r.Schema.Object(outcome.OldTable), terminal.Plural(outcome.Waiting, "row"), r.Suggest("adopt"))
	}
	outcome.Carried, err = c.carryBacklog(ctx, r, due)
	if err != nil {
		return outcome, err
	}
	outcome.Lost, err = c.countLost(ctx, r, outcome)
	return outcome, err
}

// measure reads the keys of the whole old table. Snowflake cuts the slices, so that memory does not follow its age.
func (c *carrier) measure(ctx context.Context, r *run.Runner) (Outcome, backlog, error) {
	outcome := Outcome{Name: c.kind.name, OldTable: aside(c.kind.name)}
	var due backlog
	addSlice := func(row snowflake.Row) error {
		var firstHour, lastHour, inView, first, last sql.NullTime
		var rows, doubled, frozen, waiting int64
		var slice archive.Slice
		err := row.Scan(&firstHour, &lastHour, &inView, &first, &last, &rows, &doubled, &frozen, &slice.Rows, &waiting)
		if err != nil {
			return err
		}
		outcome.OldRows += rows
		outcome.Doubled += doubled
		outcome.Frozen += frozen
		outcome.Waiting += waiting
		outcome.From = cmp.Or(outcome.From, first.Time.UTC())
		outcome.To = cmp.Or(last.Time.UTC(), outcome.To)
		due.inViewFrom = cmp.Or(due.inViewFrom, inView.Time.UTC())
		if firstHour.Valid {
			slice.Range = days.Range{From: firstHour.Time.UTC(), To: lastHour.Time.UTC().Add(time.Hour)}
		}
		if slice.Rows > 0 {
			due.slices = append(due.slices, slice)
		}
		return nil
	}
	query := c.render("slices", days.Range{})
	if err := r.Read(ctx, func(s snowflake.Reader) error { return s.Query(ctx, query, addSlice) }); err != nil {
		return outcome, due, fmt.Errorf("cannot read %s: %w", c.old, err)
	}
	return outcome, due, nil
}

func (c *carrier) carryBacklog(ctx context.Context, r *run.Runner, due backlog) (rows int64, err error) {
	late, err := c.lateTwins(ctx, r, due)
	if err != nil || len(due.slices) == 0 {
		return 0, err
	}
	if c.task != nil {
		if _, err := r.AwaitIdle(ctx, c.task, c.timeout); err != nil {
			return 0, err
		}
	}
	catchUp := run.Batches(late, c.copy.LoadSQL)
	_, err = r.ExecBatches(ctx, c.copy.Name.String(), "cannot copy to "+c.copy.Table.String(), catchUp)
	if err != nil {
		return 0, err
	}
	// A dry run has measured the table in its old place, with no archive beside it.
	moved := *c
	moved.old = r.Schema.Object(aside(c.kind.name))
	moved.installed = true
	batches := run.Batches(due.slices, func(span days.Range) string { return moved.render("carry", span) })
	failure := fmt.Sprintf("cannot carry the rows of %s over", moved.old)
	return r.ExecBatches(ctx, moved.old.Name.String(), failure, batches)
}

// lateTwins returns what to copy from the view first. A twin that is in the view and not yet in the archive, as
// between two runs of the task, would else arrive after its old row was carried over.
func (c *carrier) lateTwins(ctx context.Context, r *run.Runner, due backlog) (late []archive.Slice, err error) {
	if due.inViewFrom.IsZero() || !c.installed {
		return nil, nil
	}
	span := days.Range{From: due.inViewFrom.Add(-longestRun), To: c.now}
	err = r.Read(ctx, func(s snowflake.Reader) error {
		inView, err := c.copy.Slices(ctx, s, span, c.sliceRows)
		if err != nil {
			return err
		}
		late, err = c.copy.Gapless(ctx, s, inView, c.sliceRows)
		return err
	})
	return late, err
}

// countLost counts the rows of the view's year that the old table lacks, between its own first and last.
func (c *carrier) countLost(ctx context.Context, r *run.Runner, measured Outcome) (lost int64, err error) {
	span := days.Range{From: c.now.Add(-archive.Retention), To: measured.To.Add(time.Millisecond)}
	if measured.From.After(span.From) {
		span.From = measured.From
	}
	if !span.From.Before(span.To) {
		return 0, nil
	}
	err = r.Observe(ctx, func(s snowflake.Reader) error { return s.QueryRow(ctx, c.render("lost", span), &lost) })
	if err != nil {
		return 0, fmt.Errorf("cannot compare %s with %s: %w", c.old, c.copy.Table, err)
	}
	return lost, nil
}
