package ledger

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"histmig/internal/migration"
)

// logOf reads entries such as "up cost 1 2". One that ends in ! is unfinished.
func logOf(t *testing.T, entries string) Log {
	t.Helper()
	var log Log
	for text := range strings.SplitSeq(entries, ",") {
		e := Entry{Finished: !strings.HasSuffix(text, "!")}
		if _, err := fmt.Sscan(strings.TrimSuffix(text, "!"), &e.Action, &e.Track, &e.From, &e.To); err != nil {
			t.Fatal(err)
		}
		log.add(e)
	}
	return log
}

func TestMigrationsAreUndoneNewestFirstWhateverTheirTracks(t *testing.T) {
	const start = "up embedded 0 1, up cost 0 1, up local 0 1, up embedded 1 2"
	for name, c := range map[string]struct {
		later string
		count int
		want  migration.Versions
	}{
		"the last":              {"", 1, migration.Versions{"embedded": 1}},
		"across tracks":         {"", 3, migration.Versions{"embedded": 1, "local": 0, "cost": 0}},
		"more than there are":   {"", 9, migration.Versions{"embedded": 0, "local": 0, "cost": 0}},
		"after a rollback":      {", down embedded 2 1", 1, migration.Versions{"local": 0}},
		"one applied again":     {", down cost 1 0, up cost 0 1", 1, migration.Versions{"cost": 0}},
		"an accepted edit":      {", force local 1 1", 1, migration.Versions{"embedded": 1}},
		"one only forced":       {", force local 1 2", 1, migration.Versions{"local": 1}},
		"an unfinished up":      {", up cost 1 2!", 1, migration.Versions{"cost": 1}},
		"an unfinished undoing": {", down cost 1 0!", 1, migration.Versions{"cost": 0}},
	} {
		if got := logOf(t, start+c.later).Before(c.count); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}
