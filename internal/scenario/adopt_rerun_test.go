//go:build cgo

package scenario_test

import (
	"slices"
	"strings"
	"testing"

	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// handMade returns an account with the whole recipe started, grants on it, and rows that only one side has.
func handMade(t *testing.T) recipeAccount {
	t.Helper()
	parts := recipe.Whole("ORDERS", "ITEMS")
	a := newRecipeAccount(t, parts...)
	for _, part := range parts {
		a.Script(part.CreateTask(snowsim.Warehouse, "") + "; ALTER TASK " + part.Task + " RESUME")
	}
	a.stage(stagedLoads + ";" + stagedRuns + `;
		INSERT INTO LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP) VALUES (1, @500d), (1, @500d), (2, NULL), (3, @10d);
		INSERT INTO ` + view + `LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP) VALUES (3, @10d), (4, @20d);
		INSERT INTO QUERY_HISTORY (QUERY_ID, END_TIME) VALUES ('q1', @500d), ('q1', @497d), ('q2', @10d);
		INSERT INTO ` + view + `QUERY_HISTORY (QUERY_ID, END_TIME) VALUES ('q2', @10d), ('q3', @5d);
		CREATE ROLE AUDITOR;
		GRANT SELECT ON TABLE LOGIN_HISTORY TO ROLE AUDITOR;
		GRANT MONITOR ON TASK BACKUP_COPY_HISTORY_FOR_ITEMS TO ROLE AUDITOR`)
	return a
}

// contents returns the archives' rows and the saved tasks, without their times.
func contents(a recipeAccount) []string {
	return slices.Concat(
		a.Rows("SELECT EVENT_ID FROM LOGIN_HISTORY ORDER BY 1"),
		a.Rows("SELECT QUERY_ID FROM QUERY_HISTORY ORDER BY 1"),
		a.Rows("SELECT FILE_NAME, TABLE_NAME, TABLE_ID FROM COPY_HISTORY ORDER BY 1, 2, 3"),
		a.Rows("SELECT QUERY_ID, SCHEMA_NAME, STATE FROM TASK_HISTORY WHERE NAME = 'LOAD' ORDER BY 1, 2"),
		a.Rows("SELECT TASK_NAME, DEFINITION, GRANTS FROM HISTMIG_OLD_TASKS ORDER BY 1"))
}

func expectContents(t *testing.T, a recipeAccount, want []string) {
	t.Helper()
	if got := contents(a); !slices.Equal(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestThePreviewOfAnAdoptionIsWhatItSends(t *testing.T) {
	t.Parallel()
	a := handMade(t)
	// which old rows lack a twin is known only after the load
	a.RequirePreviewedBut(`(?s)^(MERGE|EXECUTE IMMEDIATE).* < TO_TIMESTAMP_LTZ`, "adopt")
	a.Rows("DELETE FROM LOGIN_HISTORY WHERE EVENT_ID = 1")
	a.RequirePreviewedBut(`SET COMMENT`, "adopt")
}

func TestCutOffAdoptConvergesOnRerun(t *testing.T) {
	t.Parallel()
	flags := []string{"--overlap", "20d", "--slice-rows", "3"}
	before := handMade(t)
	undisturbed := recipeAccount{before.Copy(t), before.start}
	first := undisturbed.adopt(flags...)
	shape, rows := undisturbed.Shape(), contents(undisturbed)

	cuts := rig.Cuts(len(undisturbed.Steps(0)), 2)
	before.EachCut(t, cuts, append([]string{"adopt"}, flags...), func(t *testing.T, r *rig.Rig) {
		a := recipeAccount{r, before.start}
		again := a.adopt(flags...)
		a.RequireShape(shape)
		expectContents(t, a, rows)
		if !slices.Equal(again.Grants, first.Grants) || !slices.Equal(again.OldTasks, first.OldTasks) {
			t.Errorf("the rerun reports %q and %q", again.Grants, again.OldTasks)
		}
		for i, want := range first.Archives {
			got := again.Archives[i]
			got.Carried = want.Carried
			if figures(got) != figures(want) {
				t.Errorf("the rerun reports %+v, want %+v", got, want)
			}
		}
	})
}

func TestTwoAtOnceCarryEachRowOnce(t *testing.T) {
	t.Parallel()
	alone, a := handMade(t), handMade(t)
	alone.adopt()
	for _, process := range []*rig.Process{a.Start("adopt"), a.Start("adopt")} {
		if out := process.Wait(); out.Code != 0 {
			t.Errorf("exit %d:\n%s", out.Code, out.Stderr)
		}
	}
	expectContents(t, a, contents(alone))
}

func TestTheDryRunWritesNothingAndItsScriptAdopts(t *testing.T) {
	t.Parallel()
	direct, a := handMade(t), handMade(t)
	direct.adopt()
	script := a.Histmig("adopt", "--dry-run").Stdout
	if writes := a.Writes(0); len(writes) > 0 {
		t.Fatalf("the dry run sent: %s", writes[0])
	}
	a.Script(script)
	a.Pass(0)
	expectContents(t, a, contents(direct))
	if out := a.Histmig("adopt", "--dry-run").Stdout; !strings.HasPrefix(out, "-- Nothing to do") {
		t.Errorf("after the script, a dry run prints:\n%.1000s", out)
	}
}
