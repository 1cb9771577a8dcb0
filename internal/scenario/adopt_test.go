//go:build cgo

package scenario_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"histmig/internal/command/adopt"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// recipeAccount has the recipe's tables, and stages rows by their age.
type recipeAccount struct {
	*rig.Rig
	start time.Time
}

func newRecipeAccount(t *testing.T, parts ...recipe.Part) recipeAccount {
	t.Helper()
	r := rig.New(t, snowsim.Options{Arrow: true})
	for _, part := range parts {
		r.Rows(part.CreateTable())
	}
	return recipeAccount{r, r.Now().Truncate(time.Second)}
}

func instantInMicros(t time.Time) string {
	return t.UTC().Format("'2006-01-02 15:04:05.000000 +00:00'")
}

var age = regexp.MustCompile(`@\S+?s\b|@\d+d`)

// stage runs statements in which @5d stands for five days before the start, and @5d+400us for a moment after that.
func (a recipeAccount) stage(sql string) {
	a.Script(age.ReplaceAllStringFunc(sql, func(text string) string {
		days, later := 0, "0s"
		_, _ = fmt.Sscanf(text, "@%dd+%s", &days, &later) // the second part is optional
		offset, _ := time.ParseDuration(later)
		return instantInMicros(a.start.UTC().AddDate(0, 0, -days).Add(offset))
	}))
}

func (a recipeAccount) adopt(args ...string) adopt.Result {
	return rig.Result[adopt.Result](a.Rig, 0, append([]string{"adopt"}, args...)...)
}

// figures leaves out the names and times.
func figures(a adopt.Outcome) adopt.Outcome {
	return adopt.Outcome{OldRows: a.OldRows, Lost: a.Lost, Doubled: a.Doubled, Frozen: a.Frozen, Carried: a.Carried,
		Waiting: a.Waiting}
}

func expectRows(t *testing.T, r *rig.Rig, query string, want ...string) {
	t.Helper()
	if got := r.Rows(query); !slices.Equal(got, want) {
		t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}
