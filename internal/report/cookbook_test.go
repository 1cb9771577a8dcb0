//go:build cgo

package report_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestEachQueryInTheCookbookGivesTheRightRows(t *testing.T) {
	t.Parallel()
	want := map[string][]string{
		"Failed logins by user and address": {
			"ANALYST_01|192.0.2.1|2|2026-03-31 23:59:59|USER_LOCKED_TEMP",
			"ANALYST_01|192.0.2.2|1|2026-03-10 09:00:00|INCORRECT_USERNAME_PASSWORD",
			"NULL|192.0.2.9|1|2026-03-11 09:00:00|INCORRECT_USERNAME_PASSWORD",
		},
		"What one person ran in a month": {
			"2026-03-01 00:00:00|READER|SUCCESS|SELECT 1|first",
			"2026-03-12 10:00:00|READER|FAIL|GRANT ROLE B TO USER A|refused",
			"2026-03-31 23:59:00|READER|SUCCESS|SELECT 2|overnight",
		},
		"The queries of one login": {
			"192.0.2.1|2026-03-12 10:00:00|READER|GRANT ROLE B TO USER A",
			"192.0.2.1|2026-03-31 23:59:00|READER|SELECT 2",
		},
		"Who changed privileges":                {"2026-03-13 09:00:00|ADMIN_1|SECURITYADMIN|REVOKE ROLE B FROM USER A"},
		"Load failures by database over a year": {"IDLE|0|NULL", "RAW|3|33.33"},
	}
	r := rig.New(t, snowsim.Options{})
	r.Histmig("up")
	r.Script(read(t, "testdata/cookbook.sql"))

	block := regexp.MustCompile("(?s)```sql\n(.*?);\n```")
	recipes := strings.Split(read(t, "../../docs/cookbook.md"), "\n## ")
	r.Script(block.FindStringSubmatch(recipes[0])[1]) // it sets UTC, which each of the rig's sessions has too
	requireEqual(t, "recipes", len(recipes)-1, len(want))
	for _, recipe := range recipes[1:] {
		title, _, _ := strings.Cut(recipe, "\n")
		queries := block.FindAllStringSubmatch(recipe, -1)
		requireEqual(t, "queries under "+title, len(queries), 1)
		requireEqual(t, title, r.Rows("%s", queries[0][1]), want[title])
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
