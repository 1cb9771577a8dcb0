package settings

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// Layer is what one source asks for: a table of the file, the variables, or the flags.
type Layer struct {
	InFile           bool
	Set              []Setting // an empty value removes a setting
	Exclude, Include []ColumnName
	With, Without    []Choice
}

// Choice is an optional track with its archives, or one archive.
type Choice struct {
	Track    string
	Archives []sqltext.Ident
}

// NewLayer checks the entries as far as that needs no account. It passes over a key of the file that is no setting.
func NewLayer(entries []Entry, set *migration.Set) (Layer, error) {
	var layer Layer
	for _, entry := range entries {
		if err := layer.add(entry, set); err != nil {
			return Layer{}, fmt.Errorf("%s: %w", entry.Where, err)
		}
	}
	return layer, layer.contradiction()
}

func (l *Layer) add(e Entry, set *migration.Set) (err error) {
	setting := Setting{Name: e.Name, Value: strings.Join(e.Values, ",")}
	switch {
	case e.Archive != "":
		if e.Name != "" { // else the archive's table is empty
			setting.Name = Own(e.Archive, e.Name)
			l.Set = append(l.Set, setting)
		}
		err = set.CheckArchive(e.Archive)
	case e.Name == Exclude:
		l.Exclude, err = ParseColumns(setting.Value, set, true)
	case e.Name == Include:
		l.Include, err = ParseColumns(setting.Value, set, false)
	case e.Name == With:
		l.With, err = ParseChoices(setting.Value, set)
	case e.Name == Without:
		l.Without, err = ParseChoices(setting.Value, set)
	case setting.key().Name != "":
		if err := setting.Check(); err != nil {
			return err
		}
		l.Set = append(l.Set, setting)
		err = setting.checkPin(set)
	}
	return err
}

// contradiction fails if the layer asks for a thing and its opposite.
func (l *Layer) contradiction() error {
	for _, column := range l.Exclude {
		if slices.Contains(l.Include, column) {
			return fmt.Errorf("%s is both excluded and included\nGive one of --exclude and --include", column)
		}
	}
	for _, c := range l.Without {
		if slices.ContainsFunc(l.With, c.equal) {
			return fmt.Errorf("%s is given both to --with and to --without\nGive it to one of them", c.name())
		}
	}
	return nil
}

// IsEmpty reports whether the layer asks for nothing.
func (l *Layer) IsEmpty() bool {
	return len(l.Set)+len(l.Exclude)+len(l.Include)+len(l.With)+len(l.Without) == 0
}

// withImplied returns Set, after the settings that follow from it.
func (l *Layer) withImplied() []Setting {
	var implied []Setting
	if _, named := find(l.Set, TaskWarehouse); named { // naming a warehouse ends serverless running
		implied = append(implied, Setting{Serverless, "false"})
	}
	if schedule, named := find(l.Set, Schedule); named {
		implied = append(implied, Setting{snapshotSchedule, schedule})
	}
	return append(implied, l.Set...)
}
