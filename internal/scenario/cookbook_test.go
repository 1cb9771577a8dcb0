//go:build cgo

package scenario_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

// The cookbook's queries from this one on need the optional tracks.
const firstOnTracks = "Who held ACCOUNTADMIN on a day"

type recipeQuery struct{ title, sql string }

func cookbook(t *testing.T) (basic, onTracks []recipeQuery) {
	page := strings.ReplaceAll(string(must(os.ReadFile("../../docs/cookbook.md"))), "\r\n", "\n")
	var all []recipeQuery
	for _, section := range strings.Split(page, "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		blocks := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(section, -1)
		if len(blocks) != 1 {
			t.Fatalf("%q has %d queries, want 1", title, len(blocks))
		}
		if title != acrossAccounts {
			all = append(all, recipeQuery{title, blocks[0][1]})
		}
	}
	i := slices.IndexFunc(all, func(q recipeQuery) bool { return q.title == firstOnTracks })
	return all[:i], all[i:]
}

func TestTheCookbookKeepsToTheEdgesOfAMonth(t *testing.T) {
	t.Parallel()
	want := map[string][]string{
		"Successful logins by user and address": {
			"ADMIN_1|192.0.2.3|NULL|1|2026-03-12 09:00:00",
			"ANALYST_01|192.0.2.1|NULL|1|2026-03-12 09:00:00",
		},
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
	r.Script(string(must(os.ReadFile("testdata/cookbook.sql"))))
	queries, _ := cookbook(t)
	for _, q := range queries {
		if got := r.Rows("%s", q.sql); !slices.Equal(got, want[q.title]) || len(got) == 0 {
			t.Errorf("%s\n got %q\nwant %q", q.title, got, want[q.title])
		}
	}
}

// answer is what part of a query's result must be: the rows themselves, or those of a query on Snowflake's views that
// gets there another way. In part, ANSWER stands for the result.
type answer struct {
	part   string
	rows   []string
	sameAs string
}

func storyAnswers() map[string]answer {
	const (
		usage   = " SNOWFLAKE.ACCOUNT_USAGE."
		queries = " FROM" + usage + "QUERY_HISTORY WHERE EXECUTION_STATUS = 'SUCCESS' AND "
		month   = "TIME >= DATEADD(DAY, -30, CURRENT_DATE())"
	)
	return map[string]answer{
		firstOnTracks: {part: "USER_NAME, THROUGH, HELD_TO IS NULL FROM ANSWER",
			rows: []string{"ADMIN_01|NULL|true", "ENGINEER_01|NULL|true", "PARTNER_01|ON_CALL|false"}},
		"What one person ran, under all their names": {part: "USER_NAME, COUNT(*) FROM ANSWER GROUP BY 1",
			sameAs: "USER_NAME, COUNT(*) FROM" + usage +
				"QUERY_HISTORY WHERE USER_NAME IN ('CONTRACTOR_01', 'PARTNER_01') GROUP BY 1"},
		"Who granted admin rights, and when": {part: "ROLE, GRANTEE_NAME, BY_USER FROM ANSWER",
			rows: []string{"ACCOUNTADMIN|ENGINEER_01|ADMIN_01", "ACCOUNTADMIN|ENGINEER_01|ADMIN_01",
				"ACCOUNTADMIN|ON_CALL|ADMIN_01"}},
		"Leavers and dormant users": {part: "NAME, IDLE_DAYS BETWEEN 97 AND 99, CUT_OFF_AT IS NULL FROM ANSWER",
			rows: []string{"PARTNER_01|true|false"}},
		"Who could sign in without MFA": {part: "NAME FROM ANSWER", rows: []string{"PARTNER_01"}},
		"Who did sign in without MFA, and with which client": {
			part: "USER_NAME, SUM(LOGINS), COUNT(*) = COUNT(CLIENT_APPLICATION_ID) FROM ANSWER GROUP BY 1",
			rows: []string{"CONTRACTOR_01|2|true", "PARTNER_01|2|true"}},
		"Who read or changed a table": {part: "USER_NAME, QUERIES FROM ANSWER WHERE ACCESS = 'WRITE'",
			sameAs: "USER_NAME, COUNT(*)" + queries +
				"REGEXP_LIKE(QUERY_TEXT, '(UPDATE|INSERT INTO) analytics.core.orders .*') GROUP BY 1"},
		"Who read a column": {part: "* FROM ANSWER",
			sameAs: "USER_NAME, COUNT(*)" + queries + "CONTAINS(QUERY_TEXT, '.segment') GROUP BY 1"},
		"Data that left for another region or cloud": {part: "TARGET_REGION, BYTES::NUMBER FROM ANSWER",
			sameAs: "OUTBOUND_DATA_TRANSFER_REGION, SUM(OUTBOUND_DATA_TRANSFER_BYTES)" + queries +
				"QUERY_TYPE = 'UNLOAD' GROUP BY 1"},
		"Who unloaded data, and where to": {part: "* FROM ANSWER",
			sameAs: "USER_NAME, 'ANALYTICS.MARTS.PARTNER_SHARE', COUNT(*)" + queries +
				"QUERY_TYPE = 'UNLOAD' GROUP BY 1"},
		"Credits and storage against last year's": {
			part: "CREDITS, CREDITS_A_YEAR_BEFORE, TERABYTES > 3, TERABYTES_A_YEAR_BEFORE FROM ANSWER WHERE MONTH = " +
				lastMonth,
			sameAs: "ROUND(SUM(CREDITS_BILLED), 2), 12.35, TRUE, 1.82 FROM" + usage +
				"METERING_DAILY_HISTORY WHERE DATE_TRUNC('MONTH', USAGE_DATE) = " + lastMonth},
		"Who spent the credits, and how much was idle": {part: "KIND, CREDITS::NUMBER(9,2) FROM ANSWER WHERE SPENDER IN ('ingest', 'LOAD_WH', 'RAW.WEB.LOAD')",
			sameAs: "'queries', SUM(CREDITS_ATTRIBUTED_COMPUTE)::NUMBER(9,2) FROM" + usage +
				"QUERY_ATTRIBUTION_HISTORY WHERE USER_NAME = 'ETL_SERVICE' AND END_" + month +
				" UNION ALL SELECT 'idle', (SUM(CREDITS_USED_COMPUTE) - SUM(CREDITS_ATTRIBUTED_COMPUTE_QUERIES))::NUMBER(9,2) FROM" + usage +
				"WAREHOUSE_METERING_HISTORY WHERE WAREHOUSE_ID = 1 AND START_" + month +
				" UNION ALL SELECT 'serverless task', SUM(CREDITS_USED::NUMBER(38,9))::NUMBER(9,2) FROM" + usage +
				"SERVERLESS_TASK_HISTORY WHERE TASK_ID = 8002 AND START_" + month},
	}
}

const lastMonth = "DATE_TRUNC('MONTH', DATEADD(MONTH, -1, CURRENT_DATE()))"

func TestBothTracksJoinAYearOfHistoryAndAnswerTheCookbook(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 364, QueriesPerDay: 60, Arrow: true})
	r.Histmig("up")
	r.Histmig("up", "--with", "security,cost")
	if states := r.Show("SHOW TASKS", "state"); !slices.Equal(states, slices.Repeat([]string{"started"}, 16)) {
		t.Fatalf("the tasks are %v", states)
	}
	r.Histmig("verify")

	// A transfer within the region, and what the archive would have of a month that Snowflake has forgotten.
	r.Script(fmt.Sprintf(`
		INSERT INTO DATA_TRANSFER_HISTORY (START_TIME, SOURCE_CLOUD, SOURCE_REGION, TARGET_CLOUD, TARGET_REGION, BYTES_TRANSFERRED)
			SELECT CURRENT_TIMESTAMP(), 'aws', 'ap-northeast-1', 'aws', 'ap-northeast-1', 1;
		INSERT INTO METERING_DAILY_HISTORY (USAGE_DATE, SERVICE_TYPE, CREDITS_BILLED) SELECT DATEADD(YEAR, -1, %[1]s), 'PIPE', 12.345;
		INSERT INTO STORAGE_USAGE (USAGE_DATE, STORAGE_BYTES, STAGE_BYTES, FAILSAFE_BYTES) SELECT DATEADD(YEAR, -1, %[1]s), 2e12, 1e9, 0`, lastMonth))
	_, queries := cookbook(t)
	for _, q := range queries {
		a, known := storyAnswers()[q.title]
		if !known {
			t.Fatalf("no answer is expected of %q", q.title)
		}
		got, want := r.Rows("WITH ANSWER AS (%s) SELECT %s", q.sql, a.part), a.rows
		if want == nil {
			want = r.Rows("SELECT %s", a.sameAs)
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || len(got) == 0 {
			t.Errorf("%s\n got %q\nwant %q", q.title, got, want)
		}
	}
}
