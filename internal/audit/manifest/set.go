package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// ErrTooLarge is returned for a manifest past MaxSize or MaxTotal.
var ErrTooLarge = errors.New("it is past the limit of 2 MB for a manifest, or of 256 MB for all of them")

// Set is an export's manifests, from the first. The zero Set is an export that has not begun.
type Set struct {
	Count int
	// Chain's links have their hashes. They keep their texts only with KeepTexts.
	Chain     chain.Chain
	KeepTexts bool
	Parts     []*Part

	size int
}

// Next returns the path of the manifest that Add expects.
func (s *Set) Next() string { return Folder + Name(s.Count+1) }

// Add reads the next manifest. After an error the Set is of no further use.
func (s *Set) Add(text []byte) error {
	if err := s.add(text); err != nil {
		return fmt.Errorf("%s cannot be used: %w", s.Next(), err)
	}
	s.Count++
	return nil
}

func (s *Set) add(text []byte) error {
	if s.size += len(text); len(text) > MaxSize || s.size > MaxTotal {
		return ErrTooLarge
	}
	var m Manifest
	switch err := json.Unmarshal(text, &m); {
	case m.Format > format:
		return fmt.Errorf("it is in format %d: %w", m.Format, chain.ErrNewer)
	case err != nil:
		return fmt.Errorf("it is not a manifest: %w", err)
	case m.Format != format:
		return errors.New("it is not a manifest: it lacks histmig_export")
	case m.Number != s.Count+1:
		return fmt.Errorf("the manifest in its place has the number %d", m.Number)
	}
	for _, entry := range m.Chain {
		if err := s.Chain.Add(entry); err != nil {
			return fmt.Errorf("its chain is broken: %w", err)
		} else if !s.KeepTexts {
			s.Chain[len(s.Chain)-1].Text = ""
		}
	}
	for _, p := range m.Parts {
		if err := p.Check(); err != nil {
			return err
		}
	}
	s.Parts = append(s.Parts, m.Parts...)
	return nil
}

// CheckNumbers fails unless the numbers of the manifests that were found run from 1 without a gap.
func CheckNumbers(numbers []int) error {
	for i, n := range slices.Sorted(slices.Values(numbers)) {
		if n != i+1 {
			return fmt.Errorf("%s%s is missing", Folder, Name(i+1))
		}
	}
	return nil
}

// Survey is how a Set stands to the files that are there, and to the seals.
type Survey struct {
	// Stray files are in no manifest. Replaced ones hold no day that is still needed from them.
	Stray, Replaced []string

	copies  map[archiveDay]*Part
	needed  map[*Part]bool
	partial map[*Part]bool
}

type archiveDay struct {
	archive sqltext.Ident
	date    days.Date
}

// Survey takes the paths of all files in the export's folder.
func (s *Set) Survey(files []string, seals chain.Archives) *Survey {
	v := &Survey{Stray: []string{}, Replaced: []string{}, copies: map[archiveDay]*Part{}, needed: map[*Part]bool{}, partial: map[*Part]bool{}}
	listed := map[string]bool{}
	for _, name := range files {
		listed[name] = false
	}
	for n := range s.Count {
		listed[Folder+Name(n+1)] = true
	}
	for _, p := range s.Parts {
		p.Lacks = nil
		for _, f := range p.Files {
			if _, there := listed[f.Path]; there {
				listed[f.Path] = true
			} else {
				p.Lacks = append(p.Lacks, f.Path)
			}
		}
		v.note(p, seals.Of(p.Archive))
	}
	for _, p := range v.copies {
		v.needed[p] = true
	}
	for _, p := range s.Parts {
		for _, f := range p.Files {
			if !v.needed[p] && listed[f.Path] {
				v.Replaced = append(v.Replaced, f.Path)
			}
		}
	}
	maps.DeleteFunc(listed, func(_ string, inManifest bool) bool { return inManifest })
	v.Stray = slices.AppendSeq(v.Stray, maps.Keys(listed))
	slices.Sort(v.Stray)
	return v
}

func (v *Survey) note(p *Part, seals *chain.Seals) {
	for _, day := range p.Days {
		key := archiveDay{p.Archive, day.Date}
		if seal := seals.Day(day.Date); seal == nil || seal.Sum != day.Sum {
			v.partial[p] = true
		} else if before := v.copies[key]; before == nil || p.Lacks == nil || before.Lacks != nil {
			v.copies[key] = p
		}
	}
}

// Copy returns the part that has a day as it is sealed now, or nil: the last with all of its files, or else the last.
// An earlier seal will not do, since its files may hold what has been erased or has expired since.
func (v *Survey) Copy(archive sqltext.Ident, date days.Date) *Part {
	return v.copies[archiveDay{archive, date}]
}

// Needs reports whether a part is the Copy of some day.
func (v *Survey) Needs(p *Part) bool { return v.needed[p] }

// IsOutdated reports whether some day of a part has another seal by now.
func (v *Survey) IsOutdated(p *Part) bool { return v.partial[p] }
