package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// ParseColumns reads columns that some migration declares. With toExclude, it refuses one that the copy needs.
func ParseColumns(text string, set *migration.Set, toExclude bool) ([]ColumnName, error) {
	columns, err := ParseColumnNames(text)
	known := set.Known()
	for _, c := range columns {
		if archive, _ := known.Archive(c.Archive); !known.Declares(c.Archive, c.Column) {
			return nil, fmt.Errorf("no migration declares the column %s\nCheck its spelling, and --dir if a local migration adds it", c)
		} else if toExclude && archive.IsEssential(c.Column) {
			return nil, fmt.Errorf("%s identifies or dates the rows, so it must be copied", c)
		}
	}
	return columns, err
}

// ParseChoices reads names of optional tracks and of archives.
func ParseChoices(text string, set *migration.Set) ([]Choice, error) {
	names, err := ParseNames(text)
	var choices []Choice
	for _, name := range names {
		if track := migration.Track(lower(name)); slices.Contains(set.Optional(), track) {
			choices = append(choices, Choice{Track: string(track), Archives: set.ArchivesOf(track)})
		} else if err := set.CheckArchive(name); err != nil {
			return nil, fmt.Errorf("%w\nThe tracks are: %s", err, joined(set.Optional(), func(t migration.Track) string { return string(t) }))
		} else {
			choices = append(choices, Choice{Archives: []sqltext.Ident{name}})
		}
	}
	return choices, err
}

// CheckPin refuses a pin that lies beyond the end of its track.
func (s Setting) CheckPin(set *migration.Set) error {
	track, isPin := map[string]migration.Track{Version: migration.Embedded, LocalVersion: migration.Local}[s.Name]
	if pin, _ := strconv.Atoi(s.Value); isPin && pin > set.Latest()[track] {
		return fmt.Errorf("the %s migrations end at version %d\nGive that or less", track, set.Latest()[track])
	}
	return nil
}

// Within returns the settings less those that a file could not give, since their local migration has been removed.
func (s Settings) Within(set *migration.Set) Settings {
	known := set.Known()
	gone := func(archive sqltext.Ident) bool { return set.CheckArchive(archive) != nil }
	s.Exclude = slices.DeleteFunc(slices.Clone(s.Exclude), func(c ColumnName) bool { return !known.Declares(c.Archive, c.Column) })
	s.Without = slices.DeleteFunc(slices.Clone(s.Without), gone)
	s.own = slices.DeleteFunc(slices.Clone(s.own), func(own Setting) bool { return gone(own.Archive()) })
	if s.LocalVersion != nil {
		s.LocalVersion = new(min(*s.LocalVersion, set.Latest()[migration.Local]))
	}
	return s
}

// Contradiction fails if the layer asks for a thing and its opposite.
func (l Layer) Contradiction() error {
	for _, column := range l.Exclude {
		if slices.Contains(l.Include, column) {
			return fmt.Errorf("%s is both excluded and included\nGive one of --exclude and --include", column)
		}
	}
	for _, c := range l.Without {
		if slices.ContainsFunc(l.With, func(with Choice) bool { return with.Track == c.Track && slices.Equal(with.Archives, c.Archives) }) {
			return fmt.Errorf("%s is given both to --with and to --without\nGive it to one of them", cmp.Or(c.Track, sqltext.JoinIdents(c.Archives, "")))
		}
	}
	return nil
}
