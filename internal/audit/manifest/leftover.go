package manifest

import (
	"path"
	"slices"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Leftovers are the files in the archives' folders that no day is read from.
type Leftovers struct {
	// Stray files are in no manifest.
	Stray []string `json:"stray"`
	// Replaced files may be removed: this export wrote them, and their rows are in its other files or have expired.
	Replaced []string `json:"replaced"`
	// OnlyCopies are files of an earlier seal, with rows that no other file may have.
	OnlyCopies []string `json:"only_copies"`
}

// NoLeftovers has lists that are empty in JSON too.
func NoLeftovers() Leftovers {
	return Leftovers{Stray: []string{}, Replaced: []string{}, OnlyCopies: []string{}}
}

// FilePrefix starts the name of each file that is written while a chain ends in that hash. By it a stray file is
// known for this export's own, and for one of the seals that it was written under.
func FilePrefix(end digest.Hash) string { return "data_" + end.String()[:12] }

// Leftovers takes the chain that the survey's seals are of.
func (s *Survey) Leftovers(c chain.Chain) Leftovers {
	left := NoLeftovers()
	for _, part := range s.set.Parts {
		switch {
		case s.Needs(part):
		case s.replacesPart(c, part):
			left.Replaced = append(left.Replaced, s.presentFiles(part)...)
		default:
			left.OnlyCopies = append(left.OnlyCopies, s.presentFiles(part)...)
		}
	}
	sequenceOf := map[string]int64{}
	for _, link := range c {
		sequenceOf[FilePrefix(link.Hash)] = link.Sequence
	}
	for _, file := range s.unlisted() {
		archive, month, inExport := s.placeOf(file)
		if !inExport {
			continue
		}
		left.Stray = append(left.Stray, file)
		name := path.Base(file)
		sequence, isOwn := sequenceOf[name[:min(len(name), len(FilePrefix(digest.Hash{})))]]
		if isOwn && s.replacesMonth(c, archive, month, sequence) {
			left.Replaced = append(left.Replaced, file)
		}
	}
	return left
}

func (s *Survey) presentFiles(part *Part) []string {
	var paths []string
	for _, file := range part.Files {
		if s.present[file.Path] {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (s *Survey) unlisted() []string {
	listed := map[string]bool{}
	for _, part := range s.set.Parts {
		for _, file := range part.Files {
			listed[file.Path] = true
		}
	}
	var paths []string
	for file := range s.present {
		if !listed[file] {
			paths = append(paths, file)
		}
	}
	slices.Sort(paths)
	return paths
}

// placeOf returns the archive and the month in whose folder a file lies. Any other file is none of the export's
// business: it may be a head, or part of an export further down.
func (s *Survey) placeOf(file string) (_ sqltext.Ident, month time.Time, found bool) {
	folders := strings.Split(file, "/")
	if len(folders) != 3 {
		return "", month, false
	}
	month, err := time.Parse("2006-01", folders[1])
	if err != nil {
		return "", month, false
	}
	for archive := range s.seals {
		if strings.HasPrefix(file, FolderOf(archive, days.DateOf(month))) {
			return archive, month, true
		}
	}
	return "", month, false
}

func (s *Survey) replacesPart(c chain.Chain, part *Part) bool {
	for _, day := range part.Days {
		if !s.replaces(c, part.Archive, day.Date, func(seal *chain.Sealed) bool { return seal.Sum == day.Sum }) {
			return false
		}
	}
	return true
}

// replacesMonth is replacesPart for a file that may hold any day of a month, as it was sealed at some entry.
func (s *Survey) replacesMonth(c chain.Chain, archive sqltext.Ident, month time.Time, sequence int64) bool {
	wasInForce := func(seal *chain.Sealed) bool { return seal.Sequence <= sequence || seal.Was == nil }
	for date := days.DateOf(month); date < days.DateOf(month.AddDate(0, 1, 0)); date++ {
		if s.seals.Of(archive).Day(date) != nil && !s.replaces(c, archive, date, wasInForce) {
			return false
		}
	}
	return true
}

// replaces reports whether the export has, in whole files, all that must be kept of what a day held under some
// earlier seal.
func (s *Survey) replaces(
	c chain.Chain, archive sqltext.Ident, date days.Date, isThatSeal func(*chain.Sealed) bool,
) bool {
	present := s.seals.Of(archive).Day(date)
	switch {
	case present == nil:
		return false
	case present.Rows == 0 && present.Kind == chain.Expire:
		return true
	case present.Rows > 0 && !s.IsWhole(s.Copy(archive, date)):
		return false
	}
	for seal := present; !isThatSeal(seal); seal = seal.Was {
		if seal.Was == nil || mayHaveLostRows(seal, c[seal.Sequence-1].Entry) {
			return false
		}
	}
	return true
}

// mayHaveLostRows reports whether a seal, which an entry made, gave up rows or values that nobody ordered destroyed.
func mayHaveLostRows(seal *chain.Sealed, entry chain.Entry) bool {
	acceptsChanges := entry.Kind == chain.Seal && entry.Reason != "" && seal.Sum != seal.Was.Sum
	shrinks := entry.Kind != chain.Expire && seal.Rows < seal.Was.Rows
	return acceptsChanges || shrinks
}
