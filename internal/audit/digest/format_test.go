package digest

import (
	"os"
	"regexp"
	"testing"
	"time"

	"histmig/internal/snowflake/sqltext"
)

func TestTheManualsExampleIsRight(t *testing.T) {
	page, err := os.ReadFile("../../../docs/format.md")
	check(t, err)
	steps := regexp.MustCompile(`printf %s '((?:row|group|day):.*)' \| sha256sum\r?\n(\w+)`).FindAllSubmatch(page, -1)
	if len(steps) != 5 {
		t.Fatalf("the example has %d steps", len(steps))
	}
	for _, step := range steps {
		if Of(step[1]).String() != string(step[2]) {
			t.Errorf("%s has another hash", step[1])
		}
	}
	noon := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	row := NewRow([]sqltext.Ident{"USER_NAME", "EVENT_ID", "EVENT_TIMESTAMP"})
	var tree Tree
	row.Text(0, []byte("ZOË"))
	for i, at := range []time.Time{noon.Add(time.Microsecond), noon.Add(time.Hour)} {
		row.Int(1, int64(i+1))
		row.Instant(2, at)
		check(t, tree.Add(DayOf(at), row.Sum()))
	}
	sums, err := tree.Sums()
	check(t, err)
	if got := sums[DayOf(noon)].Digest; got.String() != string(steps[4][2]) {
		t.Errorf("the day's digest is %s", got)
	}
}
