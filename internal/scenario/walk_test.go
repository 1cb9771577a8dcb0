//go:build cgo

package scenario_test

import (
	"strconv"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/scenario/walk"
)

func TestRandomWalksLoseNothingAndFoolNoAudit(t *testing.T) {
	t.Parallel()
	walks, steps := 2, 12
	if rig.Sweeps() {
		walks, steps = 100, 50
	}
	for seed := 1; seed <= walks; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			walk.Run(t, steps)
		})
	}
}
