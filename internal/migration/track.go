package migration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Track is one series of migrations. Each is numbered from 1 and has its own version. The names are a stored format.
type Track string

// The first track ships in the binary, and the last comes from --dir. Those between are the binary's sub-folders.
const (
	Embedded Track = "embedded"
	Local    Track = "local"
)

// IsOptional reports whether the track ships in the binary, and is off until it is named.
func (t Track) IsOptional() bool { return t != Embedded && t != Local }

// Flag returns what points a command at the track, with its leading space.
func (t Track) Flag() string {
	switch t {
	case Embedded:
		return ""
	case Local:
		return " --local"
	}
	return " --track " + string(t)
}

// compare puts tracks in the order in which they are applied.
func (t Track) compare(other Track) int {
	rank := map[Track]int{Embedded: -1, Local: 1}
	return cmp.Or(rank[t]-rank[other], cmp.Compare(t, other))
}

// Versions is a version on each track. A track that is left out is at 0, where nothing is applied.
type Versions map[Track]int

// With returns a copy with one track's version replaced.
func (v Versions) With(track Track, version int) Versions {
	changed := Versions{}
	maps.Copy(changed, v)
	changed[track] = version
	return changed
}

// Max returns the later version of each track.
func (v Versions) Max(other Versions) Versions {
	for track, version := range other {
		v = v.With(track, max(version, v[track]))
	}
	return v
}

// Tracks returns those on which something is applied, in order.
func (v Versions) Tracks() []Track {
	tracks := slices.SortedFunc(maps.Keys(v), Track.compare)
	return slices.DeleteFunc(tracks, func(t Track) bool { return v[t] == 0 })
}

// Equal reports whether each track is at the same version in both.
func (v Versions) Equal(other Versions) bool { return v.String() == other.String() }

func (v Versions) String() string {
	var further []string
	for _, track := range v.With(Embedded, 0).Tracks() {
		further = append(further, fmt.Sprintf("%s %d", track, v[track]))
	}
	if len(further) == 0 {
		return fmt.Sprint(v[Embedded])
	}
	return fmt.Sprintf("%d (%s)", v[Embedded], strings.Join(further, ", "))
}

// MarshalJSON always gives the embedded and the local track, which scripts rely on.
func (v Versions) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[Track]int(v.Max(Versions{Embedded: 0, Local: 0})))
}
