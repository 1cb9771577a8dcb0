package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// The columns are a stored format.
const createSavedSQL = `CREATE TABLE IF NOT EXISTS %s (
  TASK_NAME  VARCHAR NOT NULL,
  DEFINITION VARCHAR NOT NULL,
  GRANTS     VARCHAR NOT NULL,
  SAVED_AT   TIMESTAMP_LTZ(3) NOT NULL,
  SAVED_BY   VARCHAR
) COMMENT = '%s'`

const saveSQL = `MERGE INTO %s AS saved
USING (
  SELECT %s AS TASK_NAME, GET_DDL('TASK', %s) AS DEFINITION, %s AS GRANTS
) AS live
ON saved.TASK_NAME = live.TASK_NAME AND saved.DEFINITION = live.DEFINITION
WHEN MATCHED THEN UPDATE SET GRANTS = live.GRANTS
WHEN NOT MATCHED THEN INSERT (TASK_NAME, DEFINITION, GRANTS, SAVED_AT, SAVED_BY)
  VALUES (live.TASK_NAME, live.DEFINITION, live.GRANTS, CURRENT_TIMESTAMP(), CURRENT_USER())`

// save reads the old tasks' grants, which go when they do, and returns what saves it all.
func (a *adoption) save(ctx context.Context, found *site) ([]action.Action, error) {
	const failure = "cannot save the old tasks"
	saved := a.Schema.Object(ledger.OldTasksTable)
	actions := []action.Action{action.Comment("The old tasks are saved"), action.SQL{Text: fmt.Sprintf(createSavedSQL, saved, ledger.Adopted), Failure: failure}}
	err := a.Account.With(ctx, func(session *snowflake.Session) error {
		for _, old := range found.tasks {
			grants, err := grantsOn(ctx, session, "TASK", old.Name, a.Schema.Object(successor(old.Name.Name)))
			if err != nil {
				return fmt.Errorf("%s: %w", failure, err)
			}
			actions = append(actions, action.SQL{Failure: failure, Text: fmt.Sprintf(saveSQL, saved, old.Name.Name.Literal(),
				sqltext.Literal(old.Name.String()), sqltext.Literal(strings.Join(grants, "\n")))})
		}
		return nil
	})
	return actions, err
}

// readSaved returns the names of the tasks that any run of adopt has saved, and their grants.
func readSaved(ctx context.Context, s *snowflake.Session, schema sqltext.Schema) (tasks []sqltext.Ident, grants []string, err error) {
	tasks = []sqltext.Ident{}
	err = s.Query(ctx, fmt.Sprintf("SELECT TASK_NAME, GRANTS FROM %s ORDER BY 1", schema.Object(ledger.OldTasksTable)), func(row snowflake.Row) error {
		var name, text string
		err := row.Scan(&name, &text)
		tasks = append(tasks, sqltext.Ident(name))
		for statement := range strings.SplitAfterSeq(text+"\n", ";\n") {
			if statement = strings.TrimSpace(statement); statement != "" {
				grants = append(grants, statement)
			}
		}
		return err
	})
	return slices.Compact(tasks), grants, err
}

// clear retires the old tasks and renames the old tables.
func (a *adoption) clear(ctx context.Context, found *site, chosen settings.Settings) error {
	save, err := a.save(ctx, found)
	if err != nil {
		return err
	}
	if err := a.doer.Do(ctx, append(save, found.retire(chosen)...)...); err != nil {
		return errors.Join(err, a.resume(ctx, found))
	}
	// With the old tables out of the way, up would install beside them and nothing would look amiss.
	actions := []action.Action{action.SQL{Text: a.doer.Ledger().MarkAdoption(ledger.AdoptionUnfinished), Failure: "cannot record the adoption"}}
	for _, table := range found.inPlace() {
		actions = append(actions, action.SQL{Text: table.renameSQL(), Failure: "cannot rename " + table.at.String()},
			action.Notef("%s: renamed to %s", table.name, aside(table.name)))
	}
	return a.doer.Do(ctx, actions...)
}

// retire drops no task until the runs of all have ended: a run that went on would write to the new table.
func (s *site) retire(chosen settings.Settings) []action.Action {
	var suspend, drop []action.Action
	var waits action.Together
	for _, old := range s.tasks {
		suspend = append(suspend, action.Suspend(old.Name))
		waits = append(waits, &action.Lane{Actions: []action.Action{action.Await{Task: old, Timeout: chosen.TaskTimeout}}})
		drop = append(drop, action.SQL{Text: "DROP TASK IF EXISTS " + old.Name.String(), Failure: "cannot drop task " + old.Name.String()},
			action.Notef("%s: saved in %s, and dropped", old.Name.Name, ledger.OldTasksTable))
	}
	return slices.Concat(suspend, []action.Action{waits}, drop)
}

// resume starts the old tasks that were started and are still there. Without the lock it must not, since another
// adopt may be waiting for their runs to end.
func (a *adoption) resume(ctx context.Context, found *site) error {
	if errors.Is(context.Cause(ctx), ledger.ErrLockLost) {
		return errors.New("the old tasks may be left suspended")
	}
	ctx, cancel := ledger.Cleanup(ctx)
	defer cancel()
	var left task.Tasks
	err := a.Account.With(ctx, func(session *snowflake.Session) (err error) {
		left, err = task.List(ctx, session, a.Schema)
		return err
	})
	if err != nil {
		return fmt.Errorf("the old tasks may be left suspended: %w", err)
	}
	for _, old := range slices.Backward(found.tasks) {
		if now := left[old.Name.Name]; old.Started && now != nil && !now.Started {
			err = errors.Join(err, a.doer.Do(ctx, action.Resume{Name: old.Name}))
		}
	}
	return err
}
