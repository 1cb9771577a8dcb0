//go:build live

package live_test

import (
	"fmt"
	"os"
	"path/filepath"

	"histmig/internal/command/forget"
)

const peopleColumns = "ID NUMBER(38,0), NAME VARCHAR, DETAIL VARIANT, THING OBJECT, ITEMS ARRAY"

const peopleUp = `-- histmig:archive  PEOPLE
-- histmig:source   %s
-- histmig:mode     snapshot
-- histmig:key      ID
-- histmig:person   NAME
-- histmig:personal DETAIL, ITEMS
CREATE TABLE IF NOT EXISTS {{.Schema}}.PEOPLE (` + peopleColumns +
	`, HISTMIG_SEEN_AT TIMESTAMP_LTZ(6), HISTMIG_GONE BOOLEAN)
  DEFAULT_DDL_COLLATION = '' COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_PEOPLE
  {{.TaskSettings}}
AS {{copyNewRows "PEOPLE"}};
`

// forgetting erases and expires sealed versions of a snapshot, which takes the deepest subqueries that histmig sends.
func forgetting(s *scratch) finding {
	own, local := s.second(), s.t.TempDir()
	source, table := own.schema.Object("PEOPLE_SOURCE"), own.schema.Object("PEOPLE")
	own.exec("CREATE OR REPLACE TABLE %s (%s)", source, peopleColumns)
	own.exec(`INSERT INTO %s SELECT column1, column2, TO_VARIANT(column2), OBJECT_CONSTRUCT('id', column1), ARRAY_CONSTRUCT(column2)
		FROM VALUES (1, 'PROBE_RENAMED'), (2, 'PROBE_KEPT')`, source)
	own.must(os.WriteFile(filepath.Join(local, "000001_people.up.sql"), fmt.Appendf(nil, peopleUp, source), 0o600))
	own.must(os.WriteFile(filepath.Join(local, "000001_people.down.sql"),
		[]byte("DROP TASK IF EXISTS {{.Schema}}.BACKUP_PEOPLE;\n"), 0o600))
	own.installOnly(local)
	own.exec("UPDATE %s SET HISTMIG_SEEN_AT = DATEADD(DAY, -400, HISTMIG_SEEN_AT)", table)
	own.exec("INSERT INTO %s (ID, NAME, HISTMIG_SEEN_AT, HISTMIG_GONE) SELECT 1, 'PROBE_FORMER', DATEADD(DAY, -410, CURRENT_TIMESTAMP()), FALSE", table)
	own.histmig("verify", "--dir", local, "--seal")
	destroy := func(args ...string) int64 {
		return result[forget.Receipt](own,
			own.histmig(append(args, "--dir", local, "--reason", "probe", "--drop-data", "--yes", "--json")...)).Rows
	}
	if erased, expired := destroy("erase", "--user", "probe_former"),
		destroy("expire", "--keep", "380d"); erased != 2 || expired != 1 {
		return refuted.because("%d versions were erased and %d expired, where 2 and 1 were due", erased, expired)
	}
	own.histmig("verify", "--dir", local)
	return confirmed.because("both versions of a renamed user were erased, the older expired, and the seals hold")
}
