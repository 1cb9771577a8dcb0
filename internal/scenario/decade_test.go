//go:build cgo

package scenario_test

import (
	"testing"

	"histmig/internal/scenario/decade"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// make bench lives through the whole decade, with the default settings.
func TestWithNobodyThereNoValueIsLostAndNoRowDoubled(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	story := decade.New(t, r, 1)
	r.Histmig(append(decade.Up(), "--schedule", "0 6 * * MON")...)
	story.Live(24, 2)
	for _, tally := range story.Tallies() {
		if !tally.Clean() {
			t.Errorf("%s, of %d rows: %s\n%q", tally.Archive, tally.Rows, tally, tally.Wrong)
		}
	}
}
