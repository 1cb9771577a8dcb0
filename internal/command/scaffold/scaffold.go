// Package scaffold is the command new. It writes the next pair of migration files, and changes nothing in an account.
package scaffold

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Target is where a pair goes, and the name of its files.
type Target struct {
	Folder *migration.Folder
	Name   string
}

// Result is what new wrote.
type Result struct {
	Files   []string    `json:"files"`
	Columns []Column    `json:"columns"`
	Archive *NewArchive `json:"archive,omitempty"`
}

// Column is a column that the pair adds to an archive.
type Column struct {
	Archive sqltext.Ident `json:"archive"`
	Name    sqltext.Ident `json:"name"`
	Type    string        `json:"type"`
}

// Blank writes a pair that holds only a hint.
func Blank(to Target) (*Result, error) { return to.write(migration.BlankPair()) }

// FromDrift writes a pair that adds the columns which the account's views have gained, if there are any.
func FromDrift(ctx context.Context, r *run.Runner, to Target) (*Result, error) {
	r.WantSources()
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	additions, warnings, err := state.Additions()
	r.Progress.WarnAll(warnings)
	if err != nil {
		return nil, err
	}
	if len(additions) == 0 {
		return &Result{Files: []string{}, Columns: []Column{}}, nil
	}
	result, err := to.write(migration.PairAdding(additions))
	if err != nil {
		return nil, err
	}
	for _, a := range additions {
		result.add(a.Archive, a.Column)
	}
	return result, nil
}

func (to Target) write(pair migration.Pair) (*Result, error) {
	files, err := to.Folder.Write(to.Name, pair)
	if err != nil {
		return nil, err
	}
	return &Result{Files: files, Columns: []Column{}}, nil
}

func (r *Result) add(archive sqltext.Ident, column migration.Column) {
	r.Columns = append(r.Columns, Column{Archive: archive, Name: column.Name, Type: column.Type.String()})
}

// Text says what was written.
func (r *Result) Text() string {
	if len(r.Files) == 0 {
		return "Nothing to write: the migrations cover every column of the views.\n"
	}
	text := "Wrote " + strings.Join(r.Files, "\n  and ") + "\n"
	if r.Archive != nil {
		return terminal.Printable(text + r.Archive.text())
	}
	for _, c := range r.Columns {
		text += fmt.Sprintf("  adds %s.%s %s\n", c.Archive, c.Name, c.Type)
	}
	return terminal.Printable(text)
}

// NewArchive is the archive that the pair declares.
type NewArchive struct {
	Name   sqltext.Ident   `json:"name"`
	Source string          `json:"source"`
	Mode   migration.Mode  `json:"mode"`
	Time   sqltext.Ident   `json:"time,omitempty"`
	Key    []sqltext.Ident `json:"key"`
	// Guessed holds the words of the header lines that histmig had to guess.
	Guessed   []string `json:"guessed"`
	RowsTried int64    `json:"rows_tried"`

	next string
}

func (a *NewArchive) text() string {
	text := fmt.Sprintf("%s will keep %s in the mode %s", a.Name, a.Source, a.Mode)
	if a.Time != "" {
		text += ", dated by " + a.Time.String()
	}
	if len(a.Key) > 0 {
		text += ", with the key " + sqltext.JoinIdents(a.Key, ", ")
	}
	if a.RowsTried > 0 {
		text += fmt.Sprintf(".\nThat holds for the view's %s.\n", terminal.Plural(a.RowsTried, "row"))
	} else {
		text += ".\nThe view has no row to try that on.\n"
	}
	if len(a.Guessed) > 0 {
		text += "Check these lines of the up file, which are guesses: " + strings.Join(a.Guessed, ", ") + ".\n"
	}
	return text + a.next
}
