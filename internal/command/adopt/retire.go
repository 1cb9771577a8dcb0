package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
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

// saveTasks stores the old tasks' definitions, and their grants, which go when they do.
func (h *handMade) saveTasks(ctx context.Context, r *run.Runner) error {
	const failure = "cannot save the old tasks"
	table := r.Schema.Object(ledger.OldTasksTable)
	statements := []run.Statement{{SQL: fmt.Sprintf(createSavedSQL, table, ledger.Adopted), Failure: failure}}
	for _, old := range h.tasks {
		var grants []string
		err := r.Read(ctx, func(s snowflake.Reader) (err error) {
			grants, err = grantsOn(ctx, s, "TASK", old.Name, r.Schema.Object(successor(old.Name.Name)))
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", failure, err)
		}
		save := fmt.Sprintf(saveSQL, table, old.Name.Name.Literal(),
			sqltext.Literal(old.Name.String()), sqltext.Literal(strings.Join(grants, "\n")))
		statements = append(statements, run.Statement{SQL: save, Failure: failure})
	}
	r.Comment("The old tasks are saved")
	return r.Exec(ctx, statements...)
}

// readSaved returns the names of the tasks that any run of adopt has saved, and their grants.
func readSaved(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) ([]sqltext.Ident, []string, error) {
	tasks := []sqltext.Ident{}
	var grants []string
	query := fmt.Sprintf("SELECT TASK_NAME, GRANTS FROM %s ORDER BY 1", schema.Object(ledger.OldTasksTable))
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var name, text string
		if err := row.Scan(&name, &text); err != nil {
			return err
		}
		tasks = append(tasks, sqltext.Ident(name))
		for line := range strings.SplitAfterSeq(text+"\n", ";\n") {
			if statement := strings.TrimSpace(line); statement != "" {
				grants = append(grants, statement)
			}
		}
		return nil
	})
	return slices.Compact(tasks), grants, err
}

// clearAway saves and drops the old tasks, and renames the old tables.
func (h *handMade) clearAway(ctx context.Context, r *run.Runner, chosen settings.Settings) error {
	if err := h.saveTasks(ctx, r); err != nil {
		return err
	}
	if err := h.keepZone(ctx, r); err != nil {
		return err
	}
	if err := h.dropTasks(ctx, r, chosen.TaskTimeout); err != nil {
		return errors.Join(err, h.putTasksBack(ctx, r, err))
	}
	// With the old tables out of the way, up would install beside them and nothing would look amiss.
	mark := r.Ledger().MarkAdoption(ledger.AdoptionUnfinished)
	if err := r.Exec(ctx, run.Statement{SQL: mark, Failure: "cannot record the adoption"}); err != nil {
		return err
	}
	for _, table := range h.inPlace() {
		rename := run.Statement{SQL: table.renameSQL(), Failure: "cannot rename " + table.at.String()}
		if err := r.ExecAndNote(ctx, rename, "%s: renamed to %s", table.name, aside(table.name)); err != nil {
			return err
		}
	}
	return nil
}

// keepZone stores the old tasks' zone while they are there to tell it.
func (h *handMade) keepZone(ctx context.Context, r *run.Runner) error {
	zone := h.zoneToKeep()
	if zone == "" {
		return nil
	}
	sql := r.Ledger().StoreSettings([]settings.Change{{Name: settings.Timezone, New: zone}})
	store := run.Statement{SQL: sql, Guarded: true, Failure: "cannot store the old tasks' time zone"}
	return r.ExecAndNote(ctx, store, "The old tasks' time zone is %s, which holds unless you give another", zone)
}

// dropTasks drops none until the runs of all have ended: a run that went on would write to the new table.
func (h *handMade) dropTasks(ctx context.Context, r *run.Runner, timeout time.Duration) error {
	for _, old := range h.tasks {
		if err := r.SuspendTask(ctx, old.Name); err != nil {
			return err
		}
	}
	waits := run.Each(ctx, r, h.tasks, func(r *run.Runner, old *task.Task) error {
		_, err := r.AwaitIdle(ctx, old, timeout)
		return err
	})
	if err := waits.Join(ctx); err != nil {
		return err
	}
	for _, old := range h.tasks {
		name := old.Name.String()
		drop := run.Statement{SQL: "DROP TASK IF EXISTS " + name, Failure: "cannot drop task " + name}
		err := r.ExecAndNote(ctx, drop, "%s: saved in %s, and dropped", old.Name.Name, ledger.OldTasksTable)
		if err != nil {
			return err
		}
	}
	return nil
}

// putTasksBack starts the old tasks that were started and are still there.
func (h *handMade) putTasksBack(ctx context.Context, r *run.Runner, cause error) error {
	return r.PutBack(ctx, cause, func(ctx context.Context) (run.Suspended, error) {
		live, err := r.Tasks(ctx)
		resumeRootsLast := func(ctx context.Context, r *run.Runner) error {
			var errs []error
			for _, old := range slices.Backward(h.tasks) {
				if old.Started && live[old.Name.Name].State() == "suspended" {
					errs = append(errs, r.ResumeTask(ctx, old.Name))
				}
			}
			return errors.Join(errs...)
		}
		return run.Suspended{All: "the old tasks", One: "a task", Resume: []run.Step{resumeRootsLast}}, err
	})
}
