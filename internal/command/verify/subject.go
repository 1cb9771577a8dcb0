package verify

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

	now      time.Time
	view     sqltext.Columns // nil unless the days can be compared with the source
	keyed    bool            // the table has the columns that its migrations declare
	keySeals bool            // the schema has the table of seals over keys
	// The last entry that a kept head pins, and the last that a restore brought from another account's chain.
	pinned, restored int64
}

// NewSubject takes an archive as the look found it, and leaves out the source if that cannot speak for it.
func NewSubject(state *inspect.State, a migration.Archive, chosen settings.Settings, seals chain.Archives) *Subject {
	seen := state.Archives[a.Name]
	b := &Subject{Copy: state.Copy(a, chosen), Seals: seals.Of(a.Name), now: state.Now, keySeals: state.Relations.Has(ledger.SealsTable)}
	b.Values = digestsql.Table{Name: b.Table, Columns: seen.Table, DatedBy: a.DatedBy()}
	b.keyed = seen.Table != nil && !slices.ContainsFunc(a.Columns, func(c migration.Column) bool {
		_, ok := seen.Table.Find(c.Name)
		return !ok && (a.IsEssential(c.Name) || a.Mode == migration.Snapshot)
	})
	b.Personal = slices.DeleteFunc(slices.Clone(a.Personal), func(name sqltext.Ident) bool {
		_, ok := seen.Table.Find(name)
		return !ok
	})
	b.Values.Marked = b.IsErased("")
	if _, installed := state.Installed().Archive(a.Name); installed && state.Usable(b.Copy) == nil && !slices.Contains(chosen.Without, a.Name) {
		b.view = seen.View
	}
	return b
}

// sealedOnly takes an archive of which only the chain speaks.
func sealedOnly(state *inspect.State, name sqltext.Ident, seals *chain.Seals) *Subject {
	c := archive.Copy{Archive: migration.Archive{Name: name, Time: seals.DatedBy}, Table: state.Schema.Object(name)}
	return &Subject{Copy: c, Values: digestsql.Table{Name: c.Table, DatedBy: seals.DatedBy}, Seals: seals, now: state.Now}
}

// findColumns asks for a table that the look did not take for an archive. A view in its place could show anything.
func (b *Subject) findColumns(ctx context.Context, s *snowflake.Session, relations snowflake.Relations) (err error) {
	if b.Values.Columns == nil && relations[b.Name].Kind == "table" {
		if b.Values.Columns, err = s.TableColumns(ctx, b.Table); err != nil {
			return fmt.Errorf("cannot list the columns of %s: %w", b.Table, err)
		}
	}
	if _, dated := b.Values.Columns.Find(b.Values.DatedBy); !dated {
		b.Values.Columns = nil
	}
	return nil
}

// HasSource reports whether the archive's view can be read, and is still being copied.
func (b *Subject) HasSource() bool { return b.view != nil }

// firstWhole returns the first day that Snowflake still has all of, with a day to spare: its edge moves while the queries run.
func (b *Subject) firstWhole() days.Date {
	return days.DateOf(b.now.Add(2*days.Day - archive.Retention - 1))
}

func (b *Subject) isWhole(date days.Date) bool {
	return b.HasSource() && b.Mode != migration.Snapshot && date >= b.firstWhole()
}

// isFrozen reports that a day's values must stay as they are: the source could not account for a new seal.
func (b *Subject) isFrozen(date days.Date, sealed bool) bool { return sealed && date < b.firstWhole() }

// hasExpired does not take the chain's word for a day that Snowflake still has.
func (b *Subject) hasExpired(date days.Date) bool { return b.Seals.Expired(date) && !b.isWhole(date) }
