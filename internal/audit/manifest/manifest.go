// Package manifest says what an export holds: its chain, and which files have which sealed days. It is a stored format,
// described in docs/format.md.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

const (
	format = 1
	// Folder holds the manifests.
	Folder = "manifests/"
	// MaxSize is the most bytes in a manifest.
	MaxSize = 2 << 20
	// MaxTotal is the most in all of an export's.
	MaxTotal = 256 << 20
	// usualSize keeps the statement that writes a manifest well within the 1 MB that Snowflake advises.
	usualSize = 400 << 10
)

// Manifest adds to those before it.
type Manifest struct {
	Format int `json:"histmig_export"`
	Number int `json:"number"` // from 1
	// Chain is the texts of the next entries.
	Chain []string `json:"chain,omitempty"`
	Parts []*Part  `json:"parts,omitempty"`
}

// Part is files that together hold some days of one archive and month, whole.
type Part struct {
	Archive sqltext.Ident `json:"archive"`
	Columns []Column      `json:"columns"`
	Days    []Day         `json:"days"`
	Files   []File        `json:"files"`

	// Lacks is those of its files that Set.Survey did not find.
	Lacks []string `json:"-"`
}

// Column is a column, with the type that it had in the archive.
type Column struct {
	Name  sqltext.Ident `json:"name"`
	Type  string        `json:"type"`            // without its parentheses
	Scale int           `json:"scale,omitempty"` // of a NUMBER
}

// Day is the seal that a day had when it was exported.
type Day struct {
	Date days.Date `json:"day"`
	digest.Sum
}

// File is a Parquet file. Its path starts at the export's folder.
type File struct {
	Path string `json:"path"`
	Rows int64  `json:"rows"`
}

// Name returns the name of a manifest in Folder.
func Name(number int) string { return fmt.Sprintf("%06d.json", number) }

// NumberOf is the inverse of Name. It returns 0 for any other name.
func NumberOf(name string) int {
	if n, _ := strconv.Atoi(strings.TrimSuffix(name, ".json")); n > 0 && Name(n) == name {
		return n
	}
	return 0
}

var (
	unsafeInFolder = regexp.MustCompile(`[^A-Z0-9_]`)
	fileName       = regexp.MustCompile(`^\w[\w.-]{0,199}$`)
)

// FolderOf returns the folder of a day's files. It is safe on any file system, and no two archives share one.
func FolderOf(archive sqltext.Ident, day days.Date) string {
	name := unsafeInFolder.ReplaceAllStringFunc(string(archive), func(c string) string { return fmt.Sprintf("-%X", c) })
	return name + day.Time().Format("/2006-01/")
}

// Folder returns where the part's files lie.
func (p *Part) Folder() string { return FolderOf(p.Archive, p.Days[0].Date) }

// Dates returns the part's days.
func (p *Part) Dates() (dates []days.Date) {
	for _, day := range p.Days {
		dates = append(dates, day.Date)
	}
	return dates
}

// Check refuses a part that histmig would not have written.
func (p *Part) Check() error {
	if p == nil || p.Archive == "" || len(p.Columns) == 0 || len(p.Days) == 0 || len(p.Files) == 0 {
		return errors.New("a part lacks its archive, columns, days or files")
	}
	names, folder := map[sqltext.Ident]bool{}, p.Folder()
	for _, c := range p.Columns {
		err := digest.Check(sqltext.Object{}, sqltext.Columns{{Type: sqltext.Type{Name: c.Type}}})
		if err != nil || c.Name == "" || names[c.Name] || c.Scale < 0 || c.Scale > 37 {
			return fmt.Errorf("the column %.60q is listed twice, or has no type that can be sealed", string(c.Name))
		}
		names[c.Name] = true
	}
	var inDays, inFiles int64
	const mostRows = 1 << 40
	for i, day := range p.Days {
		if inDays += day.Rows; day.Rows < 1 || day.Rows > mostRows || FolderOf(p.Archive, day.Date) != folder || i > 0 && day.Date <= p.Days[i-1].Date {
			return fmt.Errorf("the day %s is empty or out of place", day.Date)
		}
	}
	for _, f := range p.Files {
		if dir, name := path.Split(f.Path); dir != folder || !fileName.MatchString(name) {
			return fmt.Errorf("the path %.200q is not that of a file in %.200s", f.Path, folder)
		} else if inFiles += f.Rows; f.Rows < 0 || f.Rows > mostRows {
			return fmt.Errorf("%s cannot have %d rows", f.Path, f.Rows)
		}
	}
	if inDays != inFiles {
		return fmt.Errorf("the files in %.200s have %d rows, and their days %d", folder, inFiles, inDays)
	}
	return nil
}

// Fingerprint is what an export's entry in the chain records: the hash of its files' paths, sorted, each on a line.
func Fingerprint(parts []*Part) digest.Hash {
	var lines []string
	for _, p := range parts {
		for _, f := range p.Files {
			lines = append(lines, f.Path+"\n")
		}
	}
	slices.Sort(lines)
	return digest.Of([]byte(strings.Join(lines, "")))
}

// Pack returns the manifests that add links, and then parts, to that many others.
func Pack(after int, links []chain.Link, parts []*Part) (packed []*Manifest) {
	size := 0
	room := func(text []byte, _ error) *Manifest {
		if size += len(text); len(packed) == 0 || size > usualSize {
			packed, size = append(packed, &Manifest{Format: format, Number: after + len(packed) + 1}), len(text)
		}
		return packed[len(packed)-1]
	}
	for _, link := range links {
		m := room(json.Marshal(link.Text))
		m.Chain = append(m.Chain, link.Text)
	}
	for _, p := range parts {
		m := room(json.Marshal(p))
		m.Parts = append(m.Parts, p)
	}
	return packed
}
