//go:build cgo

package scenario_test

import (
	"strings"
	"testing"
	"text/template"

	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
	"histmig/migrations"
)

func TestTheViewsNeedNoColumnOfALaterMigration(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 2, QueriesPerDay: 1})
	r.Histmig("up", "--to", "4")
	var views strings.Builder
	file := template.Must(template.ParseFS(migrations.Files, "*_monthly_error_views.up.sql"))
	requireEqual(t, "rendering", file.Execute(&views,
		migration.Values{Schema: sqltext.Schema{Database: snowsim.Database, Name: snowsim.Schema}}), nil)
	r.Script(views.String())
	requireEqual(t, "files", r.Count("SELECT SUM(FILES) FROM COPY_ERRORS_MONTHLY"),
		r.Count("SELECT COUNT(*) FROM COPY_HISTORY"))
	requireEqual(t, "attempts", r.Count("SELECT SUM(RUNS + RETRIES) FROM TASK_ERRORS_MONTHLY"),
		r.Count("SELECT COUNT(*) FROM TASK_HISTORY"))
}
