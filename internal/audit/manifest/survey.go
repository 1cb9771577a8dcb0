package manifest

import (
	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Survey is how a Set stands to the files that are there, and to the seals.
type Survey struct {
	set     *Set
	seals   chain.Archives
	present map[string]bool

	copies   map[archiveDay]*Part
	missing  map[*Part][]string
	needed   map[*Part]bool
	outdated map[*Part]bool
}

type archiveDay struct {
	archive sqltext.Ident
	date    days.Date
}

// Survey takes the paths of all files in the export's folder.
func (s *Set) Survey(files []string, seals chain.Archives) *Survey {
	survey := &Survey{
		set:      s,
		seals:    seals,
		present:  map[string]bool{},
		copies:   map[archiveDay]*Part{},
		missing:  map[*Part][]string{},
		needed:   map[*Part]bool{},
		outdated: map[*Part]bool{},
	}
	for _, path := range files {
		survey.present[path] = true
	}
	for _, part := range s.Parts {
		for _, file := range part.Files {
			if !survey.present[file.Path] {
				survey.missing[part] = append(survey.missing[part], file.Path)
			}
		}
		survey.addCopies(part, seals.Of(part.Archive))
	}
	for _, part := range survey.copies {
		survey.needed[part] = true
	}
	return survey
}

func (s *Survey) addCopies(part *Part, seals *chain.Seals) {
	for _, day := range part.Days {
		seal := seals.Day(day.Date)
		if seal == nil || seal.Sum != day.Sum {
			s.outdated[part] = true
			continue
		}
		key := archiveDay{part.Archive, day.Date}
		if s.IsWhole(part) || !s.IsWhole(s.copies[key]) {
			s.copies[key] = part
		}
	}
}

// Copy returns the part that has a day as it is sealed now, or nil: the last with all of its files, or else the last.
// An earlier seal will not do, since its files may hold what has been erased or has expired since.
func (s *Survey) Copy(archive sqltext.Ident, date days.Date) *Part {
	return s.copies[archiveDay{archive, date}]
}

// Missing returns those of a part's files that are not there.
func (s *Survey) Missing(part *Part) []string { return s.missing[part] }

// IsWhole reports whether a part has all of its files. A nil part has none.
func (s *Survey) IsWhole(part *Part) bool { return part != nil && s.missing[part] == nil }

// Needs reports whether a part is the Copy of some day.
func (s *Survey) Needs(part *Part) bool { return s.needed[part] }

// IsOutdated reports whether some day of a part has another seal by now.
func (s *Survey) IsOutdated(part *Part) bool { return s.outdated[part] }
