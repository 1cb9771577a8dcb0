package migration

import (
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// OpensBuiltInTrack reports whether the step begins a first install of one of the binary's tracks. Its files may all
// be run again, so such an install need not record each as it goes.
func (s Step) OpensBuiltInTrack() bool { return s.From == 0 && s.Track != Local }

// Lanes returns the statements with which the install of a built-in track begins, in a list for each archive. No list
// depends on another. They end before the first file that does more than make an archive or add columns to one.
func Lanes(steps []Step, track Track) [][]string {
	var archives []sqltext.Ident
	var lanes [][]string
	for _, step := range steps {
		if step.Track != track {
			continue
		}
		if slices.ContainsFunc(step.Statements, func(s Statement) bool { return s.lane() == "" }) {
			break
		}
		for _, statement := range step.Statements {
			archive := statement.lane()
			if !slices.Contains(archives, archive) {
				archives = append(archives, archive)
				lanes = append(lanes, nil)
			}
			i := slices.Index(archives, archive)
			lanes[i] = append(lanes[i], statement.SQL)
		}
	}
	return lanes
}

// lane returns the archive that a statement makes, adds a column to, or makes the task of. It is empty for any other.
func (s Statement) lane() sqltext.Ident {
	e := s.effect()
	switch {
	case e.kind == Table && (e.verb == addColumn || e.verb == create && e.marked):
		return e.name()
	case e.kind == Task && e.verb == create:
		return sqltext.Ident(strings.TrimPrefix(string(e.name()), taskPrefix))
	}
	return ""
}
