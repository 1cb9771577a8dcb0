package adopt

import (
	"fmt"
	"strings"
	"time"

	"histmig/internal/snowflake/sqltext"
)

// kind is what is known of one table of the recipe. Its SQL calls an old row o, and an archived row n.
type kind struct {
	name sqltext.Ident
	// version is the migration that creates the archive. The recipe's table has those columns, less without.
	version int
	without []sqltext.Ident
	// leftBehind are the recipe's columns that the view does not have.
	leftBehind []sqltext.Ident

	// key tells one row from another wherever the column id is not NULL. Elsewhere, details do.
	id      sqltext.Ident
	key     string
	details []sqltext.Ident
	// fallbackTime dates a row whose own time is missing.
	fallbackTime string
	// frozen is true of a row that was copied before it had ended.
	frozen string
	// superseded, if set, is true of a frozen row that the old table also holds finished, under another key.
	superseded string

	// Two rows that meet one of the pairings may be twins. They are if sure holds too, or if neither has a sure twin.
	pairings []string
	sure     string
	// apart, if set, measures a sure pair. Only rows that are each other's nearest then stay sure.
	apart    string
	compared []sqltext.Ident // the columns that pairings and sure read
}

const sameKey = "o.row_key = n.row_key"

func kinds() []kind { return []kind{logins(), queries(), loads(), runs()} }

func logins() kind {
	return kind{
		name: "LOGIN_HISTORY", version: 1,
		id: "EVENT_ID",
		key: "TO_VARCHAR(EVENT_ID) || ':' || COALESCE(TO_VARCHAR(DATE_PART(EPOCH_MICROSECOND, " +
			"EVENT_TIMESTAMP)), '-')",
		details:      names("EVENT_TIMESTAMP EVENT_TYPE USER_NAME CLIENT_IP IS_SUCCESS ERROR_CODE"),
		fallbackTime: "NULL",
		frozen:       "FALSE",
		pairings: []string{
			"o.EVENT_ID = n.EVENT_ID AND " + within(time.Hour), // Snowflake does not promise never to use an id again
			"o.EVENT_ID IS NULL AND n.EVENT_ID IS NULL AND " + within(time.Millisecond),
		},
		sure:     sameKey,
		compared: names("EVENT_ID"),
	}
}

func queries() kind {
	return kind{
		name: "QUERY_HISTORY", version: 2,
		id:           "QUERY_ID",
		key:          "QUERY_ID",
		details:      names("START_TIME END_TIME SESSION_ID USER_NAME QUERY_TEXT"),
		fallbackTime: "START_TIME",
		frozen:       "END_TIME IS NULL OR END_TIME < START_TIME",
		pairings: []string{
			"o.QUERY_ID = n.QUERY_ID",
			"o.QUERY_ID IS NULL AND n.QUERY_ID IS NULL AND " + within(time.Millisecond),
		},
		sure:     sameKey,
		compared: names("QUERY_ID"),
	}
}

// loadSkew is how far apart the COPY_HISTORY function and view may date one load. Each stamps it separately.
const loadSkew = 10 * time.Second

func stretchOf(row string) string {
	return fmt.Sprintf("FLOOR(DATE_PART(EPOCH_SECOND, %s.row_time) / %.0f)", row, loadSkew.Seconds())
}

// loads have no id. The function gives another time than the view does, and no TABLE_ID; and renaming
// a table rewrites its name in the view. So a load of another name is a twin only if no old row has a better claim.
func loads() kind {
	sameTable := equalIn("TABLE_CATALOG_NAME TABLE_SCHEMA_NAME TABLE_NAME")
	k := kind{
		name: "COPY_HISTORY", version: 3,
		without: names("TABLE_ID TABLE_SCHEMA_ID TABLE_CATALOG_ID FIRST_COMMIT_TIME"),
		details: names("FILE_NAME STAGE_LOCATION LAST_LOAD_TIME PIPE_RECEIVED_TIME STATUS TABLE_CATALOG_NAME " +
			"TABLE_SCHEMA_NAME TABLE_NAME"),
		fallbackTime: "PIPE_RECEIVED_TIME",
		frozen:       "UPPER(STATUS) LIKE '%PROGRESS'",
		superseded: "frozen = 1 AND PIPE_RECEIVED_TIME IS NOT NULL AND MIN(frozen) OVER (\n" +
			"      PARTITION BY FILE_NAME, STAGE_LOCATION, TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, " +
			"PIPE_RECEIVED_TIME) = 0",
		pairings: []string{
			"o.frozen = 1 AND o.FILE_NAME = n.FILE_NAME" + and +
				"DATE_PART(EPOCH_SECOND, o.PIPE_RECEIVED_TIME) = DATE_PART(EPOCH_SECOND, n.PIPE_RECEIVED_TIME)",
			// A load that only PIPE_RECEIVED_TIME dates is carried over with no time if that column is excluded.
			"n.row_time IS NULL AND " + equalIn("FILE_NAME COPY_HISTORY_ID"),
		},
		sure:  sameTable + and + equalIn("STAGE_LOCATION") + and + "(o.frozen = 1 OR " + equalIn("STATUS") + ")",
		apart: "COALESCE(ABS(DATEDIFF(MICROSECOND, o.row_time, n.row_time)), 0)",
		compared: names("COPY_HISTORY_ID FILE_NAME STAGE_LOCATION PIPE_RECEIVED_TIME STATUS ROW_COUNT " +
			"TABLE_CATALOG_NAME TABLE_SCHEMA_NAME TABLE_NAME"),
	}
	// A join for each neighbouring stretch of time: on the name alone, a file that is loaded every minute would meet
	// all its other loads.
	for _, offset := range []string{" - 1", "", " + 1"} {
		k.pairings = append(k.pairings, equalIn("FILE_NAME")+and+
			"EQUAL_NULL("+stretchOf("o")+offset+", "+stretchOf("n")+")"+and+
			within(loadSkew)+and+
			"(o.frozen = 1 OR o.TABLE_NAME = n.TABLE_NAME OR COALESCE(o.ROW_COUNT = n.ROW_COUNT, TRUE))")
	}
	return k
}

func runs() kind {
	return kind{
		name: "TASK_HISTORY", version: 4,
		without:      names("TASK_SCHEMA_ID TASK_DATABASE_ID ATTEMPT_NUMBER GRAPH_RUN_GROUP_ID"),
		leftBehind:   names("NEXT_SCHEDULED_TIME"),
		id:           "QUERY_ID",
		key:          "QUERY_ID",
		details:      names("DATABASE_NAME SCHEMA_NAME NAME SCHEDULED_TIME QUERY_START_TIME"),
		fallbackTime: "COALESCE(QUERY_START_TIME, SCHEDULED_TIME)",
		frozen:       "UPPER(STATE) IN ('EXECUTING', 'SCHEDULED')",
		pairings: []string{
			"o.QUERY_ID = n.QUERY_ID",
			// A run that never started has no QUERY_ID, and nor has any run of an archive that excludes the column.
			"(o.QUERY_ID IS NULL OR n.QUERY_ID IS NULL) AND " + equalIn("NAME") + and +
				"(DATE_PART(EPOCH_SECOND, o.SCHEDULED_TIME) IS NOT DISTINCT FROM DATE_PART(EPOCH_SECOND, " +
				"n.SCHEDULED_TIME))" + and +
				"COALESCE(o.DATABASE_NAME = n.DATABASE_NAME AND o.SCHEMA_NAME = n.SCHEMA_NAME, TRUE)",
		},
		sure:     sameKey,
		compared: names("QUERY_ID DATABASE_NAME SCHEMA_NAME NAME SCHEDULED_TIME"),
	}
}

const and = "\n    AND "

func names(list string) []sqltext.Ident {
	var idents []sqltext.Ident
	for name := range strings.FieldsSeq(list) {
		idents = append(idents, sqltext.Ident(name))
	}
	return idents
}

func equalIn(columns string) string {
	var parts []string
	for _, name := range names(columns) {
		parts = append(parts, fmt.Sprintf("(o.%s IS NOT DISTINCT FROM n.%[1]s)", name))
	}
	return strings.Join(parts, and)
}

// within is true of two rows that close in time, and of two with no time.
func within(d time.Duration) string {
	return fmt.Sprintf("COALESCE(ABS(DATEDIFF(MICROSECOND, o.row_time, n.row_time)) <= %d, o.row_time IS NULL AND "+
		"n.row_time IS NULL)", d.Microseconds())
}
