//go:build cgo

package scenario_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/migrations"
)

// layout has the columns of each table and view, the ledger aside.
type layout map[string]string

func layoutOf(r *rig.Rig) layout {
	objects := layout{}
	for _, row := range r.Show("SHOW COLUMNS IN SCHEMA AUDIT.HISTORY", "table_name", "column_name", "data_type") {
		name, column, _ := strings.Cut(row, "|")
		if !strings.HasPrefix(name, "HISTMIG_") {
			objects[name] += column + "\n"
		}
	}
	return objects
}

// requireWorkingTasks sees that each archive has a started task. It empties those whose columns are not what they
// were, and sees their tasks fill every column again.
func requireWorkingTasks(t *testing.T, r *rig.Rig, was layout) {
	t.Helper()
	var want []string
	now := layoutOf(r)
	for _, archive := range r.Show("SHOW TABLES", "name") {
		if now[archive] == "" {
			continue
		}
		want = append(want, "BACKUP_"+archive+"|started")
		if now[archive] == was[archive] {
			continue
		}
		r.Rows("DELETE FROM " + archive)
		if state := r.RunTask("BACKUP_" + archive); state != "SUCCEEDED" {
			t.Fatalf("the run for %s is %s", archive, state)
		}
		r.RequireEqual(archive, "BIND_VALUES", rig.LaterColumns)
	}
	if got := r.Show("SHOW TASKS", "name", "state"); !slices.Equal(got, want) {
		t.Fatalf("the tasks are %v, want %v", got, want)
	}
}

// requireUpDownAndUp takes a track from the version before to this one, back, and up again.
func requireUpDownAndUp(t *testing.T, r *rig.Rig, track migration.Track, version int) {
	t.Helper()
	up := []string{"up", "--track", string(track), "--to", strconv.Itoa(version)}
	if track.IsOptional() {
		up = append(up, "--with", string(track))
	}
	before := layoutOf(r)
	r.Histmig(up...)
	requireWorkingTasks(t, r, before)
	after := layoutOf(r)

	r.Histmig("down", "--track", string(track), "--to", strconv.Itoa(version-1), "--drop-data", "--yes")
	requireWorkingTasks(t, r, after)
	if !maps.Equal(layoutOf(r), before) {
		t.Fatalf("the down file of migration %d is not the inverse of its up file", version)
	}

	r.Histmig(up...)
	if !maps.Equal(layoutOf(r), after) {
		t.Fatalf("migration %d did something else the second time", version)
	}
}

func TestEveryVersionGoesUpDownAndUpWithWorkingTasks(t *testing.T) {
	t.Parallel()
	set := must(migration.Read(migrations.Files, nil))
	set = must(set.Using(set.Optional()...))
	for track, days := range map[migration.Track]int{migration.Embedded: 1, "security": 8, "cost": 3} {
		t.Run(string(track), func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, snowsim.Options{Days: days, QueriesPerDay: 20, Arrow: true})
			if track.IsOptional() {
				r.Histmig("up")
			}
			for version := range set.Latest()[track] {
				requireUpDownAndUp(t, r, track, version+1)
			}
		})
	}
	if len(set.Optional()) != 2 {
		t.Errorf("of the tracks %v, one is not tried", set.Optional())
	}
}
