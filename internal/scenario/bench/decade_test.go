//go:build cgo && bench

package bench_test

import (
	"flag"
	"fmt"
	"testing"

	"histmig/internal/scenario/decade"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

var decadeWeeks = flag.Int("weeks", 522, "the length of the decade")

// tenYearsAlone has histmig, with its defaults, and the recipe live through the same story.
func tenYearsAlone(b *testing.B) []figure {
	const seed, changeWeeks = 1, 10
	r := rig.New(b, snowsim.Options{Arrow: true, Light: true})
	ours := decade.New(b, r, seed)
	r.Histmig(decade.Up()...)
	ours.Live(*decadeWeeks, changeWeeks)

	r = rig.New(b, snowsim.Options{Arrow: true, Light: true})
	theirs := decade.New(b, r, seed)
	r.Script(recipe.Script(snowsim.Warehouse, "", recipe.Logins()))
	theirs.Live(*decadeWeeks, changeWeeks)
	logins := theirs.Logins()

	var figures []figure
	for _, tally := range ours.Tallies() {
		if !tally.Clean() {
			b.Errorf("%s: %s\n%q", tally.Archive, tally, tally.Wrong)
		}
		f := figure{
			work:    fmt.Sprintf("%d weeks alone, %s", *decadeWeeks, tally.Archive),
			histmig: fmt.Sprintf("%d rows", tally.Rows),
			result:  tally.String(),
			target:  "none",
			met:     tally.Clean(),
		}
		if tally.Archive == logins.Archive {
			f.against = fmt.Sprintf("the recipe: %d lost, %d doubled", logins.Lost, logins.Doubled)
		}
		figures = append(figures, f)
	}
	return figures
}
