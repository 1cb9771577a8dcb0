// Package migration reads, checks and renders the numbered SQL files, and knows what they declare at each version.
package migration

import (
	"io/fs"
	"maps"
	"slices"
	"sync"

	"histmig/internal/snowflake/sqltext"
)

// Migration is a pair of files.
type Migration struct {
	Track    Track
	Version  int
	Name     string
	Up, Down File

	declares declarations
}

// Declares reports whether the up file declares that archive.
func (m Migration) Declares(archive sqltext.Ident) bool {
	return m.declares.archive != nil && m.declares.archive.Name == archive
}

// Set is the migrations of the tracks in use, checked. It also holds those of the optional tracks that are off.
type Set struct {
	tracks   []Track
	all      map[Track][]Migration
	warnings []string
	// declared gives a built-in track with what its files declare, which is read once.
	declared map[Track]func() ([]Migration, error)
}

// Read reads and checks the migrations, with the optional tracks off. local may be nil. An error names the file and,
// where it can, the line.
func Read(embedded, local fs.FS) (*Set, error) {
	folders := map[Track]fs.FS{Embedded: embedded, Local: local}
	entries, err := fs.ReadDir(embedded, ".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			folders[Track(entry.Name())], _ = fs.Sub(embedded, entry.Name()) // fails only for a malformed name
		}
	}
	set := &Set{all: map[Track][]Migration{}, declared: map[Track]func() ([]Migration, error){}}
	for track, folder := range folders {
		if folder == nil {
			continue
		}
		files, warnings, err := readFolder(folder)
		if err != nil {
			return nil, err
		}
		paired, err := pairUp(files, track)
		if err != nil {
			return nil, err
		}
		set.all[track] = paired
		if track == Local {
			set.warnings = warnings
		} else {
			set.declared[track] = sync.OnceValues(func() ([]Migration, error) { return declareAll(paired) })
		}
	}
	return set.Using()
}

// Optional returns the tracks that are off until they are named.
func (s *Set) Optional() []Track {
	tracks := slices.SortedFunc(maps.Keys(s.all), Track.compare)
	return slices.DeleteFunc(tracks, func(t Track) bool { return !t.IsOptional() })
}

// Using returns the set with just those optional tracks on. It fails if a local migration collides with one.
func (s *Set) Using(optional ...Track) (*Set, error) {
	on := slices.DeleteFunc(s.Optional(), func(t Track) bool { return !slices.Contains(optional, t) })
	tracks := slices.Concat([]Track{Embedded}, on, []Track{Local})
	if slices.Equal(tracks, s.tracks) {
		return s, nil
	}
	using := s.clone()
	using.tracks = tracks
	return using, using.check()
}

// WithLocal returns the set with those files as its whole local track, checked as a folder's are.
func (s *Set) WithLocal(files []File) (set *Set, err error) {
	set = s.clone()
	set.all[Local], err = pairUp(files, Local)
	if err != nil {
		return nil, err
	}
	return set, set.check()
}

func (s *Set) clone() *Set {
	clone := *s
	clone.all = maps.Clone(s.all)
	return &clone
}

// Warnings tells of what lies in the local folder and is not read.
func (s *Set) Warnings() []string { return s.warnings }

// Tracks returns the tracks in use, in the order in which they are applied.
func (s *Set) Tracks() []Track { return s.tracks }

// Track returns a track's migrations in order: version N is at index N-1.
func (s *Set) Track(track Track) []Migration { return s.all[track] }

// Latest returns the last version of each track in use.
func (s *Set) Latest() Versions {
	latest := Versions{}
	for _, track := range s.tracks {
		latest[track] = len(s.all[track])
	}
	return latest
}

// Between returns the migrations after from and up to to, as far as the set has them.
func (s *Set) Between(from, to Versions) []Migration {
	var between []Migration
	for _, track := range s.tracks {
		end := min(to[track], len(s.all[track]))
		between = append(between, s.all[track][min(from[track], end):end]...)
	}
	return between
}
