package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Part is files that together hold some days of one archive and month, whole.
type Part struct {
	Archive sqltext.Ident `json:"archive"`
	Columns []Column      `json:"columns"`
	Days    DaySums       `json:"days"`
	Files   []File        `json:"files"`
}

// Column is a column, with the type that it had in the archive.
type Column struct {
	Name  sqltext.Ident `json:"name"`
	Type  string        `json:"type"`            // without its parentheses
	Scale int           `json:"scale,omitempty"` // of a NUMBER
}

// ColumnOf returns what a manifest says of a table's column.
func ColumnOf(c sqltext.Column) Column {
	column := Column{Name: c.Name, Type: c.Type.Name}
	if c.Type.Name == "NUMBER" {
		column.Scale = c.Type.Scale
	}
	return column
}

// DaySum is the seal that a day had when it was exported.
type DaySum struct {
	Date days.Date `json:"day"`
	digest.Sum
}

// DaySums are in the order of their days.
type DaySums []DaySum

// Dates returns the days.
func (sums DaySums) Dates() []days.Date {
	var dates []days.Date
	for _, day := range sums {
		dates = append(dates, day.Date)
	}
	return dates
}

// Rows returns how many rows the days have together.
func (sums DaySums) Rows() int64 {
	var rows int64
	for _, day := range sums {
		rows += day.Rows
	}
	return rows
}

// File is a Parquet file. Its path starts at the export's folder.
type File struct {
	Path string `json:"path"`
	Rows int64  `json:"rows"`
}

var (
	unsafeInFolder = regexp.MustCompile(`[^A-Z0-9_]`)
	fileName       = regexp.MustCompile(`^\w[\w.-]{0,199}$`)
)

// FolderOf returns the folder of a day's files. It is safe on any file system, and no two archives share one.
func FolderOf(archive sqltext.Ident, day days.Date) string {
	inHex := func(character string) string { return fmt.Sprintf("-%X", character) }
	return unsafeInFolder.ReplaceAllStringFunc(string(archive), inHex) + day.Time().Format("/2006-01/")
}

// Folder returns where the part's files lie.
func (p *Part) Folder() string { return FolderOf(p.Archive, p.Days[0].Date) }

// mostRows keeps the sum of any counts in a manifest from overflowing.
const mostRows = 1 << 40

// Check refuses a part that histmig would not have written.
func (p *Part) Check() error {
	if p == nil || p.Archive == "" || len(p.Columns) == 0 || len(p.Days) == 0 || len(p.Files) == 0 {
		return errors.New("a part lacks its archive, columns, days or files")
	}
	return cmp.Or(p.checkColumns(), p.checkDays(), p.checkFiles())
}

func (p *Part) checkColumns() error {
	const largestScale = 37
	named := map[sqltext.Ident]bool{}
	for _, c := range p.Columns {
		sealable := digest.Check(sqltext.Object{}, sqltext.Columns{{Type: sqltext.Type{Name: c.Type}}}) == nil
		if !sealable || c.Name == "" || named[c.Name] || c.Scale < 0 || c.Scale > largestScale {
			return fmt.Errorf("the column %.60q is listed twice, or has no type that can be sealed", string(c.Name))
		}
		named[c.Name] = true
	}
	return nil
}

func (p *Part) checkDays() error {
	folder := p.Folder()
	for i, day := range p.Days {
		inOrder := i == 0 || day.Date > p.Days[i-1].Date
		if day.Rows < 1 || day.Rows > mostRows || !inOrder || FolderOf(p.Archive, day.Date) != folder {
			return fmt.Errorf("the day %s is empty or out of place", day.Date)
		}
	}
	return nil
}

func (p *Part) checkFiles() error {
	folder := p.Folder()
	var rows int64
	for _, file := range p.Files {
		dir, name := path.Split(file.Path)
		if dir != folder || !fileName.MatchString(name) {
			return fmt.Errorf("the path %.200q is not that of a file in %.200s", file.Path, folder)
		}
		if file.Rows < 0 || file.Rows > mostRows {
			return fmt.Errorf("%s cannot have %d rows", file.Path, file.Rows)
		}
		rows += file.Rows
	}
	if rows != p.Days.Rows() {
		return fmt.Errorf("the files in %.200s have %d rows, and their days %d", folder, rows, p.Days.Rows())
	}
	return nil
}

// Fingerprint is what an export's entry in the chain records: the hash of its files' paths, sorted, each on a line.
func Fingerprint(parts []*Part) digest.Hash {
	var lines []string
	for _, part := range parts {
		for _, file := range part.Files {
			lines = append(lines, file.Path+"\n")
		}
	}
	slices.Sort(lines)
	return digest.Of([]byte(strings.Join(lines, "")))
}
