//go:build cgo

package scenario_test

import (
	"path/filepath"
	"testing"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/scenario/recipe"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

func TestEveryValueOutlivesTheAccount(t *testing.T) {
	t.Parallel()
	bucket, local := t.TempDir(), t.TempDir()
	check(t, recipe.WriteOddities(local))
	lost := newExporter(t, bucket, 0)
	lost.Script(recipe.OdditiesView + recipe.OdditiesRows)
	lost.Histmig("up", "--dir", local)
	lost.Histmig("verify", "--dir", local, "--seal", "--write-head", "head.json")
	exported := lost.transfer(0, "export", "--dir", local)
	if want := lost.Count("SELECT COUNT(*) FROM ODDITIES"); exported.Rows != int64(want) {
		t.Fatalf("exported %d rows of %d", exported.Rows, want)
	}
	lost.checkOffline(0, lost.folder(), "--head", lost.head())

	next := newExporter(t, bucket, 0)
	next.Script(recipe.OdditiesView + "ALTER TABLE SNOWFLAKE.ACCOUNT_USAGE.ODDITIES ADD COLUMN LATER VARCHAR")
	next.Histmig("up")
	if r := next.transfer(3, "restore"); r.Rows != 0 || len(r.Faults) != 1 {
		t.Errorf("without the archive, restore gave %+v", r)
	}
	writeFile(t, filepath.Join(local, "000002_later.up.sql"),
		"ALTER TABLE {{.Schema}}.ODDITIES ADD COLUMN IF NOT EXISTS LATER VARCHAR;")
	writeFile(t, filepath.Join(local, "000002_later.down.sql"), "")
	next.Histmig("up", "--dir", local)
	next.Script("ALTER ACCOUNT SET TIMEZONE = 'Asia/Kathmandu'")
	if r := next.transfer(0, "restore", "--dir", local, "--head", lost.head()); r.Rows != exported.Rows {
		t.Errorf("restored %d rows of %d", r.Rows, exported.Rows)
	}
	next.requireSame(lost, "ODDITIES", "HAPPENED", days.DateOf(next.Now()))
	if n := next.Count("SELECT COUNT(LATER) FROM ODDITIES"); n > 0 {
		t.Errorf("the new column has %d values", n)
	}
	next.Histmig("verify", "--dir", local, "--head", lost.head())
	entries := next.Count("SELECT COUNT(*) FROM HISTMIG_CHAIN")
	if r := next.transfer(0, "restore", "--dir", local); r.Rows != 0 || r.Head.Sequence != int64(entries) {
		t.Errorf("a second restore gave %+v", r)
	}

	// The new account goes on with the same export.
	if r := next.transfer(0, "export", "--dir", local); r.Rows != 0 || len(r.Manifests) != 1 {
		t.Errorf("the next export gave %+v", r)
	}
	next.checkOffline(0, next.folder(), "--head", lost.head(), "--strict")
}

func TestEveryModeOutlivesTheAccount(t *testing.T) {
	t.Parallel()
	bucket := t.TempDir()
	lost := newExporter(t, bucket, 3)
	lost.Histmig("up", "--with", "security,cost")
	lost.Pass(5 * days.Day)
	for _, task := range lost.Show("SHOW TASKS", "name") {
		lost.Rows("EXECUTE TASK " + task)
	}
	lost.Pass(0)
	lost.Histmig("verify", "--seal", "--write-head", "head.json")
	lost.transfer(0, "export")
	checked := lost.checkOffline(0, lost.folder(), "--head", lost.head(), "--strict")

	next := namedAccount(t, bucket, "NEXT")
	next.Pass(6 * days.Day)
	next.transfer(0, "restore", "--head", lost.head())
	next.Histmig("verify", "--head", lost.head())
	modes := map[migration.Mode]bool{}
	for _, found := range checked.Archives {
		if a := declared(t, found.Name); found.Rows > 0 {
			modes[a.Mode] = true
			next.requireSame(lost, a.Name.String(), a.DatedBy().String(), found.To+1)
		}
	}
	if len(modes) != 3 {
		t.Errorf("only the modes %v had rows", modes)
	}
}

func declared(t *testing.T, name sqltext.Ident) migration.Archive {
	t.Helper()
	set, err := migration.Read(migrations.Files, nil)
	check(t, err)
	set, err = set.Using(set.Optional()...)
	check(t, err)
	a, _ := set.Catalog(set.Latest()).Archive(name)
	return a
}
