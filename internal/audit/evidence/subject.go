// Package evidence reads all that is known of one UTC day of an archive, and judges it: by Snowflake's view while
// that still has the day, and by the day's seal.
package evidence

import (
	"context"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Subject is an archive, and all that it can be checked against.
type Subject struct {
	archive.Copy
	// Values has no columns if the table is gone.
	Values digestsql.Table
	Seals  *chain.Seals
	// Standstills are the times that left the view before the task had copied them.
	Standstills []days.Range
	// BeforeFix has the days that had their sealed values just before this run filled or revised their rows.
	BeforeFix Comparisons

	// erasable is the archive as all migrations declare it. An erasure also marks the columns that a rollback has left.
	erasable archive.Copy

	trust       trust
	erasures    []chain.Whom
	now         time.Time
	adoptedOn   days.Date       // 0 if adopt has never run
	view        sqltext.Columns // nil unless the days can be compared with the source
	idle        bool            // it is stopped or rolled back
	hasKeys     bool            // the table has the columns that identify a row
	hasKeySeals bool            // the schema has the first release's table of seals
}

// NewSubject takes an archive as the look found it, and leaves out the source if that cannot speak for it. It has
// no seals until it Believes a chain.
func NewSubject(state *inspect.State, a migration.Archive, chosen settings.Settings) *Subject {
	found := state.Archives[a.Name]
	_, installed := state.Installed().Archive(a.Name)
	tableLacks := func(name sqltext.Ident) bool {
		_, ok := found.Table.Find(name)
		return !ok
	}
	isLostKey := func(c migration.Column) bool {
		return tableLacks(c.Name) && (a.IsEssential(c.Name) || a.Mode == migration.Snapshot)
	}
	if !installed { // the rollback may have begun before the last migration
		a.Columns = slices.DeleteFunc(slices.Clone(a.Columns), func(c migration.Column) bool {
			return tableLacks(c.Name) && !isLostKey(c)
		})
	}
	b := &Subject{
		Copy:        state.Copy(a, chosen),
		Seals:       &chain.Seals{},
		now:         state.Now,
		idle:        !installed || slices.Contains(chosen.Without, a.Name),
		hasKeys:     found.Table != nil && !slices.ContainsFunc(a.Columns, isLostKey),
		hasKeySeals: state.Relations.Has(ledger.SealsTable),
	}
	b.Personal = slices.DeleteFunc(slices.Clone(a.Personal), tableLacks)
	b.erasable = b.Copy
	if declared, ok := state.Declared().Archive(a.Name); ok {
		b.erasable = state.Copy(declared, chosen)
	}
	b.Values = digestsql.Table{Name: b.Table, Columns: found.Table, DatedBy: a.DatedBy(), Marked: b.IsErased("")}
	if ledger.AdoptionIn(state.Relations) != "" {
		b.adoptedOn = days.DateOf(state.Relations[ledger.OldTasksTable].Created)
	}
	if state.Usable(b.Copy) == nil {
		b.view = found.View
	}
	return b
}

// SealedOnly takes an archive of which only the chain speaks.
func SealedOnly(state *inspect.State, name, datedBy sqltext.Ident) *Subject {
	table := state.Schema.Object(name)
	return &Subject{
		Copy:   archive.Copy{Archive: migration.Archive{Name: name, Time: datedBy}, Table: table},
		Values: digestsql.Table{Name: table, DatedBy: datedBy},
		Seals:  &chain.Seals{},
		now:    state.Now,
	}
}

// FindColumns asks for a table that the look did not take for an archive. A view in its place could show anything.
func (b *Subject) FindColumns(ctx context.Context, s snowflake.Reader, relations snowflake.Relations) error {
	if b.Values.Columns == nil && relations[b.Name].Kind == "table" {
		columns, err := s.TableColumns(ctx, b.Table)
		if err != nil {
			return fmt.Errorf("cannot list the columns of %s: %w", b.Table, err)
		}
		b.Values.Columns = columns
	}
	if _, dated := b.Values.Columns.Find(b.Values.DatedBy); !dated {
		b.Values.Columns = nil
	}
	return nil
}

// Entry returns an entry about the archive, with no days yet.
func (b *Subject) Entry(kind chain.Kind, origin chain.Origin) chain.Entry {
	return chain.Entry{Kind: kind, Origin: origin, Archive: b.Name, DatedBy: b.Values.DatedBy}
}

// HasSource reports whether the archive's view can be read, and is still being copied.
func (b *Subject) HasSource() bool { return b.view != nil && !b.idle }

// HasKeys reports whether the table has the columns that identify a row.
func (b *Subject) HasKeys() bool { return b.hasKeys }

// HasSeals reports whether the chain seals any day of the archive.
func (b *Subject) HasSeals() bool { return b.Seals.End() > 0 }

// firstRetained returns the first day that Snowflake still has all of. It spares a day, since that edge moves while
// the queries run.
func (b *Subject) firstRetained() days.Date {
	return days.DateOf(b.now.Add(2*days.Day - archive.Retention - 1))
}

func (b *Subject) isDatedBySource() bool { return b.view != nil && b.Mode != migration.Snapshot }

func (b *Subject) isRetained(date days.Date) bool {
	return b.isDatedBySource() && date >= b.firstRetained()
}

// hasExpired does not take the chain's word for a day that Snowflake still has.
func (b *Subject) hasExpired(date days.Date) bool {
	return b.Seals.Expired(date) && !b.isRetained(date)
}

// firstFillable returns the first day whose values may be mended. The source could not account for a new seal of an
// earlier one.
func (b *Subject) firstFillable() days.Date {
	if b.HasSeals() {
		return b.firstRetained()
	}
	return 0
}
