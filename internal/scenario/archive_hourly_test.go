//go:build cgo

package scenario_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// Rows appear as late as the overlap allows, some twice, while the runs around one midnight and for two days are left
// out.
func TestShortRunsStillCopyEveryLateRowWithinADayAndOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	r.Histmig("up", "--schedule", "0 */3 * * *", "--timezone", "UTC", "--overlap", "3d", "--no-start")
	const step, steps = 3 * time.Hour, 56
	r.Pass(r.Now().Truncate(days.Day).Add(days.Day + time.Hour).Sub(r.Now()))
	random := rand.New(rand.NewPCG(13, 1))
	add := func(id string, age time.Duration) {
		r.Rows("INSERT INTO %sQUERY_HISTORY (QUERY_ID, END_TIME) VALUES ('%s', %s)", view, id,
			instantInMillis(r.Now().Add(-age)))
	}
	var due [steps + 9][]string
	var want []string
	waited := false
	for i := range steps {
		down := i >= 14 && i < 17 || i >= 26 && i < 42
		if down {
			startOnly(r)
		} else {
			startOnly(r, "QUERY_HISTORY")
		}
		recent, late := fmt.Sprintf("r%02d", i), fmt.Sprintf("l%02d", i)
		add(recent, time.Minute)
		add(late, 3*days.Day-time.Duration(random.IntN(60))*time.Minute)
		if i > 0 && i%5 == 0 {
			add(fmt.Sprintf("r%02d", random.IntN(i)), 0)
		}
		due[i], due[i+8] = append(due[i], recent), append(due[i+8], late)
		r.Pass(step)
		want = append(want, due[i]...)
		if down {
			continue
		}
		got := r.Rows("SELECT QUERY_ID FROM QUERY_HISTORY ORDER BY 1")
		for _, id := range want {
			if !slices.Contains(got, id) {
				t.Fatalf("after run %d, %s is overdue", i, id)
			}
		}
		waited = waited || !slices.Contains(got, late)
		if len(slices.Compact(slices.Clone(got))) != len(got) {
			t.Fatalf("after run %d, a row is doubled: %v", i, got)
		}
	}
	if !waited {
		t.Error("every run read the whole overlap")
	}
}
