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
	// Withheld holds the columns whose values are never shown, beside the personal ones.
	Withheld []sqltext.Ident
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

// Count reads the whole view once.
func (t Trial) Count(ctx context.Context, s snowflake.Reader) (Counts, error) {
	groups := t.Identity()
	keyless := len(groups) == 0
	if keyless {
		groups = []sqltext.Ident{t.Time}
	}
	var c Counts
	query := fmt.Sprintf(countQuery, t.Source, t.isDated(), t.valuesHash(), sqltext.JoinIdents(groups, ", "))
	if err := s.QueryRow(ctx, query, &c.Rows, &c.Undated, &c.Sharing, &c.Repeated); err != nil {
		return c, fmt.Errorf("cannot try the key and the time on %s: %w", t.Source, err)
	}
	if keyless {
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

// Failure is a trial that found rows which the archive would lose. Its message shows some of them.
type Failure struct {
	Message string
	// Differing holds the columns in which rows of one key differ. It is empty if the fault is the time's.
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
	return &Failure{Message: fmt.Sprintf("%s of the %s of %s would never be copied, for want of a time in %s:\n%s",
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
	return &Failure{Differing: differing, Message: fmt.Sprintf(
		"the key %s does not tell the rows of %s apart: %s of %s share it with a different row:\n%s",
		key, t.Source, terminal.Count(c.Sharing), terminal.Count(c.Rows),
		t.table(rows, slices.Concat(t.Identity(), differing)))}
}
