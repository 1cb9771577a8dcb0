//go:build live

package live_test

import (
	"fmt"
	"testing"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// The views lag by hours or days, so a run cannot drop an object and watch. It looks at what was dropped before.
const (
	blankIDsQuery = `SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.%s WHERE %s IS NULL`
	keptIDsQuery  = `SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.%s
WHERE %s IN (SELECT %s FROM SNOWFLAKE.ACCOUNT_USAGE.%s WHERE DELETED < DATEADD(DAY, -3, CURRENT_TIMESTAMP()))`
)

func droppedTableID(s *scratch) finding {
	return s.droppedID("COPY_HISTORY", "TABLE_ID", "TABLES", "TABLE_ID")
}

func droppedSchemaID(s *scratch) finding {
	return s.droppedID("TASK_HISTORY", "TASK_SCHEMA_ID", "SCHEMATA", "SCHEMA_ID")
}

func (s *scratch) droppedID(view, id, catalog, catalogID sqltext.Ident) finding {
	blank := s.count(blankIDsQuery, view, id)
	var kept int64
	err := s.ask(fmt.Sprintf(keptIDsQuery, view, id, catalogID, catalog), &kept)
	if snowflake.IsHidden(err) {
		return untold.because("%d rows lack an id; what was dropped is in ACCOUNT_USAGE.%s, which is absent or needs SNOWFLAKE.OBJECT_VIEWER", blank, catalog)
	}
	s.must(err)
	return judgeIDs(blank, kept)
}

// judgeIDs weighs the rows that have no id against those that have the id of a dropped object.
func judgeIDs(blank, kept int64) finding {
	switch {
	case blank == 0 && kept == 0:
		return untold.because("no row lacks an id, but none is of an object dropped over three days ago")
	case blank == 0:
		return confirmed.because("%d rows of dropped objects have their id, and no row lacks one", kept)
	case kept == 0:
		return refuted.because("%d rows lack an id, and no row has a dropped object's", blank)
	}
	return untold.because("%d rows of dropped objects have their id; %d lack one, and may never have had it", kept,
		blank)
}

// The stand-in keeps no list of dropped objects, so no run on it reaches the judging.
func TestIDsAreConfirmedOnlyByRowsOfDroppedObjects(t *testing.T) {
	for _, c := range []struct {
		blank, kept int64
		want        verdict
	}{{0, 0, untold}, {0, 5, confirmed}, {5, 0, refuted}, {5, 5, untold}} {
		if got := judgeIDs(c.blank, c.kept); got.verdict != c.want {
			t.Errorf("%d blank and %d kept is %s, want %s", c.blank, c.kept, got.verdict, c.want)
		}
	}
}
