package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Result is what an export or a restore did. In a dry run, the counts are what it expects to do.
type Result struct {
	Schema string `json:"schema"`
	Stage  string `json:"stage"`
	// RestoredFrom is the other account whose history the schema holds.
	RestoredFrom string          `json:"restored_from,omitempty"`
	DryRun       bool            `json:"dry_run"`
	SQL          string          `json:"sql,omitempty"`
	Archives     []*ArchiveTotal `json:"archives"`
	Total
	// Manifests are those that an export wrote.
	Manifests []string `json:"manifests,omitempty"`
	manifest.Leftovers
	Faults manifest.Faults `json:"faults"`
	// Head is the end of the schema's chain afterwards.
	Head chain.Head `json:"head,omitzero"`

	verb     string // "Exported" or "Restored"
	complete bool   // it ended with no error and no fault
}

// Total is how much was written or loaded.
type Total struct {
	Days  int   `json:"days"`
	Rows  int64 `json:"rows"`
	Files int   `json:"files"`
}

func (t *Total) add(more Total) {
	t.Days += more.Days
	t.Rows += more.Rows
	t.Files += more.Files
}

// ArchiveTotal is one archive's share.
type ArchiveTotal struct {
	Name sqltext.Ident `json:"name"`
	// SealedDays counts those that have rows.
	SealedDays int `json:"sealed_days"`
	Total
}

func (r *Result) count(archive sqltext.Ident, moved Total) {
	i := slices.IndexFunc(r.Archives, func(a *ArchiveTotal) bool { return a.Name == archive })
	r.Archives[i].add(moved)
	r.add(moved)
}

// Text is the result for people.
func (r *Result) Text() string {
	if r.DryRun {
		return terminal.Printable(cmp.Or(r.SQL, "-- Nothing to write.\n"))
	}
	return r.table() + "\n" + r.summary() + r.Faults.Text() + r.Leftovers.Text()
}

func (r *Result) table() string {
	var rows [][]string
	for _, archive := range r.Archives {
		rows = append(rows, []string{
			archive.Name.String(),
			terminal.Count(int64(archive.SealedDays)),
			terminal.Count(int64(archive.Days)),
			terminal.Count(archive.Rows),
			terminal.Count(int64(archive.Files)),
		})
	}
	headings := []string{"ARCHIVE", ">SEALED DAYS", ">DAYS " + strings.ToUpper(r.verb), ">ROWS", ">FILES"}
	return terminal.Table(headings, rows)
}

func (r *Result) summary() string {
	switch {
	case r.Rows > 0:
		return fmt.Sprintf("%s %s of %s, in %s.\n",
			r.verb, terminal.Plural(r.Rows, "row"), terminal.Plural(r.Days, "day"), terminal.Plural(r.Files, "file"))
	case r.complete:
		return r.verb + " no row: none was missing.\n"
	}
	return ""
}
