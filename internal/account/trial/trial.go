// Package trial tries what a migration declares of an archive on the rows that its view has now. A key that is too
// narrow, a time that some rows lack and a number with too few decimals would each lose data without an error.
package trial

import (
	"context"
	"fmt"
	"slices"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Trial is an archive, and its view's columns.
type Trial struct {
	migration.Archive
	View sqltext.Columns
}

// Counts is what a trial found among the view's rows.
type Counts struct {
	Rows     int64
	Undated  int64 // have no time, or one before 2000
	Sharing  int64 // have the key of another row, and other values
	Repeated int64 // equal another row
}

const countQuery = `SELECT
  COALESCE(SUM(HISTMIG_ROWS), 0),
  COALESCE(SUM(HISTMIG_ROWS - HISTMIG_DATED), 0),
  COALESCE(SUM(IFF(HISTMIG_VARIANTS > 1, HISTMIG_DATED, 0)), 0),
  COALESCE(SUM(HISTMIG_DATED - HISTMIG_VARIANTS), 0)
FROM (
  SELECT
    COUNT(*) AS HISTMIG_ROWS,
    SUM(IFF(%[2]s, 1, 0)) AS HISTMIG_DATED,
    COUNT(DISTINCT IFF(%[2]s, %[3]s, NULL)) AS HISTMIG_VARIANTS
  FROM %[1]s
  GROUP BY %[4]s
)`

// Run returns a *Failure if the archive would lose something that its view has now. Rows that share a key are lost
// only in the mode append. A key or a time that the view lacks is left to the load, which fails.
func (t Trial) Run(ctx context.Context, s snowflake.Reader) error {
	lacks := func(name sqltext.Ident) bool {
		_, found := t.View.Find(name)
		return !found
	}
	if t.Mode == migration.Snapshot || lacks(t.Time) || slices.ContainsFunc(t.Identity(), lacks) {
		return t.CheckDecimals(ctx, s)
	}
	counts, err := t.Count(ctx, s)
	if err != nil {
		return err
	}
	if t.Mode == migration.Revise {
		counts.Sharing = 0
	}
	if err := t.Judge(ctx, s, counts); err != nil {
		return err
	}
	return t.CheckDecimals(ctx, s)
}

// Count reads the whole view once.
func (t Trial) Count(ctx context.Context, s snowflake.Reader) (Counts, error) {
	var c Counts
	query := fmt.Sprintf(countQuery, t.Source, t.isDated(), t.valuesHash(), sqltext.JoinIdents(t.Identity(), ", "))
	if err := s.QueryRow(ctx, query, &c.Rows, &c.Undated, &c.Sharing, &c.Repeated); err != nil {
		return c, fmt.Errorf("cannot try the key and the time on %s: %w", t.Source, err)
	}
	if t.Keyless {
		c.Sharing = 0
	}
	return c, nil
}

// isDated returns the condition, never NULL, that a run would copy a row of the view.
func (t Trial) isDated() string {
	if t.Mode == migration.Snapshot {
		return "TRUE"
	}
	return fmt.Sprintf("COALESCE(%s::TIMESTAMP_LTZ >= %s, FALSE)", t.Time, sqltext.Timestamp(days.Earliest()))
}

// compared returns the view's columns in which two rows can differ.
func (t Trial) compared() []sqltext.Ident {
	var names []sqltext.Ident
	for _, column := range t.Columns {
		_, inView := t.View.Find(column.From)
		if inView && t.IsCompared(column.Name) && !slices.Contains(names, column.From) {
			names = append(names, column.From)
		}
	}
	return names
}

func (t Trial) valuesHash() string { return "HASH(" + sqltext.JoinIdents(t.compared(), ", ") + ")" }

// Cause is what is wrong with an archive's declaration.
type Cause int

// The causes.
const (
	SharedKey Cause = iota
	NoTime
	TooFewDecimals
)

// Failure is a trial that found rows which the archive would lose. Its message shows some of them.
type Failure struct {
	Cause   Cause
	Message string
	// Differing holds, for a SharedKey, the columns in which rows of one key differ.
	Differing []sqltext.Ident
}

func (f *Failure) Error() string { return f.Message }

// Judge returns a *Failure if the counts show a fault that the archive's header does not allow.
func (t Trial) Judge(ctx context.Context, s snowflake.Reader, c Counts) error {
	switch {
	case c.Undated > 0 && !t.MayBeUndated:
		return t.showUndated(ctx, s, c)
	case c.Sharing > 0 && !t.Repeats:
		return t.showSharing(ctx, s, c)
	}
	return nil
}

func (t Trial) showUndated(ctx context.Context, s snowflake.Reader, c Counts) error {
	rows, err := t.sample(ctx, s, "WHERE NOT "+t.isDated())
	if err != nil {
		return err
	}
	return &Failure{Cause: NoTime, Message: fmt.Sprintf("no run would copy %s of the %s of %s, for want of a %s:\n%s",
		terminal.Count(c.Undated), terminal.Plural(c.Rows, "row"), t.Source, t.Time,
		t.table(rows, slices.Concat([]sqltext.Ident{t.Time}, t.Identity(), t.compared())))}
}

const sharingClauses = `WHERE %[1]s
QUALIFY MIN(%[2]s) OVER (PARTITION BY %[3]s) <> MAX(%[2]s) OVER (PARTITION BY %[3]s)
  AND ROW_NUMBER() OVER (PARTITION BY %[2]s ORDER BY %[3]s) = 1
ORDER BY %[3]s`

func (t Trial) showSharing(ctx context.Context, s snowflake.Reader, c Counts) error {
	key := sqltext.JoinIdents(t.Identity(), ", ")
	rows, err := t.sample(ctx, s, fmt.Sprintf(sharingClauses, t.isDated(), t.valuesHash(), key))
	if err != nil {
		return err
	}
	differing := t.differing(rows)
	return &Failure{Cause: SharedKey, Differing: differing, Message: fmt.Sprintf(
		"the key %s does not tell the rows of %s apart: %s of %s share it with a different row:\n%s",
		key, t.Source, terminal.Count(c.Sharing), terminal.Count(c.Rows),
		t.table(rows, slices.Concat(t.Identity(), differing)))}
}
