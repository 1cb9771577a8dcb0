package adopt

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/action"
	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/days"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// carrier takes one old table's rows to its archive.
type carrier struct {
	action.Writer
	await     []action.Action
	kind      kind
	old       sqltext.Object
	copy      archive.Copy
	fields    []archive.Field
	installed bool // whether the archive's table is there
	now       time.Time
}

func newCarrier(w action.Writer, state *inspect.State, chosen settings.Settings, table oldTable) *carrier {
	a, _ := state.Declared().Archive(table.name)
	c := &carrier{Writer: w, kind: table.kind, old: table.at, copy: state.Copy(a, chosen), installed: state.Archives[a.Name].Table != nil, now: state.Now}
	if live := state.Archives[a.Name].Task; live != nil {
		c.await = []action.Action{action.Await{Task: live, Timeout: chosen.For(a.Name).TaskTimeout}}
	}
	c.fields = slices.DeleteFunc(slices.Clone(table.fields), func(f archive.Field) bool { return c.copy.Excludes(f.Name) })
	return c
}

// backlog is the settled old rows that have no twin.
type backlog struct {
	// slices come oldest first. The rows with no time come last, in a slice with a zero range.
	slices []archive.Slice
	// inViewFrom is the first hour with such a row that the view still covers. It is zero if there is none.
	inViewFrom time.Time
}

// measure reads the keys of the whole old table. Snowflake cuts the slices, so that memory does not follow its age.
func (c *carrier) measure(ctx context.Context, s *snowflake.Session) (found Archive, due backlog, err error) {
	found = Archive{Name: c.kind.name, OldTable: aside(c.kind.name)}
	err = s.Query(ctx, c.render("slices", days.Range{}), func(row snowflake.Row) error {
		var firstHour, lastHour, inView, first, last sql.NullTime
		var rows, doubled, frozen, waiting int64
		var slice archive.Slice
		if err := row.Scan(&firstHour, &lastHour, &inView, &first, &last, &rows, &doubled, &frozen, &slice.Rows, &waiting); err != nil {
			return err
		}
		found.OldRows, found.Doubled, found.Frozen, found.Waiting = found.OldRows+rows, found.Doubled+doubled, found.Frozen+frozen, found.Waiting+waiting
		found.From, found.To = cmp.Or(found.From, first.Time.UTC()), cmp.Or(last.Time.UTC(), found.To)
		due.inViewFrom = cmp.Or(due.inViewFrom, inView.Time.UTC())
		if firstHour.Valid {
			slice.Range = days.Range{From: firstHour.Time.UTC(), To: lastHour.Time.UTC().Add(time.Hour)}
		}
		if slice.Rows > 0 {
			due.slices = append(due.slices, slice)
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("cannot read %s: %w", c.old, err)
	}
	return found, due, err
}

// catchUp returns what to copy from the view first. A twin that is in the view and not yet in the archive, as between
// two runs of the task, would else arrive after its old row was carried over.
func (c *carrier) catchUp(ctx context.Context, s *snowflake.Session, due backlog) ([]archive.Slice, error) {
	if due.inViewFrom.IsZero() || !c.installed {
		return nil, nil
	}
	late, err := c.copy.Slices(ctx, s, days.Range{From: due.inViewFrom.Add(-longestRun), To: c.now}, c.SliceRows)
	if err != nil {
		return nil, err
	}
	return c.copy.Gapless(ctx, s, late, c.SliceRows)
}

// plan measures the old table into found, and returns what carries its backlog over once it is aside.
func (c *carrier) plan(ctx context.Context, s *snowflake.Session, found *Archive) (actions []action.Action, err error) {
	var due backlog
	if *found, due, err = c.measure(ctx, s); err != nil {
		return nil, err
	}
	later := *c
	if later.old = c.Schema.Object(aside(c.kind.name)); found.Waiting > 0 {
		c.Progress.Warnf("%s holds %s too new to carry over, which Snowflake's view may yet show\nBefore you drop it, wait ten days and run again: %s",
			later.old, terminal.Plural(found.Waiting, "row"), c.Suggest("adopt"))
	}
	late, err := c.catchUp(ctx, s, due)
	if err != nil || len(due.slices) == 0 {
		return nil, err
	}
	later.installed = true
	return append(c.await, action.Load(c.copy, late, nil), action.Batches{
		Label: later.old.Name.String(), Failure: fmt.Sprintf("cannot carry the rows of %s over", later.old), Changed: &found.Carried,
		Batches: action.Slices(due.slices, func(r days.Range) string { return later.render("carry", r) }),
	}), nil
}

// lost counts the rows of the view's year that the old table lacks, between its own first and last.
func (c *carrier) lost(ctx context.Context, s *snowflake.Session, found Archive) (lost int64, err error) {
	span := days.Range{From: c.now.Add(-archive.Retention), To: found.To.Add(time.Millisecond)}
	if found.From.After(span.From) {
		span.From = found.From
	}
	if !span.From.Before(span.To) {
		return 0, nil
	}
	if err := s.QueryRow(ctx, c.render("lost", span), &lost); err != nil {
		return 0, fmt.Errorf("cannot compare %s with %s: %w", c.old, c.copy.Table, err)
	}
	return lost, nil
}
