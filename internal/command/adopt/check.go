package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/grant"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/command/deploy"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// trialTask lives for one statement, to see whether Snowflake takes the settings.
const trialTask sqltext.Ident = "HISTMIG_TRIAL"

// checkOwnNames refuses what is in the way of adopt's own table and task.
func checkOwnNames(state *inspect.State) error {
	if live := state.Tasks[trialTask]; live != nil && !migration.IsMarked(live.Comment) {
		return fmt.Errorf("task %s was not created by histmig, which needs the name\n"+
			"Drop it, or create it under another name", live.Name)
	}
	stages := []ledger.Adoption{ledger.Adopted, ledger.AdoptionUnfinished, ledger.AdoptionWaiting}
	table, exists := state.Relations[ledger.OldTasksTable]
	if exists && !slices.Contains(stages, ledger.AdoptionIn(state.Relations)) {
		return fmt.Errorf("%s %s does not have the comment '%s', and histmig needs the name\nRename it",
			table.Kind, state.Schema.Object(ledger.OldTasksTable), ledger.Adopted)
	}
	return nil
}

// checkWithSnowflake fails with all that can be seen to stop the install, or the clearing away of the old set-up.
func (h *handMade) checkWithSnowflake(ctx context.Context, r *run.Runner, plan *deploy.Plan) error {
	if err := errors.Join(h.checkOwnership(ctx, r), plan.CheckGrants(ctx, r), plan.CheckFailSafe(ctx, r)); err != nil {
		return err
	}
	errs := []error{h.checkPolicies(ctx, r)}
	for _, a := range h.state.Migrations.Catalog(plan.To).Archives {
		if !plan.Settings.Stops(a.Name, h.state.Now) {
			errs = append(errs, h.state.Archives[a.Name].ViewErr, h.state.Copy(a, plan.Settings).Check())
		}
	}
	if err := errors.Join(errs...); err != nil || !h.needsTrial() {
		return err
	}
	return r.Aside(ctx, func(r *run.Runner) error { return h.trySettings(ctx, r, plan.Settings) })
}

func (h *handMade) checkOwnership(ctx context.Context, r *run.Runner) error {
	var missing []grant.Privilege
	for _, table := range h.inPlace() {
		missing = append(missing, grant.Privilege{Privilege: "OWNERSHIP", On: "TABLE", Name: table.at.String()})
	}
	for _, old := range h.tasks {
		missing = append(missing, grant.Privilege{Privilege: "OWNERSHIP", On: "TASK", Name: old.Name.String()})
	}
	err := r.Read(ctx, func(session snowflake.Reader) error {
		missing = grant.Missing(ctx, session, h.state.Role, missing)
		return context.Cause(ctx)
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	lines := []string{fmt.Sprintf("role %s does not own the hand-made archive; nothing was changed", h.state.Role),
		"Just before you run adopt again, since it suspends the tasks, have an administrator run:"}
	// A started task cannot change hands.
	if slices.ContainsFunc(missing, func(p grant.Privilege) bool { return p.On == "TASK" }) {
		for _, old := range h.tasks {
			lines = append(lines, "  "+task.SuspendSQL(old.Name)+";")
		}
	}
	for _, p := range missing {
		lines = append(lines,
			fmt.Sprintf("  GRANT OWNERSHIP ON %s %s TO ROLE %s COPY CURRENT GRANTS;", p.On, p.Name, h.state.Role))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// needsTrial is true too if a run was killed between the trial's two statements.
func (h *handMade) needsTrial() bool { return !h.isCleared() || h.state.Tasks[trialTask] != nil }

// trySettings makes a task with the settings, and drops it. Snowflake checks a warehouse, and the kind of an
// integration, only then.
func (h *handMade) trySettings(ctx context.Context, r *run.Runner, chosen settings.Settings) error {
	if !h.needsTrial() {
		return nil
	}
	name := r.Schema.Object(trialTask)
	create := run.Statement{
		SQL:     task.DefineSQL(name, task.Wanted(chosen, "SELECT 1")),
		Failure: "cannot create a task with these settings, so nothing was changed",
		Advice:  "Check --task-warehouse, --serverless and --error-integration",
	}
	r.Comment("A trial of the settings. Stop here if it fails.")
	return r.Exec(ctx, create, run.Statement{SQL: "DROP TASK IF EXISTS " + name.String()})
}

// warnings tells of what the old set-up had, or may have, that the new one will not.
func (h *handMade) warnings(chosen settings.Settings) (warnings []string) {
	warnf := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	for _, old := range h.tasks {
		for _, p := range old.Definition.Properties {
			if p.Name == "ERROR_INTEGRATION" && chosen.ErrorIntegration == "" {
				warnf("the old tasks report failures to %s, and the new ones will not\nTo keep that: %s",
					p.Value, h.state.Suggest("adopt --error-integration %s", p.Value))
			}
		}
	}
	for _, table := range h.inPlace() {
		fillsIt := func(old *task.Task) bool { return successor(old.Name.Name) == table.task() }
		if !slices.ContainsFunc(h.tasks, fillsIt) && !h.state.Relations.Has(ledger.OldTasksTable) {
			warnf("role %s sees no task that fills %s. If another role owns one, have it dropped",
				h.state.Role, table.at)
		}
		for _, other := range h.otherTasks() {
			if strings.Contains(strings.ToUpper(other.Definition.Body), string(table.name)) {
				warnf("task %s mentions %s, and is left as it is. If it fills the old table, drop it",
					other.Name, table.name)
			}
		}
	}
	return warnings
}
