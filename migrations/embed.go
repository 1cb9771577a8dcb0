// Package migrations holds the numbered SQL that histmig applies, and the SQL that copies rows.
package migrations

import "embed"

// Files holds the up and down files. Each folder is an optional track.
//
//go:embed *.sql */*.sql
var Files embed.FS

// Copy holds the templates of the statement that copies a range of time, and of the body of an archive's task.
//
//go:embed copy.sql.tmpl
var Copy string

// Fit holds the step by which a copy fits itself to the columns that its view has.
//
//go:embed fit.sql.tmpl
var Fit string

// Revise holds what the mode revise changes in Copy.
//
//go:embed revise.sql.tmpl
var Revise string

// Snapshot holds what the mode snapshot changes in Copy.
//
//go:embed snapshot.sql.tmpl
var Snapshot string

// Views holds the role, latency and edition of each view of ACCOUNT_USAGE.
//
//go:embed views.tsv
var Views string

// Addenda holds the header lines that every archive of some views gets.
//
//go:embed addenda.txt
var Addenda string

// Proposals holds the headers that new archives of some views start with.
//
//go:embed proposals.txt
var Proposals string
