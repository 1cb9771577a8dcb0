package settings

import (
	"fmt"
	"strings"
	"testing"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

// deploy is one up. Each field holds NAME=VALUE pairs; a file of "-" is none.
type deploy struct{ file, flags string }

func layerOf(pairs string, inFile bool) Layer {
	layer := Layer{InFile: inFile}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		if name == Without {
			layer.Without = []Choice{{Archives: []sqltext.Ident{sqltext.Ident(value)}}}
		} else {
			layer.Set = append(layer.Set, Setting{name, strings.ReplaceAll(value, "_", " ")})
		}
	}
	return layer
}

func (d deploy) overrides() Overrides {
	if d.file == "-" {
		return Overrides{Layers: []Layer{layerOf(d.flags, false)}}
	}
	return Overrides{HasFile: true, Layers: []Layer{layerOf(d.file, true), layerOf(d.flags, false)}}
}

func TestAnEmptyFileResetsJustWhatAFileHadSet(t *testing.T) {
	for name, c := range map[string]struct {
		stored  []Setting
		deploys []deploy
		want    string
	}{
		"by a flag":                {deploys: []deploy{{"-", "overlap=7d"}}},
		"by a flag, beside a file": {deploys: []deploy{{"task-timeout=9m", "overlap=7d"}}, want: "task-timeout"},
		"by the file":              {deploys: []deploy{{"overlap=7d", ""}}, want: "overlap"},
		"then a bare up":           {deploys: []deploy{{"overlap=7d", ""}, {"-", ""}}, want: "overlap"},
		"then by a flag":           {deploys: []deploy{{"overlap=7d", ""}, {"-", "overlap=8d"}}},
		"by a flag over the file":  {deploys: []deploy{{"overlap=7d", "overlap=8d"}}},
		"by a flag, then the file": {deploys: []deploy{{"-", "overlap=7d"}, {"overlap=7d", ""}}, want: "overlap"},
		"what a schedule implies":  {deploys: []deploy{{"schedule=0_6_*_*_MON", ""}}, want: snapshotSchedule},
		"what guards the history": {
			deploys: []deploy{{"notify=OPS error-integration=SNS hold=case without=A", ""}},
		},
		"by a release": {stored: []Setting{{Timezone, "Asia/Tokyo"}, {Notify, "OPS"}, {Own("A", PausedBy), "ANN"}}},
		"by a release's file": {
			stored: []Setting{{Version, "3"}, {Own("A", "overlap"), "5d"}},
			want:   "version archive.a.overlap",
		},
	} {
		stored := c.stored
		for _, d := range append(c.deploys, deploy{file: "-"}) {
			chosen, err := d.overrides().Resolve(stored, "WH")
			if err != nil {
				t.Fatal(name, err)
			}
			stored = chosen.List()
		}
		chosen, err := deploy{}.overrides().Resolve(stored, "WH")
		if got := strings.Join(chosen.Differences(stored), " "); err != nil || got != c.want {
			t.Errorf("%s: resets %q (%v), want %q", name, got, err, c.want)
		}
	}
}

func TestOnlyAFlagThatTheFileContradictsIsPassing(t *testing.T) {
	asked := deploy{"overlap=7d timezone=UTC", "overlap=8d timezone=UTC task-timeout=9m"}.overrides()
	if got := fmt.Sprint(asked.Passing()); got != "[overlap]" {
		t.Errorf("got %s", got)
	}
}

func TestEveryTrackHasAPin(t *testing.T) {
	set, err := migration.Read(migrations.Files, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, track := range append(set.Optional(), migration.Embedded, migration.Local) {
		file, err := ParseFile("f.toml", PinLine(track, 0), nil)
		if err != nil {
			t.Fatal(err)
		}
		layer, _ := NewLayer(file.Top, set)
		chosen, _ := Overrides{Layers: []Layer{layer}}.Resolve(nil, "WH")
		if _, pinned := chosen.Pins[track]; !pinned || len(chosen.Pins) != 1 {
			t.Errorf("%s pins %v", PinLine(track, 0), chosen.Pins)
		}
	}
}
