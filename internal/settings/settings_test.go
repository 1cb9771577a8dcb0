package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestOverridesBeatStoredSettingsWhichBeatDefaults(t *testing.T) {
	stored := []Setting{
		{"overlap", "7d"},
		{"task-timeout", "10m"},
		{TaskWarehouse, "OLD_WH"},
		{Exclude, `a.b,"x,y".c`},
		{"of-a-later-release", "1"},
	}
	settings, err := Overrides{Layers: []Layer{{
		Set:     []Setting{{"task-timeout", "1h30m"}, {"timezone", "utc"}, {"error-integration", `"NONE"`}},
		Exclude: []ColumnName{{"A", "D"}}, Include: []ColumnName{{"A", "B"}},
	}}}.Resolve(stored, "NEW_WH")
	const want = `[{schedule 0 6 * * MON} {timezone UTC} {task-timeout 90m} {task-warehouse OLD_WH} ` +
		`{serverless false} ` +
		`{error-integration "NONE"} {overlap 7d} {exclude "x,y".c,a.d}]`
	if got := fmt.Sprint(settings.List()); err != nil || got != want {
		t.Fatalf("got %s (%v)", got, err)
	}
	again, err := Overrides{}.Resolve(settings.List(), "ANOTHER_WH")
	if changes := again.Changes(settings.List()); err != nil || len(changes) > 0 {
		t.Errorf("reading the settings back changes %v (%v)", changes, err)
	}
}

func TestADamagedStoredSettingIsNamedUnlessItIsReplaced(t *testing.T) {
	stored := []Setting{{Schedule, "weekly"}}
	_, err := (Overrides{}).Resolve(stored, "WH")
	if err == nil || !strings.Contains(err.Error(), "setting schedule is damaged") {
		t.Errorf("got %v", err)
	}
	_, err = (Overrides{Layers: []Layer{{Set: []Setting{{Schedule, "0 0 * * *"}}}}}).Resolve(stored, "WH")
	if err != nil {
		t.Error(err)
	}
}

func TestABadValueIsRefused(t *testing.T) {
	for _, s := range []Setting{
		{"timezone", "PST"}, {"timezone", "+09:00"}, {"timezone", "asia/tokyo"}, {"timezone", "Local"},
		{"timezone", "posixrules"},
		{"task-timeout", "300"}, {"task-timeout", "0s"}, {"task-timeout", "8d"}, {"task-timeout", "-5m"},
		{"overlap", "d"}, {"overlap", "1.5d"},
		{"overlap", "2d-1h"}, {"overlap", "366d"}, {Exclude, "query_text"}, {TaskWarehouse, "a b"},
	} {
		if s.Check() == nil {
			t.Errorf("%v was accepted", s)
		}
	}
}
