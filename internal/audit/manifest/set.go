package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/audit/chain"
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
func (s *Set) Next() string { return Path(s.Count + 1) }

// Add reads the next manifest. After an error the Set is of no further use.
func (s *Set) Add(text []byte) error {
	if err := s.add(text); err != nil {
		return fmt.Errorf("%s cannot be used: %w", s.Next(), err)
	}
	s.Count++
	return nil
}

func (s *Set) add(text []byte) error {
	s.size += len(text)
	if len(text) > MaxSize || s.size > MaxTotal {
		return ErrTooLarge
	}
	var m Manifest
	err := json.Unmarshal(text, &m)
	switch {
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
		}
		if !s.KeepTexts {
			s.Chain[len(s.Chain)-1].Text = ""
		}
	}
	for _, part := range m.Parts {
		if err := part.Check(); err != nil {
			return err
		}
	}
	s.Parts = append(s.Parts, m.Parts...)
	return nil
}

// CountAmong returns how many of an export's files are manifests. It fails unless they run from 1 without a gap.
func CountAmong(paths []string) (int, error) {
	var numbers []int
	for _, path := range paths {
		if number := NumberOf(path); number > 0 {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	for i, number := range numbers {
		if number != i+1 {
			return 0, fmt.Errorf("%s is missing", Path(i+1))
		}
	}
	return len(numbers), nil
}
