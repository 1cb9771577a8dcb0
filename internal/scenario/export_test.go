//go:build cgo

package scenario_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"histmig/internal/audit/offline"
	"histmig/internal/command/export"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

const vault = "AUDIT.PUBLIC.VAULT/prod"

// exporter has a stage, whose files lie in a bucket that another may share.
type exporter struct {
	*rig.Rig
	t      *testing.T
	bucket string
}

func newExporter(t *testing.T, bucket string, sampleDays int) exporter {
	t.Helper()
	r := rig.New(t, snowsim.Options{Days: sampleDays, QueriesPerDay: 30, Arrow: true, Stages: bucket})
	r.Script("CREATE STAGE AUDIT.PUBLIC.VAULT URL = 's3://vault/histmig/'")
	return exporter{r, t, bucket}
}

// installLogins installs one archive, which is quick.
func (a exporter) installLogins() {
	a.t.Helper()
	a.Histmig("up", "1")
}

// sealedLogins returns an account with a few sealed days, and their head in head.json.
func sealedLogins(t *testing.T) exporter {
	t.Helper()
	a := newExporter(t, t.TempDir(), 0)
	a.Script(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME)
		SELECT SEQ4(), DATEADD(HOUR, -240 - 4 * SEQ4(), CURRENT_TIMESTAMP()), 'USER_' || SEQ4() % 7 FROM TABLE(GENERATOR(ROWCOUNT => 220))`)
	a.installLogins()
	a.Histmig("verify", "--seal", "--write-head", "head.json")
	return a
}

func (a exporter) folder() string { return filepath.Join(a.bucket, filepath.FromSlash(vault)) }
func (a exporter) head() string   { return filepath.Join(a.Dir, "head.json") }

func (a exporter) transfer(code int, command string, more ...string) export.Result {
	a.t.Helper()
	return rig.Result[export.Result](a.Rig, code, append([]string{command, "--stage", vault}, more...)...)
}

// checkOffline runs verify --export with no connection settings at all.
func (a exporter) checkOffline(code int, folder string, more ...string) offline.Result {
	a.t.Helper()
	bare := *a.Rig
	bare.Vars = slices.DeleteFunc(slices.Clone(a.Vars), func(v string) bool {
		return strings.HasPrefix(v, "SNOWFLAKE_") && !strings.Contains(v, "PLATFORM_DETECTION")
	})
	return rig.Result[offline.Result](&bare, code, append([]string{"verify", "--export", folder}, more...)...)
}

// requireSame compares every value of the rows that the other account's archive has before a day.
func (a exporter) requireSame(other exporter, archive, datedBy string, before days.Date) {
	a.t.Helper()
	var columns []sqltext.Ident
	for _, name := range other.Columns(archive) {
		columns = append(columns, sqltext.Ident(name))
	}
	query := "SELECT " + sqltext.JoinIdents(columns, ", ") + " FROM " + archive + " WHERE " + datedBy + " < '" +
		before.String() + "'"
	got, want := slices.Sorted(slices.Values(a.Rows(query))), slices.Sorted(slices.Values(other.Rows(query)))
	if len(want) == 0 || !slices.Equal(got, want) {
		a.t.Errorf("%s has %d rows, want %d:\n got %.3000q\nwant %.3000q", archive, len(got), len(want), got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}
