package inspect

import (
	"fmt"
	"maps"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/terminal"
)

// Settings returns the stored settings, with defaults for those not stored.
func (s *State) Settings() (settings.Settings, error) { return s.Resolve(settings.Overrides{}) }

// Resolve returns the settings that a deploy would go by.
func (s *State) Resolve(asked settings.Overrides) (settings.Settings, error) {
	return asked.Resolve(s.StoredWithZone(), s.Warehouse)
}

// StoredWithZone returns the stored settings. If a deploy made its tasks and never stored their zone, it adds that.
func (s *State) StoredWithZone() []settings.Setting {
	if settings.Value(s.Stored, settings.Timezone) != "" {
		return s.Stored
	}
	for _, name := range slices.Sorted(maps.Keys(s.Tasks)) {
		if live := s.Tasks[name]; migration.IsMarked(live.Comment) && live.Zone() != "" {
			return append(slices.Clone(s.Stored), settings.Setting{Name: settings.Timezone, Value: live.Zone()})
		}
	}
	return s.Stored
}

// Deployed reports whether a deploy has stored its settings.
func (s *State) Deployed() bool { return settings.Deployed(s.Stored) }

// checkEnvironment fails if the command is meant for another environment than the one that was deployed here.
func (s *State) checkEnvironment() error {
	stored := settings.Value(s.Stored, settings.Environment)
	if stored == "" || s.Environment == "" || stored == s.Environment || stored == s.FormerEnvironment {
		return nil
	}
	return fmt.Errorf("%s in account %s was deployed as the environment %s, and this command is for %s\n"+
		"Check --env and the connection. To move the account to %[4]s on purpose: %[5]s",
		s.Schema, s.Account, terminal.Inline(stored), terminal.Inline(s.Environment),
		s.Suggest("up --from-env %s", terminal.ShellWord(stored)))
}

// HowToReach returns the next step for a schema that lacks a version of a track.
func (s *State) HowToReach(track migration.Track, version int) string {
	chosen, _ := s.Settings() // whoever uses damaged settings names them
	if pin, pinned := chosen.Pins[track]; pinned && pin < version {
		return fmt.Sprintf("It is pinned at %d. Put the line %s in histmig.toml, then run: %s",
			pin, settings.PinLine(track, len(s.Migrations.Track(track))), s.Suggest("up"))
	}
	return "Run: " + s.Suggest("up")
}
