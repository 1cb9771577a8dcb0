//go:build cgo

package rig

import (
	"io/fs"
	"slices"
	"strings"

	"histmig/internal/snowsim"
	"histmig/migrations"
)

// Archives returns the names of the embedded archives.
func Archives() []string {
	return []string{"LOGIN_HISTORY", "QUERY_HISTORY", "COPY_HISTORY", "TASK_HISTORY"}
}

// Latest returns the last embedded version.
func Latest() int {
	files, _ := fs.Glob(migrations.Files, "*.up.sql") // the pattern is well formed
	return len(files)
}

// Columns returns the names of a table's columns.
func (r *Rig) Columns(table string) []string {
	r.t.Helper()
	return r.Show("DESCRIBE TABLE "+table, "name")
}

// LaterColumns stands, among the exceptions of RequireEqual, for the source's columns that the archive does not have.
const LaterColumns = "..."

// RequireEqual fails the test unless the archive and its source hold the same rows, once each, with the same values
// in every column of the source, those named aside. It also fails if there are no rows, which would show nothing.
func (r *Rig) RequireEqual(archive string, except ...string) {
	r.t.Helper()
	source, inArchive := "SNOWFLAKE.ACCOUNT_USAGE."+archive, r.Columns(archive)
	columns := `"` + strings.Join(slices.DeleteFunc(r.Columns(source), func(name string) bool {
		return slices.Contains(except, name) || slices.Contains(except, LaterColumns) &&
			!slices.Contains(inArchive, name)
	}), `", "`) + `"`
	const surplus = "SELECT COUNT(*) FROM (SELECT %s FROM %s EXCEPT SELECT %[1]s FROM %[3]s)"
	lost, invented := r.Count(surplus, columns, source, archive), r.Count(surplus, columns, archive, source)
	rows, want := r.Count("SELECT COUNT(*) FROM "+archive), r.Count("SELECT COUNT(*) FROM "+source)
	if lost > 0 || invented > 0 || rows != want || rows == 0 {
		r.t.Fatalf("%s has %d rows and its source %d; %d are only in the source, and %d only in the archive", archive,
			rows, want, lost, invented)
	}
}

// Shape describes all that a deploy leaves in the schema, but for the archives' rows, times and process ids:
// tables, views, columns, tasks and the ledger. Two deploys that did the same have the same shape.
func (r *Rig) Shape() string {
	r.t.Helper()
	const in = " IN SCHEMA " + snowsim.Database + "." + snowsim.Schema
	objects := r.Show("SHOW OBJECTS"+in, "name")
	lines := slices.Concat(
		r.Show("SHOW OBJECTS"+in, "name", "kind", "comment"),
		r.Show("SHOW COLUMNS"+in, "table_name", "column_name", "data_type"),
		r.Show("SHOW TASKS"+in, "name", "state", "warehouse", "schedule", "error_integration", "comment", "definition"),
		r.Show("SHOW ALERTS"+in, "name", "state", "schedule", "action"))
	for _, task := range r.Show("SHOW TASKS"+in, "name") {
		parameters := r.Show("SHOW PARAMETERS IN TASK "+task, "level", "key", "value")
		lines = append(lines,
			slices.DeleteFunc(parameters, func(p string) bool { return !strings.HasPrefix(p, "TASK|") })...)
	}
	for _, ledger := range []struct{ table, columns string }{
		{"HISTMIG_LOG", "SEQUENCE_NUMBER, TRACK, ACTION, FROM_VERSION, TO_VERSION, FILE_NAME, CHECKSUM, FINISHED_AT IS NULL, USER_NAME"},
		{"HISTMIG_SETTINGS", "NAME, IFF(NAME LIKE '%paused-until', LEFT(VALUE, 2), VALUE)"},
		{"HISTMIG_LOCK", "COALESCE(EXPIRES_AT > CURRENT_TIMESTAMP(), FALSE)"},
	} {
		if slices.Contains(objects, ledger.table) {
			lines = append(lines, r.Rows("SELECT %s FROM %s ORDER BY 1", ledger.columns, ledger.table)...)
		}
	}
	return strings.Join(lines, "\n")
}

// RequireShape fails the test unless the schema has that shape.
func (r *Rig) RequireShape(want string) {
	r.t.Helper()
	got, wanted := strings.Split(r.Shape()+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(got), len(wanted)) {
		if got[i] != wanted[i] {
			r.t.Fatalf("the schema differs at line %d of its shape:\n got %s\nwant %s", i+1, got[i], wanted[i])
		}
	}
}

// Statements returns the statements sent since Requests had that length.
func (r *Rig) Statements(since int) []string {
	var statements []string
	for _, request := range r.Requests()[since:] {
		if request.Kind == snowsim.KindStatement && !request.Retry {
			statements = append(statements, request.SQL)
		}
	}
	return statements
}

// Writes returns those of the Statements that are more than a look.
func (r *Rig) Writes(since int) []string {
	return slices.DeleteFunc(r.Statements(since), isLook)
}

func isLook(sql string) bool {
	return slices.Contains([]string{"SELECT", "WITH", "SHOW", "DESCRIBE", "LIST"}, strings.Fields(sql)[0])
}
