package settings

import (
	"fmt"
	"slices"
	"strconv"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// ParseColumns reads columns of archives. One that no migration declares is taken if its values would go into
// HISTMIG_EXTRA, unless it looks like a slip. With toExclude, it refuses one that the copy needs.
func ParseColumns(text string, set *migration.Set, toExclude bool) ([]ColumnName, error) {
	columns, err := ParseColumnNames(text)
	if err != nil {
		return nil, err
	}
	known := set.Known()
	for _, c := range columns {
		archive, _ := known.Archive(c.Archive)
		rescued := known.Declares(c.Archive, migration.Extra) && !resemblesColumn(archive, c.Column)
		if !known.Declares(c.Archive, c.Column) && !rescued {
			return nil, fmt.Errorf("no migration declares the column %s\n"+
				"Check its spelling, and --dir if a local migration adds it", c)
		}
		if toExclude && archive.IsEssential(c.Column) {
			return nil, fmt.Errorf("%s identifies or dates the rows, so it must be copied", c)
		}
	}
	return columns, nil
}

// resemblesColumn reports whether a name differs from a declared one in just two neighbouring letters, or fewer.
// Taken for a new column, a mistyped name would leave the real one copied.
func resemblesColumn(archive migration.Archive, name sqltext.Ident) bool {
	return slices.ContainsFunc(archive.Columns, func(column migration.Column) bool {
		a, b := column.Name, name
		for a != "" && b != "" && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		return max(len(a), len(b)) <= 2
	})
}

// ParseChoices reads names of optional tracks and of archives.
func ParseChoices(text string, set *migration.Set) ([]Choice, error) {
	names, err := ParseNames(text)
	if err != nil {
		return nil, err
	}
	var choices []Choice
	for _, name := range names {
		track := migration.Track(lower(name))
		if slices.Contains(set.Optional(), track) {
			choices = append(choices, Choice{Track: string(track), Archives: set.ArchivesOf(track)})
			continue
		}
		if err := set.CheckArchive(name); err != nil {
			tracks := joined(set.Optional(), func(t migration.Track) string { return string(t) })
			return nil, fmt.Errorf("%w\nThe tracks are: %s", err, tracks)
		}
		choices = append(choices, Choice{Archives: []sqltext.Ident{name}})
	}
	return choices, nil
}

func (c Choice) equal(other Choice) bool {
	return c.Track == other.Track && slices.Equal(c.Archives, other.Archives)
}

func (c Choice) name() string {
	if c.Track != "" {
		return c.Track
	}
	return c.Archives[0].String()
}

// checkPin refuses a pin that lies beyond the end of its track.
func (s Setting) checkPin(set *migration.Set) error {
	track := s.key().pins
	pin, _ := strconv.Atoi(s.Value) // Check refuses what is no number
	if last := len(set.Track(track)); track != "" && pin > last {
		return fmt.Errorf("the %s migrations end at version %d\nGive that or less", track, last)
	}
	return nil
}

// Within returns the settings less those that a file could not give, since their local migration has been removed.
func (s Settings) Within(set *migration.Set) Settings {
	known := set.Known()
	gone := func(archive sqltext.Ident) bool { return set.CheckArchive(archive) != nil }
	undeclared := func(c ColumnName) bool {
		return !known.Declares(c.Archive, c.Column) && !known.Declares(c.Archive, migration.Extra)
	}
	s.Exclude = slices.DeleteFunc(slices.Clone(s.Exclude), undeclared)
	s.Without = slices.DeleteFunc(slices.Clone(s.Without), gone)
	s.own = slices.DeleteFunc(slices.Clone(s.own), func(own Setting) bool { return gone(own.Archive()) })
	if pin, pinned := s.Pins[migration.Local]; pinned {
		s.Pins = s.Pins.With(migration.Local, min(pin, set.Latest()[migration.Local]))
	}
	return s
}
