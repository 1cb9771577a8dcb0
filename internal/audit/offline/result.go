package offline

import (
	"fmt"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Result is what a check found.
type Result struct {
	Export string `json:"export"`
	// Scope is set if only a part of the export was checked. All else is then of that part.
	Scope  Scope `json:"scope,omitzero"`
	Intact bool  `json:"intact"`
	// Head is the end of the export's chain, and Audited the head that it was held against, if any.
	Head     chain.Head  `json:"head,omitzero"`
	Audited  *chain.Head `json:"audited,omitempty"`
	Archives []*Checked  `json:"archives"`
	manifest.Leftovers
	Faults manifest.Faults `json:"faults"`
}

// Checked is the sealed days of an archive that have rows, and how many of them the files match.
type Checked struct {
	Name       sqltext.Ident `json:"name"`
	From       days.Date     `json:"from,omitzero"`
	To         days.Date     `json:"to,omitzero"`
	SealedDays int           `json:"sealed_days"`
	Days       int           `json:"days"`
	Rows       int64         `json:"rows"`
	Files      int           `json:"files"`
	// Resealed are the days that were sealed again after the audited head, which fails the check.
	Resealed []days.Date `json:"resealed,omitempty"`
	// Unvouched are those, and the days that were first sealed after that head.
	Unvouched []days.Date `json:"unvouched,omitempty"`
}

// Failure says why the export does not pass, or is nil.
func (r *Result) Failure() error {
	return r.Faults.Err("the export in " + terminal.ShellWord(r.Export) + " fails its check")
}

// Text is the result for people.
func (r *Result) Text() string {
	if len(r.Archives) == 0 {
		return ""
	}
	origin := fmt.Sprintf("The export is of %s in account %s, up to entry %d of %s UTC.",
		r.Head.Schema, r.Head.Account, r.Head.Sequence, terminal.Minute(r.Head.At))
	if !r.Scope.IsZero() {
		origin += " Only a part was checked: " + r.Scope.String() + "."
	}
	return r.table() + "\n" + terminal.Inline(origin) + "\n" +
		r.conclusion() + r.Faults.Text() + r.Leftovers.Text()
}

func (r *Result) table() string {
	var rows [][]string
	for _, archive := range r.Archives {
		span := "none with rows"
		if archive.SealedDays > 0 {
			span = archive.From.String() + " to " + archive.To.String()
		}
		rows = append(rows, []string{
			archive.Name.String(),
			span,
			terminal.Count(int64(archive.SealedDays)),
			terminal.Count(int64(archive.Days)),
			terminal.Count(archive.Rows),
			terminal.Count(int64(archive.Files)),
		})
	}
	return terminal.Table([]string{"ARCHIVE", "SEALED", ">DAYS", ">MATCHING", ">ROWS", ">FILES"}, rows)
}

func (r *Result) conclusion() string {
	matches := "Every sealed day has its sealed values"
	if !r.Scope.IsZero() {
		matches = "Every sealed day of that part has its sealed values"
	}
	switch {
	case !r.Intact:
		return ""
	case r.Audited == nil:
		return matches + ". Without --head, that does not show that the chain is the real one.\n"
	}
	text := fmt.Sprintf("%s, and the chain has the head, entry %d.\n", matches, r.Audited.Sequence)
	for _, archive := range r.Archives {
		text += terminal.Printable(chain.UnvouchedText(archive.Name, archive.Unvouched))
	}
	return text
}
