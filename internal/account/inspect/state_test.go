package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"histmig/internal/account/inspect"
	"histmig/internal/account/inspect/inspecttest"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

func TestASchemaIsFitOnlyIfTheMigrationsDescribeIt(t *testing.T) {
	for want, edit := range map[string]func(*inspect.State){
		"<nil>":                 func(*inspect.State) {},
		"ahead of this histmig": func(s *inspect.State) { s.Log[len(s.Log)-1].To = 999 },
		"did not create task":   func(s *inspect.State) { s.Tasks["BACKUP_LOGIN_HISTORY"].Comment = "" },
		"did not create view": func(s *inspect.State) {
			s.Relations["LOGIN_HISTORY"] = snowflake.Relation{Kind: "view"}
		},
	} {
		state := inspecttest.Deployed()
		edit(state)
		if got := fmt.Sprint(state.Fit()); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUpLeadsToThePinAndLeavesOutATrackThatIsOff(t *testing.T) {
	state := inspecttest.Empty("cost")
	goal := state.Goal(settings.Settings{Pins: migration.Versions{migration.Embedded: 3}})
	if !goal.Equal(migration.Versions{migration.Embedded: 3}) {
		t.Errorf("the goal is %s", goal)
	}
}

func TestAnAccountBeyondItsPinIsRefused(t *testing.T) {
	state := inspecttest.Deployed(settings.Setting{Name: settings.Version, Value: "4"})
	if err := state.BeyondPin(settings.Settings{Pins: migration.Versions{migration.Embedded: 4}}); err != nil {
		t.Errorf("at the pin: %v", err)
	}
	err := state.BeyondPin(settings.Settings{Pins: migration.Versions{migration.Embedded: 3}})
	if !strings.Contains(fmt.Sprint(err), "down --to 3") {
		t.Errorf("beyond the pin: %v", err)
	}
}

func TestALostColumnIsToBeAddedAgainUnlessItIdentifiesRows(t *testing.T) {
	for lost, want := range map[sqltext.Ident]string{
		"CLIENT_IP": "ADD COLUMN IF NOT EXISTS CLIENT_IP",
		"EVENT_ID":  "do not add it empty",
	} {
		state := inspecttest.Change(inspecttest.Deployed(), "LOGIN_HISTORY", func(a *inspect.ArchiveState) {
			a.Table = slices.DeleteFunc(a.Table, func(c sqltext.Column) bool { return c.Name == lost })
		})
		a, _ := state.Installed().Archive("LOGIN_HISTORY")
		chosen, _ := state.Settings()
		if got := fmt.Sprint(state.Usable(state.Copy(a, chosen))); !strings.Contains(got, want) {
			t.Errorf("without %s: %s", lost, got)
		}
	}
}
