package migration

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

// These hold what is known of the views of ACCOUNT_USAGE, under the views' names.
var (
	viewFacts = embedded(migrations.Views, readFacts)
	addenda   = embedded(migrations.Addenda, readParagraphs)
	proposals = embedded(migrations.Proposals, readParagraphs)
)

// embedded returns a lookup in a file of the binary, which is read at first use.
func embedded[T any](text string, read func(string) (map[sqltext.Ident]T, error)) func(sqltext.Object) T {
	all := sync.OnceValue(func() map[sqltext.Ident]T {
		views, err := read(text)
		if err != nil {
			panic(fmt.Sprintf("an embedded list of views is damaged: %v", err))
		}
		return views
	})
	return func(source sqltext.Object) (known T) {
		if source.Schema == sqltext.AccountUsage() {
			known = all()[source.Name]
		}
		return known
	}
}

// readFacts reads a table whose columns are named after header lines.
func readFacts(text string) (map[sqltext.Ident]Archive, error) {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma = '\t'
	table.Comment = '#'
	rows, err := table.ReadAll()
	if err != nil {
		return nil, err
	}
	views := map[sqltext.Ident]Archive{}
	for _, row := range rows[1:] {
		var facts Archive
		for i, word := range rows[0] {
			if i > 0 && row[i] != "-" {
				err = errors.Join(err, facts.read(word, row[i]))
			}
		}
		views[sqltext.Ident(row[0])] = facts
	}
	return views, err
}

// paragraph is a header, and the plain comments among its lines.
type paragraph struct {
	header
	comments []string
}

func readParagraphs(text string) (map[sqltext.Ident]paragraph, error) {
	views := map[sqltext.Ident]paragraph{}
	for lines := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n") {
		h, err := File{Name: lines, text: lines}.header()
		if err != nil {
			return nil, err
		}
		if h.archive == nil {
			continue
		}
		p := paragraph{header: h}
		for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
			if _, _, isDirective := cutDirective(line); !isDirective {
				p.comments = append(p.comments, strings.TrimPrefix(line, "-- "))
			}
		}
		views[h.archive.Name] = p
	}
	return views, nil
}

// applyKnownView adds what is known of the archive's view. A plain key or a time is never erased: the row would be
// copied again.
func (a *Archive) applyKnownView() {
	facts := viewFacts(a.Source)
	a.Role = cmp.Or(a.Role, facts.Role)
	a.Latency = cmp.Or(a.Latency, facts.Latency)
	more := addenda(a.Source)
	if more.archive == nil {
		return
	}
	a.Repeats = a.Repeats || more.archive.Repeats
	a.MayBeUndated = a.MayBeUndated || more.archive.MayBeUndated
	keyAndTime := append(slices.Clone(a.Key), a.Time)
	a.mark(traits{
		Volatile: without(more.traits.Volatile, keyAndTime),
		Renamed:  without(more.traits.Renamed, keyAndTime),
		Personal: without(more.traits.Personal, keyAndTime),
		Person:   without(more.traits.Person, keyAndTime),
		Mentions: without(more.traits.Mentions, keyAndTime),
	})
}

// KnownView returns the archive that histmig proposes for a view, less what names a column that the view lacks, and
// the comments for the top of its file. Its Mode is empty if there is no proposal.
func KnownView(source sqltext.Object, columns sqltext.Columns) (a Archive, comments []string) {
	a = viewFacts(source)
	a.Name = source.Name
	a.Source = source
	for _, column := range columns {
		a.Columns = append(a.Columns, Column{Name: column.Name, From: column.Name, Type: column.Type})
	}
	p := proposals(source)
	if p.archive == nil {
		return a, nil
	}
	lacks := func(name sqltext.Ident) bool { return a.columnIndex(name) < 0 }
	a.Mode = p.archive.Mode
	a.MayBeEmpty = p.archive.MayBeEmpty
	if !p.archive.Keyless {
		a.Key = slices.DeleteFunc(slices.Clone(p.archive.Key), lacks)
	}
	if !lacks(p.archive.Time) {
		a.Time = p.archive.Time
	}
	a.mark(p.traits)
	for name, condition := range p.personIf {
		if !lacks(name) && !lacks(condition.Column) {
			a.limitPersons(map[sqltext.Ident]Condition{name: condition})
		}
	}
	return a, p.comments
}
