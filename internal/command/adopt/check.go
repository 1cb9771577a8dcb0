package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/action"
	"histmig/internal/account/grant"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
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
		return fmt.Errorf("task %s was not created by histmig, which needs the name\nDrop it, or create it under another name", live.Name)
	}
	stages := []ledger.Adoption{ledger.Adopted, ledger.AdoptionUnfinished, ledger.AdoptionWaiting}
	if table, exists := state.Relations[ledger.OldTasksTable]; exists && !slices.Contains(stages, ledger.AdoptionIn(state.Relations)) {
		return fmt.Errorf("%s %s does not have the comment '%s', and histmig needs the name\nRename it", table.Kind, state.Schema.Object(ledger.OldTasksTable), ledger.Adopted)
	}
	return nil
}

// checkAccess fails with all that can be seen to stop the install, or the clearing away of the old set-up.
func (s *site) checkAccess(ctx context.Context, account *snowflake.Account, plan *deploy.Plan) error {
	if err := errors.Join(s.checkOwnership(ctx, account), plan.Lacks(ctx, account)); err != nil {
		return err
	}
	var errs []error
	for _, a := range s.state.Migrations.Catalog(plan.To).Archives {
		if !plan.Settings.Stops(a.Name, s.state.Now) {
			errs = append(errs, s.state.Archives[a.Name].ViewErr, s.state.Copy(a, plan.Settings).Check())
		}
	}
	return errors.Join(errs...)
}

func (s *site) checkOwnership(ctx context.Context, account *snowflake.Account) error {
	var missing []grant.Privilege
	for _, table := range s.inPlace() {
		missing = append(missing, grant.Privilege{Privilege: "OWNERSHIP", On: "TABLE", Name: table.at.String()})
	}
	for _, old := range s.tasks {
		missing = append(missing, grant.Privilege{Privilege: "OWNERSHIP", On: "TASK", Name: old.Name.String()})
	}
	err := account.With(ctx, func(session *snowflake.Session) error {
		missing = grant.Missing(ctx, session, s.state.Role, missing)
		return context.Cause(ctx)
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	lines := []string{fmt.Sprintf("role %s does not own the hand-made archive; nothing was changed", s.state.Role),
		"Just before you run adopt again, since it suspends the tasks, have an administrator run:"}
	if slices.ContainsFunc(missing, func(p grant.Privilege) bool { return p.On == "TASK" }) { // a started one cannot change hands
		for _, old := range s.tasks {
			lines = append(lines, "  "+task.SuspendSQL(old.Name)+";")
		}
	}
	for _, p := range missing {
		lines = append(lines, fmt.Sprintf("  GRANT OWNERSHIP ON %s %s TO ROLE %s COPY CURRENT GRANTS;", p.On, p.Name, s.state.Role))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// trial makes a task with the settings, and drops it. Snowflake checks a warehouse, and the kind of an integration,
// only then. It is also due if a run was killed between the two statements.
func (s *site) trial(chosen settings.Settings) []action.Action {
	if s.isCleared() && s.state.Tasks[trialTask] == nil {
		return nil
	}
	name := s.state.Schema.Object(trialTask)
	return []action.Action{
		action.Comment("A trial of the settings. Stop here if it fails."),
		action.SQL{Text: task.DefineSQL(name, task.Wanted(chosen, "SELECT 1")), Failure: "cannot create a task with these settings, so nothing was changed",
			Advice: "Check --task-warehouse, --serverless and --error-integration"},
		action.SQL{Text: "DROP TASK IF EXISTS " + name.String()},
	}
}

// warnings tells of what the old set-up had, or may have, that the new one will not.
func (s *site) warnings(chosen settings.Settings) (warnings []string) {
	for _, old := range s.tasks {
		for _, p := range old.Definition.Properties {
			if p.Name == "ERROR_INTEGRATION" && chosen.ErrorIntegration == "" {
				warnings = append(warnings, fmt.Sprintf("the old tasks report failures to %s, and the new ones will not\nTo keep that: %s", p.Value, s.state.Suggest("adopt --error-integration %s", p.Value)))
			}
		}
	}
	for _, table := range s.inPlace() {
		hasTask := slices.ContainsFunc(s.tasks, func(old *task.Task) bool { return successor(old.Name.Name) == "BACKUP_"+table.name })
		if !hasTask && !s.state.Relations.Has(ledger.OldTasksTable) {
			warnings = append(warnings, fmt.Sprintf("role %s sees no task that fills %s. If another role owns one, have it dropped", s.state.Role, table.at))
		}
		for _, other := range s.otherTasks() {
			if strings.Contains(strings.ToUpper(other.Definition.Body), string(table.name)) {
				warnings = append(warnings, fmt.Sprintf("task %s mentions %s, and is left as it is. If it fills the old table, drop it", other.Name, table.name))
			}
		}
	}
	return warnings
}
