// Package chain is the history of what was sealed, erased, expired, exported and restored. Each entry holds the hash of
// the one before, so a copy of the last hash, the head, pins them all. It is a stored format, described in
// docs/format.md.
package chain

import (
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

const format = 1

// Kind is what an entry records.
type Kind string

// The kinds.
const (
	Seal    Kind = "seal"
	Erase   Kind = "erase"
	Expire  Kind = "expire"
	Export  Kind = "export"
	Restore Kind = "restore"
)

// Origin is when, where and by what an entry was made. It names no user, since an entry cannot be erased.
type Origin struct {
	At      time.Time     `json:"at"`
	Account string        `json:"account"`
	Schema  string        `json:"schema"`
	Role    sqltext.Ident `json:"role"`
	Binary  string        `json:"binary"`
}

// Entry is one event. Append sets its first three fields.
type Entry struct {
	Format   int         `json:"format"`
	Sequence int64       `json:"sequence"` // from 1
	Previous digest.Hash `json:"previous"` // zero in the first
	Kind     Kind        `json:"kind"`
	Origin

	// Archive and DatedBy are set by Seal, Erase and Expire: enough to check a table with no migration at hand.
	Archive sqltext.Ident `json:"archive,omitempty"`
	DatedBy sqltext.Ident `json:"dated_by,omitempty"`
	// Reason is set by Erase and Expire, and by a Seal that accepts changes for which the source does not account.
	Reason string `json:"reason,omitempty"`
	// Before is set by Expire: the earlier days that had not expired yet hold nothing from now on, but for those
	// in Days.
	Before days.Date `json:"before,omitzero"`
	// Rows is how many were erased, expired, exported or restored.
	Rows int64 `json:"rows,omitempty"`
	// Whom is set by the first Erase of an order. Those of earlier releases lack it.
	Whom *Whom `json:"whom,omitempty"`
	// Stage and Manifest are set by Export and Restore: where the copy is, and the hash of its manifest.
	Stage    string      `json:"stage,omitempty"`
	Manifest digest.Hash `json:"manifest,omitzero"`
	// Empty are days that are sealed for the first time, with no row.
	Empty []Span `json:"empty,omitempty"`
	// Days are what those days hold from now on, in order.
	Days []DayRecord `json:"days,omitempty"`
}

// Span is a run of days, both ends included.
type Span struct {
	From     days.Date `json:"from"`
	To       days.Date `json:"to"`
	Complete bool      `json:"complete,omitempty"`
}

// DayRecord is what one UTC day of an archive holds.
type DayRecord struct {
	Date days.Date `json:"day"`
	digest.Sum
	// Complete is set if the day was found to have every row that the source had.
	Complete bool `json:"complete,omitempty"`
	// Lost is set if Snowflake forgot the day, or a part of it, before it was copied.
	Lost   bool  `json:"lost,omitempty"`
	Erased int64 `json:"erased,omitempty"`
	Comparison
}

// Comparison is how a day's values stood against the source. With it, a later seal can tell an honest change from a
// forged one. It is zero if the source no longer had the day.
type Comparison struct {
	Altered   int64 `json:"altered,omitempty"`
	Unsourced int64 `json:"unsourced,omitempty"`
	// Values counts those that are not NULL.
	Values int64 `json:"values,omitempty"`
	// Own is the digest of the values that differ from the source's, and of the rows that it lacks.
	Own digest.Hash `json:"own,omitzero"`
	// Uncompared is the digest of the values that the source cannot speak for, such as names that follow a rename.
	Uncompared digest.Hash `json:"uncompared,omitzero"`
	// Extra is the digest of HISTMIG_EXTRA, which a task may fill in a revised day whose names it leaves alone.
	Extra digest.Hash `json:"extra,omitzero"`
	// Revisable is the digest of the other values, if the source may revise them.
	Revisable digest.Hash `json:"revisable,omitzero"`
	// Lines is the digest of the keys and times, if the source may put one line in the place of another.
	Lines digest.Hash `json:"lines,omitzero"`
}
