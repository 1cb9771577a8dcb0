package forget

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"histmig/internal/migration"
)

// hour counts from an arbitrary start. 0 stands for no time.
func hour(n int) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.Unix(int64(n)*3600, 0).UTC()
}

func seen(at int, id int64, name string, created, deleted int) version {
	return version{user: user{id, hour(created)}, name: name, seen: hour(at), deleted: hour(deleted)}
}

func spans(tenures []tenure) []string {
	var lines []string
	for _, t := range tenures {
		lines = append(lines, fmt.Sprintf("%d %s %d-%d", t.id, t.name, max(t.from.Unix()/3600, 0), t.until.Unix()/3600))
	}
	slices.Sort(lines)
	return lines
}

func TestANameIsAUsersOnlyWhileItCanBeNobodyElses(t *testing.T) {
	for name, c := range map[string]struct {
		versions []version
		want     []string
	}{
		"a leaver, and a newer user": {
			[]version{seen(100, 1, "A", 10, 40), seen(100, 2, "A", 60, 0)},
			[]string{"1 A 10-40", "2 A 60-900"},
		},
		"a rename lies between two looks, and the view lags": {
			[]version{seen(100, 1, "A", 10, 0), seen(200, 2, "X", 150, 0), seen(300, 1, "B", 10, 0)},
			[]string{"1 A 10-300", "1 B 198-900", "2 X 150-900"},
		},
		"a new user's creation dates the rename that freed the name": {
			[]version{seen(100, 1, "A", 10, 0), seen(200, 1, "B", 10, 0), seen(200, 2, "A", 150, 0)},
			[]string{"1 A 10-150", "1 B 98-900", "2 A 150-900"},
		},
		"an older user takes a leaver's name before the first look": {
			[]version{seen(100, 1, "A", 10, 40), seen(100, 2, "A", 20, 0)},
			[]string{"1 A 10-40", "2 A 40-900"},
		},
		"two users swap names, at an unknown time": {
			[]version{
				seen(100, 1, "A", 10, 0), seen(100, 2, "B", 20, 0),
				seen(200, 1, "B", 10, 0), seen(200, 2, "A", 20, 0),
			},
			[]string{"1 A 10-98", "1 B 200-900", "2 A 200-900", "2 B 20-98"},
		},
		"a user is renamed and dropped between two looks": {
			[]version{seen(100, 1, "A", 10, 0), seen(200, 1, "B", 10, 150)},
			[]string{"1 A 10-150", "1 B 98-150"},
		},
		"a user takes their name back": {
			[]version{seen(100, 1, "A", 10, 0), seen(200, 1, "B", 10, 0), seen(300, 1, "A", 10, 0)},
			[]string{"1 A 10-200", "1 A 198-900", "1 B 98-300"},
		},
		"an erased user whom the view still shows": {
			[]version{seen(100, 1, migration.Erased, 10, 0), seen(900, 1, "A", 10, 0)},
			[]string{"1 A 10-900"},
		},
		"two accounts' users with one id": {
			[]version{seen(100, 5, "A", 10, 0), seen(200, 5, "B", 20, 0)},
			[]string{"5 A 10-900", "5 B 20-900"},
		},
	} {
		if got := spans(tenuresOf(c.versions, hour(900))); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheTimesThatNobodyHadANameAreTheGaps(t *testing.T) {
	held := []tenure{
		{from: hour(60), until: hour(70)},
		{from: hour(10), until: hour(40)},
		{from: hour(20), until: hour(30)},
	}
	want := []string{"0  0-10", "0  40-60", "0  70-900"}
	if got := spans(gapsIn(held, hour(900))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
