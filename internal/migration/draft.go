package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Draft is a new archive, before its files are written. Its Columns are all of the table's.
type Draft struct {
	Archive
	Comments []string // for the top of the up file
	// Notes holds a comment to stand above a header line, under that line's word.
	Notes map[string]string
}

const draftUp = `%[1]sCREATE TABLE IF NOT EXISTS {{.Schema}}.%[2]s (
  %[3]s
) DEFAULT_DDL_COLLATION = '' COMMENT = '` + ArchiveMark + `';

CREATE TASK IF NOT EXISTS {{.Schema}}.%[4]s
  {{.TaskSettings}}
AS {{copyNewRows %[5]q}};
`

const draftDown = `DROP TASK IF EXISTS {{.Schema}}.%s;
{{if .DropData}}
DROP TABLE IF EXISTS {{.Schema}}.%s;
{{end}}
`

// Pair returns the files that declare the archive.
func (d Draft) Pair() Pair {
	table := inTemplate(d.Name)
	task := inTemplate(d.Task())
	return Pair{
		Up:   fmt.Sprintf(draftUp, d.header(), table, d.columnList(), task, d.Name.String()),
		Down: fmt.Sprintf(draftDown, task, table),
	}
}

func (d Draft) columnList() string {
	width := 0
	for _, column := range d.Columns {
		width = max(width, utf8.RuneCountInString(inTemplate(column.Name)))
	}
	var lines []string
	for _, column := range d.Columns {
		lines = append(lines, fmt.Sprintf("%-*s %s", width, inTemplate(column.Name), column.Type))
	}
	return strings.Join(lines, ",\n  ")
}

func (d Draft) header() string {
	var b strings.Builder
	comment := func(text string) {
		for _, line := range fill(strings.Fields(text), " ", len("-- ")) {
			b.WriteString("-- " + line + "\n")
		}
	}
	lines := func(word string, values ...string) {
		comment(d.Notes[word])
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&b, "-- histmig:%-8s %s\n", word, value)
			}
		}
	}
	for _, text := range d.Comments {
		comment(text)
	}
	lines("archive", d.Name.String())
	lines("source", d.Source.String())
	lines("mode", string(d.Mode))
	lines("time", optionalName(d.Time))
	lines("key", sqltext.JoinIdents(d.Key, ", "))
	lines("hash", sqltext.JoinIdents(d.Hash, ", "))
	lines("allow", strings.Join(d.allowed(), ", "))
	lines("role", optionalName(d.Role))
	if d.Latency > 0 {
		lines("latency", days.FormatDuration(d.Latency))
	}
	if d.Enterprise {
		lines("edition", "enterprise")
	}
	lines("volatile", nameLines(d.Volatile)...)
	lines("renamed", nameLines(d.Renamed)...)
	lines("person", d.personLines()...)
	lines("personal", nameLines(without(d.Personal, slices.Concat(d.Person, d.Mentions)))...)
	lines("mentions", nameLines(d.Mentions)...)
	return b.String()
}

func optionalName(name sqltext.Ident) string {
	if name == "" {
		return ""
	}
	return name.String()
}

func (d Draft) allowed() []string {
	allowances := d.allowances()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(allowances)), func(word string) bool { return !*allowances[word] })
}

func (d Draft) personLines() []string {
	conditional := slices.Sorted(maps.Keys(d.PersonIf))
	lines := nameLines(without(d.Person, conditional))
	for _, name := range conditional {
		lines = append(lines, fmt.Sprintf("%s WHERE %s", name, d.PersonIf[name]))
	}
	return lines
}

func nameLines(names []sqltext.Ident) []string {
	var items []string
	for _, name := range names {
		items = append(items, name.String())
	}
	return fill(items, ", ", len("-- histmig:personal "))
}

// fill puts as many items on each line as fit beside a margin.
func fill(items []string, separator string, margin int) []string {
	const width = 120
	var lines []string
	for _, item := range items {
		last := len(lines) - 1
		if last >= 0 && margin+len(lines[last]+separator+item) <= width {
			lines[last] += separator + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// Declared returns the archive as histmig will read it from the draft's files. It fails if histmig would refuse them.
func (d Draft) Declared() (Archive, error) {
	pair := d.Pair()
	m := Migration{
		Track: Local,
		Up:    File{Name: "the new up file", text: pair.Up},
		Down:  File{Name: "the new down file", text: pair.Down},
	}
	var catalog Catalog
	if err := m.declare(&catalog); err != nil {
		return Archive{}, err
	}
	return catalog.Archives[0], m.checkStatements(catalog)
}
