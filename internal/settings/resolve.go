package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/snowflake/sqltext"
)

// Overrides is all that a command asks for. A later layer beats an earlier one.
type Overrides struct {
	// HasFile is set if there is a file. What a file had set, and no layer names now, then returns to its default.
	HasFile     bool
	Environment string // the file's [env.NAME]; empty for none
	Layers      []Layer
}

// Tracks returns the optional tracks that are asked for.
func (o Overrides) Tracks() []string {
	var s Settings
	for _, layer := range o.Layers {
		s.choose(layer)
	}
	return s.With
}

// Resolve lays the overrides over the stored settings, and those over the defaults. warehouse is the connection's.
func (o Overrides) Resolve(stored []Setting, warehouse sqltext.Ident) (Settings, error) {
	s := Settings{TaskWarehouse: warehouse}
	list := o.weakestFirst(stored)
	for i, setting := range list {
		_, replaced := find(list[i+1:], setting.Name)
		removed := setting.Value == "" && keyNamed(setting.Name).Default == ""
		if replaced || removed {
			continue
		}
		if err := s.take(setting); err != nil {
			return Settings{}, fmt.Errorf("the stored setting %s is damaged: %w\n"+
				"Give it again, to histmig up or in histmig.toml", setting.Name, err)
		}
	}
	for _, layer := range o.Layers {
		s.Exclude = append(less(s.Exclude, layer.Include...), layer.Exclude...)
		s.choose(layer)
	}
	s.Environment = cmp.Or(o.Environment, s.Environment)
	s.fromFile = o.setByFile(stored)
	s.Exclude = sorted(s.Exclude, ColumnName.String)
	s.With = sorted(s.With, strings.ToLower)
	s.Without = sorted(s.Without, lower)
	s.own = sorted(s.own, func(own Setting) string { return own.Name })
	return s, nil
}

// weakestFirst lists the defaults, then the stored settings that still count, then those of each layer.
func (o Overrides) weakestFirst(stored []Setting) []Setting {
	var list []Setting
	for _, key := range keys {
		list = append(list, Setting{key.Name, key.Default})
	}
	for _, setting := range stored {
		if !o.HasFile || !setting.isFromFile(stored) || setting.key().sticky {
			list = append(list, setting)
		}
	}
	for _, layer := range o.Layers {
		list = append(list, layer.withImplied()...)
	}
	return list
}

// take ignores a name that it does not know: a later release may have stored it.
func (s *Settings) take(setting Setting) error {
	archive, key := setting.split()
	if archive == "" {
		return key.read(s, setting.Value)
	}
	var alone Settings
	err := key.read(&alone, setting.Value)
	if err == nil && key.PerArchive {
		s.own = append(s.own, Setting{setting.Name, cmp.Or(key.write(alone), setting.Value)})
	}
	return err
}

func (s *Settings) choose(layer Layer) {
	for _, c := range layer.With {
		if c.Track != "" {
			s.With = append(s.With, c.Track)
		}
		allStopped := len(less(c.Archives, s.Without...)) == 0
		if allStopped { // naming a track does not restart the one archive that cannot run
			s.Without = less(s.Without, c.Archives...)
		}
	}
	for _, c := range layer.Without {
		s.With = less(s.With, c.Track)
		s.Without = append(s.Without, c.Archives...)
	}
}

// Resumed returns the settings without the pauses that have run out.
func (s Settings) Resumed(now time.Time) Settings {
	s.own = slices.DeleteFunc(slices.Clone(s.own), func(own Setting) bool {
		archive, key := own.split()
		return key.Type == Unfiled && !s.withOwn(archive).Pause.Holds(now)
	})
	return s
}

// Of returns the settings that record the pause for an archive. Those of the zero pause remove one.
func (p Pause) Of(archive sqltext.Ident) []Setting {
	until := ""
	if !p.Until.IsZero() {
		until = p.Until.UTC().Format(time.RFC3339)
	}
	return []Setting{
		{Own(archive, PausedUntil), until},
		{Own(archive, PausedBy), p.By},
		{Own(archive, PausedReason), p.Reason},
	}
}

func less[T comparable](items []T, unwanted ...T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(unwanted, item) })
}

func sorted[T comparable](items []T, text func(T) string) []T {
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(text(a), text(b)) })
	return slices.Compact(items)
}
