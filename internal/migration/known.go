package migration

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// builtIn returns the set with every optional track on, and no local migration that could collide with one.
func (s *Set) builtIn() *Set {
	bare := s.clone()
	bare.tracks = nil
	delete(bare.all, Local)
	set, _ := bare.Using(s.Optional()...) // the binary's own tracks agree
	return set
}

// Known returns what any track declares, on or off. It serves to check names before the account has been seen.
func (s *Set) Known() Catalog {
	all, err := s.Using(s.Optional()...)
	if err == nil {
		return all.Catalog(all.Latest())
	}
	known := s.Catalog(s.Latest())
	builtIn := s.builtIn()
	known.Archives = append(known.Archives, builtIn.Catalog(builtIn.Latest()).Archives...)
	return known
}

// ArchivesOf returns the archives of an optional track, less those that a local migration declares too.
func (s *Set) ArchivesOf(track Track) []sqltext.Ident {
	var names []sqltext.Ident
	local := s.Catalog(Versions{Local: len(s.all[Local])})
	for _, a := range s.builtIn().Catalog(Versions{track: len(s.all[track])}).Archives {
		if !local.hasArchive(a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

// CheckArchive fails unless some track declares the archive.
func (s *Set) CheckArchive(name sqltext.Ident) error {
	var names []sqltext.Ident
	for _, a := range s.Known().Archives {
		names = append(names, a.Name)
	}
	if !slices.Contains(names, name) {
		known := strings.ToLower(sqltext.JoinIdents(names, ", "))
		return fmt.Errorf("there is no archive %s\nThe archives are: %s", name, known)
	}
	return nil
}
