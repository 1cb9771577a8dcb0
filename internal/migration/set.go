// Package migration reads, checks and renders the numbered SQL files, and knows what they declare at each version.
package migration

import (
	"fmt"
	"io/fs"
	"slices"
)

// Track is one of the two series of migrations. Each is numbered from 1 and has its own version.
type Track string

// The embedded track ships in the binary. The local one comes from --dir, and is applied after it.
const (
	Embedded Track = "embedded"
	Local    Track = "local"
)

// Tracks returns the tracks in the order in which they are applied.
func Tracks() []Track { return []Track{Embedded, Local} }

// Flag returns what points a command at the track, with its leading space.
func (t Track) Flag() string {
	if t == Local {
		return " --local"
	}
	return ""
}

// Versions is a version on each track. 0 means that nothing is applied.
type Versions struct {
	Embedded int `json:"embedded"`
	Local    int `json:"local"`
}

// Of returns one track's version.
func (v Versions) Of(track Track) int {
	if track == Local {
		return v.Local
	}
	return v.Embedded
}

// With returns the versions with one track's replaced.
func (v Versions) With(track Track, version int) Versions {
	if track == Local {
		v.Local = version
	} else {
		v.Embedded = version
	}
	return v
}

func (v Versions) String() string {
	if v.Local == 0 {
		return fmt.Sprint(v.Embedded)
	}
	return fmt.Sprintf("%d (local %d)", v.Embedded, v.Local)
}

// Migration is a pair of files.
type Migration struct {
	Track    Track
	Version  int
	Name     string
	Up, Down File

	declares declarations
}

// Set is every migration that this run knows of, checked.
type Set struct {
	embedded, local []Migration
}

// Read reads and checks both tracks. local may be nil. An error names the file and, where it can, the line.
func Read(embedded, local fs.FS) (*Set, error) {
	var set Set
	var err error
	if set.embedded, err = readTrack(embedded, Embedded); err != nil {
		return nil, err
	}
	if local != nil {
		if set.local, err = readTrack(local, Local); err != nil {
			return nil, err
		}
	}
	return &set, set.check()
}

// Track returns a track's migrations in order: version N is at index N-1.
func (s *Set) Track(track Track) []Migration {
	if track == Local {
		return s.local
	}
	return s.embedded
}

// Latest returns the last version of each track.
func (s *Set) Latest() Versions { return Versions{Embedded: len(s.embedded), Local: len(s.local)} }

// through returns the migrations up to v, as far as the set has them.
func (s *Set) through(v Versions) []Migration {
	return slices.Concat(s.embedded[:min(v.Embedded, len(s.embedded))], s.local[:min(v.Local, len(s.local))])
}

// Pending returns the migrations after v.
func (s *Set) Pending(v Versions) []Migration {
	return slices.Concat(s.embedded[min(v.Embedded, len(s.embedded)):], s.local[min(v.Local, len(s.local)):])
}
