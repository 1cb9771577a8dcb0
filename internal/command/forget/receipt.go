package forget

import (
	"slices"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Receipt is what was done, or in a dry run what would be. It never holds the name that was erased.
type Receipt struct {
	Kind       chain.Kind       `json:"kind"`
	Account    string           `json:"account"`
	Schema     string           `json:"schema"`
	At         time.Time        `json:"at"`
	Reason     string           `json:"reason"`
	Before     days.Date        `json:"before,omitzero"`
	UserID     int64            `json:"user_id,omitempty"`
	Rows       int64            `json:"rows"`
	Archives   []ArchiveReceipt `json:"archives"`
	LedgerRows int64            `json:"ledger_rows"`
	// Skipped are the archives that the order could not be carried out in.
	Skipped []sqltext.Ident `json:"skipped,omitempty"`
	// Remains says where the data may still be found.
	Remains []string    `json:"remains"`
	Head    *chain.Head `json:"head"`
	DryRun  bool        `json:"dry_run"`
	SQL     string      `json:"sql,omitempty"`

	// names are the erased person's, with their dates, to be shown beforehand.
	names []string
	// orders are the entries that this run has written, or has continued.
	orders []chain.Link
}

// ArchiveReceipt is what was done to one archive.
type ArchiveReceipt struct {
	Name       sqltext.Ident   `json:"name"`
	Rows       int64           `json:"rows"`
	Days       int             `json:"days"`
	Columns    []sqltext.Ident `json:"columns,omitempty"` // that were overwritten
	RowsCopied int64           `json:"rows_copied"`       // beforehand
	RowsKept   int64           `json:"rows_kept"`         // on expired days
	Error      string          `json:"error,omitempty"`   // why its rows are still there
}

// IsEmpty reports that no row was found to change.
func (r *Receipt) IsEmpty() bool { return r.Rows+r.LedgerRows == 0 }

// unless returns the receipt of an archive whose work has ended with err.
func (a ArchiveReceipt) unless(err error) ArchiveReceipt {
	if err == nil {
		return a
	}
	return ArchiveReceipt{Name: a.Name, RowsCopied: a.RowsCopied, Error: err.Error()}
}

func (r *Receipt) tally(archives []ArchiveReceipt) {
	r.Archives = []ArchiveReceipt{}
	r.Rows = 0
	for _, a := range archives {
		if a.Rows > 0 || a.Error != "" {
			r.Archives = append(r.Archives, a)
			r.Rows += a.Rows
		}
	}
}

// exceeds reports that the order is no longer the one that was confirmed. An erasure may have found more of its rows.
func (r *Receipt) exceeds(confirmed *Receipt) bool {
	return r.UserID != confirmed.UserID || r.Kind == chain.Expire && r.Rows > confirmed.Rows
}

// Covers reports whether an entry of the chain is this order's.
func (r *Receipt) Covers(link chain.Link) bool {
	return slices.ContainsFunc(r.orders, func(own chain.Link) bool { return own.Hash == link.Hash })
}

func isArchive(r snowflake.Relation) bool {
	return strings.HasPrefix(r.Comment, migration.ArchiveMark) && r.Kind == "table"
}
