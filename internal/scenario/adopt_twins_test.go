//go:build cgo

package scenario_test

import (
	"slices"
	"testing"

	"histmig/internal/command/adopt"
	"histmig/internal/days"
	"histmig/internal/scenario/recipe"
)

// trial is one old table beside its view, and what the archive must hold ever after.
type trial struct {
	part    recipe.Part
	stage   string
	flags   []string
	figures adopt.Outcome
	query   string
	want    []string
}

func (tr trial) run(t *testing.T) {
	t.Parallel()
	for _, size := range []string{"1", "1000"} {
		a := newRecipeAccount(t, tr.part)
		a.stage(tr.stage)
		old := a.Rows("SELECT * FROM " + tr.part.Table)
		if got := figures(a.adopt(append(tr.flags, "--slice-rows", size)...).Archives[0]); got != tr.figures {
			t.Errorf("in slices of %s:\n got %+v\nwant %+v", size, got, tr.figures)
		}
		expectRows(t, a.Rig, tr.query, tr.want...)
		if size == "1" {
			continue
		}
		a.Pass(20 * days.Day) // the view forgets the rows of 350 days ago
		if again := a.adopt(); again.Changed {
			t.Errorf("a rerun changed something: %+v", again.Archives)
		}
		a.Histmig("verify", "--fix")
		expectRows(t, a.Rig, tr.query, tr.want...)
		if !slices.Equal(a.Rows("SELECT * FROM %s_BEFORE_HISTMIG", tr.part.Table), old) {
			t.Error("the old table was changed")
		}
	}
}

func TestEachLoginEndsUpOnce(t *testing.T) {
	trial{
		part: recipe.Logins(),
		stage: `INSERT INTO LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME) VALUES
			(1, @500d, 'doubled'), (1, @500d, 'doubled'), (2, @400d, 'id used again'), (2, @400d+60s, 'id used a third time'),
			(3, @350d, 'twin'), (4, @10d, 'rounded twin'), (5, NULL, 'no time'), (6, @20d, 'gone from the view'),
			(NULL, @400d, 'no id'), (NULL, @400d, 'no id'), (NULL, @400d, 'no id, same time'), (NULL, @30d, 'twin with no id');
		INSERT INTO ` + view + `LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME) VALUES
			(2, @100d, 'lost'), (3, @350d, 'twin'), (4, @10d+400us, 'rounded twin'), (NULL, @30d, 'twin with no id'), (7, @5d, 'later')`,
		figures: adopt.Outcome{OldRows: 12, Lost: 1, Doubled: 2, Carried: 7},
		query:   "SELECT USER_NAME FROM LOGIN_HISTORY ORDER BY 1",
		want: []string{
			"doubled", "gone from the view", "id used a third time", "id used again", "later", "lost", "no id",
			"no id, same time",
			"no time", "rounded twin", "twin", "twin with no id",
		},
	}.run(t)
}

func TestEachQueryEndsUpOnceAndFinishedIfEitherSideSawItEnd(t *testing.T) {
	const unfinished = "'1970-01-01 00:00:00 +00:00'"
	trial{
		part: recipe.Queries(),
		stage: `INSERT INTO QUERY_HISTORY (QUERY_ID, START_TIME, END_TIME, QUERY_TEXT) VALUES
			('q1', @500d, @500d, 'first end'), ('q1', @500d, @495d, 'second end'),
			('q2', @450d, ` + unfinished + `, 'running'), ('q2', @450d, @448d, 'ended'),
			('q3', @420d, ` + unfinished + `, 'never seen to end'), ('q4', @50d, ` + unfinished + `, 'running'),
			('q5', @368d, @367d, 'old end'),
			(NULL, @400d, @400d, 'no id'), (NULL, @400d, @400d, 'no id either'), (NULL, @400d, @400d, 'no id');
		INSERT INTO ` + view + `QUERY_HISTORY (QUERY_ID, START_TIME, END_TIME, QUERY_TEXT) VALUES
			('q4', @50d, @48d, 'ended'), ('q5', @368d, @362d, 'end in the view')`,
		figures: adopt.Outcome{OldRows: 10, Doubled: 3, Frozen: 2, Carried: 5},
		query:   "SELECT QUERY_ID, QUERY_TEXT FROM QUERY_HISTORY ORDER BY 1, 2",
		want: []string{"q1|first end", "q2|ended", "q3|never seen to end", "q4|ended", "q5|end in the view",
			"NULL|no id", "NULL|no id either"},
	}.run(t)
}

const stagedLoads = `INSERT INTO COPY_HISTORY (COPY_HISTORY_ID, FILE_NAME, LAST_LOAD_TIME, TABLE_NAME, ROW_COUNT) VALUES
	('a_1', 'a', @500d, 'ORDERS', 1), ('a_1', 'a', @500d, 'ITEMS', 1), ('a_1', 'a', @500d, 'ITEMS', 1),
	('b_1', 'b', @350d, 'OLD_NAME', 2),
	('c_1', 'c', @90d, 'ORDERS', 3), ('c_1', 'c', @90d, 'DROPPED', 3),
	('d_1', 'd', @80d+1ms, 'ORDERS', 4),
	('e_1', 'e', @70d, 'ORDERS', 5),
	('f_1', 'f', @60d, 'OLD_NAME', 6), ('f_1', 'f', @60d, 'ORDERS', 6),
	('g_1', 'g', @50d, 'DROPPED', 7), ('h_1', NULL, @40d, 'ORDERS', 9);
INSERT INTO ` + view + `COPY_HISTORY (FILE_NAME, LAST_LOAD_TIME, TABLE_ID, TABLE_NAME, ROW_COUNT) VALUES
	('b', @350d+999us, 3, 'NEW_NAME', 2),
	('c', @90d+300us, 1, 'ORDERS', 3),
	('d', @80d+700us, 1, 'ORDERS', 4), ('d', @80d+800us, 2, 'ITEMS', 4),
	('e', @70d+11s, 1, 'ORDERS', 5),
	('f', @60d, 3, 'NEW_NAME', 6), ('f', @60d, 1, 'ORDERS', 6),
	('g', @50d, 1, 'ORDERS', 8), (NULL, @40d, 1, 'ORDERS', 9)`

func TestALoadsTwinIsOfItsOwnTableUnlessThatWasRenamed(t *testing.T) {
	trial{
		part: recipe.Loads("ORDERS"), stage: stagedLoads,
		figures: adopt.Outcome{OldRows: 12, Lost: 3, Doubled: 1, Carried: 5},
		query:   "SELECT FILE_NAME, TABLE_NAME, IFF(TABLE_ID IS NULL, COPY_HISTORY_ID, 'view') FROM COPY_HISTORY ORDER BY 1, 2, 3",
		want: []string{
			"a|ITEMS|a_1", "a|ORDERS|a_1", "b|NEW_NAME|view", "c|DROPPED|c_1", "c|ORDERS|view", "d|ITEMS|view",
			"d|ORDERS|view",
			"e|ORDERS|e_1", "e|ORDERS|view", "f|NEW_NAME|view", "f|ORDERS|view", "g|DROPPED|g_1", "g|ORDERS|view",
			"NULL|ORDERS|view",
		},
	}.run(t)
}

func TestALoadThatTheViewStampsLaterEndsUpOnce(t *testing.T) {
	trial{
		part: recipe.Loads("ORDERS"),
		stage: `INSERT INTO COPY_HISTORY (COPY_HISTORY_ID, FILE_NAME, LAST_LOAD_TIME, TABLE_NAME) VALUES
			('a_1', 'a', @90d, 'ORDERS'), ('b_1', 'b', @80d+9990ms, 'ORDERS'),
			('c_1', 'c', @70d, 'ORDERS'), ('c_2', 'c', @70d+20ms, 'ORDERS'),
			('d_1', 'd', @60d, 'ORDERS'), ('d_2', 'd', @60d+2s, 'ORDERS'), ('e_1', 'e', @50d+2s, 'ORDERS');
		INSERT INTO ` + view + `COPY_HISTORY (FILE_NAME, LAST_LOAD_TIME, TABLE_ID, TABLE_NAME) VALUES
			('a', @90d+35ms, 1, 'ORDERS'), ('b', @80d+12s, 1, 'ORDERS'),
			('c', @70d+35ms, 1, 'ORDERS'), ('c', @70d+55ms, 1, 'ORDERS'),
			('d', @60d+2035ms, 1, 'ORDERS'), ('e', @50d+35ms, 1, 'ORDERS'), ('e', @50d+2035ms, 1, 'ORDERS')`,
		figures: adopt.Outcome{OldRows: 7, Lost: 1, Carried: 1},
		query:   "SELECT FILE_NAME, IFF(TABLE_ID IS NULL, COPY_HISTORY_ID, 'view') FROM COPY_HISTORY ORDER BY 1, 2",
		want:    []string{"a|view", "b|view", "c|view", "c|view", "d|d_1", "d|view", "e|view", "e|view"},
	}.run(t)
}

func TestLoadsEndUpOnceWithTheirTablesNameExcluded(t *testing.T) {
	trial{
		part: recipe.Loads("ORDERS"), stage: stagedLoads, flags: []string{"--exclude", "copy_history.table_name"},
		figures: adopt.Outcome{OldRows: 12, Lost: 3, Doubled: 1, Carried: 5},
		query:   "SELECT FILE_NAME, COUNT(*), COUNT(TABLE_NAME) FROM COPY_HISTORY GROUP BY 1 ORDER BY 1",
		want:    []string{"a|2|0", "b|1|0", "c|2|0", "d|2|0", "e|2|0", "f|2|0", "g|2|0", "NULL|1|0"},
	}.run(t)
}

func TestALoadFrozenInProgressIsTheTwinOfTheFinishedOne(t *testing.T) {
	trial{
		part: recipe.Loads("ORDERS"),
		stage: `INSERT INTO COPY_HISTORY (COPY_HISTORY_ID, FILE_NAME, LAST_LOAD_TIME, PIPE_RECEIVED_TIME, STATUS) VALUES
			('a_1', 'a', @400d, @400d, 'Load in progress'), ('b_1', 'b', @50d, @50d, 'Load in progress'),
			('b_2', 'b', @50d+9s, @50d, 'Loaded'), ('c_1', 'c', NULL, @60d, 'Load in progress'),
			('d_1', 'd', @500d, @500d, 'Load in progress'), ('d_2', 'd', @500d+9s, @500d, 'Loaded');
		INSERT INTO ` + view + `COPY_HISTORY (FILE_NAME, LAST_LOAD_TIME, PIPE_RECEIVED_TIME, STATUS) VALUES
			('b', @50d+9s, @50d, 'Loaded'), ('c', @60d+30s, @60d, 'Load failed')`,
		figures: adopt.Outcome{OldRows: 6, Doubled: 2, Frozen: 2, Carried: 2},
		query:   "SELECT FILE_NAME, STATUS FROM COPY_HISTORY ORDER BY 1",
		want:    []string{"a|Load in progress", "b|Loaded", "c|Load failed", "d|Loaded"},
	}.run(t)
}

func TestALoadEndsUpOnceWithItsOnlyTimeExcluded(t *testing.T) {
	trial{
		part: recipe.Loads("ORDERS"), flags: []string{"--exclude", "copy_history.pipe_received_time"},
		stage:   "INSERT INTO COPY_HISTORY (COPY_HISTORY_ID, FILE_NAME, PIPE_RECEIVED_TIME) VALUES ('a_', 'a', @400d)",
		figures: adopt.Outcome{OldRows: 1, Carried: 1},
		query:   "SELECT FILE_NAME, PIPE_RECEIVED_TIME FROM COPY_HISTORY",
		want:    []string{"a|NULL"},
	}.run(t)
}

const stagedRuns = `INSERT INTO TASK_HISTORY (TASK_HISTORY_ID, QUERY_ID, SCHEMA_NAME, NAME, STATE, ERROR_CODE, SCHEDULED_TIME, QUERY_START_TIME, COMPLETED_TIME) VALUES
	('LOAD_1', 'r1', 'A', 'LOAD', 'FAILED', 630, @500d, @500d, @500d), ('LOAD_1', 'r2', 'B', 'LOAD', 'FAILED', 100038, @500d, @500d, @500d),
	('LOAD_2', 'r3', 'A', 'LOAD', 'EXECUTING', NULL, @400d, @400d, NULL),
	('LOAD_3', 'r4', 'A', 'LOAD', 'EXECUTING', NULL, @350d, @350d, NULL),
	('LOAD_4', NULL, 'A', 'LOAD', 'SKIPPED', NULL, @40d, NULL, @40d),
	('LOAD_5', 'r6', 'A', 'LOAD', 'SUCCEEDED', NULL, @30d, @30d, @30d), ('LOAD_5', 'r6', 'A', 'LOAD', 'SUCCEEDED', NULL, @30d, @30d, @30d);
INSERT INTO ` + view +
	`TASK_HISTORY (QUERY_ID, TASK_SCHEMA_ID, SCHEMA_NAME, NAME, STATE, ERROR_CODE, SCHEDULED_TIME, COMPLETED_TIME) VALUES
	('r4', 1, 'A', 'LOAD', 'FAILED', '002003', @350d, @349d), (NULL, 1, 'A', 'LOAD', 'SKIPPED', NULL, @40d, @40d),
	(NULL, 2, 'B', 'LOAD', 'SKIPPED', NULL, @40d, @40d), ('r6', 1, 'A', 'LOAD', 'SUCCEEDED', NULL, @30d, @30d)`

func runsTrial(flags ...string) trial {
	return trial{
		part: recipe.Runs(), stage: stagedRuns, flags: flags,
		figures: adopt.Outcome{OldRows: 7, Lost: 1, Doubled: 1, Frozen: 2, Carried: 3},
		query: `SELECT SCHEMA_NAME, STATE, ERROR_CODE, IFF(TASK_SCHEMA_ID IS NULL, TASK_HISTORY_ID, 'view')
			FROM TASK_HISTORY WHERE NAME = 'LOAD' ORDER BY SCHEDULED_TIME, 1`,
		want: []string{
			"A|FAILED|000630|LOAD_1", "B|FAILED|100038|LOAD_1", "A|EXECUTING|NULL|LOAD_2", "A|FAILED|002003|view",
			"A|SKIPPED|NULL|view", "B|SKIPPED|NULL|view", "A|SUCCEEDED|NULL|view",
		},
	}
}

func TestEachRunEndsUpOnceAndAFrozenOneYieldsToTheView(t *testing.T) { runsTrial().run(t) }

func TestRunsEndUpOnceWithTheirQueryIDExcluded(t *testing.T) {
	runsTrial("--exclude", "task_history.query_id").run(t)
}

func TestNewRowsWaitForTheViewAndARerunBetweenTwoTaskRunsDoublesNothing(t *testing.T) {
	t.Parallel()
	a := newRecipeAccount(t, recipe.Loads("ORDERS"), recipe.Runs())
	a.stage(`INSERT INTO COPY_HISTORY (COPY_HISTORY_ID, FILE_NAME, LAST_LOAD_TIME) VALUES ('a_1', 'slow', @1d), ('b_1', 'hidden', @1d);
		INSERT INTO SNOWSIM.PENDING.COPY_HISTORY (FILE_NAME, LAST_LOAD_TIME, VISIBLE_AT) VALUES ('slow', @1d, @0d+3600s);
		INSERT INTO TASK_HISTORY (TASK_HISTORY_ID, QUERY_ID, NAME, STATE, QUERY_START_TIME) VALUES ('LONG_1', 'r1', 'LONG', 'EXECUTING', @4d)`)
	schedule := a.start.UTC().AddDate(0, 0, 20).Format("0 0 2 * *") // no run falls due during the test
	first := a.adopt("--schedule", schedule)
	if loads, runs := first.Archives[0], first.Archives[1]; loads.Waiting != 2 || runs.Waiting != 1 ||
		loads.Carried+runs.Carried != 0 {
		t.Errorf("got %+v, want all three rows waiting", first.Archives)
	}
	a.Pass(7 * days.Day)
	a.adopt()
	a.Histmig("verify", "--fix")
	expectRows(t, a.Rig, "SELECT FILE_NAME, LENGTH(COPY_HISTORY_ID) FROM COPY_HISTORY ORDER BY 1", "hidden|3",
		"slow|64")
	expectRows(t, a.Rig, "SELECT STATE FROM TASK_HISTORY WHERE NAME = 'LONG'", "EXECUTING")
}

func TestACarriedRowKeepsEveryValueButTheExcluded(t *testing.T) {
	t.Parallel()
	a := newRecipeAccount(t, recipe.Queries())
	a.stage(`ALTER TABLE QUERY_HISTORY ADD COLUMN ROLE_TYPE VARCHAR, BIND_VALUES VARIANT;
		INSERT INTO QUERY_HISTORY (QUERY_ID, END_TIME, QUERY_TEXT, USER_NAME, CREDITS_USED_CLOUD_SERVICES, ROLE_TYPE, BIND_VALUES)
		SELECT 'q1', @400d+7us, 'secret', 'ANN', 0.25, 'ROLE', PARSE_JSON('{"1": "secret"}')`)
	a.adopt("--exclude", "query_history.query_text")
	expectRows(t, a.Rig,
		`SELECT QUERY_ID, RIGHT(TO_VARCHAR(DATE_PART(EPOCH_MICROSECOND, END_TIME)), 6), QUERY_TEXT, USER_NAME,
		CREDITS_USED_CLOUD_SERVICES, ROLE_TYPE, BIND_VALUES FROM QUERY_HISTORY`, "q1|000007|NULL|ANN|0.25|ROLE|NULL")
}
