//go:build cgo

package scenario_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

type harm struct{ missing, doubled int64 }

// harms is the damage to each day, by archive and day.
type harms map[string]harm

func (h harms) add(archive string, at time.Time, missing, doubled int64) {
	key := archive + " " + at.UTC().Format(time.DateOnly)
	h[key] = harm{h[key].missing + missing, h[key].doubled + doubled}
}

func requireFound(t *testing.T, r *rig.Rig, want harms, args ...string) {
	t.Helper()
	found := harms{}
	for _, archive := range rig.Result[verify.Result](r, 3*min(len(want), 1), args...).Archives {
		for _, d := range archive.Damaged {
			found[string(archive.Name)+" "+d.Day] = harm{d.Missing, d.Doubled}
		}
	}
	if !reflect.DeepEqual(found, want) {
		t.Fatalf("%v found %v, want %v", args, found, want)
	}
}

func TestVerifyNamesExactlyTheDamagedDays(t *testing.T) {
	t.Parallel()
	for _, seed := range rig.Sample([]uint64{0, 1, 2, 3}, 2) {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			t.Parallel()
			const rowsEach = 150
			random := rand.New(rand.NewPCG(seed, 7))
			r := rig.New(t, snowsim.Options{Arrow: seed%2 == 0})
			now := r.Now()
			before, after := harms{}, harms{} // a fix copies what is missing, and deletes no double
			var damage []string
			for _, s := range sources() {
				rows := []stagedRow{{rowsEach, now.Add(-time.Hour), now}}
				for n := range rowsEach {
					row := stagedRow{n, now.Add(-20*days.Day - upTo(random, 300*days.Day)), now}
					if random.IntN(10) == 0 {
						row.time = row.time.Truncate(days.Day).Add(-time.Duration(random.IntN(2)) * time.Millisecond)
					}
					which := fmt.Sprintf("%s WHERE %s = %d", s.archive, s.number, n)
					switch fate := uint64(random.IntN(100)); {
					case fate < 2*seed:
						damage = append(damage, "DELETE FROM "+which)
						before.add(s.archive, row.time, 1, 0)
					case fate < 4*seed:
						row.visible = now.Add(2 * time.Hour)
						before.add(s.archive, row.time, 1, 0)
					case fate < 6*seed && seed != 3:
						damage = append(damage, "INSERT INTO "+s.archive+" SELECT * FROM "+which)
						before.add(s.archive, row.time, 0, 1)
						after.add(s.archive, row.time, 0, 1)
					}
					rows = append(rows, row)
				}
				s.stage(r, rows)
			}
			r.Pass(0)
			r.Histmig("up")
			requireFound(t, r, harms{}, "verify")
			r.Pass(8 * days.Day)
			for _, statement := range damage {
				r.Rows(statement)
			}
			requireFound(t, r, before, "verify")
			requireFound(t, r, after, "verify", "--fix", "--slice-rows", "40")
			for _, s := range sources() {
				if n := r.Count("SELECT COUNT(DISTINCT %s) FROM %s", s.number, s.archive); n != rowsEach+1 {
					t.Errorf("after the fix %s has %d of its %d rows", s.archive, n, rowsEach+1)
				}
			}
		})
	}
}
