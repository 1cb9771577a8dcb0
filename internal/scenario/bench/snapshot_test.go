//go:build cgo && bench

package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const (
	grants          = "GRANTS_TO_ROLES"
	usualGrants     = 1_000_000
	snapshotRepeats = 3
)

const grantsSQL = `INSERT INTO %s (CREATED_ON, MODIFIED_ON, PRIVILEGE, GRANTED_ON, NAME, TABLE_CATALOG, TABLE_SCHEMA,
  GRANTED_TO, GRANTEE_NAME, GRANT_OPTION, GRANTED_BY, GRANTED_BY_ROLE_TYPE, IS_INHERITED)
SELECT AT, AT, DECODE(MOD(N, 4), 0, 'SELECT', 1, 'INSERT', 2, 'UPDATE', 'DELETE'), 'TABLE', 'TABLE_' || FLOOR(N / 40),
  'DATABASE_' || FLOOR(N / 100000), 'SCHEMA_' || FLOOR(N / 4000), 'ROLE', 'TEAM_' || MOD(FLOOR(N / 4), 200), FALSE, 'SYSADMIN', 'ROLE', FALSE
FROM (SELECT SEQ8() AS N, DATEADD(SECOND, -SEQ8(), CURRENT_TIMESTAMP()) AS AT FROM TABLE(GENERATOR(ROWCOUNT => %d)))`

func snapshotRun(b *testing.B) []figure { return atBothSizes(b, snapshotRunAt) }

// snapshotRunAt times a run that finds no change, beside a SHA-256 and Snowflake's 64-bit hash of each row of the view.
func snapshotRunAt(b *testing.B, times int) []figure {
	r := rig.New(b, snowsim.Options{Dir: b.TempDir(), Arrow: true})
	r.Histmig("up", "--no-start", "--with", "security")
	r.Rows(grantsSQL, usage+grants, times*usualGrants)
	body := r.Show("SHOW TASKS LIKE 'BACKUP_"+grants+"'", "definition")[0]
	r.Rows(body)
	var texts []string
	for _, column := range r.Columns(usage + grants) {
		texts = append(texts, "COALESCE(TO_VARCHAR("+column+"), '-')")
	}
	var task, sha, quick timings
	for range snapshotRepeats {
		task.time(func() { r.Rows(body) })
		sha.time(func() {
			r.Rows("SELECT MAX(SHA2(%s, 256)) FROM %s", strings.Join(texts, " || ':' || "),
				usage+grants)
		})
		quick.time(func() { r.Rows("SELECT HASH_AGG(*) FROM " + usage + grants) })
	}
	if got := r.Count("SELECT COUNT(*) FROM " + grants); got != times*usualGrants {
		b.Fatalf("the archive has %d rows, want %d", got, times*usualGrants)
	}
	work := fmt.Sprintf("Snapshot run with no change, %d grants", times*usualGrants)
	return []figure{within(work, task, "SHA-256 of each row", sha, 4), beside(work, task, "HASH_AGG(*)", quick)}
}
