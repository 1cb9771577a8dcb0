package migration

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowflake/sqltext"
)

// archivesIn returns those of built-in tracks, on or off, as if there were no local migration.
func (s *Set) archivesIn(tracks ...Track) []Archive {
	var migrations []Migration
	for _, track := range tracks {
		declared, _ := s.declared[track]() // a test reads them all
		migrations = append(migrations, declared...)
	}
	return catalogOf(migrations).Archives
}

// Known returns what any track declares, on or off. It serves to check names before the account has been seen.
func (s *Set) Known() Catalog {
	all, err := s.Using(s.Optional()...)
	if err == nil {
		return all.Catalog(all.Latest())
	}
	known := s.Catalog(s.Latest())
	known.Archives = append(known.Archives, s.archivesIn(s.Optional()...)...)
	return known
}

// ArchivesOf returns the archives of an optional track, less those that a local migration declares too.
func (s *Set) ArchivesOf(track Track) []sqltext.Ident {
	var names []sqltext.Ident
	local := catalogOf(s.all[Local])
	for _, a := range s.archivesIn(track) {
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
